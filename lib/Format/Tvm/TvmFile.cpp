//===- TvmFile.cpp - TVM's containers as data files -----------------------===//

#include "crimp/Format/Tvm/TvmFile.h"

#include "Containers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tvm;

namespace {
template <Container Kind>
class Serializer : public DataSerializer {
  llvm::Expected<DataFile> read(ArrayRef<uint8_t> file, MLIRContext *context,
                                std::vector<Extent> &extents) const override {
    return tvm::read(Kind, file, context, extents);
  }
  llvm::Expected<Image> write(const DataFile &data,
                              Location loc) const override {
    return tvm::write(Kind, data, loc);
  }
};
} // namespace

const DataSerializer &tvm::getConstLoaderSerializer() {
  static const Serializer<Container::ConstLoader> serializer;
  return serializer;
}

const DataSerializer &tvm::getParamsSerializer() {
  static const Serializer<Container::Params> serializer;
  return serializer;
}

void tvm::dropEqualConstants(DataFile &data, Location loc) {
  if (!data.functions)
    return;
  llvm::StringSet<> listed;
  for (const DataFunction &function : *data.functions)
    listed.insert_range(function.keys);

  // What no function lists can only be fetched by name, and so has to stay.
  llvm::sort(data.entries, [&](const DataEntry &a, const DataEntry &b) {
    return std::pair(listed.contains(a.key), StringRef(a.key)) <
           std::pair(listed.contains(b.key), StringRef(b.key));
  });
  DenseMap<std::pair<ArrayRef<uint8_t>, Attribute>, StringRef> firstKeys;
  llvm::StringMap<std::string> replacements;
  SmallVector<std::string> dropped;
  for (const DataEntry &entry : data.entries) {
    auto [first, isNew] =
        firstKeys.try_emplace({entry.bytes, entry.layout}, entry.key);
    if (isNew || !listed.contains(entry.key))
      continue;
    replacements[entry.key] = first->second;
    dropped.push_back("\"" + entry.key + "\" for \"" + first->second.str() +
                      "\"");
  }
  if (dropped.empty())
    return;

  llvm::erase_if(data.entries, [&](const DataEntry &entry) {
    return replacements.contains(entry.key);
  });
  for (DataFunction &function : *data.functions)
    for (std::string &key : function.keys)
      if (replacements.contains(key))
        key = replacements.at(key);
  emitWarning(loc) << "equal constants are stored once, which drops the name "
                   << llvm::join(dropped, ", ")
                   << "; if callers fetch by name, pass --keep-names";
}
