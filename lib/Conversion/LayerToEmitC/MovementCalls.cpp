//===- MovementCalls.cpp - Calls for layers that move elements ------------===//
//
// The headers of kernels/ say what each kernel takes.
//
//===----------------------------------------------------------------------===//

#include "CText.h"
#include "Program.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

void StepWriter::addCopy(Value from, Value to, BlockAttr block, size_t number) {
  const int64_t rows = getMapRows();
  const int64_t elementBytes = getElementBytes(to);
  auto inRow = [&](ArrayRef<int64_t> list) {
    return list.drop_front(stage.isStreamed() ? 2 : 0);
  };
  SmallVector<Stride> axes =
      mergeAxes(inRow(block.getSizes()), inRow(block.getFromStrides()),
                inRow(block.getToStrides()));
  if (axes.size() == 1)
    axes.push_back({1, 0, 0});
  auto items = llvm::map_to_vector(llvm::drop_begin(axes), [&](Stride axis) {
    return Initializer()
        .add("size", axis.size)
        .add("from_stride", axis.first * elementBytes)
        .add("to_stride", axis.second * elementBytes)
        .str();
  });
  Initializer fields;
  fields.add("run", axes[0].size * elementBytes)
      .add("from", block.getFrom() * elementBytes)
      .add("to", block.getTo() * elementBytes)
      .add("input_row", getBytes(from) / rows)
      .add("output_row", getBytes(to) / rows)
      .add("input_ring", getRing(from, rows))
      .add("output_ring", getRing(to, rows))
      .add("rank", int64_t(items.size()));
  std::string description = addDescription("crimp_copy_layer", 28, fields.str(),
                                           "_part" + Twine(number));
  Datum &list = addDatum(Datum::Role::Description, "_axes" + Twine(number),
                         "crimp_copy_axis");
  list.initializer = Initializer::formatList(items);
  list.length = items.size();
  list.flashBytes = 12 * *list.length;
  step.calls.push_back(
      {Kernel::Copy,
       {description, list.name, getAddress(from), getAddress(to)},
       rows});
}

LogicalResult StepWriter::write(CopyOp copy) {
  if (copy.getFill())
    step.calls.push_back(
        {Kernel::Fill,
         {addDescription("crimp_map", 8, describeMap(copy, getBytes(copy)),
                         "_fill"),
          std::to_string(*copy.getFill()), getAddress(copy)},
         getMapRows()});
  for (auto [number, input, block] : llvm::enumerate(
           copy.getInputs(), copy.getBlocks().getAsRange<BlockAttr>()))
    addCopy(input, copy, block, number);
  return success();
}

LogicalResult StepWriter::write(StoreOp store) {
  addCopy(store.getInput(), store.getState(), store.getBlock(), 0);
  if (!store.getStarts())
    return success();
  BlockAttr block = store.getBlock();
  SmallVector<int32_t> axes;
  for (auto [whole, size, stride] : llvm::zip_equal(
           getShape(store.getState()), block.getSizes().asArrayRef(),
           block.getToStrides().asArrayRef()))
    axes.append({int32_t(whole - size),
                 int32_t(stride * getElementBytes(store.getState()))});
  std::string bounds = addWords("_bounds", axes);
  step.calls.back().arguments.back() +=
      llvm::formatv(" + crimp_offset({0}, {1}, {2})", bounds, axes.size() / 2,
                    getAddress(store.getStarts()));
  return success();
}

LogicalResult StepWriter::write(ResizeOp resize) {
  // The nearest pixel is just so many bytes.
  const int64_t parts = resize.getBilinear() ? 1 : getElementBytes(resize);
  Initializer fields;
  fields.add("input", describeImage(resize.getInput(), parts))
      .add("output", describeImage(resize, parts))
      .add("batches", getShape(resize)[0]);
  return addCall({addDescription("crimp_resize_layer", 20, fields.str()),
                  addWords("_sources", resize.getSources())},
                 0);
}

void StepWriter::addTake(Value table, Value indices, Shape result,
                         Shape extents) {
  Initializer fields;
  fields.add("batches", result[0])
      .add("outer", result[1])
      .add("count", result[2])
      .add("row_bytes", result[3] * getElementBytes(op->getResult(0)))
      .add("rank", int64_t(extents.size()));
  step.calls.push_back(
      {Kernel::Take,
       {addDescription("crimp_take_layer", 20, fields.str()),
        addWords("_extents", llvm::to_vector_of<int32_t>(extents)),
        getAddress(table), getAddress(indices), getAddress(op->getResult(0))},
       0,
       /*returnsStatus=*/true});
}

LogicalResult StepWriter::write(TakeOp take) {
  addTake(take.getTable(), take.getIndices(), getShape(take),
          getShape(take.getTable()).drop_front(2).drop_back());
  return success();
}
