//===- Merge.cpp - Make one data file of several --------------------------===//

#include "Records.h"
#include "crimp/Format/ExecuTorch/ExternalData.h"
#include "crimp/Format/Weights/Convert.h"

#include <numeric>

using namespace mlir;
using namespace crimp;

static bool isSame(const Weights::Constant &a, const Weights::Constant &b) {
  return a.type == b.type && a.data == b.data && a.ancillary == b.ancillary;
}

namespace {
class Merger {
public:
  Merger() { keys.data.segmentAlignment = 0; }

  /// Call this for every input before the first `addWeights`.
  LogicalResult addKeys(const PartedData &input, Location loc);
  LogicalResult addWeights(const Weights &input, Location loc);
  PartedData finish() &&;

private:
  bool isFree(const Weights::Constant &constant, StringRef name) const;
  uint32_t addConstant(const Weights::Constant &constant);
  LogicalResult addFunction(const Weights::Function &function, Location loc);

  Weights weights;
  llvm::StringMap<uint32_t> constantIndices;
  llvm::StringMap<size_t> functionIndices;
  /// A new name must not be one that a later input comes with.
  llvm::StringSet<> originalNames;
  /// What is no constant, and so cannot be renamed.
  et::SharedData keys;
  llvm::StringMap<const DataEntry *> entries;
};
} // namespace

LogicalResult Merger::addKeys(const PartedData &input, Location loc) {
  DataFile &data = keys.data;
  data.segmentAlignment =
      std::gcd(data.segmentAlignment, input.rest.segmentAlignment);
  if (!data.notes)
    data.notes = input.rest.notes;
  else if (input.rest.notes && input.rest.notes != data.notes)
    emitWarning(loc,
                "its __metadata__ is left out for that of an earlier input");
  for (const DataEntry &entry : input.rest.entries) {
    if (llvm::Error error = keys.addKey(entry))
      return emitError(loc, toString(std::move(error)));
    entries[entry.key] = &entry;
  }
  for (const Weights::Constant &constant : input.weights.constants)
    originalNames.insert(constant.name);
  return success();
}

bool Merger::isFree(const Weights::Constant &constant, StringRef name) const {
  if (const DataEntry *entry = entries.lookup(name))
    return constant.ancillary.empty() && entry->bytes == constant.data &&
           entry->layout == getLayout(constant);
  return name == constant.name || !originalNames.contains(name);
}

uint32_t Merger::addConstant(const Weights::Constant &constant) {
  std::string name = constant.name;
  for (unsigned suffix = 1;; ++suffix) {
    if (auto known = constantIndices.find(name);
        known != constantIndices.end()) {
      if (isSame(weights.constants[known->second], constant))
        return known->second;
    } else if (isFree(constant, name)) {
      weights.constants.emplace_back(constant).name = name;
      return constantIndices[name] = weights.constants.size() - 1;
    }
    name = constant.name + "." + std::to_string(suffix);
  }
}

LogicalResult Merger::addFunction(const Weights::Function &function,
                                  Location loc) {
  auto [place, isNew] =
      functionIndices.try_emplace(function.name, weights.functions.size());
  if (isNew) {
    weights.functions.push_back(function);
    return success();
  }
  if (llvm::equal(
          function.constants, weights.functions[place->second].constants,
          [&](uint32_t a, uint32_t b) {
            return a == b || isSame(weights.constants[a], weights.constants[b]);
          }))
    return success();
  return emitError(loc) << "an earlier input has a different function \""
                        << function.name
                        << "\"; give one of the two another name";
}

LogicalResult Merger::addWeights(const Weights &input, Location loc) {
  DenseSet<uint32_t> listed;
  for (const Weights::Function &function : input.functions)
    listed.insert_range(function.constants);

  SmallVector<uint32_t> places;
  SmallVector<std::string> renamed;
  for (auto [index, constant] : llvm::enumerate(input.constants)) {
    places.push_back(addConstant(constant));
    const std::string &name = weights.constants[places.back()].name;
    if (name == constant.name)
      continue;
    if (!listed.contains(index))
      return emitError(loc) << "the key \"" << constant.name
                            << "\" stands for different data in two inputs, "
                               "and no function lists it, so it cannot be "
                               "renamed";
    renamed.push_back("\"" + constant.name + "\" to \"" + name + "\"");
  }
  for (Weights::Function function : input.functions) {
    for (uint32_t &index : function.constants)
      index = places[index];
    if (failed(addFunction(function, loc)))
      return failure();
  }
  if (!renamed.empty())
    emitWarning(loc) << "constants whose names are taken are renamed: "
                     << llvm::join(renamed, ", ");
  return success();
}

PartedData Merger::finish() && {
  llvm::erase_if(keys.data.entries, [&](const DataEntry &entry) {
    return constantIndices.contains(entry.key);
  });
  return {std::move(weights), std::move(keys.data)};
}

/// Encoded constants stay so, and only a manifest can describe them.
static llvm::Expected<DataFile> join(PartedData merged,
                                     ArrayRef<LocatedData> inputs) {
  bool hasWeightsFile = false;
  bool hasLists = false;
  for (const LocatedData &input : inputs) {
    hasLists |= input.data->functions.has_value();
    if (isWeightsFile(*input.data)) {
      hasWeightsFile = true;
      merged.rest.segmentAlignment =
          std::lcm(merged.rest.segmentAlignment, input.data->segmentAlignment);
    }
  }
  if (hasWeightsFile)
    return merged.joinWithManifest(inputs.front().loc.getContext());
  if (hasLists)
    return merged.joinDecoded();
  return std::move(merged.rest);
}

FailureOr<DataFile> crimp::mergeData(ArrayRef<LocatedData> inputs) {
  Merger merger;
  std::vector<PartedData> parts(inputs.size());
  for (auto [input, part] : llvm::zip_equal(inputs, parts)) {
    if (llvm::Error error =
            PartedData::get(*input.data, input.loc.getContext()).moveInto(part))
      return emitError(input.loc, toString(std::move(error)));
    if (failed(merger.addKeys(part, input.loc)))
      return failure();
  }
  for (auto [input, part] : llvm::zip_equal(inputs, parts))
    if (failed(merger.addWeights(part.weights, input.loc)))
      return failure();

  llvm::Expected<DataFile> data = join(std::move(merger).finish(), inputs);
  if (!data)
    return emitError(inputs.back().loc, toString(data.takeError()));
  return std::move(*data);
}
