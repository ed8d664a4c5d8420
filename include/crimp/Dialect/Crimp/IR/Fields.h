//===- Fields.h - A format's table, held as a dictionary --------*- C++ -*-===//

#ifndef CRIMP_DIALECT_CRIMP_IR_FIELDS_H
#define CRIMP_DIALECT_CRIMP_IR_FIELDS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/OperationSupport.h"

namespace crimp {

/// Reads and edits the fields of a table. A field that is absent, or is not of
/// the kind that was asked for, reads as empty; the exporter rejects the
/// latter.
class Fields {
public:
  Fields() = default;
  /// Anything but a dictionary gives no fields.
  Fields(mlir::Attribute table) {
    if (auto dictionary =
            llvm::dyn_cast_if_present<mlir::DictionaryAttr>(table))
      fields = dictionary;
  }
  Fields(mlir::DictionaryAttr table) : Fields(mlir::Attribute(table)) {}

  bool empty() const { return fields.empty(); }
  bool has(llvm::StringRef name) const { return bool(fields.get(name)); }

  template <typename Attr = mlir::Attribute>
  Attr get(llvm::StringRef name) const {
    return llvm::dyn_cast_if_present<Attr>(fields.get(name));
  }
  int64_t getInt(llvm::StringRef name, int64_t absent = 0) const {
    auto value = get<mlir::IntegerAttr>(name);
    return value ? int64_t(value.getValue().getLimitedValue()) : absent;
  }
  llvm::StringRef getString(llvm::StringRef name) const {
    auto value = get<mlir::StringAttr>(name);
    return value ? value.getValue() : llvm::StringRef();
  }
  Fields getTable(llvm::StringRef name) const { return get(name); }
  llvm::ArrayRef<mlir::Attribute> getTables(llvm::StringRef name) const {
    auto value = get<mlir::ArrayAttr>(name);
    return value ? value.getValue() : llvm::ArrayRef<mlir::Attribute>();
  }
  template <typename T>
  llvm::ArrayRef<T> getVector(llvm::StringRef name) const {
    auto value = get<mlir::detail::DenseArrayAttrImpl<T>>(name);
    return value ? value.asArrayRef() : llvm::ArrayRef<T>();
  }

  Fields &set(llvm::StringRef name, mlir::Attribute value) {
    fields.set(name, value);
    return *this;
  }
  template <typename... Names>
  Fields &erase(const Names &...names) {
    (fields.erase(llvm::StringRef(names)), ...);
    return *this;
  }
  /// Erases the field if `value` is zero, which is how tables leave it out.
  Fields &setInt(mlir::MLIRContext *context, llvm::StringRef name,
                 int64_t value) {
    auto type = mlir::IntegerType::get(context, 64);
    return value ? set(name, mlir::IntegerAttr::get(type, value)) : erase(name);
  }
  template <typename T>
  Fields &setVector(mlir::MLIRContext *context, llvm::StringRef name,
                    llvm::ArrayRef<T> values) {
    return set(name, mlir::detail::DenseArrayAttrImpl<T>::get(context, values));
  }

  mlir::DictionaryAttr getAttr(mlir::MLIRContext *context) const {
    return fields.getDictionary(context);
  }
  /// Null if there are no fields, for an optional attribute.
  mlir::DictionaryAttr getAttrOrNull(mlir::MLIRContext *context) const {
    return empty() ? nullptr : getAttr(context);
  }

private:
  mlir::NamedAttrList fields;
};

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_IR_FIELDS_H
