//===- ExternalData.cpp - Move bytes into and out of programs -------------===//

#include "crimp/Format/ExecuTorch/ExternalData.h"

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Layout/Placement.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <numeric>

using namespace mlir;
using namespace crimp;
using namespace crimp::et;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

static bool haveSameBytes(ArrayRef<uint8_t> a, ArrayRef<uint8_t> b) {
  return a.size() == b.size() && (a.data() == b.data() || a == b);
}

/// The entry behind an external buffer, checked as the runtime would check it.
static Expected<DataEntry> resolve(BufferOp buffer, const KeyMap &keys) {
  StringRef key = buffer.getKeyAttr();
  const DataEntry *entry = keys.lookup(key);
  if (!entry)
    return createStringError(
        "the key \"" + key +
        "\" is missing: no data file that was given has it");
  Attribute wanted = buffer->getAttr(kLayoutAttr);
  if (wanted && (!entry->layout ||
                 getLayout(buffer.getContext(), entry->layout) != wanted))
    return createStringError(
        "the key \"" + key +
        "\" has another type, shape or dimension order than its tensor");
  if (entry->bytes.size() < buffer.getSize())
    return createStringError(
        "the key \"" + key + "\" has " + Twine(entry->bytes.size()) +
        " bytes, but its tensor needs " + Twine(buffer.getSize()));
  return *entry;
}

llvm::StringSet<> et::getExternalKeys(ModuleOp program) {
  llvm::StringSet<> keys;
  for (BufferOp buffer : program.getOps<BufferOp>())
    if (buffer.getKey())
      keys.insert(buffer.getKeyAttr());
  return keys;
}

size_t et::dropUnreachableKeys(ModuleOp program, KeyMap &keys) {
  // A delegate can ask for any key.
  for (auto method : program.getOps<func::FuncOp>())
    if (!getFields(method).getTables("delegates").empty())
      return 0;
  llvm::StringSet<> used = getExternalKeys(program);
  size_t before = keys.size();
  for (const auto &entry : llvm::make_early_inc_range(keys))
    if (entry.second->layout && !used.contains(entry.first()))
      keys.erase(entry.first());
  return before - keys.size();
}

Error et::foldData(ModuleOp program, const KeyMap &keys) {
  llvm::StringSet<> used = getExternalKeys(program);
  for (BufferOp buffer : program.getOps<BufferOp>()) {
    if (!buffer.getKey())
      continue;
    Expected<DataEntry> entry = resolve(buffer, keys);
    if (!entry)
      return entry.takeError();

    // The size is unknown, and so 0, for a packed type.
    ArrayRef<uint8_t> bytes = buffer.getSize()
                                  ? entry->bytes.take_front(buffer.getSize())
                                  : entry->bytes;
    buffer.setDataAttr(
        referToBytes(program.getContext(), buffer.getSymName(), bytes));
    buffer.setAlignment(
        std::max(buffer.getAlignment(), getPowerOfTwoFactor(entry->alignment)));
    buffer.removeKeyAttr();
    buffer.removeExternalSizeAttr();
    buffer->removeAttr(kLayoutAttr);
  }

  for (const DataEntry &own : getNamedData(program).entries) {
    const DataEntry *other = keys.lookup(own.key);
    if (other && !haveSameBytes(other->bytes, own.bytes))
      return createStringError(
          "the key \"" + own.key +
          "\" has other bytes in the program than in its data file");
    used.insert(own.key);
  }
  std::vector<DataEntry> others;
  for (const auto &entry : keys)
    if (!used.contains(entry.first()))
      others.push_back(*entry.second);
  llvm::sort(others, [](const DataEntry &a, const DataEntry &b) {
    return a.key < b.key;
  });
  addNamedData(program, others);
  return Error::success();
}

void SharedData::reserveKeys(ModuleOp program) {
  for (const DataEntry &entry : getNamedData(program).entries) {
    std::optional<ArrayRef<uint8_t>> &bytes =
        reserved.try_emplace(entry.key, entry.bytes).first->second;
    if (bytes && !haveSameBytes(*bytes, entry.bytes))
      bytes.reset();
  }
}

