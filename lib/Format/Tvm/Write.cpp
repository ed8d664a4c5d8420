//===- Write.cpp - Write a const-loader blob or a params file -------------===//

#include "Containers.h"
#include "crimp/Format/Weights/Weights.h"
#include "llvm/Support/EndianStream.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tvm;

namespace {
class Writer {
public:
  template <typename T>
  void write(T value) {
    llvm::support::endian::write(pending, value, llvm::endianness::little);
  }
  template <typename Strings>
  void writeStrings(const Strings &strings) {
    write<uint64_t>(llvm::range_size(strings));
    for (StringRef string : strings) {
      write<uint64_t>(string.size());
      llvm::append_range(pending, string);
    }
  }
  llvm::Error writeTensor(const DataEntry &entry, Location loc);

  Image finish() && {
    flush();
    return std::move(image);
  }

private:
  void flush() {
    image.appendOwned({pending.begin(), pending.end()});
    pending.clear();
  }

  SmallVector<char> pending;
  Image image;
};
} // namespace

llvm::Error Writer::writeTensor(const DataEntry &entry, Location loc) {
  llvm::Expected<RankedTensorType> type = getDenseType(entry, loc.getContext());
  if (!type)
    return type.takeError();
  std::optional<TypeCode> code = TypeCode::get(type->getElementType());
  if (!code)
    return llvm::createStringError("the key \"" + entry.key +
                                   "\" has a type that TVM lacks");
  if (entry.bytes.empty() && type->getDimSize(0) != 0)
    emitWarning(loc) << "the key \"" << entry.key
                     << "\" is empty but its first dimension is not 0, so TVM "
                        "0.27 will not load the file";
  write(kTensorMagic);
  write<uint64_t>(0); // Reserved.
  write(kHostDevice);
  write<uint32_t>(0); // The number of the device.
  write<uint32_t>(type->getRank());
  write(code->code);
  write(code->bits);
  write<uint16_t>(1); // Lanes.
  for (int64_t size : type->getShape())
    write(size);
  write<uint64_t>(entry.bytes.size());
  flush();
  image.appendReference(entry.bytes);
  return llvm::Error::success();
}

/// Writes the names in sorted order, and their count again. Returns the items
/// in that order, so equal contents give equal files.
template <typename Item>
static SmallVector<const Item *> writeNames(Writer &out, ArrayRef<Item> items,
                                            std::string Item::*name) {
  auto sorted = llvm::to_vector(llvm::make_pointer_range(items));
  llvm::sort(sorted,
             [&](const Item *a, const Item *b) { return a->*name < b->*name; });
  out.writeStrings(llvm::map_range(
      sorted, [&](const Item *item) { return StringRef(item->*name); }));
  out.write<uint64_t>(sorted.size());
  return sorted;
}

llvm::Expected<Image> tvm::write(Container container, const DataFile &data,
                                 Location loc) {
  if (llvm::Error error = checkCopies(data))
    return error;
  if (data.notes && !data.notes.empty())
    emitWarning(
        loc, "TVM's files have no place for __metadata__, which is left out");
  Writer out;
  if (container == Container::Params) {
    out.write(kParamsMagic);
    out.write<uint64_t>(0); // Reserved.
  }
  for (const DataEntry *entry :
       writeNames(out, ArrayRef(data.entries), &DataEntry::key))
    if (llvm::Error error = out.writeTensor(*entry, loc))
      return error;
  if (container == Container::ConstLoader)
    for (const DataFunction *function :
         writeNames(out, data.getFunctions(), &DataFunction::name))
      out.writeStrings(function->keys);
  return std::move(out).finish();
}
