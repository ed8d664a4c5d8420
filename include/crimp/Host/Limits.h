//===- Limits.h - How much a file may ask of its reader ---------*- C++ -*-===//
//
// docs/formats.md lists them for users.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_HOST_LIMITS_H
#define CRIMP_HOST_LIMITS_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MathExtras.h"

namespace crimp {

constexpr uint64_t kMaxTensors = 1'000'000;
/// The most that ExecuTorch's dimension order can count.
constexpr uint64_t kMaxRank = INT8_MAX;
/// Of JSON and YAML. Their parsers recurse, as does that of IR.
constexpr unsigned kMaxNesting = 64;
constexpr unsigned kMaxIRNesting = 1000;
/// That of the safetensors library.
constexpr uint64_t kMaxSafetensorsHeader = 100'000'000;
/// YAML's aliases can stand for exponentially more than the file holds.
constexpr uint64_t kMaxAliasBytes = uint64_t{16} << 20;
/// Of one decoded tensor or inflated array. zlib takes 32-bit sizes.
constexpr uint64_t kMaxDecodedBytes = INT32_MAX;

inline llvm::Error checkCount(uint64_t count, const char *items = "tensors") {
  if (count <= kMaxTensors)
    return llvm::Error::success();
  return llvm::createStringError("there are " + llvm::Twine(count) + " " +
                                 items + "; the limit is " +
                                 llvm::Twine(kMaxTensors));
}

/// The message lacks its subject.
inline llvm::Error checkRank(uint64_t rank) {
  if (rank <= kMaxRank)
    return llvm::Error::success();
  return llvm::createStringError("has a rank of " + llvm::Twine(rank) +
                                 "; the limit is " + llvm::Twine(kMaxRank));
}

/// What stored bytes may come to, once they are decoded and nothing is shared.
class Allowance {
public:
  /// Covers constants of one value, which take next to no room.
  static constexpr uint64_t kBaseBytes = uint64_t{256} << 20;
  /// That of one bit for each 64-bit element.
  static constexpr uint64_t kRatio = 64;

  explicit Allowance(uint64_t storedBytes)
      : limit(llvm::SaturatingMultiplyAdd(storedBytes, kRatio, kBaseBytes)) {}

  /// Whether all that was spent so far is within the limit.
  [[nodiscard]] bool spend(uint64_t bytes) {
    spent = llvm::SaturatingAdd(spent, bytes);
    return spent <= limit;
  }

  /// `cause` is such as "with tensor 7, its constants would decode to".
  llvm::Error refuse(const llvm::Twine &cause) const {
    return llvm::createStringError(cause + " more than " +
                                   llvm::Twine(limit >> 20) +
                                   " MiB, the limit for a file of this size");
  }

private:
  uint64_t limit;
  uint64_t spent = 0;
};

} // namespace crimp

#endif // CRIMP_HOST_LIMITS_H
