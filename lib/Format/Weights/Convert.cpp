//===- Convert.cpp - Weights files among other data files -----------------===//

#include "crimp/Format/Weights/Convert.h"

#include "Records.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Host/Limits.h"
#include "llvm/ADT/StringSet.h"

#include <numeric>

using namespace mlir;
using namespace crimp;
using llvm::createStringError;
using llvm::Expected;

bool crimp::isWeightsFile(const DataFile &data) {
  return !data.functions && hasManifest(data);
}

static Expected<PartedData> partByManifest(const DataFile &data,
                                           MLIRContext *context) {
  PartedData parts{{}, data};
  if (llvm::Error error = readWeights(data, context).moveInto(parts.weights))
    return error;
  llvm::StringSet<> names;
  for (const Weights::Constant &constant : parts.weights.constants)
    names.insert(constant.name);
  llvm::erase_if(parts.rest.entries, [&](const DataEntry &entry) {
    return names.contains(entry.key) || isOwnKey(entry.key);
  });
  return parts;
}

/// Every dense tensor becomes a constant, so that a loader can fetch it.
static Expected<PartedData> partByLists(const DataFile &data,
                                        MLIRContext *context) {
  llvm::StringSet<> listed;
  for (const DataFunction &function : data.getFunctions())
    listed.insert_range(function.keys);

  PartedData parts{{}, {{}, data.segmentAlignment, data.notes}};
  llvm::StringMap<uint32_t> indices;
  for (const DataEntry &entry : data.entries) {
    Expected<RankedTensorType> type = getDenseType(entry, context);
    if (listed.contains(entry.key) || (type && entry.layout)) {
      if (!type)
        return type.takeError();
      indices[entry.key] = parts.weights.constants.size();
      parts.weights.constants.push_back({entry.key, *type, entry.bytes, {}});
    } else {
      llvm::consumeError(type.takeError());
      parts.rest.entries.push_back(entry);
    }
  }
  for (const DataFunction &function : data.getFunctions()) {
    Weights::Function &needs = parts.weights.functions.emplace_back();
    needs.name = function.name;
    for (const std::string &key : function.keys)
      needs.constants.push_back(indices.at(key));
  }
  return parts;
}

Expected<PartedData> PartedData::get(const DataFile &data,
                                     MLIRContext *context) {
  if (data.functions)
    return partByLists(data, context);
  if (hasManifest(data))
    return partByManifest(data, context);
  return PartedData{{}, data};
}

Expected<DataFile> PartedData::joinWithManifest(MLIRContext *context) const {
  Expected<DataFile> data = getEntries(weights, context);
  if (!data)
    return data;
  for (const DataEntry &entry : rest.entries) {
    if (isOwnKey(entry.key))
      return createStringError("the key \"" + entry.key +
                               "\" has a name that the file needs for itself");
    data->entries.push_back(entry);
  }
  data->segmentAlignment =
      std::lcm(data->segmentAlignment, rest.segmentAlignment);
  data->notes = rest.notes;
  return data;
}

static Expected<ArrayRef<uint8_t>>
getElements(const Weights::Constant &constant) {
  if (constant.ancillary.empty())
    return constant.data;
  ElementLayout layout;
  layout.elementCount = constant.type.getNumElements();
  layout.elementSize =
      llvm::divideCeil(constant.type.getElementTypeBitWidth(), 8);
  Expected<std::vector<uint8_t>> bytes =
      decode(constant.data, constant.ancillary, layout);
  if (!bytes)
    return createStringError("cannot decode the constant \"" + constant.name +
                             "\": " + toString(bytes.takeError()));
  return keepBytes(constant.type.getContext(), llvm::toStringRef(*bytes));
}

static llvm::Error checkDecodedSize(const Weights &weights) {
  DenseSet<const uint8_t *> counted;
  uint64_t storedBytes = 0;
  for (const Weights::Constant &constant : weights.constants)
    if (!constant.data.empty() && counted.insert(constant.data.data()).second)
      storedBytes += constant.data.size();
  Allowance allowance(storedBytes);
  for (const Weights::Constant &constant : weights.constants)
    if (!constant.ancillary.empty() &&
        !allowance.spend(getByteSize(constant.type).value_or(INT64_MAX)))
      return allowance.refuse("with \"" + constant.name +
                              "\", its constants would decode to");
  for (const Weights::Function &function : weights.functions)
    for (uint32_t index : function.constants)
      if (!allowance.spend(weights.constants[index].name.size()))
        return allowance.refuse("the names in its lists would come to");
  return llvm::Error::success();
}

Expected<DataFile> PartedData::joinDecoded() const {
  if (llvm::Error error = checkDecodedSize(weights))
    return error;
  DataFile data{{}, rest.segmentAlignment, rest.notes};
  for (const Weights::Constant &constant : weights.constants) {
    DataEntry &entry = data.entries.emplace_back(
        DataEntry{constant.name, {}, 1, getLayout(constant)});
    if (!entry.layout)
      return createStringError("the constant \"" + constant.name +
                               "\" has a shape that is out of range");
    if (llvm::Error error = getElements(constant).moveInto(entry.bytes))
      return error;
  }
  llvm::append_range(data.entries, rest.entries);

  std::vector<DataFunction> &functions = data.functions.emplace();
  for (const Weights::Function &function : weights.functions) {
    functions.push_back({function.name, {}});
    for (uint32_t index : function.constants)
      functions.back().keys.push_back(weights.constants[index].name);
  }
  return data;
}

Expected<DataFile> crimp::decodeWeights(const DataFile &data,
                                        MLIRContext *context) {
  if (!isWeightsFile(data))
    return data;
  Expected<PartedData> parts = partByManifest(data, context);
  return parts ? parts->joinDecoded() : parts.takeError();
}

Expected<DataFile> crimp::encodeManifest(const DataFile &data,
                                         MLIRContext *context) {
  if (data.functions) {
    Expected<PartedData> parts = partByLists(data, context);
    return parts ? parts->joinWithManifest(context) : parts.takeError();
  }
  DataFile aligned = data;
  if (hasManifest(data))
    aligned.segmentAlignment =
        std::lcm<uint64_t>(data.segmentAlignment, CRIMP_ALIGNMENT);
  return aligned;
}
