//===- Export.cpp - Write a weights file ----------------------------------===//

#include "Records.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Format/ExecuTorch/ExecuTorchFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::runtime;
using llvm::createStringError;

/// Why `name` cannot join `names`; null if it has.
static const char *addName(llvm::StringSet<> &names, StringRef name) {
  if (name.contains('\0'))
    return "has a zero byte in its name";
  return names.insert(name).second ? nullptr : "occurs twice";
}

static llvm::Error check(const Weights::Constant &constant,
                         llvm::StringSet<> &names) {
  auto refuse = [&](const Twine &cause) {
    return createStringError("the constant \"" + constant.name + "\" " + cause);
  };
  if (const char *cause = addName(names, constant.name))
    return refuse(cause);
  if (isOwnKey(constant.name))
    return refuse("has a name that the file needs for itself");
  std::optional<int64_t> bytes = getByteSize(constant.type);
  if (!bytes || !TypeCode::get(constant.type.getElementType()) ||
      constant.type.getRank() > CRIMP_MAX_RANK)
    return refuse("has a type that cannot be stored: " +
                  llvm::to_string(constant.type));
  if (constant.ancillary.empty() && size_t(*bytes) != constant.data.size())
    return refuse("needs " + Twine(*bytes) + " bytes, but has " +
                  Twine(constant.data.size()));
  return llvm::Error::success();
}

static size_t countUses(const Weights &weights) {
  size_t count = 0;
  for (const Weights::Function &function : weights.functions)
    count += function.constants.size();
  return count;
}

static llvm::Error check(const Weights &weights) {
  size_t count = weights.constants.size();
  if (std::max({count, weights.functions.size(), countUses(weights)}) >
      kMaxManifestCount)
    return createStringError("there are too many constants or functions");
  llvm::StringSet<> constants;
  for (const Weights::Constant &constant : weights.constants)
    if (llvm::Error error = check(constant, constants))
      return error;
  llvm::StringSet<> functions;
  for (const Weights::Function &function : weights.functions) {
    const char *cause = addName(functions, function.name);
    if (llvm::any_of(function.constants, [&](size_t i) { return i >= count; }))
      cause = "needs a constant that is not there";
    if (cause)
      return createStringError("the function \"" + function.name + "\" " +
                               cause);
  }
  return llvm::Error::success();
}

/// The indices of `items` in the order of their names, which lets the loader
/// search them without a table in RAM.
template <typename Named>
static SmallVector<size_t> sortByName(const std::vector<Named> &items) {
  auto order = llvm::to_vector(llvm::seq(items.size()));
  llvm::sort(order,
             [&](size_t a, size_t b) { return items[a].name < items[b].name; });
  return order;
}

namespace {
/// Makes the entries that describe the constants.
class ManifestWriter {
public:
  explicit ManifestWriter(const Weights &weights);

  std::string manifest;
  std::string checksums;
  /// All ancillary data. A key for each would cost more than most tables do.
  std::string ancillary;

private:
  void writeNumber(uint64_t number) {
    llvm::raw_string_ostream os(manifest);
    llvm::encodeULEB128(number, os);
  }
  void writeName(StringRef name) {
    manifest += name;
    manifest += '\0';
  }
  void writeChecksum(uint32_t checksum) {
    llvm::raw_string_ostream os(checksums);
    llvm::support::endian::write(os, checksum, llvm::endianness::little);
  }
  void addAncillary(ArrayRef<uint8_t> bytes);
  void writeConstant(const Weights::Constant &constant);

  DenseMap<ArrayRef<uint8_t>, size_t> ancillaryOffsets;
};
} // namespace

void ManifestWriter::addAncillary(ArrayRef<uint8_t> bytes) {
  // Decoders read tables by the word.
  size_t offset = llvm::alignTo(ancillary.size(), 4);
  if (bytes.empty() || !ancillaryOffsets.try_emplace(bytes, offset).second)
    return;
  ancillary.resize(offset);
  ancillary += llvm::toStringRef(bytes);
}

void ManifestWriter::writeConstant(const Weights::Constant &constant) {
  TypeCode type = *TypeCode::get(constant.type.getElementType());
  writeName(constant.name);
  writeNumber(type.code);
  writeNumber(type.bits);
  writeNumber(constant.type.getRank());
  for (int64_t size : constant.type.getShape())
    writeNumber(size);
  writeNumber(constant.ancillary.size());
  if (!constant.ancillary.empty()) {
    writeNumber(ancillaryOffsets.at(constant.ancillary));
    writeNumber(constant.data.size());
  }
  writeChecksum(getChecksum(constant));
}

ManifestWriter::ManifestWriter(const Weights &weights) {
  for (const Weights::Constant &constant : weights.constants)
    addAncillary(constant.ancillary);

  writeNumber(kManifestVersion);
  writeNumber(weights.constants.size());
  writeNumber(weights.functions.size());
  writeNumber(countUses(weights));
  SmallVector<size_t> places(weights.constants.size());
  for (auto [place, index] : llvm::enumerate(sortByName(weights.constants))) {
    places[index] = place;
    writeConstant(weights.constants[index]);
  }
  for (size_t index : sortByName(weights.functions)) {
    const Weights::Function &function = weights.functions[index];
    writeName(function.name);
    writeNumber(function.constants.size());
    for (uint32_t constant : function.constants)
      writeNumber(places[constant]);
  }
  writeChecksum(
      runtime::getChecksum(toBytes(llvm::arrayRefFromStringRef(manifest)),
                           toBytes(llvm::arrayRefFromStringRef(checksums))));
}

llvm::Expected<DataFile> crimp::getEntries(const Weights &weights,
                                           MLIRContext *context) {
  if (llvm::Error error = check(weights))
    return error;
  DataFile data{{}, CRIMP_ALIGNMENT, nullptr};
  auto addOwn = [&](const char *key, StringRef bytes) {
    if (!bytes.empty())
      data.entries.push_back({key, keepBytes(context, bytes), 1, {}});
  };
  ManifestWriter writer(weights);
  addOwn(kManifestKey, writer.manifest);
  addOwn(kChecksumsKey, writer.checksums);
  addOwn(kAncillaryKey, writer.ancillary);

  DenseSet<ArrayRef<uint8_t>> distinct;
  for (const Weights::Constant &constant : weights.constants)
    data.entries.push_back(
        {constant.name, *distinct.insert(constant.data).first, 1,
         constant.ancillary.empty() ? getLayout(constant) : nullptr});
  return data;
}

FailureOr<Image> crimp::exportWeights(const Weights &weights, Location loc) {
  llvm::Expected<DataFile> data = getEntries(weights, loc.getContext());
  if (!data)
    return emitError(loc, toString(data.takeError()));
  llvm::Expected<Image> image = et::getFlatTensorSerializer().write(*data, loc);
  if (!image)
    return emitError(loc, toString(image.takeError()));
  return std::move(*image);
}
