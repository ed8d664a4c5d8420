//===- PackedFiles.h - Lay out, write and check what pack makes -*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_COMMANDS_PACKEDFILES_H
#define CRIMP_LIB_DRIVER_COMMANDS_PACKEDFILES_H

#include "Commands/DataInputs.h"
#include "crimp/Driver/Commands.h"

#include <deque>

namespace crimp {

struct PackedFile {
  std::string path;
  const Format *format;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// The program or model that it must equal, and the keys that that saw.
  const Model *source = nullptr;
  et::KeyMap keys;
  Image image;
  /// What it must hold, if it has no `source`.
  DataFile data = {};
};

/// Sets each output's `image`, and writes all of them or none. A data file
/// comes last, and replaces `onlyData` if that was the one input.
mlir::LogicalResult writePacked(mlir::MLIRContext &context,
                                const PackOptions &options,
                                std::deque<PackedFile> &outputs,
                                const Model *onlyData);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_COMMANDS_PACKEDFILES_H
