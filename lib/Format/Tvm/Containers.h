//===- Containers.h - What TVM's two containers share -----------*- C++ -*-===//
//
// docs/formats.md has the layout.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_FORMAT_TVM_CONTAINERS_H
#define CRIMP_LIB_FORMAT_TVM_CONTAINERS_H

#include "crimp/Format/NamedData/NamedData.h"

namespace crimp::tvm {

constexpr uint64_t kParamsMagic = 0xF7E58D4F05049CB7;
constexpr uint64_t kTensorMagic = 0xDD5E40F096B4A13F;
/// DLPack's device type of the CPU.
constexpr uint32_t kHostDevice = 1;

enum class Container : uint8_t { ConstLoader, Params };

llvm::Expected<DataFile> read(Container container, llvm::ArrayRef<uint8_t> file,
                              mlir::MLIRContext *context,
                              std::vector<Extent> &extents);
llvm::Expected<Image> write(Container container, const DataFile &data,
                            mlir::Location loc);

} // namespace crimp::tvm

#endif // CRIMP_LIB_FORMAT_TVM_CONTAINERS_H
