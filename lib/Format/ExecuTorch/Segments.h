//===- Segments.h - The bytes that follow a FlatBuffer ----------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_EXECUTORCH_SEGMENTS_H
#define CRIMP_LIB_FORMAT_EXECUTORCH_SEGMENTS_H

#include "crimp/Dialect/Crimp/IR/Fields.h"
#include "crimp/Format/NamedData/NamedData.h"
#include "crimp/Layout/Placement.h"

namespace crimp::et {

const reflection::Schema &getProgramSchema();

/// The segments of a file that is being read.
struct SegmentTable {
  /// Checks that the segments lie in the file, and are either apart or the
  /// same. `base` is 0 if the file has no header.
  static llvm::Expected<SegmentTable> read(const Fields &root,
                                           llvm::ArrayRef<uint8_t> file,
                                           uint64_t flatBufferEnd,
                                           uint64_t base);

  llvm::Expected<llvm::ArrayRef<uint8_t>>
  getBytes(int64_t index, const llvm::Twine &user) const;
  llvm::Expected<std::vector<DataEntry>> readKeys(const Fields &root) const;

  llvm::ArrayRef<uint8_t> file;
  uint64_t flatBufferEnd = 0;
  std::vector<Placed> places;
  InferredAlignments alignments;
};

/// The segments of a file that is being written.
class SegmentWriter {
public:
  explicit SegmentWriter(uint64_t alignment) : alignment(alignment) {}

  /// These return the segment's index. The very same bytes get one segment,
  /// which then has every alignment that was asked of it.
  int64_t add(llvm::ArrayRef<uint8_t> bytes, uint64_t ownAlignment);
  int64_t add(Image contents, uint64_t ownAlignment);
  /// Adds the entries' segments, and gives the file's `named_data`.
  mlir::ArrayAttr addKeys(mlir::MLIRContext *context,
                          llvm::ArrayRef<DataEntry> entries, bool withLayouts);

  bool hasBytes() const;

  struct Sizes {
    uint64_t flatBuffer;
    uint64_t base;
    uint64_t segments;
  };
  /// Writes `root` with its `segments`, then the segments themselves.
  llvm::Expected<Image>
  finish(mlir::MLIRContext *context, const reflection::Schema &schema,
         Fields root, WriteOptions options,
         llvm::function_ref<void(uint8_t *, Sizes)> writeHeader) &&;

private:
  uint64_t alignment;
  std::vector<Request> requests;
  std::vector<Image> contents;
  llvm::DenseMap<std::pair<const uint8_t *, size_t>, int64_t> indexOf;
};

} // namespace crimp::et

#endif // CRIMP_LIB_FORMAT_EXECUTORCH_SEGMENTS_H
