//===- TableSharing.cpp - Group tensors under common Huffman codes --------===//
//
// Merges groups pairwise, cheapest first by entropy, while the real codes agree
// that bytes are saved; then lets each tensor move to the code that suits it.
//
//===----------------------------------------------------------------------===//

#include "crimp/Codec/TableSharing.h"

#include "llvm/ADT/STLExtras.h"

#include <queue>

using namespace crimp;

/// Pairs are compared only among this many tensors of similar entropy.
constexpr size_t kWindow = 64;

namespace {
struct Group {
  Group(Histogram sum, std::vector<size_t> members, size_t tableOverhead)
      : shared{HuffmanCode(sum), std::move(sum), std::move(members)},
        entropyBytes(shared.sum.getEntropyBits() / 8),
        tableBytes(double(shared.code.getAncillarySize() + tableOverhead)),
        bytes(tableBytes +
              (double(shared.code.countBits(shared.sum).value_or(0)) / 8)) {}

  SharedCode shared;
  double entropyBytes;
  double tableBytes;
  double bytes;
  bool merged = false;
};

class Grouper {
public:
  Grouper(llvm::ArrayRef<const Histogram *> histograms, size_t tableOverhead)
      : histograms(histograms), tableOverhead(tableOverhead) {}

  std::vector<Group> run(llvm::ArrayRef<size_t> members) const {
    std::vector<Group> groups;
    for (size_t member : members)
      groups.push_back(makeGroup({member}));
    mergePairs(groups);
    for (int round = 0; round < 3 && moveMembers(groups); ++round)
      mergePairs(groups);
    return groups;
  }

private:
  Group makeGroup(std::vector<size_t> members) const {
    Histogram sum;
    for (size_t member : members)
      sum += *histograms[member];
    return {std::move(sum), std::move(members), tableOverhead};
  }

  void mergePairs(std::vector<Group> &groups) const;
  bool moveMembers(std::vector<Group> &groups) const;

  llvm::ArrayRef<const Histogram *> histograms;
  size_t tableOverhead;
};
} // namespace

/// The bytes that one code for both groups should save, judged by entropy.
static double estimateGain(const Group &a, const Group &b) {
  Histogram sum = a.shared.sum;
  sum += b.shared.sum;
  double loss = (sum.getEntropyBits() / 8) - a.entropyBytes - b.entropyBytes;
  return std::min(a.tableBytes, b.tableBytes) - loss;
}

void Grouper::mergePairs(std::vector<Group> &groups) const {
  std::priority_queue<std::tuple<double, size_t, size_t>> pairs;
  auto offerPairs = [&](size_t last) {
    for (size_t other = 0; other < last; ++other)
      if (!groups[other].merged)
        if (double gain = estimateGain(groups[other], groups[last]); gain > 0)
          pairs.emplace(gain, other, last);
  };
  for (size_t i = 0; i < groups.size(); ++i)
    offerPairs(i);

  while (!pairs.empty()) {
    Group &a = groups[std::get<1>(pairs.top())];
    Group &b = groups[std::get<2>(pairs.top())];
    pairs.pop();
    if (a.merged || b.merged)
      continue;
    std::vector<size_t> members = a.shared.members;
    llvm::append_range(members, b.shared.members);
    Group both = makeGroup(std::move(members));
    if (both.bytes >= a.bytes + b.bytes)
      continue;
    a.merged = b.merged = true;
    groups.push_back(std::move(both));
    offerPairs(groups.size() - 1);
  }
  llvm::erase_if(groups, [](const Group &group) { return group.merged; });
}

/// Gives each member the code that spends the fewest bits on it. Returns
/// whether that saved anything.
bool Grouper::moveMembers(std::vector<Group> &groups) const {
  std::vector<std::vector<size_t>> membersOf(groups.size());
  for (const Group &home : groups) {
    for (size_t member : home.shared.members) {
      auto getBits = [&](const Group &group) {
        return group.shared.code.countBits(*histograms[member])
            .value_or(UINT64_MAX);
      };
      auto bits = llvm::map_range(groups, getBits);
      membersOf[llvm::min_element(bits) - bits.begin()].push_back(member);
    }
  }

  std::vector<Group> moved;
  double gain = 0;
  for (auto [group, members] : llvm::zip_equal(groups, membersOf)) {
    gain += group.bytes;
    if (!members.empty())
      gain -= moved.emplace_back(makeGroup(std::move(members))).bytes;
  }
  if (gain < 1)
    return false;
  groups = std::move(moved);
  return true;
}

std::vector<SharedCode>
crimp::shareTables(llvm::ArrayRef<const Histogram *> histograms,
                   size_t tableOverhead) {
  std::vector<SharedCode> codes;
  for (size_t elementSize : {1, 2}) {
    std::vector<std::pair<double, size_t>> byEntropy;
    for (auto [index, histogram] : llvm::enumerate(histograms))
      if (histogram->getElementSize() == elementSize)
        byEntropy.emplace_back(
            histogram->getEntropyBits() / double(histogram->getTotal()), index);
    llvm::sort(byEntropy);

    auto order = llvm::to_vector(llvm::make_second_range(byEntropy));
    for (size_t start = 0; start < order.size(); start += kWindow) {
      auto window = llvm::ArrayRef(order).drop_front(start).take_front(kWindow);
      for (Group &group : Grouper(histograms, tableOverhead).run(window))
        codes.push_back(std::move(group.shared));
    }
  }
  return codes;
}
