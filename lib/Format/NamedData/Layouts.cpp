//===- Layouts.cpp - Between layouts and tensor types ---------------------===//

#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Format/NamedData/NamedData.h"

using namespace mlir;
using namespace crimp;

/// Untyped bits, which read as `ui16` but come before its own scalar type.
constexpr int64_t kBits16 = 22;

DictionaryAttr crimp::makeLayout(RankedTensorType type) {
  MLIRContext *context = type.getContext();
  auto scalarTypes = llvm::seq<int64_t>(INT8_MAX);
  auto scalarType = llvm::find_if(scalarTypes, [&](int64_t candidate) {
    return candidate != kBits16 &&
           et::getElementType(context, candidate) == type.getElementType();
  });
  if (scalarType == scalarTypes.end() || type.getRank() > INT8_MAX ||
      !llvm::all_of(type.getShape(), llvm::isInt<32>))
    return nullptr;
  return Fields()
      .setInt(context, "scalar_type", *scalarType)
      .setVector<int32_t>(context, "sizes",
                          llvm::to_vector_of<int32_t>(type.getShape()))
      .setVector<int8_t>(context, "dim_order",
                         llvm::to_vector_of<int8_t>(llvm::seq(type.getRank())))
      .getAttr(context);
}

llvm::Expected<RankedTensorType> crimp::getDenseType(const DataEntry &entry,
                                                     MLIRContext *context) {
  auto size = int64_t(entry.bytes.size());
  if (!entry.layout)
    return RankedTensorType::get(
        {size}, IntegerType::get(context, 8, IntegerType::Unsigned));

  auto refuse = [&](const Twine &cause) {
    return llvm::createStringError("the key \"" + entry.key + "\" " + cause);
  };
  Fields layout = entry.layout;
  RankedTensorType type = et::getTensorType(context, layout);
  Fields dense = type ? makeLayout(type) : nullptr;
  // A quantized type is stored as an integer, but would not come back as one.
  if (dense.empty() ||
      dense.getInt("scalar_type") != layout.getInt("scalar_type"))
    return refuse("has a type that only a .ptd can hold: scalar type " +
                  Twine(layout.getInt("scalar_type")));
  if (dense.getVector<int8_t>("dim_order") !=
      layout.getVector<int8_t>("dim_order"))
    return refuse("has a dimension order that is not row-major");
  if (getByteSize(type) != size)
    return refuse("is longer than its layout");
  return type;
}
