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
};

llvm::Expected<Array> parseNpy(llvm::StringRef file);
/// The error names the file.
llvm::Expected<Array> readNpy(llvm::StringRef path);
void writeNpy(llvm::raw_ostream &os, const Array &array);

} // namespace crimp

#endif // CRIMP_HOST_NPY_H
