//===- ImportProgram.cpp - From a .pte file to a module -------------------===//

#include "ProgramBytes.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h"
#include "crimp/Format/ExecuTorch/ExecuTorchFile.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

#include <map>

using namespace mlir;
using namespace crimp;
using namespace crimp::et;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace endian = llvm::support::endian;

namespace {
class MethodImporter {
public:
  MethodImporter(func::FuncOp function, Fields method, ProgramBytes &bytes)
      : function(function), context(function.getContext()),
        loc(function.getLoc()),
        builder(OpBuilder::atBlockBegin(function.addEntryBlock())),
        method(std::move(method)), bytes(bytes),
        values(this->method.getTables("values")) {}

  Error run();

private:
  Error importValue(size_t slot);
  Error importDelegates();
  Error importChain(Fields chain);
  /// The slots of the constants among `slots`, or in lists among them.
  Expected<llvm::SetVector<int32_t>>
  findConstants(ArrayRef<int32_t> slots) const;

  func::FuncOp function;
  MLIRContext *context;
  Location loc;
  OpBuilder builder;
  Fields method;
  ProgramBytes &bytes;
  SmallVector<Attribute> values;
  std::map<int32_t, Value> constants;
};
} // namespace

static bool liesInItsArena(MLIRContext *context, const Fields &tensor,
                           ArrayRef<int64_t> arenas) {
  Fields allocation = tensor.getTable("allocation_info");
  auto arena = size_t(allocation.getInt("memory_id"));
  uint64_t offset = (uint64_t(allocation.getInt("memory_offset_high")) << 32) +
                    allocation.getInt("memory_offset_low");
  RankedTensorType type = getTensorType(context, tensor);
  uint64_t size = type ? getByteSize(type).value_or(0) : 0;
  return arena < arenas.size() && llvm::isUInt<44>(arenas[arena]) &&
         llvm::SaturatingAdd(offset, size) <= uint64_t(arenas[arena]);
}

Error MethodImporter::importValue(size_t slot) {
  Fields tensor = getTensor(values[slot]);
  if (Error error = checkRank(tensor.getVector<int32_t>("sizes").size()))
    return createStringError("tensor " + Twine(slot) + " " +
                             toString(std::move(error)));
  if (tensor.has("allocation_info") &&
      !liesInItsArena(context, tensor,
                      method.getVector<int64_t>("non_const_buffer_sizes")))
    return createStringError("tensor %zu is planned outside its arena", slot);
  Expected<BufferOp> buffer = bytes.getTensorBuffer(tensor);
  if (!buffer)
    return createStringError("tensor " + Twine(slot) + ": " +
                             toString(buffer.takeError()));
  if (!*buffer)
    return Error::success();
  if (!buffer->getKey())
    tensor.erase("data_buffer_idx");
  if (tensor.has("extra_tensor_info"))
    tensor.set("extra_tensor_info", tensor.getTable("extra_tensor_info")
                                        .erase("location")
                                        .getAttr(context));
  if (buffer->getIsMutable()) {
    values[slot] =
        makeValue(context, "Tensor",
                  tensor.set("buffer", FlatSymbolRefAttr::get(*buffer)));
    return Error::success();
  }

  RankedTensorType type = getTensorType(context, tensor);
  auto size = int64_t(buffer->getSize());
  auto constant = ConstantOp::create(
      builder, loc,
      type ? type : RankedTensorType::get({size}, builder.getI8Type()), *buffer,
      makeRecord(context, int64_t(slot), tensor));
  constant.setOpaque(!type || getByteSize(type) != size);
  constants[int32_t(slot)] = constant;
  values[slot] = makeValue(context, "Null", {});
  return Error::success();
}

