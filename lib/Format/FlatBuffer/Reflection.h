//===- Reflection.h - Questions about a schema ------------------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_FLATBUFFER_REFLECTION_H
#define CRIMP_LIB_FORMAT_FLATBUFFER_REFLECTION_H

#include "flatbuffers/reflection.h"
#include "mlir/IR/BuiltinTypes.h"

namespace crimp {

inline llvm::StringRef toStringRef(const flatbuffers::String *text) {
  return {text->c_str(), text->size()};
}

/// The alignment that the schema forces on a vector; 0 if none.
inline size_t getForcedAlignment(const reflection::Field &field) {
  const reflection::KeyValue *forced =
      field.attributes() ? field.attributes()->LookupByKey("force_align")
                         : nullptr;
  size_t alignment = 0;
  if (forced)
    toStringRef(forced->value()).getAsInteger(10, alignment);
  return alignment;
}

/// The element type of the dense array that holds a vector of `scalar`.
inline mlir::Type getElementType(mlir::MLIRContext *context,
                                 reflection::BaseType scalar) {
  if (scalar == reflection::Float)
    return mlir::Float32Type::get(context);
  if (scalar == reflection::Double)
    return mlir::Float64Type::get(context);
  return mlir::IntegerType::get(context, 8 * flatbuffers::GetTypeSize(scalar));
}

inline bool isSigned(reflection::BaseType scalar) {
  return scalar == reflection::Byte || scalar == reflection::Short ||
         scalar == reflection::Int || scalar == reflection::Long;
}

/// The bit pattern of a scalar field's default.
inline llvm::APInt getDefaultBits(const reflection::Field &field) {
  reflection::BaseType type = field.type()->base_type();
  if (type == reflection::Float)
    return llvm::APInt::floatToBits(float(field.default_real()));
  if (type == reflection::Double)
    return llvm::APInt::doubleToBits(field.default_real());
  return llvm::APInt(64, field.default_integer())
      .trunc(8 * flatbuffers::GetTypeSize(type));
}

} // namespace crimp

#endif // CRIMP_LIB_FORMAT_FLATBUFFER_REFLECTION_H
