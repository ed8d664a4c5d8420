//===- TvmFile.h - TVM's const-loader blob and params file ------*- C++ -*-===//

#ifndef CRIMP_FORMAT_TVM_TVMFILE_H
#define CRIMP_FORMAT_TVM_TVMFILE_H

#include "crimp/Format/NamedData/NamedData.h"

namespace crimp::tvm {

const DataSerializer &getConstLoaderSerializer();
const DataSerializer &getParamsSerializer();

/// A blob has no magic, so this looks behind its names for a tensor's.
bool isConstLoader(llvm::StringRef bytes);
bool isParams(llvm::StringRef bytes);

/// In a blob, two names cannot share bytes. So this drops each listed entry
/// that equals another, lists that one instead, and warns of the names lost.
void dropEqualConstants(DataFile &data, mlir::Location loc);

} // namespace crimp::tvm

#endif // CRIMP_FORMAT_TVM_TVMFILE_H