Error MethodImporter::importDelegates() {
  SmallVector<Attribute> delegates;
  for (Fields delegate : method.getTables("delegates")) {
    Fields processed = delegate.getTable("processed");
    Expected<BufferOp> blob = bytes.getBlob(processed);
    if (!blob)
      return blob.takeError();
    processed.erase("index").set("buffer", FlatSymbolRefAttr::get(*blob));
    delegates.push_back(
        delegate.set("processed", processed.getAttr(context)).getAttr(context));
  }
  if (!delegates.empty())
    method.set("delegates", builder.getArrayAttr(delegates));
  return Error::success();
}

Expected<llvm::SetVector<int32_t>>
MethodImporter::findConstants(ArrayRef<int32_t> slots) const {
  llvm::SetVector<int32_t> found;
  for (int32_t slot : slots) {
    if (size_t(slot) >= values.size())
      return createStringError("value %d is used, but there are %zu", slot,
                               values.size());
    found.insert(slot);
    for (int32_t item : getListedTensors(values[slot]))
      if (item >= int32_t(values.size()))
        return createStringError("value %d is listed, but there are %zu", item,
                                 values.size());
      else if (item >= 0)
        found.insert(item);
  }
  found.remove_if([&](int32_t slot) { return !constants.count(slot); });
  return found;
}

Error MethodImporter::importChain(Fields chain) {
  ArrayRef<Attribute> instructions = chain.getTables("instructions");
  ArrayRef<Attribute> frames = chain.getTables("stacktrace");
  bool hasFrames = !frames.empty() && frames.size() == instructions.size();
  if (hasFrames)
    chain.erase("stacktrace");
  ChainOp::create(builder, loc, chain.erase("instructions").getAttr(context));

  DenseSet<int64_t> destinations;
  for (Fields instruction : instructions) {
    if (instruction.getString("instr_args_type") != "JumpFalseCall")
      continue;
    int64_t destination =
        instruction.getTable("instr_args").getInt("destination_instruction");
    if (size_t(destination) > instructions.size())
      return createStringError("a jump goes to instruction " +
                               Twine(destination) + ", outside its chain");
    destinations.insert(destination);
  }

  ArrayRef<Attribute> operators = method.getTables("operators");
  for (size_t index = 0;; ++index) {
    if (destinations.contains(int64_t(index)))
      LabelOp::create(builder, loc, index);
    if (index == instructions.size())
      return Error::success();

    Fields instruction = instructions[index];
    auto kind = instruction.get<StringAttr>("instr_args_type");
    Fields fields = instruction.getTable("instr_args");
    auto opIndex = size_t(fields.getInt("op_index"));
    if (!kind || (kind == "KernelCall" && opIndex >= operators.size()))
      return createStringError(
          "instruction %zu has no kind, or calls no known operator", index);
    StringAttr callee;
    if (kind == "KernelCall") {
      Fields called = operators[opIndex];
      callee = builder.getStringAttr(called.getString("name") + "." +
                                     called.getString("overload"));
    }
    Expected<llvm::SetVector<int32_t>> slots =
        findConstants(getNamedValues(kind, fields));
    if (!slots)
      return slots.takeError();
    InstructionOp::create(
        builder, loc, kind, fields.getAttr(context), callee,
        llvm::map_to_vector(*slots,
                            [&](int32_t slot) { return constants[slot]; }),
        slots->empty() ? nullptr
                       : builder.getDenseI32ArrayAttr(slots->getArrayRef()),
        hasFrames ? cast<DictionaryAttr>(frames[index]) : nullptr);
  }
}

Error MethodImporter::run() {
  for (size_t slot = 0; slot < values.size(); ++slot)
    if (Error error = importValue(slot))
      return error;
  if (Error error = importDelegates())
    return error;
  for (Fields chain : method.getTables("chains"))
    if (Error error = importChain(chain))
      return error;

  for (StringRef side : {"inputs", "outputs"}) {
    Expected<llvm::SetVector<int32_t>> slots =
        findConstants(method.getVector<int32_t>(side));
    if (!slots)
      return slots.takeError();
    for (int32_t slot : *slots)
      ExposeOp::create(builder, loc, constants[slot]);
  }
  for (Value constant : llvm::make_second_range(constants))
    if (constant.use_empty())
      KeepOp::create(builder, loc, constant);
  func::ReturnOp::create(builder, loc);
  setFields(function,
            method.erase("chains").set("values", builder.getArrayAttr(values)));
  return Error::success();
}

