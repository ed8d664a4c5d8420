//===- Histogram.cpp - Value counts of a tensor ---------------------------===//

#include "crimp/Codec/Huffman.h"

#include <array>
#include <cmath>

using namespace crimp;

/// Counts in four lanes, so that a run of one value waits on no single counter.
static std::vector<uint64_t> countBytes(llvm::ArrayRef<uint8_t> bytes) {
  constexpr size_t laneCount = 4;
  std::array<std::array<uint64_t, 256>, laneCount> lanes = {};
  for (; bytes.size() >= laneCount; bytes = bytes.drop_front(laneCount))
    for (size_t lane = 0; lane < laneCount; ++lane)
      ++lanes[lane][bytes[lane]];
  std::vector<uint64_t> counts(256);
  for (uint8_t byte : bytes)
    ++counts[byte];
  for (const auto &lane : lanes)
    for (size_t symbol = 0; symbol < lane.size(); ++symbol)
      counts[symbol] += lane[symbol];
  return counts;
}

static std::vector<uint64_t> countValues(const TensorView &tensor) {
  assert(tensor.layout.elementSize <= 2 && "too many possible values");
  if (tensor.layout.elementSize == 1)
    return countBytes(tensor.bytes.take_front(tensor.layout.elementCount));
  std::vector<uint64_t> counts(size_t{1} << 16);
  for (size_t i = 0; i < tensor.layout.elementCount; ++i)
    ++counts[tensor[i]];
  return counts;
}

Histogram::Histogram(const TensorView &tensor)
    : elementSize(tensor.layout.elementSize) {
  std::vector<uint64_t> counts = countValues(tensor);
  for (size_t symbol = 0; symbol < counts.size(); ++symbol)
    if (counts[symbol] != 0)
      bins.push_back({uint16_t(symbol), counts[symbol]});
}

Histogram &Histogram::operator+=(const Histogram &other) {
  if (other.bins.empty())
    return *this;
  assert(bins.empty() || elementSize == other.elementSize);
  elementSize = other.elementSize;
  std::vector<Bin> sum;
  sum.reserve(std::max(bins.size(), other.bins.size()));
  auto mine = bins.begin();
  for (Bin bin : other.bins) {
    for (; mine != bins.end() && mine->symbol < bin.symbol; ++mine)
      sum.push_back(*mine);
    if (mine != bins.end() && mine->symbol == bin.symbol)
      bin.count += mine++->count;
    sum.push_back(bin);
  }
  sum.insert(sum.end(), mine, bins.end());
  bins = std::move(sum);
  return *this;
}

uint64_t Histogram::getTotal() const {
  uint64_t total = 0;
  for (Bin bin : bins)
    total += bin.count;
  return total;
}

double Histogram::getEntropyBits() const {
  auto total = double(getTotal());
  double bits = 0;
  for (Bin bin : bins)
    bits += double(bin.count) * std::log2(total / double(bin.count));
  return bits;
}
