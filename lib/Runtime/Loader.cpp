//===- Loader.cpp - Open a weights file -----------------------------------===//

#include "Loader.h"

#include "KeyReader.h"

using namespace crimp::runtime;

CRIMP_BEGIN_SMALL_CODE

static_assert(sizeof(CrimpLoader) <= CRIMP_LOADER_STATE_BYTES(0, 0, 0));
static_assert(sizeof(CrimpConstant) <= CRIMP_LOADER_STATE_BYTES(1, 0, 0) -
                                           CRIMP_LOADER_STATE_BYTES(0, 0, 0));
static_assert(sizeof(CrimpFunction) <= CRIMP_LOADER_STATE_BYTES(0, 1, 0) -
                                           CRIMP_LOADER_STATE_BYTES(0, 0, 0));

static int compare(const char *a, const char *b) {
  for (; *a != 0 && *a == *b; ++a)
    ++b;
  return uint8_t(*a) - uint8_t(*b);
}

/// Searches items of `itemSize` bytes, each of which starts with its name.
static void *find(void *sorted, size_t count, const char *name,
                  size_t itemSize) {
  for (size_t first = 0; name && first < count;) {
    size_t middle = (first + count) / 2;
    void *item = static_cast<char *>(sorted) + (middle * itemSize);
    int order = compare(name, *static_cast<const char **>(item));
    if (order == 0)
      return item;
    if (order < 0)
      count = middle;
    else
      first = middle + 1;
  }
  return nullptr;
}

CrimpConstant *CrimpLoader::findConstant(const char *name) const {
  static_assert(offsetof(CrimpConstant, name) == 0);
  return static_cast<CrimpConstant *>(
      find(constants, constantCount, name, sizeof(CrimpConstant)));
}

CrimpFunction *CrimpLoader::findFunction(const char *name) const {
  static_assert(offsetof(CrimpFunction, name) == 0);
  return static_cast<CrimpFunction *>(
      find(functions, functionCount, name, sizeof(CrimpFunction)));
}

namespace {
/// Builds a loader in steps, each of which needs those before it.
class Opener {
public:
  Opener(const void *weights, size_t size)
      : file{static_cast<const uint8_t *>(weights), size} {}

  CrimpStatus readHeader();
  size_t getStateBytes() const {
    return CRIMP_LOADER_STATE_BYTES(header.constantCount, header.functionCount,
                                    header.useCount);
  }
  CrimpStatus open(CrimpLoader &loader, CrimpError *error);

private:
  bool readConstants(CrimpLoader &loader);
  bool readFunctions(CrimpLoader &loader);

  Bytes file;
  Bytes manifest;
  Bytes checksums;
  Bytes ancillary;
  ManifestReader reader{{}};
  ManifestHeader header{};
};
} // namespace

CrimpStatus Opener::readHeader() {
  if (!file.data)
    return CrimpBadArgument;
  KeyReader keys(file);
  Bytes data;
  for (const char *key; keys.next(key, data);) {
    if (compare(key, kManifestKey) == 0)
      manifest = data;
    else if (compare(key, kChecksumsKey) == 0)
      checksums = data;
    else if (compare(key, kAncillaryKey) == 0)
      ancillary = data;
  }
  if (CrimpStatus status = keys.getStatus())
    return status;
  reader = ManifestReader(manifest);
  return reader.readHeader(checksums, header);
}

bool Opener::readConstants(CrimpLoader &loader) {
  ConstantRecord record;
  for (size_t i = 0; i < loader.constantCount; ++i) {
    reader.readConstant(record);
    if (i != 0 && compare(loader.constants[i - 1].name, record.name) >= 0)
      return false;
    loader.constants[i].name = record.name;
    loader.constants[i].loader = &loader;
  }
  return !reader.hasFailed();
}

