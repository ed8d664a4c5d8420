//===- Xnnpack.cpp - The graph in an XNNPACK delegate ---------------------===//
//
// A header, a FlatBuffer, and then the constants that have no key.
//
//===----------------------------------------------------------------------===//

#include "crimp/Format/ExecuTorch/Internal/Xnnpack.h"

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Expansion.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Format/NamedData/NamedData.h"
#include "flatbuffers/reflection.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et::xnn;
using llvm::createStringError;

namespace {
struct BlobHeader {
  llvm::support::ulittle32_t zero;
  std::array<char, 4> magic;
  llvm::support::ulittle16_t length;
  llvm::support::ulittle32_t graphOffset;
  llvm::support::ulittle32_t graphSize;
  llvm::support::ulittle32_t dataOffset;
  llvm::support::ulittle64_t dataSize;
};
} // namespace

constexpr std::array<char, 4> kBlobMagic = {'X', 'H', '0', '0'};
/// The version whose constants lie outside the FlatBuffer.
constexpr llvm::StringLiteral kGraphIdentifier = "XN01";
constexpr size_t kBlobAlignment = 16;
/// Roughly what is taken for each byte of a graph's FlatBuffer, and for each
/// use of a node, value or constant.
constexpr uint64_t kBytesForEachGraphByte = 16;
constexpr uint64_t kBytesForEachEntry = 512;

const reflection::Schema &et::xnn::getGraphSchema() {
  alignas(16) static constexpr uint8_t tables[] = {
#include "XnnpackTables.bfbs.inc"
  };
  return *reflection::GetSchema(tables);
}

RankedTensorType et::xnn::Tensor::getType(MLIRContext *context) const {
  Builder b(context);
  Type i8 = b.getI8Type();
  Type i32 = b.getI32Type();
  Type i4 = b.getI4Type();
  const Type elements[] = {nullptr,
                           b.getF32Type(),
                           b.getF16Type(),
                           i8,
                           b.getIntegerType(8, false),
                           i32,
                           i8,
                           i32,
                           i4,
                           i8,
                           i4,
                           i8,
                           i32,
                           b.getF32Type(),
                           b.getBF16Type()};
  auto datatype = size_t(fields.getInt("datatype"));
  SmallVector<int64_t> shape(fields.getVector<int32_t>("dims"));
  if (datatype == 0 || datatype >= std::size(elements) ||
      errorToBool(checkRank(shape.size())) ||
      llvm::any_of(shape, [](int64_t size) { return size < 0; }))
    return nullptr;
  return RankedTensorType::get(shape, elements[datatype]);
}

static et::xnn::Tensor readTensor(const Fields &value) {
  Fields member = value.getTable("xvalue_union");
  if (value.getString("xvalue_union_type") == "XNNTensorValue")
    return {member};
  return {member.getTable("tensor_value"),
          member.getString("quant_params_type").str(),
          member.getTable("quant_params")};
}

static llvm::Expected<Constant> readConstant(const Fields &entry,
                                             ArrayRef<uint8_t> data,
                                             const KeyedBytes &keys) {
  auto size = uint64_t(entry.getInt("size"));
  if (StringRef key = entry.getString("named_key"); !key.empty())
    return Constant{key.str(), keys.lookup(key), int64_t(size)};
  auto offset = uint64_t(entry.getInt("offset"));
  if (offset > data.size() || size > data.size() - offset)
    return createStringError("a constant runs past its end");
  return Constant{"", data.slice(offset, size)};
}

/// The size of a table, with each use of what it shares written out.
static uint64_t measureUnshared(Attribute value) {
  uint64_t bytes = 0;
  if (auto table = dyn_cast<DictionaryAttr>(value))
    for (NamedAttribute field : table)
      bytes += measureUnshared(field.getValue());
  else if (auto tables = dyn_cast<ArrayAttr>(value))
    for (Attribute entry : tables)
      bytes += kBytesForEachEntry + measureUnshared(entry);
  else if (auto array = dyn_cast<DenseArrayAttr>(value))
    bytes = array.getRawData().size();
  else if (auto text = dyn_cast<StringAttr>(value))
    bytes = text.size();
  return bytes;
}

