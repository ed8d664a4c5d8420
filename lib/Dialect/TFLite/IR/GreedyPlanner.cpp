//===- GreedyPlanner.cpp - Place buffers as TFLM does ---------------------===//

#include "crimp/Dialect/TFLite/IR/TflmModel.h"

using namespace crimp::tfl;

namespace {
/// The buffers placed so far, found by the steps that they are live for. Each
/// is listed once for every stretch of steps that it touches.
class Occupancy {
public:
  void add(const ArenaBuffer &buffer) {
    size_t last = getStretch(buffer.last);
    stretches.resize(std::max(stretches.size(), last + 1));
    for (size_t stretch = getStretch(buffer.first); stretch <= last; ++stretch)
      stretches[stretch].push_back(&buffer);
  }

  /// The lowest offset at which `wanted` meets nothing that is live with it.
  int64_t findGap(const ArenaBuffer &wanted) const {
    llvm::SmallVector<std::pair<int64_t, int64_t>, 16> taken;
    for (size_t stretch = getStretch(wanted.first);
         stretch <= getStretch(wanted.last) && stretch < stretches.size();
         ++stretch)
      for (const ArenaBuffer *other : stretches[stretch])
        if (other->first <= wanted.last && wanted.first <= other->last)
          taken.emplace_back(other->offset, other->offset + other->bytes);
    llvm::sort(taken);

    int64_t offset = 0;
    for (auto [start, end] : taken) {
      if (start - offset >= wanted.bytes)
        break;
      offset = std::max(offset, end);
    }
    return offset;
  }

private:
  static size_t getStretch(int64_t step) { return size_t(step + 1) / 16; }

  std::vector<std::vector<const ArenaBuffer *>> stretches;
};
} // namespace

int64_t crimp::tfl::placeGreedily(llvm::MutableArrayRef<ArenaBuffer> buffers) {
  // Fixed buffers go first. Then the largest do, and of equal ones the later.
  Occupancy occupancy;
  std::vector<ArenaBuffer *> pending;
  for (ArenaBuffer &buffer : llvm::reverse(buffers)) {
    if (buffer.offset >= 0)
      occupancy.add(buffer);
    else
      pending.push_back(&buffer);
  }
  llvm::stable_sort(pending, [](const ArenaBuffer *a, const ArenaBuffer *b) {
    return a->bytes > b->bytes;
  });
  for (ArenaBuffer *buffer : pending) {
    buffer->offset = occupancy.findGap(*buffer);
    occupancy.add(*buffer);
  }

  int64_t size = 0;
  for (const ArenaBuffer &buffer : buffers)
    size = std::max(size, buffer.offset + buffer.bytes);
  return size;
}
