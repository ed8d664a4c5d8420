//===- ExecuTorchLoader.h - Compressed data for ExecuTorch ------*- C++ -*-===//
//
// A DataLoader that serves a .ptd from the file that `crimp compress` made of
// it. It decodes each weight when the runtime asks for it. Only this header
// needs ExecuTorch's, so crimp is built without them.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_RUNTIME_EXECUTORCHLOADER_H
#define CRIMP_RUNTIME_EXECUTORCHLOADER_H

#include "crimp/Runtime/BlockFile.h"

#include <executorch/runtime/core/data_loader.h>
#include <memory>
#include <new>

namespace crimp {

class ExecuTorchLoader final : public executorch::runtime::DataLoader {
  using Error = executorch::runtime::Error;
  using FreeableBuffer = executorch::runtime::FreeableBuffer;
  template <typename T>
  using Result = executorch::runtime::Result<T>;

public:
  /// Takes the bytes of a compressed file, best from a mapping. They must
  /// outlive the loader. If they are damaged, its methods fail.
  ExecuTorchLoader(const void *data, size_t size)
      : isOpen(file.open({static_cast<const uint8_t *>(data), size})) {}

  Result<size_t> size() const override {
    if (!isOpen)
      return Error::InvalidExternalData;
    return size_t(file.size());
  }

  Error load_into(size_t offset, size_t size, const SegmentInfo &,
                  void *buffer) const override {
    if (offset > file.size() || size > file.size() - offset)
      return isOpen ? Error::InvalidArgument : Error::InvalidExternalData;
    std::unique_ptr<uint8_t[]> scratch(new (std::nothrow)
                                           uint8_t[runtime::kMaxBlockBytes]);
    if (!scratch)
      return Error::MemoryAllocationFailed;
    return file.read(offset, size, static_cast<uint8_t *>(buffer),
                     scratch.get())
               ? Error::Ok
               : Error::InvalidExternalData;
  }

  Result<FreeableBuffer> load(size_t offset, size_t size,
                              const SegmentInfo &info) const override {
    if (size > file.size())
      return isOpen ? Error::InvalidArgument : Error::InvalidExternalData;
    // XNNPACK's kernels may read a little past the end.
    void *data =
        ::operator new(size + size_t(kAlignment), kAlignment, std::nothrow);
    if (!data)
      return Error::MemoryAllocationFailed;
    FreeableBuffer buffer(data, size, [](void *, void *bytes, size_t) {
      ::operator delete(bytes, kAlignment);
    });
    if (Error error = load_into(offset, size, info, data); error != Error::Ok)
      return error;
    return buffer;
  }

private:
  static constexpr std::align_val_t kAlignment{128};

  runtime::BlockFile file;
  bool isOpen;
};

} // namespace crimp

#endif // CRIMP_RUNTIME_EXECUTORCHLOADER_H