llvm::Expected<Graph> Graph::read(MLIRContext *context, ArrayRef<uint8_t> blob,
                                  const KeyedBytes &keys,
                                  Allowance &allowance) {
  BlobHeader header = {};
  if (blob.size() >= sizeof(header))
    std::memcpy(&header, blob.data(), sizeof(header));
  if (header.magic != kBlobMagic || header.length != sizeof(header))
    return createStringError("it has no XH00 header of 30 bytes");
  auto fits = [&](uint64_t offset, uint64_t size) {
    return offset <= blob.size() && size <= blob.size() - offset;
  };
  if (!fits(header.graphOffset, header.graphSize) ||
      !fits(header.dataOffset, header.dataSize))
    return createStringError("its header points past its end");
  ArrayRef<uint8_t> tables = blob.slice(header.graphOffset, header.graphSize);
  if (llvm::toStringRef(tables).substr(4, 4) != kGraphIdentifier)
    return createStringError("its graph is not of version " + kGraphIdentifier);
  auto refuse = [&] {
    return allowance.refuse("with it, the program's graphs would expand to");
  };
  if (!allowance.spend(kBytesForEachGraphByte * tables.size()))
    return refuse();
  llvm::Expected<DictionaryAttr> root =
      readFlatBuffer(context, getGraphSchema(), tables, [](const Extent &) {});
  if (!root)
    return root.takeError();
  if (!allowance.spend(measureUnshared(*root)))
    return refuse();

  Graph graph;
  graph.fields = *root;
  if (!graph.fields.getTables("constant_buffer").empty())
    return createStringError("it holds constants inside its graph");
  for (Fields entry : graph.fields.getTables("constant_data")) {
    Constant &constant = graph.constants.emplace_back();
    if (llvm::Error error =
            readConstant(entry, blob.slice(header.dataOffset, header.dataSize),
                         keys)
                .moveInto(constant))
      return error;
    if (constant.key.empty() && !allowance.spend(constant.bytes.size()))
      return refuse();
  }
  graph.constants.resize(std::max<size_t>(graph.constants.size(), 1));
  for (Fields value : graph.fields.getTables("xvalues")) {
    Tensor tensor = readTensor(value);
    int64_t id = tensor.fields.getInt("id_out");
    if (size_t(std::max(tensor.getData(), tensor.getScales())) >=
            graph.constants.size() ||
        id > INT32_MAX || !graph.tensors.try_emplace(id, tensor).second)
      return createStringError("value " + Twine(id) +
                               " is defined twice, or lacks its constant");
  }
  for (Fields node : graph.fields.getTables("xnodes")) {
    if (!node.has("xnode_union"))
      return createStringError("node %zu is empty", graph.nodes.size());
    graph.nodes.push_back({node.getString("xnode_union_type").str(),
                           node.getTable("xnode_union"), node});
  }
  return graph;
}

/// Sets a union's two fields.
static Fields withMember(MLIRContext *context, Fields table, StringRef name,
                         StringRef kind, const Fields &member) {
  return table.set((name + "_type").str(), StringAttr::get(context, kind))
      .set(name, member.getAttr(context));
}

static Fields writeTensor(MLIRContext *context, const et::xnn::Tensor &tensor) {
  if (tensor.quantizationKind.empty())
    return withMember(context, {}, "xvalue_union", "XNNTensorValue",
                      tensor.fields);
  return withMember(
      context, {}, "xvalue_union", "XNNQuantizedTensorValue",
      withMember(context,
                 Fields().set("tensor_value", tensor.fields.getAttr(context)),
                 "quant_params", tensor.quantizationKind, tensor.quantization));
}

