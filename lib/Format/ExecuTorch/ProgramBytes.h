//===- ProgramBytes.h - Where a .pte keeps its bytes ------------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_EXECUTORCH_PROGRAMBYTES_H
#define CRIMP_LIB_FORMAT_EXECUTORCH_PROGRAMBYTES_H

#include "Segments.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Host/Limits.h"

namespace crimp::et {

/// Makes a buffer for each constant, piece of mutable data and delegate's blob
/// of a program that is being read, and finds them for the methods.
class ProgramBytes {
public:
  ProgramBytes(mlir::ModuleOp module, Fields program,
               const SegmentTable &segments, Allowance &allowance)
      : module(module), buffers(module), program(std::move(program)),
        segments(segments), allowance(allowance) {}

  llvm::Error read();

  /// Null for a tensor that has no bytes in any file.
  llvm::Expected<BufferOp> getTensorBuffer(const Fields &tensor);
  llvm::Expected<BufferOp> getBlob(const Fields &processed);

private:
  /// The bytes from each offset of a list up to the next.
  llvm::Expected<std::vector<llvm::ArrayRef<uint8_t>>>
  cut(const Fields &list, llvm::StringRef what) const;
  void createBuffers(llvm::ArrayRef<llvm::ArrayRef<uint8_t>> spans,
                     bool isMutable);
  uint64_t inferAlignment(llvm::ArrayRef<llvm::ArrayRef<uint8_t>> spans) const;

  mlir::ModuleOp module;
  BufferTable buffers;
  Fields program;
  const SegmentTable &segments;
  Allowance &allowance;
  /// By `data_buffer_idx`, so the first of each is null.
  std::vector<BufferOp> constants;
  std::vector<BufferOp> mutables;
  std::vector<BufferOp> inlineBlobs;
  llvm::DenseMap<int64_t, BufferOp> segmentBlobs;
  llvm::DenseMap<std::tuple<mlir::Attribute, mlir::Attribute, int>, BufferOp>
      externals;
};

} // namespace crimp::et

#endif // CRIMP_LIB_FORMAT_EXECUTORCH_PROGRAMBYTES_H
