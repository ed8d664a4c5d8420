//===- Read.cpp - Read a weights file on the host -------------------------===//

#include "Records.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::runtime;
using llvm::createStringError;
using llvm::Error;

static Error refuseManifest() {
  return createStringError("the manifest or its checksums are damaged");
}

namespace {
class Reader {
public:
  Reader(const DataFile &data, MLIRContext *context) : context(context) {
    for (const DataEntry &entry : data.entries)
      entries.try_emplace(entry.key, entry.bytes);
  }

  llvm::Expected<Weights> read() &&;

private:
  Bytes getEntry(StringRef key) const { return toBytes(entries.lookup(key)); }
  Error readManifest();
  Error addConstant(size_t index);
  /// Names the constant, and the first function that needs it.
  Error refuse(size_t index, const Twine &cause) const;

  MLIRContext *context;
  llvm::StringMap<ArrayRef<uint8_t>> entries;
  std::vector<ConstantRecord> records;
  Weights weights;
};
} // namespace

Error Reader::readManifest() {
  ManifestReader reader(getEntry(kManifestKey));
  ManifestHeader header;
  if (CrimpStatus status = reader.readHeader(getEntry(kChecksumsKey), header))
    return status == CrimpUnknownVersion
               ? createStringError("the manifest is of an unknown version")
               : refuseManifest();

  for (size_t i = 0; i < header.constantCount; ++i) {
    reader.readConstant(records.emplace_back());
    if (i != 0 && StringRef(records[i - 1].name) >= records[i].name)
      return refuseManifest();
  }
  size_t usesLeft = header.useCount;
  for (size_t i = 0; i < header.functionCount; ++i) {
    Weights::Function &function = weights.functions.emplace_back();
    function.name = reader.readName();
    if (i != 0 && weights.functions[i - 1].name >= function.name)
      return refuseManifest();
    function.constants.resize(reader.readNumber(usesLeft));
    usesLeft -= function.constants.size();
    for (uint32_t &index : function.constants) {
      index = reader.readNumber(kMaxManifestCount);
      if (index >= records.size())
        return refuseManifest();
    }
  }
  return reader.isDone() && usesLeft == 0 ? Error::success() : refuseManifest();
}

Error Reader::refuse(size_t index, const Twine &cause) const {
  std::string user;
  for (const Weights::Function &function : llvm::reverse(weights.functions))
    if (llvm::is_contained(function.constants, index))
      user = " of the function \"" + function.name + "\"";
  return createStringError(Twine("the constant \"") + records[index].name +
                           "\"" + user + " " + cause);
}

Error Reader::addConstant(size_t index) {
  const ConstantRecord &record = records[index];
  if (!entries.contains(record.name))
    return refuse(index, "is missing");
  ArrayRef<uint8_t> data = entries.lookup(record.name);
  if (data.size() != record.storedBytes)
    return refuse(index, "needs " + Twine(record.storedBytes) +
                             " bytes, but has " + Twine(data.size()));
  if (!record.fitsAncillary(getEntry(kAncillaryKey)))
    return refuse(index, "lacks its ancillary data");
  Type element = TypeCode{record.typeCode, record.typeBits}.getType(context);
  if (!element)
    return refuse(index, "is of an unknown type");

  SmallVector<int64_t> shape(record.shape, record.shape + record.rank);
  weights.constants.push_back(
      {record.name, RankedTensorType::get(shape, element), data,
       entries.lookup(kAncillaryKey)
           .slice(record.ancillaryOffset, record.ancillaryBytes)});
  if (getChecksum(weights.constants.back()) !=
      getStoredChecksum(getEntry(kChecksumsKey).data, index))
    return refuse(index, "does not match its checksum");
  return Error::success();
}

llvm::Expected<Weights> Reader::read() && {
  for (const char *key : {kManifestKey, kChecksumsKey})
    if (!entries.contains(key))
      return createStringError("not a weights file: it lacks the key \"%s\"",
                               key);
  if (Error error = readManifest())
    return error;
  for (size_t index = 0; index < records.size(); ++index)
    if (Error error = addConstant(index))
      return error;
  return std::move(weights);
}

bool crimp::hasManifest(const DataFile &data) {
  return llvm::any_of(data.entries, [](const DataEntry &entry) {
    return entry.key == kManifestKey;
  });
}

llvm::Expected<Weights> crimp::readWeights(const DataFile &data,
                                           MLIRContext *context) {
  return Reader(data, context).read();
}