Error SharedData::addKey(const DataEntry &entry) {
  auto [place, isNew] = indexOf.try_emplace(entry.key, data.entries.size());
  if (isNew)
    data.entries.push_back(entry);
  DataEntry &known = data.entries[place->second];
  auto own = reserved.find(entry.key);
  if (!haveSameBytes(known.bytes, entry.bytes) ||
      (known.layout && entry.layout && known.layout != entry.layout) ||
      (own != reserved.end() && !own->second))
    return createStringError(
        "the key \"" + entry.key +
        "\" stands for different data in two "
        "inputs, and no tensor uses it, so it cannot be renamed");
  known.alignment = std::lcm(known.alignment, entry.alignment);
  if (!known.layout)
    known.layout = entry.layout;
  return Error::success();
}

std::string SharedData::addTensor(DataEntry entry) {
  // A key made from the bytes cannot find wrong ones in some other data file.
  std::string stem = entry.key;
  auto nameByContents = [&] {
    return (stem.empty() ? "w" : stem + "_") +
           llvm::utohexstr(llvm::xxh3_64bits(entry.bytes), true, 16);
  };
  if (stem.empty())
    entry.key = nameByContents();
  for (unsigned attempt = 1;; ++attempt) {
    auto known = indexOf.find(entry.key);
    bool isFree = known == indexOf.end();
    if (!reserved.contains(entry.key) &&
        (isFree ||
         (data.entries[known->second].layout == entry.layout &&
          haveSameBytes(data.entries[known->second].bytes, entry.bytes)))) {
      llvm::cantFail(addKey(entry));
      return entry.key;
    }
    entry.key =
        nameByContents() + (attempt > 1 ? "_" + std::to_string(attempt) : "");
  }
}

Error SharedData::take(ModuleOp program, const KeyMap &keys) {
  for (BufferOp buffer : program.getOps<BufferOp>()) {
    if (!buffer.getKey())
      continue;
    Expected<DataEntry> entry = resolve(buffer, keys);
    if (!entry)
      return entry.takeError();
    entry->alignment = std::lcm(entry->alignment, buffer.getAlignment());
    buffer.setKey(addTensor(*entry));
  }

  MLIRContext *context = program.getContext();
  BufferTable buffers(program);
  DenseMap<std::pair<Attribute, Attribute>, BufferOp> replacements;
  program.walk([&](ConstantOp constant) {
    BufferOp buffer = buffers.lookup(constant);
    if (buffer.getBytes().empty())
      return;
    RecordAttr record = getRecord(constant);
    DictionaryAttr layout = getLayout(context, record.getFields());
    BufferOp &external = replacements[{constant.getBufferAttr(), layout}];
    if (!external) {
      std::string key =
          addTensor({record.getName() ? record.getName().str() : "",
                     buffer.getBytes(), buffer.getAlignment(), layout});
      external = buffers.createExternal(buffer.getLoc(), key, buffer.getSize());
      external->setAttr(kLayoutAttr, layout);
    }
    constant.setBufferAttr(FlatSymbolRefAttr::get(external));
    // The index finds no bytes now, but the runtime takes an output without one
    // to be unplanned, and points it at the caller's memory.
    setRecord(constant,
              record.withFields(Fields(record.getFields())
                                    .setInt(context, "data_buffer_idx", 1)
                                    .getAttr(context)));
  });

  DataFile own = getNamedData(program);
  for (auto [op, entry] : llvm::zip_equal(
           llvm::to_vector(program.getOps<NamedDataOp>()), own.entries)) {
    if (!reserved.lookup(entry.key))
      continue;
    entry.alignment = std::lcm(entry.alignment, own.segmentAlignment);
    if (Error error = addKey(entry))
      return error;
    op.erase();
  }
  return Error::success();
}
