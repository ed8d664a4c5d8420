//===- ExportProgram.cpp - From a module to a .pte file -------------------===//

#include "Segments.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Format/ExecuTorch/ExecuTorchFile.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace endian = llvm::support::endian;

constexpr uint32_t kHeaderLength = 32;

namespace {
class ProgramExporter {
public:
  explicit ProgramExporter(ModuleOp module)
      : module(module), context(module.getContext()), builder(context),
        buffers(module), segments(getSegmentAlignment(module)) {}

  Expected<Image> run() &&;

private:
  Expected<Attribute> addSubsegment(ArrayRef<BufferOp> members);
  Expected<Attribute> exportTensor(Fields tensor, Attribute symbol);
  Expected<Attribute> exportDelegate(Fields delegate);
  Expected<Attribute> exportMethod(func::FuncOp function);

  ModuleOp module;
  MLIRContext *context;
  Builder builder;
  BufferTable buffers;
  SegmentWriter segments;
  /// The `data_buffer_idx` of each constant or mutable buffer.
  DenseMap<Operation *, int64_t> dataIndices;
  llvm::MapVector<Operation *, int64_t> inlineBlobs;
};
} // namespace

/// Packs buffers into one segment, after the placeholder that has index 0.
Expected<Attribute> ProgramExporter::addSubsegment(ArrayRef<BufferOp> members) {
  std::vector<Request> requests;
  uint64_t alignment = 1;
  for (BufferOp buffer : members) {
    requests.push_back({buffer.getSize(), {buffer.getAlignment()}});
    alignment = std::max(alignment, buffer.getAlignment());
  }
  Expected<std::vector<Placed>> places = place(requests, 0);
  if (!places)
    return places.takeError();

  Image contents;
  SmallVector<int64_t> offsets = {0};
  for (auto [member, placed] : llvm::zip_equal(members, *places)) {
    BufferOp buffer = member;
    dataIndices[buffer] = int64_t(offsets.size());
    offsets.push_back(int64_t(placed.offset));
    contents.padTo(placed.offset);
    contents.appendReference(buffer.getBytes());
  }
  // ExecuTorch 1.5 refuses constants in a segment that has no bytes.
  if (!members.empty() && contents.size() == 0)
    contents.padTo(1);
  return Fields()
      .setInt(context, "segment_index",
              segments.add(std::move(contents), alignment))
      .setVector<int64_t>(context, "offsets", offsets)
      .getAttr(context);
}

Expected<Attribute> ProgramExporter::exportTensor(Fields tensor,
                                                  Attribute symbol) {
  BufferOp buffer = buffers.lookup(symbol);
  if (!buffer || buffer.getIsMutable() != tensor.has("allocation_info"))
    return createStringError("a tensor's buffer must exist, and be mutable "
                             "just if the tensor is planned");
  if (buffer.getKey()) {
    Fields extra = tensor.getTable("extra_tensor_info");
    extra.set("fully_qualified_name", buffer.getKeyAttr())
        .setInt(context, "location", 1);
    tensor.set("extra_tensor_info", extra.getAttr(context));
  } else {
    tensor.setInt(context, "data_buffer_idx", dataIndices.lookup(buffer));
  }
  return makeValue(context, "Tensor", tensor.erase("buffer"));
}

Expected<Attribute> ProgramExporter::exportDelegate(Fields delegate) {
  Fields processed = delegate.getTable("processed");
  BufferOp blob = buffers.lookup(processed.get("buffer"));
  if (!blob || blob.getKey())
    return createStringError(
        "a delegate's 'buffer' is not a crimp.buffer with bytes");
  int64_t index =
      processed.has("location")
          ? segments.add(blob.getBytes(), blob.getAlignment())
          : inlineBlobs.try_emplace(blob, inlineBlobs.size()).first->second;
  processed.erase("buffer").setInt(context, "index", index);
  return delegate.set("processed", processed.getAttr(context)).getAttr(context);
}

/// Takes the ops from just after `start` up to the next chain.
static Expected<Attribute> exportChain(ChainOp start) {
  SmallVector<InstructionOp> ops;
  DenseMap<int64_t, int64_t> labels;
  for (Operation *op = start->getNextNode(); op && !isa<ChainOp>(op);
       op = op->getNextNode()) {
    if (auto label = dyn_cast<LabelOp>(op))
      labels[int32_t(label.getId())] = int64_t(ops.size());
    else if (auto instruction = dyn_cast<InstructionOp>(op))
      ops.push_back(instruction);
  }

  MLIRContext *context = start.getContext();
  SmallVector<Attribute> instructions;
  SmallVector<Attribute> frames;
  for (InstructionOp op : ops) {
    Fields fields = op.getFields();
    if (op.getKind() == "JumpFalseCall") {
      auto label =
          labels.find(int32_t(fields.getInt("destination_instruction")));
      if (label == labels.end())
        return createStringError(
            "a jump goes to a label that its chain does not have");
      fields.setInt(context, "destination_instruction", label->second);
    }
    instructions.push_back(Fields()
                               .set("instr_args_type", op.getKindAttr())
                               .set("instr_args", fields.getAttr(context))
                               .getAttr(context));
    if (op.getFrames())
      frames.push_back(op.getFramesAttr());
  }
  Fields chain =
      Fields(start.getFields())
          .set("instructions", ArrayAttr::get(context, instructions));
  if (!frames.empty() && frames.size() == instructions.size())
    chain.set("stacktrace", ArrayAttr::get(context, frames));
  return chain.getAttr(context);
}

