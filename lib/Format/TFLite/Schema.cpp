//===- Schema.cpp - TFLite's tables, codes and element types --------------===//

#include "Schema.h"

#include "flatbuffers/reflection.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

const reflection::Schema &tfl::getSchema() {
  alignas(16) static constexpr uint8_t tables[] = {
#include "TFLiteTables.bfbs.inc"
  };
  return *reflection::GetSchema(tables);
}

static const auto &getBuiltins() {
  return *getSchema().enums()->LookupByKey("BuiltinOperator")->values();
}

constexpr int64_t kCustomCode = 32;
/// Stands before the number of a builtin that is newer than our tables.
constexpr llvm::StringLiteral kUnknownPrefix = "BUILTIN_";

OperatorKind OperatorKind::fromTable(const Fields &table) {
  // Older files fill only the deprecated field, which stops at 127.
  int64_t number = std::max(table.getInt("builtin_code"),
                            table.getInt("deprecated_builtin_code"));
  if (number == kCustomCode)
    return {table.getString("custom_code").str(), true};
  if (const reflection::EnumVal *builtin = getBuiltins().LookupByKey(number))
    return {builtin->name()->str(), false};
  return {(kUnknownPrefix + Twine(number)).str(), false};
}

std::optional<Fields> OperatorKind::toTable(MLIRContext *context) const {
  Fields table;
  int64_t number = kCustomCode;
  if (custom) {
    table.set("custom_code", StringAttr::get(context, code));
  } else if (StringRef digits = code; !digits.consume_front(kUnknownPrefix) ||
                                      digits.getAsInteger(10, number)) {
    auto builtin =
        llvm::find_if(getBuiltins(), [&](const reflection::EnumVal *value) {
          return value->name()->string_view() == code;
        });
    if (builtin == getBuiltins().end())
      return std::nullopt;
    number = builtin->value();
  }
  return table.setInt(context, "builtin_code", number)
      .setInt(context, "deprecated_builtin_code",
              std::min<int64_t>(number, 127));
}

/// The element types by their code; null where MLIR has none.
static std::array<Type, 23> getElementTypes(MLIRContext *context) {
  Builder b(context);
  auto ui = [&](unsigned width) { return b.getIntegerType(width, false); };
  return {b.getF32Type(),
          b.getF16Type(),
          b.getI32Type(),
          ui(8),
          b.getI64Type(),
          /*string=*/Type(),
          b.getI1Type(),
          b.getI16Type(),
          ComplexType::get(b.getF32Type()),
          b.getI8Type(),
          b.getF64Type(),
          ComplexType::get(b.getF64Type()),
          ui(64),
          /*resource=*/Type(),
          /*variant=*/Type(),
          ui(32),
          ui(16),
          b.getI4Type(),
          b.getBF16Type(),
          b.getI2Type(),
          ui(4),
          b.getType<Float8E4M3FNType>(),
          b.getType<Float8E5M2Type>()};
}

Type tfl::getElementType(MLIRContext *context, int64_t code) {
  auto types = getElementTypes(context);
  if (size_t(code) < types.size() && types[code])
    return types[code];
  return ElementType::get(context, code);
}

std::optional<int64_t> tfl::getElementTypeCode(Type type) {
  if (auto element = dyn_cast<ElementType>(type))
    return element.getCode();
  auto types = getElementTypes(type.getContext());
  auto *found = llvm::find(types, type);
  return found == types.end() ? std::nullopt
                              : std::optional(found - types.begin());
}
