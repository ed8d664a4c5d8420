//===- Histogram.cpp - Value counts of a tensor ---------------------------===//

#include "crimp/Codec/Huffman.h"

#include <cmath>

using namespace crimp;

Histogram::Histogram(const TensorView &tensor)
    : elementSize(tensor.layout.elementSize) {
  assert(elementSize <= 2 && "too many possible values");
  std::vector<uint64_t> counts(size_t{1} << (8 * elementSize));
  for (size_t i = 0; i < tensor.layout.elementCount; ++i)
    ++counts[tensor[i]];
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