static Error importInto(ModuleOp module, ArrayRef<uint8_t> file,
                        std::vector<Extent> &extents) {
  StringRef text = llvm::toStringRef(file);
  if (text.substr(4, 4) != "ET12")
    return createStringError(
        "not an ExecuTorch program: it lacks the identifier ET12");
  uint64_t programSize = file.size();
  uint64_t base = 0;
  if (text.substr(8, 4) == "eh00") {
    uint64_t length = file.size() >= 32 ? endian::read32le(&file[12]) : 0;
    if (length < 24 || length > file.size() - 8 ||
        endian::read64le(&file[16]) > file.size())
      return createStringError(
          "the file is truncated, or its extended header is damaged");
    programSize = endian::read64le(&file[16]);
    base = endian::read64le(&file[24]);
    extents.push_back({8, length, "header", ""});
  }

  MLIRContext *context = module.getContext();
  Expected<DictionaryAttr> root =
      readFlatBuffer(context, getProgramSchema(), file.take_front(programSize),
                     [&](const Extent &extent) { extents.push_back(extent); });
  if (!root)
    return root.takeError();
  Fields program = *root;
  size_t valueCount = 0;
  for (Fields method : program.getTables("execution_plan"))
    valueCount += method.getTables("values").size();
  if (Error error = checkCount(valueCount, "values"))
    return error;
  Expected<SegmentTable> segments =
      SegmentTable::read(program, file, programSize, base);
  if (!segments)
    return segments.takeError();
  if (segments->alignments.common != 0)
    setSegmentAlignment(module, segments->alignments.common);
  uint64_t end = programSize;
  for (Placed placed : segments->places)
    end = std::max(end, placed.end());
  if (llvm::any_of(file.drop_front(end),
                   [](uint8_t byte) { return byte != 0; }))
    return createStringError(Twine(file.size() - end) +
                             " unknown bytes follow the last segment");

  Allowance allowance(file.size());
  ProgramBytes bytes(module, program, *segments, allowance);
  if (Error error = bytes.read())
    return error;
  OpBuilder builder = OpBuilder::atBlockEnd(module.getBody());
  for (auto [index, method] :
       llvm::enumerate(program.getTables("execution_plan"))) {
    auto function = func::FuncOp::create(builder, module.getLoc(),
                                         "method" + std::to_string(index),
                                         builder.getFunctionType({}, {}));
    if (Error error = MethodImporter(function, method, bytes).run())
      return createStringError("method \"" + Fields(method).getString("name") +
                               "\": " + toString(std::move(error)));
  }
  if (Error error = spendOnLookups(module, allowance))
    return error;
  Expected<std::vector<DataEntry>> keys = segments->readKeys(program);
  if (!keys)
    return keys.takeError();
  addNamedData(module, *keys);

  // The exporter writes these again. An empty list stays, as not being absent.
  program.erase("execution_plan", "constant_buffer", "backend_delegate_data",
                "segments", "constant_segment");
  for (StringRef list : {"mutable_data_segments", "named_data"})
    if (!program.getTables(list).empty())
      program.erase(list);
  ProgramOp::create(builder, module.getLoc(), program.getAttr(context));
  return Error::success();
}

OwningOpRef<ModuleOp> et::importProgram(llvm::MemoryBufferRef file,
                                        MLIRContext *context,
                                        std::vector<Extent> *extents) {
  context->loadDialect<ExecuTorchDialect>();
  Location loc = FileLineColLoc::get(context, file.getBufferIdentifier(), 0, 0);
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  std::vector<Extent> unwanted;
  if (Error error =
          importInto(*module, llvm::arrayRefFromStringRef(file.getBuffer()),
                     extents ? *extents : unwanted)) {
    emitError(loc, toString(std::move(error)));
    return nullptr;
  }
  return module;
}
