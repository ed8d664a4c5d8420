//===- TableMutator.h - Changes that keep to a schema -----------*- C++ -*-===//

#ifndef CRIMP_TEST_FUZZ_TABLEMUTATOR_H
#define CRIMP_TEST_FUZZ_TABLEMUTATOR_H

#include "ModelReaders.h"
#include "crimp/Dialect/Crimp/IR/Fields.h"

#include <random>

namespace reflection {
struct Field;
struct Object;
struct Schema;
} // namespace reflection

namespace crimp::fuzz {

/// Holds a FlatBuffer as dictionaries, and changes it at random.
class TableMutator {
public:
  /// `bytes` must outlive it.
  TableMutator(const reflection::Schema &schema, llvm::StringRef bytes,
               unsigned seed);

  /// False if the bytes could not be read.
  explicit operator bool() const { return !root.empty(); }
  /// Empty if a value does not fit its field.
  std::vector<uint8_t> write();

  size_t below(size_t bound) { return random() % bound; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  /// One near `old`, a small one, or one at which something may overflow.
  int64_t pickInteger(int64_t old);

  /// Changes one field of one table.
  void changeField();
  /// Changes one size in all vectors called `field`, so that they still agree.
  /// Returns the old size and the new.
  std::pair<int32_t, int32_t> changeSize(llvm::StringRef field);
  /// Lets `edit` change each table of the type `name`.
  void forEach(llvm::StringRef name, llvm::function_ref<void(Fields &)> edit);

  QuietContext context;
  Fields root;

private:
  using Edit = llvm::function_ref<void(Fields &, const reflection::Object &)>;
  Fields walk(Fields table, const reflection::Object &object, Edit edit);
  void walk(Edit edit);
  float pickFloat(float old);
  template <typename T, typename Pick>
  void changeList(llvm::SmallVectorImpl<T> &list, Pick pickElement);
  mlir::Attribute changeVector(mlir::Attribute old,
                               const reflection::Field &field);
  void change(Fields &table, const reflection::Field &field);

  const reflection::Schema &schema;
  std::mt19937 random;
};

/// The bytes of a vector of scalars, in either of its forms.
llvm::ArrayRef<uint8_t> getVectorBytes(mlir::Attribute vector);

} // namespace crimp::fuzz

#endif // CRIMP_TEST_FUZZ_TABLEMUTATOR_H
