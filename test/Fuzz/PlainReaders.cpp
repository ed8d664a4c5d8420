//===- PlainReaders.cpp - The readers that need no MLIR -------------------===//

#include "../../lib/Pipeline/Graph.h"
#include "../../lib/Runtime/Decoders.h"
#include "../../lib/Runtime/KeyReader.h"
#include "Readers.h"
#include "crimp/Host/Npy.h"
#include "crimp/Runtime/Manifest.h"
#include "crimp/Spec/Spec.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace crimp;
using namespace crimp::runtime;
using fuzz::require;

/// The runtime's caller owns all memory, and may decline to give more.
constexpr size_t kLargestBlock = size_t{1} << 20;

static Bytes toBytes(ArrayRef<uint8_t> bytes) {
  return {bytes.data(), bytes.size()};
}

/// The input is three bytes for the count of elements, one each for their size,
/// the channels and flags, and two for the size of the ancillary data. That and
/// the stream follow.
static bool readEncoded(StringRef bytes) {
  DataExtractor input(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  uint64_t offset = 0;
  TensorLayout layout;
  layout.elementCount = input.getU24(&offset) % (1 << 17);
  layout.elementSize = input.getU8(&offset) % 16;
  layout.channelCount = input.getU8(&offset);
  uint8_t flags = input.getU8(&offset);
  layout.interleaved = (flags & 1) != 0;
  std::vector<int8_t> zeroPoints(layout.channelCount);
  for (size_t i = 0; i < layout.channelCount; ++i)
    zeroPoints[i] = int8_t(flags * (i + 1));
  if ((flags & 2) != 0)
    layout.zeroPoints = zeroPoints.data();
  size_t ancillarySize = input.getU16(&offset);
  // Each is a block of its own, whose ends a sanitizer guards.
  std::vector<uint8_t> ancillary =
      arrayRefFromStringRef(bytes.substr(offset, ancillarySize));
  std::vector<uint8_t> stream =
      arrayRefFromStringRef(bytes.substr(offset + ancillarySize));

  auto run = [&](Tuning tuning) {
    std::vector<uint8_t> output(layout.elementCount * layout.elementSize,
                                uint8_t(tuning));
    DecodeStatus status = decode(toBytes(stream), toBytes(ancillary), layout,
                                 output.data(), tuning);
    if (status != DecodeStatus::Ok)
      output.clear();
    return std::pair(status, std::move(output));
  };
  auto plain = run(Tuning::Plain);
  require(run(Tuning::Scalar) == plain && run(Tuning::Vector) == plain,
          "every tuning gives the same elements and status");
  return plain.first == DecodeStatus::Ok;
}

std::vector<uint8_t> fuzz::renewChecksums(StringRef weights) {
  std::vector<uint8_t> file = arrayRefFromStringRef(weights);
  StringMap<Bytes> entries;
  KeyReader keys(toBytes(file));
  Bytes data;
  for (const char *key; keys.next(key, data);)
    entries[key] = data;

  Bytes manifest = entries.lookup(kManifestKey);
  Bytes checksums = entries.lookup(kChecksumsKey);
  Bytes ancillary = entries.lookup(kAncillaryKey);
  ManifestReader reader(manifest);
  ManifestHeader header{};
  reader.readHeader(checksums, header);
  const size_t count = header.constantCount;
  if (checksums.size != 4 * (count + 1))
    return file;
  auto store = [&](size_t index, uint32_t checksum) {
    support::endian::write32le(
        &file[checksums.data - file.data() + (4 * index)], checksum);
  };
  for (size_t index = 0; index < count; ++index) {
    ConstantRecord record;
    reader.readConstant(record);
    if (record.fitsAncillary(ancillary))
      store(index, getChecksum(entries.lookup(record.name),
                               record.getAncillary(ancillary)));
  }
  store(count, getChecksum(manifest, {checksums.data, 4 * count}));
  return file;
}

static bool fetch(const CrimpConstant *constant) {
  CrimpConstantInfo info;
  require(crimpConstantInfo(constant, &info) == CrimpOk,
          "every constant is described");
  std::vector<uint8_t> scratch(std::min(info.bytes, kLargestBlock));
  const void *elements = nullptr;
  if (crimpConstantFetch(constant, scratch.data(), scratch.size(), &elements) !=
      CrimpOk)
    return false;
  std::ignore = hash({static_cast<const uint8_t *>(elements), info.bytes}, 0);
  return true;
}

static bool loadWeights(ArrayRef<uint8_t> file) {
  std::vector<uint8_t> state(
      std::min(crimpLoaderStateBytes(file.data(), file.size()), kLargestBlock));
  CrimpLoader *loader = nullptr;
  CrimpError error;
  if (crimpLoaderOpen(state.data(), state.size(), file.data(), file.size(),
                      &loader, &error) != CrimpOk) {
    nulls() << StringRef(error.function) << StringRef(error.constant);
    return false;
  }

  bool isWhole = true;
  for (size_t i = 0; i < crimpLoaderConstantCount(loader); ++i)
    isWhole &= fetch(crimpLoaderConstantAt(loader, i));

  // An initializer lets a function be looked up without its code.
  auto initialize = [](void *, const CrimpConstant *const *, size_t) {
    return 0;
  };
  const CrimpFunction *function = nullptr;
  if (crimpLoaderSetInitializer(loader, "main", initialize, nullptr) !=
          CrimpOk ||
      crimpLoaderLookUp(loader, "main", &function, &error) != CrimpOk)
    return false;
  std::vector<uint8_t> kept(
      std::min(crimpFunctionKeepBytes(function), kLargestBlock));
  return crimpFunctionKeep(function, kept.data(), kept.size(), &error) ==
             CrimpOk &&
         isWhole;
}

static bool readWeights(StringRef bytes) {
  loadWeights(arrayRefFromStringRef(bytes).vec());
  return loadWeights(fuzz::renewChecksums(bytes));
}

static void useArray(const Array &array) {
  require(array.bytes.size() == array.type.getBytes(),
          "an array has the size of its type");
  if (!array.bytes.empty())
    std::ignore = array.getNumber(array.type.getElementCount() - 1);
  std::string written;
  raw_string_ostream os(written);
  writeNpy(os, array);
  Array again = cantFail(parseNpy(written));
  require(again.bytes == array.bytes &&
              again.type.describe() == array.type.describe(),
          "an array is read as it was written");
}

static bool readNumPy(StringRef bytes) {
  NamedArrays arrays(1);
  if (errorToBool(bytes.starts_with("PK")
                      ? parseNpz(bytes).moveInto(arrays)
                      : parseNpy(bytes).moveInto(arrays.front().second)))
    return false;
  for (const Array &array : make_second_range(arrays))
    useArray(array);
  return true;
}

static bool readYaml(StringRef bytes) {
  std::optional<Spec> spec = expectedToOptional(parseSpec({bytes, "input"}));
  if (!spec)
    return false;
  std::string printed;
  raw_string_ostream os(printed);
  printSpec(os, spec->entries);
  require(cantFail(parseSpec({printed, "printed"})).entries.size() ==
              spec->entries.size(),
          "a spec is read as it was written");
  return true;
}

/// Each stage has the inputs "x" and "y", and two outputs.
static bool link(const pipeline::Connections &connections) {
  static constexpr size_t shape[] = {4};
  static constexpr CrimpPort ports[] = {{"x", shape, 4, 1, CrimpTypeInt, 8},
                                        {"y", shape, 4, 1, CrimpTypeInt, 8}};
  std::vector<CrimpStage> stages(connections.stages.size(),
                                 {ports, 2, ports, 2, nullptr, nullptr});
  return !errorToBool(pipeline::Graph::link(connections, stages).takeError());
}

template <typename Config>
static std::optional<Config>
readConfig(Expected<Config> (*parse)(StringRef, StringRef), StringRef bytes) {
  std::optional<Config> config = expectedToOptional(parse(bytes, "input"));
  if (config) {
    std::string printed;
    raw_string_ostream os(printed);
    pipeline::print(os, *config);
    cantFail(parse(printed, "printed"));
  }
  return config;
}

static bool readPipeline(StringRef bytes) {
  if (auto connections = readConfig(pipeline::parseConnections, bytes))
    return link(*connections);
  return readConfig(pipeline::parseStageFiles, bytes) ||
         readConfig(pipeline::parseConfigPaths, bytes);
}

ArrayRef<fuzz::Reader> fuzz::getPlainReaders() {
  static constexpr Reader readers[] = {{"decoders", readEncoded},
                                       {"loader", readWeights},
                                       {"npy", readNumPy},
                                       {"pipeline", readPipeline},
                                       {"spec", readYaml}};
  return readers;
}
