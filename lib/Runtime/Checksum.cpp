//===- Checksum.cpp - Checksums and fingerprints --------------------------===//

#include "Decoders.h"
#include "crimp/Runtime/Manifest.h"

using namespace crimp;
using namespace crimp::runtime;

constexpr uint32_t kPrime1 = 0x9E3779B1;
constexpr uint32_t kPrime2 = 0x85EBCA77;
constexpr uint32_t kPrime3 = 0xC2B2AE3D;
constexpr uint32_t kPrime4 = 0x27D4EB2F;
constexpr uint32_t kPrime5 = 0x165667B1;

static uint32_t rotate(uint32_t value, unsigned count) {
  return (value << count) | (value >> (32 - count));
}

static uint32_t absorb(uint32_t lane, const uint8_t *stripe, size_t index) {
  return rotate(lane + (load<uint32_t>(stripe, index) * kPrime2), 13) * kPrime1;
}

uint32_t runtime::hash(Bytes bytes, uint32_t seed) {
  const uint8_t *next = bytes.data;
  size_t left = bytes.size;
  uint32_t sum = seed + kPrime5;
  if (left >= 16) {
    uint32_t a = seed + kPrime1 + kPrime2;
    uint32_t b = seed + kPrime2;
    uint32_t c = seed;
    uint32_t d = seed - kPrime1;
    for (; left >= 16; left -= 16, next += 16) {
      a = absorb(a, next, 0);
      b = absorb(b, next, 1);
      c = absorb(c, next, 2);
      d = absorb(d, next, 3);
    }
    sum = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18);
  }
  sum += uint32_t(bytes.size);
  for (; left >= 4; left -= 4, next += 4)
    sum = rotate(sum + (load<uint32_t>(next, 0) * kPrime3), 17) * kPrime4;
  for (; left != 0; --left, ++next)
    sum = rotate(sum + (*next * kPrime5), 11) * kPrime1;
  sum = (sum ^ (sum >> 15)) * kPrime2;
  sum = (sum ^ (sum >> 13)) * kPrime3;
  return sum ^ (sum >> 16);
}

// Each step of the hash is one-to-one in the word that it takes in, and so is a
// sum. Using one hash as the other's seed would lose that.
uint32_t runtime::getChecksum(Bytes first, Bytes second) {
  return hash(first, 0) + hash(second, 1);
}

uint32_t runtime::extendFingerprint(uint32_t fingerprint,
                                    const CrimpConstantInfo &info,
                                    uint32_t checksum) {
  const uint32_t words[] = {uint32_t(info.bytes), uint32_t(info.storedBytes),
                            info.isEncoded ? info.typeBits : 0U, checksum};
  return hash({reinterpret_cast<const uint8_t *>(words), sizeof(words)},
              fingerprint);
}
