//===- AllocationTest.cpp - Bits shared out between tensors ---------------===//

#include "crimp/Codec/Allocation.h"

#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"

#include <cmath>
#include <random>
#include <set>

using namespace crimp;
using llvm::ArrayRef;

/// From 8 bits an element down to 1, with four times the error at each.
static Menu makeMenu(int64_t elements, double scale) {
  Menu menu = {{}};
  for (int bits = 7; bits >= 1; --bits)
    menu.push_back({elements * (8 - bits), scale * std::pow(4, -bits)});
  return menu;
}

static Tradeoff allocate(ArrayRef<Menu> menus, double price) {
  Tradeoff total;
  std::vector<size_t> picks = allocateBits(menus, price);
  for (auto [menu, pick] : llvm::zip_equal(menus, picks)) {
    total.savedBits += menu[pick].savedBits;
    total.error += menu[pick].error;
  }
  return total;
}

/// The choice that makes error plus `price` times bits the very least.
static Tradeoff minimize(ArrayRef<Menu> menus, double price) {
  Tradeoff total;
  for (const Menu &menu : menus) {
    Tradeoff best = *llvm::min_element(menu, [&](Tradeoff a, Tradeoff b) {
      return a.error - b.error < price * double(a.savedBits - b.savedBits);
    });
    total.savedBits += best.savedBits;
    total.error += best.error;
  }
  return total;
}

TEST(Allocation, StaysNearTheLeastAtItsPrice) {
  for (unsigned round = 0; round < 300; ++round) {
    std::mt19937 random(round);
    std::vector<Menu> menus(1 + (round % 6));
    for (Menu &menu : menus) {
      menu = makeMenu(int64_t(100 + (random() % 10000)), 1);
      // Entries off the hull.
      for (Tradeoff &entry : menu)
        entry.error *= double(1 + (random() % 4));
    }
    double price = std::exp2(-double(random() % 2400) / 100) / 100;
    Tradeoff total = allocate(menus, price);
    EXPECT_GE(total.savedBits, minimize(menus, price / 2).savedBits) << round;
    EXPECT_LE(total.error, minimize(menus, price).error * (1 + 1e-9)) << round;
  }
}

TEST(Allocation, SpansFromExactToSmallest) {
  std::vector<Menu> menus = {makeMenu(100, 1), {{}}, makeMenu(900, 1)};
  EXPECT_EQ(allocateBits(menus, 0), std::vector<size_t>({0, 0, 0}));
  EXPECT_EQ(allocateBits(menus, 1e9), std::vector<size_t>({7, 0, 7}));
  EXPECT_TRUE(allocateBits({}, 1).empty());
}

TEST(Allocation, FillsTheGapsThatALargeTensorLeaves) {
  std::vector<Menu> menus = {makeMenu(8000, 1), makeMenu(3000, 1),
                             makeMenu(1100, 1), makeMenu(500, 1)};
  std::set<int64_t> fine, coarse;
  for (int i = 0; i < 1600; ++i) {
    double price = 1e-8 * std::exp2(i / 100.0);
    fine.insert(allocate(menus, price).savedBits);
    coarse.insert(minimize(menus, price).savedBits);
  }
  EXPECT_GT(fine.size(), 2 * coarse.size());
}
