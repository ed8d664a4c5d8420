//===- Decode.h - Bounds-checked decoders -----------------------*- C++ -*-===//
//
// Freestanding: no heap, no exceptions and no LLVM. Little-endian hosts only.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_RUNTIME_DECODE_H
#define CRIMP_RUNTIME_DECODE_H

#include <stddef.h>
#include <stdint.h>

namespace crimp::runtime {

struct Bytes {
  const uint8_t *data = nullptr;
  size_t size = 0;
};

/// What the decoders need to know about the tensor that they fill.
struct TensorLayout {
  size_t elementCount = 0;
  /// 1, 2, 4 or 8 bytes.
  size_t elementSize = 1;
  size_t channelCount = 1;
  /// Whether channels alternate element by element, or lie in equal runs.
  bool interleaved = false;
  /// What a pruned element stands for, per channel. Null means zero.
  const int8_t *zeroPoints = nullptr;
};

/// Follows the channel of each element in storage order.
class ChannelCursor {
public:
  explicit ChannelCursor(const TensorLayout &layout)
      : count(layout.channelCount),
        run(layout.interleaved ? 1 : layout.elementCount / count), left(run) {}

  size_t channel() const { return current; }
  void advance() {
    if (--left != 0)
      return;
    left = run;
    if (++current == count)
      current = 0;
  }

private:
  size_t count;
  size_t run;
  size_t left;
  size_t current = 0;
};

enum class DecodeStatus : uint8_t {
  Ok,
  BadHeader,
  UnknownCodec,
  BadLayout,
  StreamTooShort,
  TableTooShort,
  BadStream,
};

const char *describe(DecodeStatus status);

/// Fills `output`, which holds `elementCount * elementSize` bytes. Fails
/// wherever TFLM's unchecked kernel would read past either input.
DecodeStatus decode(Bytes stream, Bytes ancillary, const TensorLayout &layout,
                    uint8_t *output);

/// A decoder's look-up table, kept for the next part with the same code. A
/// small processor has not the stack to spare.
struct TableCache {
  const uint8_t *source = nullptr;
  uint8_t bytes[sizeof(size_t) >= sizeof(uint64_t) ? 4096 : 1];
};

/// How far a tensor has been decoded.
struct Cursor {
  /// The elements that are still to come; 0 if that is not known.
  size_t left = 0;
  size_t streamBits = 0;
  size_t tableBytes = 0;
};

/// A stream can be left and entered again after every so many elements; 0 if
/// it cannot be.
size_t getGranule(Bytes ancillary);

/// Decodes the next `part.elementCount` elements of a tensor of one channel,
/// and moves `cursor` past them. All parts but the last are whole granules.
DecodeStatus decodePart(Bytes stream, Bytes ancillary, const TensorLayout &part,
                        Cursor &cursor, uint8_t *output,
                        TableCache *cache = nullptr);

} // namespace crimp::runtime

#endif // CRIMP_RUNTIME_DECODE_H
