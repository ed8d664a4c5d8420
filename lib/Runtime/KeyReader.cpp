//===- KeyReader.cpp - The keys of a .ptd, read in place ------------------===//

#include "KeyReader.h"

#include "SmallCode.h"

using namespace crimp::runtime;

CRIMP_BEGIN_SMALL_CODE

// Positions in the file's header.
constexpr uint32_t kFileIdentifier = 4;
constexpr uint32_t kHeaderIdentifier = 8;
constexpr uint32_t kFlatBufferOffset = 16;
constexpr uint32_t kFlatBufferSize = 24;
constexpr uint32_t kSegmentBase = 32;
constexpr uint32_t kSegmentDataSize = 40;

// The fields of FlatTensorTables.fbs.
enum RootField { Version, Segments, NamedData };
enum SegmentField { Offset, Size };
enum NamedDataField { Key, SegmentIndex };

static constexpr uint32_t getTag(const char (&text)[5]) {
  return text[0] | (text[1] << 8) | (text[2] << 16) | (text[3] << 24);
}

void KeyReader::require(bool condition) {
  if (!condition && status == CrimpOk)
    status = CrimpDamagedWeights;
}

uint32_t KeyReader::read(uint32_t position, uint32_t width) {
  require(position <= flatBuffer.size && width <= flatBuffer.size - position);
  uint32_t value = 0;
  while (status == CrimpOk && width-- != 0)
    value = (value << 8) | flatBuffer.data[size_t{position} + width];
  return value;
}

size_t KeyReader::readSize(uint32_t position, size_t limit) {
  if (position == 0)
    return 0;
  uint64_t value = read(position) | (uint64_t{read(position + 4)} << 32);
  require(value <= limit);
  return status == CrimpOk ? size_t(value) : 0;
}

uint32_t KeyReader::getField(uint32_t table, uint32_t id) {
  uint32_t vtable = table - read(table);
  uint32_t slot = 4 + (2 * id);
  uint32_t offset = slot < read(vtable, 2) ? read(vtable + slot, 2) : 0;
  return offset != 0 ? table + offset : 0;
}

uint32_t KeyReader::readField(uint32_t table, uint32_t id) {
  uint32_t field = getField(table, id);
  return field != 0 ? read(field) : 0;
}

uint32_t KeyReader::followField(uint32_t table, uint32_t id) {
  uint32_t field = getField(table, id);
  require(field != 0);
  return field + read(field);
}

uint32_t KeyReader::getElement(uint32_t vector, uint32_t index) {
  require(index < read(vector));
  uint32_t element = vector + 4 + (4 * index);
  return element + read(element);
}

const char *KeyReader::readString(uint32_t position) {
  uint32_t length = read(position);
  uint32_t start = position + 4;
  uint32_t found = 0;
  while (read(start + found, 1) != 0)
    ++found;
  return status == CrimpOk && found == length
             ? reinterpret_cast<const char *>(flatBuffer.data + start)
             : nullptr;
}

KeyReader::KeyReader(Bytes file) : flatBuffer(file) {
  require(read(kFileIdentifier) == getTag("FT01") &&
          read(kHeaderIdentifier) == getTag("FH01"));
  size_t end = readSize(kFlatBufferOffset, file.size);
  end += readSize(kFlatBufferSize, file.size - end);
  size_t base = readSize(kSegmentBase, file.size);
  segmentData = {file.data + base,
                 readSize(kSegmentDataSize, file.size - base)};
  require(end <= INT32_MAX);
  flatBuffer.size = end;

  uint32_t root = read(0);
  if (readField(root, Version) != 0)
    status = CrimpUnknownVersion;
  segments = followField(root, Segments);
  keys = followField(root, NamedData);
}

bool KeyReader::next(const char *&key, Bytes &data) {
  while (keysRead < read(keys)) {
    uint32_t entry = getElement(keys, keysRead++);
    key = readString(followField(entry, Key));
    uint32_t segment = getElement(segments, readField(entry, SegmentIndex));
    size_t offset = readSize(getField(segment, Offset), segmentData.size);
    data = {segmentData.data + offset,
            readSize(getField(segment, Size), segmentData.size - offset)};
    if (key && status == CrimpOk)
      return true;
  }
  return false;
}

CRIMP_END_SMALL_CODE