llvm::Expected<std::vector<uint8_t>> Graph::write(MLIRContext *context) const {
  std::vector<uint8_t> data;
  // Filters that shared their floats share their narrow form.
  DenseMap<std::pair<const uint8_t *, size_t>, int64_t> offsets;
  auto writeConstant = [&](const Constant &constant) {
    Fields entry;
    entry.setInt(context, "size", constant.size);
    if (!constant.key.empty())
      return entry.setInt(context, "offset", -1)
          .set("named_key", StringAttr::get(context, constant.key));
    auto [offset, isNew] =
        offsets.try_emplace({constant.bytes.data(), constant.bytes.size()},
                            llvm::alignTo(data.size(), kBlobAlignment));
    if (isNew) {
      data.resize(offset->second);
      llvm::append_range(data, constant.bytes);
    }
    return entry.setInt(context, "offset", offset->second);
  };
  Fields root = fields;
  auto setTables = [&](StringRef name, const auto &items, auto convert) {
    SmallVector<Attribute> tables;
    for (const auto &item : items)
      tables.push_back(convert(item).getAttr(context));
    root.set(name, ArrayAttr::get(context, tables));
  };
  setTables("constant_data", constants, writeConstant);
  setTables("xvalues", tensors, [&](const auto &entry) {
    return writeTensor(context, entry.second);
  });
  setTables("xnodes", nodes, [&](const Node &node) {
    return withMember(context, node.extras, "xnode_union", node.kind,
                      node.fields);
  });
  llvm::Expected<std::vector<uint8_t>> tables =
      writeFlatBuffer(getGraphSchema(), root.getAttr(context));
  if (!tables)
    return tables.takeError();
  llvm::copy(kGraphIdentifier, tables->begin() + 4);

  BlobHeader header = {};
  header.magic = kBlobMagic;
  header.length = sizeof(header);
  header.graphOffset = llvm::alignTo(sizeof(header), kBlobAlignment);
  header.graphSize = tables->size();
  header.dataOffset =
      llvm::alignTo(header.graphOffset + tables->size(), kBlobAlignment);
  header.dataSize = data.size();
  std::vector<uint8_t> blob(header.dataOffset);
  std::memcpy(blob.data(), &header, sizeof(header));
  llvm::copy(*tables, &blob[header.graphOffset]);
  llvm::append_range(blob, data);
  return blob;
}

int64_t Graph::add(MLIRContext *context, Tensor tensor) {
  int64_t id = tensors.empty() ? 0 : tensors.rbegin()->first + 1;
  tensor.fields.setInt(context, "id_out", id);
  tensors[id] = std::move(tensor);
  return id;
}

const et::xnn::Tensor *Graph::find(int64_t id) const {
  auto found = tensors.find(id);
  return found == tensors.end() ? nullptr : &found->second;
}

std::map<int64_t, SmallVector<Use, 1>> Graph::findUses() const {
  std::map<int64_t, SmallVector<Use, 1>> uses;
  const reflection::Schema &schema = getGraphSchema();
  llvm::StringMap<const reflection::Object *> tableOf;
  for (const reflection::EnumVal *member :
       *schema.enums()->LookupByKey("XNodeUnion")->values())
    if (member->value() != 0)
      tableOf[member->name()->c_str()] =
          schema.objects()->Get(member->union_type()->index());
  // An id of 0 is not stored, so only the tables know all operands.
  for (auto [index, node] : llvm::enumerate(nodes))
    if (const reflection::Object *table = tableOf.lookup(node.kind))
      for (const reflection::Field *field : *table->fields())
        if (StringRef name = field->name()->c_str();
            name.ends_with("_id") && !name.starts_with("output"))
          uses[node.fields.getInt(name)].push_back({index, name});
  return uses;
}

void Graph::dropUnusedConstants() {
  std::vector<Constant> used(constants.size());
  for (const Tensor &tensor : llvm::make_second_range(tensors))
    for (int64_t index : {tensor.getData(), tensor.getScales()})
      used[index] = constants[index];
  constants = std::move(used);
}

std::vector<Delegate> et::xnn::readDelegates(ModuleOp program) {
  // Delegates can share a blob, and a graph's tables and constants its bytes.
  Allowance allowance = getAllowance(program);
  KeyedBytes keys;
  for (const DataEntry &entry : getNamedData(program).entries)
    keys[entry.key] = entry.bytes;
  BufferTable buffers(program);
  std::vector<Delegate> delegates;
  for (auto method : program.getOps<func::FuncOp>()) {
    for (auto [index, table] :
         llvm::enumerate(getFields(method).getTables("delegates"))) {
      Attribute symbol = Fields(table).getTable("processed").get("buffer");
      Delegate &delegate = delegates.emplace_back(
          Delegate{method, index, Fields(table).getString("id"), symbol,
                   buffers.lookup(symbol).getBytes()});
      if (delegate.backend != kBackend)
        delegate.obstacle = "only XNNPACK's delegates can be read";
      else if (llvm::Error error = Graph::read(program.getContext(),
                                               delegate.blob, keys, allowance)
                                       .moveInto(delegate.graph))
        delegate.obstacle = toString(std::move(error));
    }
  }
  return delegates;
}