Expected<Attribute> ProgramExporter::exportMethod(func::FuncOp function) {
  Fields method = getFields(function);
  SmallVector<Attribute> values(method.getTables("values"));
  for (Attribute &value : values)
    if (Fields tensor = getTensor(value); tensor.has("buffer"))
      if (Error error =
              exportTensor(tensor, tensor.get("buffer")).moveInto(value))
        return error;

  SmallVector<Attribute> chains;
  for (Operation &op : function.getOps()) {
    if (auto constant = dyn_cast<ConstantOp>(op)) {
      RecordAttr record = getRecord(constant);
      auto slot = size_t(record.getIndex().value_or(-1));
      if (slot >= values.size() ||
          Fields(values[slot]).getString("val_type") != "Null")
        return createStringError(describeTensor(constant) +
                                 " has no free slot among the values");
      if (Error error =
              exportTensor(record.getFields(), constant.getBufferAttr())
                  .moveInto(values[slot]))
        return error;
    } else if (auto chain = dyn_cast<ChainOp>(op)) {
      if (Error error = exportChain(chain).moveInto(chains.emplace_back()))
        return error;
    } else if (!isa<KeepOp, ExposeOp, func::ReturnOp>(op) &&
               (chains.empty() || !isa<InstructionOp, LabelOp>(op))) {
      return createStringError("a program cannot hold " +
                               op.getName().getStringRef() + " here");
    }
  }

  SmallVector<Attribute> delegates(method.getTables("delegates"));
  for (Attribute &delegate : delegates)
    if (Error error = exportDelegate(delegate).moveInto(delegate))
      return error;
  return method.set("values", builder.getArrayAttr(values))
      .set("chains", builder.getArrayAttr(chains))
      .set("delegates", builder.getArrayAttr(delegates))
      .getAttr(context);
}

Expected<Image> ProgramExporter::run() && {
  ProgramOp programOp = getProgram(module);
  if (!programOp)
    return createStringError("the module has no et.program");
  if (hasDecodes(module))
    return createStringError("the runtime has no decode; run et-lower-decodes");
  Fields program = programOp.getFields();

  // Whatever no delegate or key claims for itself is a tensor's.
  DenseSet<Attribute> claimed;
  for (NamedDataOp key : module.getOps<NamedDataOp>())
    claimed.insert(key.getBufferAttr());
  for (auto function : module.getOps<func::FuncOp>())
    for (Fields delegate : getFields(function).getTables("delegates"))
      claimed.insert(delegate.getTable("processed").get("buffer"));
  module.walk(
      [&](ConstantOp constant) { claimed.erase(constant.getBufferAttr()); });
  SmallVector<BufferOp> constants;
  SmallVector<BufferOp> mutables;
  for (BufferOp buffer : module.getOps<BufferOp>())
    if (!buffer.getKey() && (buffer.getIsMutable() ||
                             !claimed.contains(FlatSymbolRefAttr::get(buffer))))
      (buffer.getIsMutable() ? mutables : constants).push_back(buffer);

  // An empty list of offsets would send the loader down the legacy path.
  Expected<Attribute> list = addSubsegment(constants);
  if (!list)
    return list.takeError();
  program.set("constant_segment", *list)
      .set("constant_buffer", builder.getArrayAttr({}));
  if (!mutables.empty()) {
    list = addSubsegment(mutables);
    if (!list)
      return list.takeError();
    program.set("mutable_data_segments", builder.getArrayAttr(*list));
  }

  SmallVector<Attribute> methods;
  for (auto function : module.getOps<func::FuncOp>())
    if (Error error = exportMethod(function).moveInto(methods.emplace_back()))
      return error;
  program.set("execution_plan", builder.getArrayAttr(methods));
  if (DataFile data = getNamedData(module); !data.entries.empty())
    program.set("named_data",
                segments.addKeys(context, data.entries, /*withLayouts=*/false));

  WriteOptions options{segments.hasBytes() ? kHeaderLength : 0, 0};
  SmallVector<Attribute> blobs;
  for (Operation *op : llvm::make_first_range(inlineBlobs)) {
    auto blob = cast<BufferOp>(op);
    blobs.push_back(Fields().set("data", blob.getDataAttr()).getAttr(context));
    options.payloadAlignment =
        std::max<size_t>(options.payloadAlignment, blob.getAlignment());
  }
  program.set("backend_delegate_data", builder.getArrayAttr(blobs));

  auto writeHeader = [](uint8_t *header, SegmentWriter::Sizes sizes) {
    llvm::copy(StringRef("eh00"), header);
    endian::write32le(header + 4, kHeaderLength);
    endian::write64le(header + 8, sizes.flatBuffer);
    endian::write64le(header + 16, sizes.base);
    endian::write64le(header + 24, sizes.segments);
  };
  return std::move(segments).finish(context, getProgramSchema(), program,
                                    options, writeHeader);
}

FailureOr<Image> et::exportProgram(ModuleOp module) {
  Expected<Image> image = ProgramExporter(module).run();
  if (!image)
    return emitError(module.getLoc(), toString(image.takeError()));
  return std::move(*image);
}
