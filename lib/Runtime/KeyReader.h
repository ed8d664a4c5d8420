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
  void require(bool condition) {
    if (!condition && status == CrimpOk)
      status = CrimpDamagedWeights;
  }
  /// Zero for what lies outside the FlatBuffer.
  uint32_t read(uint32_t position, uint32_t width = 4);
  /// A 64-bit number, which must not exceed `limit`.
  size_t readSize(uint32_t position, size_t limit);
  /// What the offset at `position`, a field that must be there, points to.
  uint32_t follow(uint32_t position);
  /// The position of a table's field; zero if it is absent.
  uint32_t getField(uint32_t table, uint32_t id);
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
