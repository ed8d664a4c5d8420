//===- KeyReader.h - The keys of a .ptd, read in place ----------*- C++ -*-===//

#ifndef CRIMP_LIB_RUNTIME_KEYREADER_H
#define CRIMP_LIB_RUNTIME_KEYREADER_H

#include "crimp/Runtime/Decode.h"
#include "crimp/Runtime/Runtime.h"

namespace crimp::runtime {

/// Goes through a .ptd's keys without touching their data. It checks each read
/// of the FlatBuffer, so a damaged offset can only lead elsewhere within it.
class KeyReader {
public:
  explicit KeyReader(Bytes file);

  /// False after the last key, or at a fault.
  bool next(const char *&key, Bytes &data);
  CrimpStatus getStatus() const { return status; }

private:
  void require(bool condition);
  /// Zero for what lies outside the FlatBuffer.
  uint32_t read(uint32_t position, uint32_t width = 4);
  /// A 64-bit number, which must not exceed `limit`. As in `getField`, position
  /// zero stands for an absent field, whose value is zero.
  size_t readSize(uint32_t position, size_t limit);
  /// The position of a table's field; zero if it is absent.
  uint32_t getField(uint32_t table, uint32_t id);
  uint32_t readField(uint32_t table, uint32_t id);
  /// What a field, which must be there, points to.
  uint32_t followField(uint32_t table, uint32_t id);
  /// The position of a table in a vector.
  uint32_t getElement(uint32_t vector, uint32_t index);
  /// Null for one that holds a zero, as no name of ours does.
  const char *readString(uint32_t position);

  Bytes flatBuffer;
  Bytes segmentData;
  /// The positions of the two vectors.
  uint32_t segments = 0;
  uint32_t keys = 0;
  uint32_t keysRead = 0;
  CrimpStatus status = CrimpOk;
};

} // namespace crimp::runtime

#endif // CRIMP_LIB_RUNTIME_KEYREADER_H