bool Opener::readFunctions(CrimpLoader &loader) {
  auto *list = reinterpret_cast<const CrimpConstant **>(loader.functions +
                                                        loader.functionCount);
  size_t usesLeft = header.useCount;
  for (size_t i = 0; i < loader.functionCount; ++i) {
    CrimpFunction &function = loader.functions[i];
    function.name = reader.readName();
    if (i != 0 && compare(loader.functions[i - 1].name, function.name) >= 0)
      return false;
    function.constants = list;
    function.constantCount = reader.readNumber(usesLeft);
    usesLeft -= function.constantCount;
    for (size_t use = 0; use < function.constantCount; ++use) {
      size_t index = reader.readNumber();
      if (index >= loader.constantCount)
        return false;
      *list++ = &loader.constants[index];
    }
  }
  return reader.isDone() && usesLeft == 0;
}

/// Names `constant`, and the first function that needs it.
static CrimpStatus blame(const CrimpConstant &constant, CrimpStatus status,
                         CrimpError *error) {
  const CrimpLoader &loader = *constant.loader;
  for (size_t i = 0; i < loader.functionCount; ++i) {
    const CrimpFunction &function = loader.functions[i];
    for (size_t use = 0; use < function.constantCount; ++use)
      if (function.constants[use] == &constant)
        return report(status, error, function.name, constant.name);
  }
  return report(status, error, nullptr, constant.name);
}

static CrimpStatus bind(CrimpConstant &constant, Bytes data) {
  ConstantRecord record;
  constant.read(record);
  Bytes ancillary = constant.loader->ancillary;
  if (record.isEncoded && !ancillary.data)
    return CrimpMissingConstant;
  if (data.size != record.storedBytes || !record.fitsAncillary(ancillary))
    return CrimpDamagedWeights;
  if (!record.isEncoded && data.size != 0 && !isAligned(data.data))
    return CrimpMisalignedConstant;
  constant.data = data.data;
  return CrimpOk;
}

/// Gives each constant the data under its name, wherever packing has put it.
static CrimpStatus bindConstants(CrimpLoader &loader, Bytes file,
                                 CrimpError *error) {
  KeyReader keys(file);
  Bytes data;
  for (const char *key; keys.next(key, data);) {
    CrimpConstant *constant = loader.findConstant(key);
    if (constant && !constant->data)
      if (CrimpStatus status = bind(*constant, data))
        return blame(*constant, status, error);
  }
  for (size_t i = 0; i < loader.constantCount; ++i)
    if (!loader.constants[i].data)
      return blame(loader.constants[i], CrimpMissingConstant, error);
  return CrimpOk;
}

CrimpStatus Opener::open(CrimpLoader &loader, CrimpError *error) {
  loader.manifest = manifest;
  loader.checksums = checksums;
  loader.ancillary = ancillary;
  loader.constants = reinterpret_cast<CrimpConstant *>(&loader + 1);
  loader.constantCount = header.constantCount;
  loader.functions = reinterpret_cast<CrimpFunction *>(loader.constants +
                                                       loader.constantCount);
  loader.functionCount = header.functionCount;
  if (!readConstants(loader) || !readFunctions(loader))
    return CrimpDamagedWeights;
  return bindConstants(loader, file, error);
}

size_t crimpLoaderStateBytes(const void *weights, size_t weightsBytes) {
  Opener opener(weights, weightsBytes);
  return opener.readHeader() == CrimpOk ? opener.getStateBytes() : 0;
}

CrimpStatus crimpLoaderOpen(void *state, size_t stateBytes, const void *weights,
                            size_t weightsBytes, CrimpLoader **loader,
                            CrimpError *error) {
  report(CrimpOk, error);
  if (!loader)
    return CrimpBadArgument;
  *loader = nullptr;
  // The weights come first, so that a state of 0 bytes still learns the cause.
  Opener opener(weights, weightsBytes);
  if (CrimpStatus status = opener.readHeader())
    return status;
  if (!state || !isAligned(state) || !isAligned(weights) ||
      stateBytes < opener.getStateBytes())
    return CrimpBadArgument;

  __builtin_memset(state, 0, opener.getStateBytes());
  auto *opened = static_cast<CrimpLoader *>(state);
  if (CrimpStatus status = opener.open(*opened, error))
    return status;
  *loader = opened;
  return CrimpOk;
}

CRIMP_END_SMALL_CODE
