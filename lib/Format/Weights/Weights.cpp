//===- Weights.cpp - Type codes and fingerprints --------------------------===//

#include "Records.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"

using namespace mlir;
using namespace crimp;

static SmallVector<std::pair<TypeCode, Type>>
getCodedTypes(MLIRContext *context) {
  Builder b(context);
  SmallVector<std::pair<TypeCode, Type>> types = {
      {{CrimpTypeBool, 8}, b.getI1Type()},
      {{CrimpTypeFloat, 16}, b.getF16Type()},
      {{CrimpTypeFloat, 32}, b.getF32Type()},
      {{CrimpTypeFloat, 64}, b.getF64Type()},
      {{CrimpTypeBFloat, 16}, b.getBF16Type()},
      // DLPack has a code for each 8-bit float.
      {{10, 8}, b.getType<Float8E4M3FNType>()},
      {{11, 8}, b.getType<Float8E4M3FNUZType>()},
      {{12, 8}, b.getType<Float8E5M2Type>()},
      {{13, 8}, b.getType<Float8E5M2FNUZType>()}};
  for (uint8_t bits : {8, 16, 32, 64}) {
    types.push_back({{CrimpTypeInt, bits}, b.getIntegerType(bits)});
    types.push_back({{CrimpTypeInt, bits}, b.getIntegerType(bits, true)});
    types.push_back({{CrimpTypeUInt, bits}, b.getIntegerType(bits, false)});
  }
  return types;
}

std::optional<TypeCode> TypeCode::get(Type type) {
  for (auto [code, known] : getCodedTypes(type.getContext()))
    if (known == type)
      return code;
  return std::nullopt;
}

Type TypeCode::getType(MLIRContext *context) const {
  for (auto [known, type] : getCodedTypes(context))
    if (known.code == code && known.bits == bits)
      return type;
  return nullptr;
}

DictionaryAttr crimp::getLayout(const Weights::Constant &constant) {
  // By way of its code, a signed integer becomes signless.
  std::optional<TypeCode> code = TypeCode::get(constant.type.getElementType());
  return code ? makeLayout(constant.type.clone(
                    constant.type.getShape(),
                    code->getType(constant.type.getContext())))
              : nullptr;
}

uint32_t Weights::getFingerprint(const Function &function) const {
  uint32_t fingerprint = 0;
  for (uint32_t index : function.constants) {
    const Constant &constant = constants[index];
    // A type without a size or a code is refused on export.
    CrimpConstantInfo info{};
    info.bytes = getByteSize(constant.type).value_or(0);
    info.storedBytes = constant.data.size();
    info.typeBits =
        TypeCode::get(constant.type.getElementType()).value_or(TypeCode()).bits;
    info.isEncoded = !constant.ancillary.empty();
    fingerprint =
        runtime::extendFingerprint(fingerprint, info, getChecksum(constant));
  }
  return fingerprint;
}
