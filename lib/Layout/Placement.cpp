//===- Placement.cpp - Constraints in, offsets out ------------------------===//

#include "crimp/Layout/Placement.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace crimp;

llvm::Expected<std::vector<Placed>>
crimp::place(llvm::ArrayRef<Request> requests, uint64_t start) {
  std::vector<Placed> placed;
  for (const Request &request : requests) {
    uint64_t alignment = 1;
    for (uint64_t wanted : request.alignments) {
      if (wanted == 0 || wanted > kMaxAlignment ||
          std::lcm(alignment, wanted) > kMaxAlignment)
        return llvm::createStringError(
            "the alignments " + llvm::Twine(alignment) + " and " +
            llvm::Twine(wanted) + " have no common multiple up to 1 GiB");
      alignment = std::lcm(alignment, wanted);
    }
    if (request.size != 0)
      start = llvm::alignTo(start, alignment);
    start = placed.emplace_back(Placed{start, request.size}).end();
  }
  return placed;
}

/// The power of two that an offset may have been given on purpose. Beyond the
/// largest usual page, it counts only as far as some padding shows.
static uint64_t getLikelyAlignment(uint64_t offset, uint64_t padding) {
  constexpr uint64_t largestPage = 65536;
  return std::min({getPowerOfTwoFactor(offset), kMaxAlignment,
                   std::max(largestPage, llvm::NextPowerOf2(padding))});
}

InferredAlignments crimp::inferAlignments(llvm::ArrayRef<Placed> blocks,
                                          uint64_t start) {
  InferredAlignments inferred{0, std::vector<uint64_t>(blocks.size(), 1)};
  llvm::SmallVector<size_t> order;
  for (auto [index, block] : llvm::enumerate(blocks))
    if (block.size != 0 && block.offset != 0)
      order.push_back(index);
  if (order.empty())
    return inferred;
  llvm::sort(order, [&](size_t a, size_t b) {
    return blocks[a].offset < blocks[b].offset;
  });

  std::vector<uint64_t> padding(blocks.size());
  uint64_t divisor = 0;
  for (size_t index : order) {
    padding[index] =
        blocks[index].offset - std::min(start, blocks[index].offset);
    start = std::max(start, blocks[index].end());
    divisor = std::gcd(divisor, blocks[index].offset);
  }

  // An odd factor is chance unless padding, or many offsets, speak for it.
  uint64_t mostPadding = *llvm::max_element(padding);
  inferred.common = getLikelyAlignment(divisor, mostPadding);
  bool hasOddPadding = llvm::any_of(order, [&](size_t index) {
    return padding[index] >= getPowerOfTwoFactor(blocks[index].offset);
  });
  bool isExplained = mostPadding < inferred.common;
  if (!llvm::isPowerOf2_64(divisor) && divisor <= kMaxAlignment &&
      (isExplained ? order.size() >= 8 && mostPadding != 0
                   : hasOddPadding || mostPadding < divisor))
    inferred.common = divisor;
  if (mostPadding < inferred.common)
    return inferred;

  // Some block asked for more. One that needed no padding may have too.
  uint64_t oddFactors = 1;
  for (size_t index : order) {
    uint64_t offset = blocks[index].offset;
    uint64_t own = getLikelyAlignment(offset, mostPadding);
    inferred.own[index] = own;
    // Failing a power of two, the smallest multiple that explains the padding.
    for (uint64_t odd = 3; own <= padding[index] && odd < 4096; odd += 2) {
      if (own * odd > padding[index] && offset % (own * odd) == 0) {
        own *= odd;
        oddFactors = std::lcm(oddFactors, odd);
      }
    }
  }
  for (size_t index : order)
    inferred.own[index] *= std::gcd(oddFactors, blocks[index].offset);
  return inferred;
}
