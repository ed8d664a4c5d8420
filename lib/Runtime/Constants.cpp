//===- Constants.cpp - List, check, fetch and keep constants --------------===//

#include "Loader.h"

using namespace crimp::runtime;

CRIMP_BEGIN_SMALL_CODE

void CrimpConstant::read(ConstantRecord &record) const {
  const auto *start = reinterpret_cast<const uint8_t *>(name);
  size_t skipped = start - loader->manifest.data;
  ManifestReader({start, loader->manifest.size - skipped}).readConstant(record);
}

uint32_t CrimpConstant::getChecksum() const {
  return getStoredChecksum(loader->checksums.data, this - loader->constants);
}

// No lock: threads that race here only repeat each other's work.
CrimpStatus CrimpConstant::verify() const {
  if (isVerified.load())
    return CrimpOk;
  ConstantRecord record;
  read(record);
  if (getChecksum() !=
      crimp::runtime::getChecksum({data, record.storedBytes},
                                  record.getAncillary(loader->ancillary)))
    return CrimpBadChecksum;
  isVerified.store(1);
  return CrimpOk;
}

CrimpStatus CrimpConstant::fetch(void *scratch, size_t scratchBytes,
                                 const void *&elements,
                                 TableCache *cache) const {
  elements = kept.load();
  if (elements)
    return CrimpOk;
  if (CrimpStatus status = verify())
    return status;

  ConstantRecord record;
  read(record);
  if (!record.isEncoded) {
    elements = data;
    return CrimpOk;
  }
  TensorLayout layout;
  layout.elementSize = record.typeBits / 8;
  layout.elementCount = record.bytes / layout.elementSize;
  if (!scratch || scratchBytes < record.bytes)
    return CrimpBadArgument;
  Cursor start;
  if (decodePart({data, record.storedBytes},
                 record.getAncillary(loader->ancillary), layout, start,
                 static_cast<uint8_t *>(scratch), cache) != DecodeStatus::Ok) {
    // Compiled code runs on to its end, and may use the elements as indices.
    __builtin_memset(scratch, 0, record.bytes);
    return CrimpDecodeFailed;
  }
  elements = scratch;
  return CrimpOk;
}

size_t crimpLoaderConstantCount(const CrimpLoader *loader) {
  return loader ? loader->constantCount : 0;
}

const CrimpConstant *crimpLoaderConstantAt(const CrimpLoader *loader,
                                           size_t index) {
  return index < crimpLoaderConstantCount(loader) ? &loader->constants[index]
                                                  : nullptr;
}

const CrimpConstant *crimpLoaderFindConstant(const CrimpLoader *loader,
                                             const char *name) {
  return loader ? loader->findConstant(name) : nullptr;
}

CrimpStatus crimpConstantInfo(const CrimpConstant *constant,
                              CrimpConstantInfo *info) {
  if (!constant)
    return CrimpNotFound;
  if (!info)
    return CrimpBadArgument;
  ConstantRecord record{};
  constant->read(record);
  *info = record;
  return CrimpOk;
}

CrimpStatus crimpConstantFetch(const CrimpConstant *constant, void *scratch,
                               size_t scratchBytes, const void **elements) {
  if (!constant)
    return CrimpNotFound;
  if (!elements)
    return CrimpBadArgument;
  return constant->fetch(scratch, scratchBytes, *elements, nullptr);
}

CrimpStatus crimpConstantKeep(const CrimpConstant *constant, void *memory,
                              size_t memoryBytes) {
  if (!isAligned(memory))
    return CrimpBadArgument;
  const void *elements;
  if (CrimpStatus status =
          crimpConstantFetch(constant, memory, memoryBytes, &elements))
    return status;
  if (elements == memory)
    constant->kept.store(memory);
  return CrimpOk;
}

static size_t getKeepBytes(const CrimpConstant &constant) {
  ConstantRecord record;
  constant.read(record);
  constexpr size_t mask = CRIMP_ALIGNMENT - 1;
  return record.isEncoded ? (record.bytes + mask) & ~mask : 0;
}

size_t crimpFunctionKeepBytes(const CrimpFunction *function) {
  size_t total = 0;
  for (size_t i = 0; function && i < function->constantCount; ++i)
    if (__builtin_add_overflow(total, getKeepBytes(*function->constants[i]),
                               &total))
      return SIZE_MAX;
  return total;
}

CrimpStatus crimpFunctionKeep(const CrimpFunction *function, void *memory,
                              size_t memoryBytes, CrimpError *error) {
  if (!function ||
      (memory ? memoryBytes : 0) < crimpFunctionKeepBytes(function))
    return report(CrimpBadArgument, error);
  // A constant that is already kept still has its place, so that a second call
  // with the same memory overwrites nothing.
  auto *next = static_cast<uint8_t *>(memory);
  for (size_t i = 0; i < function->constantCount; ++i) {
    const CrimpConstant &constant = *function->constants[i];
    size_t bytes = getKeepBytes(constant);
    if (bytes == 0)
      continue;
    if (CrimpStatus status = crimpConstantKeep(&constant, next, bytes))
      return report(status, error, function->name, constant.name);
    next += bytes;
  }
  return report(CrimpOk, error);
}

CRIMP_END_SMALL_CODE
