//===- Npy.h - NumPy's array files ------------------------------*- C++ -*-===//

#ifndef CRIMP_HOST_NPY_H
#define CRIMP_HOST_NPY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace crimp {

/// What NumPy calls a dtype and a shape.
struct ArrayType {
  /// 'b', 'i', 'u' or 'f'; or 'V', as which bfloat16 is saved.
  char kind = 'f';
  size_t elementSize = 4;
  llvm::SmallVector<int64_t, 4> shape;

  size_t getElementCount() const;
  size_t getBytes() const { return getElementCount() * elementSize; }
  bool hasElementsOf(const ArrayType &other) const {
    return kind == other.kind && elementSize == other.elementSize;
  }
  /// Such as "int8[1, 32, 32, 3]".
  std::string describe() const;

  /// How many arrays of type `sample` this is, whatever the elements: one, or a
  /// batch along a new first axis, or along a first axis of 1.
  std::optional<int64_t> countSamples(const ArrayType &sample) const;
};

/// Little-endian and row-major.
struct Array {
  ArrayType type;
  std::vector<uint8_t> bytes;

  double getNumber(size_t index) const;
  /// One step along the first axis.
  llvm::ArrayRef<uint8_t> getSample(size_t index) const {
    size_t size = bytes.size() / type.shape.front();
    return llvm::ArrayRef(bytes).slice(index * size, size);
  }
};

using NamedArrays = std::vector<std::pair<std::string, Array>>;

llvm::Expected<Array> parseNpy(llvm::StringRef file);
llvm::Expected<NamedArrays> parseNpz(llvm::StringRef file);
/// Either kind of file; the array of a .npy has no name. Errors name the file.
llvm::Expected<NamedArrays> readArrays(llvm::StringRef path);
/// The same, for a file with one array.
llvm::Expected<Array> readNpy(llvm::StringRef path);
void writeNpy(llvm::raw_ostream &os, const Array &array);

} // namespace crimp

#endif // CRIMP_HOST_NPY_H
