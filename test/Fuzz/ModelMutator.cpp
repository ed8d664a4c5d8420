//===- ModelMutator.cpp - Changes that leave a .tflite mostly valid -------===//
//
// The lowering checks that shapes, options and constants agree. A change of one
// alone would end there, so the others follow it.
//
//===----------------------------------------------------------------------===//

#include "../../lib/Format/TFLite/Schema.h"
#include "TableMutator.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"

using namespace mlir;
using namespace crimp;
using fuzz::TableMutator;

constexpr int64_t kLargestConstant = 8192;

/// Repeats `old`, or cuts it short.
template <typename T, typename Old>
static SmallVector<T> repeatUpTo(ArrayRef<Old> old, size_t count) {
  SmallVector<T> values(count);
  for (size_t i = 0; i < count && !old.empty(); ++i)
    values[i] = T(old[i % old.size()]);
  return values;
}

/// A shape may also stand in a constant.
static void changeSize(TableMutator &model) {
  const std::pair<int32_t, int32_t> sizes = model.changeSize("shape");
  model.forEach("Buffer", [&](Fields &buffer) {
    ArrayRef<uint8_t> bytes = fuzz::getVectorBytes(buffer.get("data"));
    if (bytes.size() > 24 || sizes.first == 1)
      return;
    SmallVector<int8_t> changed(bytes);
    for (size_t place = 0; place + 4 <= changed.size(); place += 4)
      if (std::memcmp(&changed[place], &sizes.first, 4) == 0)
        std::memcpy(&changed[place], &sizes.second, 4);
    buffer.setVector<int8_t>(&model.context, "data", changed);
  });
}

/// Gives the activations, or all tensors, of one type another.
static void changeType(TableMutator &model) {
  enum Code : uint8_t {
    F32,
    F16,
    I32,
    U8,
    I64,
    Bool = 6,
    I16,
    I8 = 9,
    I4 = 17
  };
  const Code from = model.pick({F32, F32, I8, I8, I16, I32});
  const Code to =
      model.pick({F32, I8, I16, I32, model.pick({F16, U8, I64, Bool, I4})});
  const bool takesConstants = model.below(2) == 0;
  MLIRContext *context = &model.context;
  model.forEach("Tensor", [&](Fields &tensor) {
    if (tensor.getInt("type") != from ||
        (tensor.has("buffer") && !takesConstants))
      return;
    tensor.setInt(context, "type", to);
    Fields quantization = tensor.getTable("quantization");
    if (!quantization.has("scale"))
      quantization.setVector<float>(context, "scale", 1.0F / 64);
    if (!quantization.has("zero_point") || to == I16)
      quantization.setVector<int64_t>(context, "zero_point", int64_t{0});
    tensor.set("quantization", quantization.getAttr(context));
  });
}

static void changeOperator(TableMutator &model) {
  const size_t count = model.root.getTables("operator_codes").size();
  model.forEach("OperatorCode", [&](Fields &table) {
    if (model.below(count) != 0)
      return;
    const auto code = int64_t(model.below(160));
    table.setInt(&model.context, "builtin_code", code)
        .setInt(&model.context, "deprecated_builtin_code",
                std::min<int64_t>(code, 127));
  });
}

