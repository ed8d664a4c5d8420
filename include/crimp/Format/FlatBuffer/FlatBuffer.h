//===- FlatBuffer.h - FlatBuffers to attributes and back --------*- C++ -*-===//
//
// Driven by reflection, so it serves any schema without structs:
//
//   table              dictionary, without the scalars that have their default
//   integer, bool      i64, i1
//   float, double      f32, f64
//   string             string
//   union              a dictionary, and its table's name as FIELD_type
//   vector of scalars  dense array; but bytes are a resource over the file when
//                      they are long or have a forced alignment
//   other vector       array
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_FORMAT_FLATBUFFER_FLATBUFFER_H
#define CRIMP_FORMAT_FLATBUFFER_FLATBUFFER_H

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/Error.h"

namespace reflection {
struct Schema;
} // namespace reflection

namespace crimp {

/// Bytes of the file that belong to one table, or to one of its fields.
struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;
  llvm::StringRef table;
  /// Empty for the table itself.
  llvm::StringRef field;
};

/// Checks every offset, and fails on a field that the schema does not know.
/// Calls `visit` on all that it reads, at times more than once.
llvm::Expected<mlir::DictionaryAttr>
readFlatBuffer(mlir::MLIRContext *context, const reflection::Schema &schema,
               llvm::ArrayRef<uint8_t> file,
               llvm::function_ref<void(const Extent &)> visit);

struct WriteOptions {
  /// Zeros to leave after the file identifier, for a header.
  size_t headerSize = 0;
  /// Raises the alignment of the vectors that have a forced one.
  size_t payloadAlignment = 0;
  /// Room to start with. Growing copies all that is written so far.
  size_t capacity = 1024;
};

/// Equal tables, vectors and strings are stored once, but for those that are
/// wrapped in a `DistinctAttr`.
llvm::Expected<std::vector<uint8_t>>
writeFlatBuffer(const reflection::Schema &schema, mlir::DictionaryAttr root,
                WriteOptions options = {});

} // namespace crimp

#endif // CRIMP_FORMAT_FLATBUFFER_FLATBUFFER_H
