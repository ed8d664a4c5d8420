//===- Allocation.cpp - Share out bits between tensors --------------------===//

#include "crimp/Codec/Allocation.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <optional>

using namespace crimp;
using llvm::ArrayRef;

namespace {
/// A move from one entry of a menu to a later one.
struct Step {
  size_t menu, from, to;
  Tradeoff change;

  /// The price above which it pays.
  double getPrice() const { return change.error / double(change.savedBits); }
};

struct Allocation {
  std::vector<size_t> picks;
  Tradeoff total;

  void take(const Step &step) {
    picks[step.menu] = step.to;
    total.savedBits += step.change.savedBits;
    total.error += step.change.error;
  }
  void undo(const Step &step) {
    picks[step.menu] = step.from;
    total.savedBits -= step.change.savedBits;
    total.error -= step.change.error;
  }
};
} // namespace

/// The steps along the lower convex hull of each menu, the cheapest first.
static std::vector<Step> findSteps(ArrayRef<Menu> menus) {
  std::vector<Step> steps;
  for (size_t index = 0; index < menus.size(); ++index) {
    const Menu &menu = menus[index];
    auto makeStep = [&](size_t from, size_t to) {
      return Step{index,
                  from,
                  to,
                  {menu[to].savedBits - menu[from].savedBits,
                   menu[to].error - menu[from].error}};
    };
    size_t first = steps.size();
    for (size_t to = 1; to < menu.size(); ++to) {
      Step step = makeStep(to - 1, to);
      while (steps.size() > first &&
             steps.back().getPrice() >= step.getPrice()) {
        step = makeStep(steps.back().from, to);
        steps.pop_back();
      }
      steps.push_back(step);
    }
  }
  llvm::stable_sort(steps, [](const Step &a, const Step &b) {
    return a.getPrice() < b.getPrice();
  });
  return steps;
}

/// Each step's saving fades in as the price goes from its own to twice that.
static int64_t getWantedBits(ArrayRef<Step> steps, double price) {
  int64_t bits = 0;
  for (const Step &step : steps) {
    double own = std::max(step.getPrice(), 0.0);
    if (price > own)
      bits += int64_t(double(step.change.savedBits) *
                      (price >= 2 * own ? 1 : std::log2(price / own)));
  }
  return bits;
}

/// Undoes, dearest first, those of `steps` that `wanted` can do without.
static void giveBack(Allocation &allocation, ArrayRef<Step> steps,
                     int64_t wanted) {
  for (const Step &step : llvm::reverse(steps))
    if (allocation.picks[step.menu] == step.to &&
        allocation.total.savedBits - step.change.savedBits >= wanted)
      allocation.undo(step);
}

std::vector<size_t> crimp::allocateBits(ArrayRef<Menu> menus, double price) {
  std::vector<Step> steps = findSteps(menus);
  int64_t wanted = getWantedBits(steps, price);
  Allocation partial{std::vector<size_t>(menus.size()), {}};
  if (wanted == 0)
    return partial.picks;

  // A step that reaches the goal may overshoot it, so the search goes on
  // without that step, in case dearer but smaller ones add less error.
  std::optional<Allocation> best;
  for (auto [index, step] : llvm::enumerate(steps)) {
    if (partial.picks[step.menu] != step.from)
      continue;
    if (partial.total.savedBits + step.change.savedBits < wanted) {
      partial.take(step);
      continue;
    }
    Allocation whole = partial;
    whole.take(step);
    giveBack(whole, ArrayRef(steps).take_front(index), wanted);
    if (!best || whole.total.error < best->total.error)
      best = std::move(whole);
  }
  return best.value_or(partial).picks;
}