/// Gives the result of an operator with a window the sides that it calls for.
static void fitWindow(MLIRContext *context, const Fields &op,
                      MutableArrayRef<Attribute> tensors) {
  auto getShape = [&](ArrayRef<int32_t> indices, size_t position) {
    return position < indices.size() &&
                   size_t(indices[position]) < tensors.size()
               ? Fields(tensors[indices[position]]).getVector<int32_t>("shape")
               : ArrayRef<int32_t>();
  };
  const Fields options = op.getTable("builtin_options");
  const bool isTransposed =
      op.getString("builtin_options_type") == "TransposeConvOptions";
  ArrayRef<int32_t> inputs = op.getVector<int32_t>("inputs"),
                    outputs = op.getVector<int32_t>("outputs"),
                    in = getShape(inputs, isTransposed ? 2 : 0),
                    filter = getShape(inputs, 1);
  SmallVector<int32_t> out(getShape(outputs, 0));
  if (in.size() != 4 || out.size() != 4)
    return;
  for (size_t axis : {1, 2}) {
    const std::string letter = axis == 1 ? "h" : "w";
    const int64_t stride = options.getInt("stride_" + letter);
    if (stride <= 0)
      return;
    const int64_t size =
        filter.size() == 4
            ? filter[axis]
            : options.getInt(axis == 1 ? "filter_height" : "filter_width");
    const int64_t margin =
        options.has("padding")
            ? (size - 1) * options.getInt("dilation_" + letter + "_factor", 1)
            : 0;
    out[axis] =
        int32_t(isTransposed ? (in[axis] * stride) + margin
                             : (in[axis] - margin + stride - 1) / stride);
  }
  tensors[outputs[0]] = Fields(tensors[outputs[0]])
                            .setVector<int32_t>(context, "shape", out)
                            .getAttr(context);
}

/// Gives a constant the bytes and the scales that its shape calls for.
static void fitConstant(MLIRContext *context, Fields &tensor,
                        MutableArrayRef<Attribute> buffers) {
  const auto buffer = size_t(tensor.getInt("buffer"));
  const SmallVector<int64_t> shape(tensor.getVector<int32_t>("shape"));
  if (buffer == 0 || buffer >= buffers.size() ||
      llvm::any_of(shape, [](int64_t size) { return size <= 0; }))
    return;
  std::optional<int64_t> size = getByteSize(RankedTensorType::get(
      shape, tfl::getElementType(context, tensor.getInt("type"))));
  if (!size || *size > kLargestConstant)
    return;
  ArrayRef<uint8_t> old =
      fuzz::getVectorBytes(Fields(buffers[buffer]).get("data"));
  buffers[buffer] =
      Fields()
          .setVector<int8_t>(context, "data", repeatUpTo<int8_t>(old, *size))
          .getAttr(context);

  Fields table = tensor.getTable("quantization");
  const auto axis = size_t(table.getInt("quantized_dimension"));
  ArrayRef<float> scales = table.getVector<float>("scale");
  ArrayRef<int64_t> zeros = table.getVector<int64_t>("zero_point");
  if (scales.size() <= 1 || axis >= shape.size())
    return;
  table
      .setVector<float>(context, "scale",
                        repeatUpTo<float>(scales, shape[axis]))
      .setVector<int64_t>(context, "zero_point",
                          repeatUpTo<int64_t>(zeros, shape[axis]));
  tensor.set("quantization", table.getAttr(context));
}

static void makeConsistent(TableMutator &model) {
  MLIRContext *context = &model.context;
  model.forEach("SubGraph", [&](Fields &subgraph) {
    SmallVector<Attribute> tensors(subgraph.getTables("tensors"));
    for (Fields op : subgraph.getTables("operators"))
      fitWindow(context, op, tensors);
    subgraph.set("tensors", ArrayAttr::get(context, tensors));
  });
  SmallVector<Attribute> buffers(model.root.getTables("buffers"));
  model.forEach("Tensor",
                [&](Fields &tensor) { fitConstant(context, tensor, buffers); });
  model.root.set("buffers", ArrayAttr::get(context, buffers));
}

std::vector<uint8_t> fuzz::mutateModel(StringRef bytes, unsigned seed) {
  TableMutator model(tfl::getSchema(), bytes, seed);
  if (!model)
    return {};
  model.context.loadDialect<tfl::TFLiteDialect>();
  const size_t choice = model.below(16);
  if (choice < 4)
    changeSize(model);
  else if (choice == 4)
    changeType(model);
  else if (choice == 5)
    changeOperator(model);
  else
    model.changeField();
  if (model.below(8) != 0)
    makeConsistent(model);
  return model.write();
}
