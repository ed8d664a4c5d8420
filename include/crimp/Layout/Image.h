//===- Image.h - A file as a list of references -----------------*- C++ -*-===//

#ifndef CRIMP_LAYOUT_IMAGE_H
#define CRIMP_LAYOUT_IMAGE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <deque>
#include <vector>

namespace crimp {

/// The bytes of an output file, as references and padding, so that weights go
/// from the mapped input to the disk without being gathered first.
class Image {
public:
  Image() = default;
  Image(Image &&) = default;
  Image &operator=(Image &&) = default;

  /// Appends bytes that must outlive the image.
  void appendReference(llvm::ArrayRef<uint8_t> bytes);
  void appendOwned(std::vector<uint8_t> bytes);
  void append(Image other);
  /// Appends zeros up to `offset`, which must not lie behind the end.
  void padTo(uint64_t offset);

  uint64_t size() const { return totalSize; }
  /// Tells `progress`, now and then, how many bytes have been written.
  void write(llvm::raw_ostream &os,
             llvm::function_ref<void(uint64_t)> progress = nullptr) const;
  std::vector<uint8_t> flatten() const;

private:
  /// Zeros where `data` is null.
  struct Piece {
    const uint8_t *data;
    uint64_t size;
  };
  std::vector<Piece> pieces;
  std::deque<std::vector<uint8_t>> owned;
  uint64_t totalSize = 0;
};

} // namespace crimp

#endif // CRIMP_LAYOUT_IMAGE_H
