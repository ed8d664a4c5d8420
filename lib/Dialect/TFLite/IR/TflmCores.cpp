//===- TflmCores.cpp - Code and instructions of TFLM on each core ---------===//
//
// A core's file has two kinds of row:
//
//   TFLM_CODE(bytes, users)    A `CodeGroup`. "/i8" marks the registration that
//                              has only the int8 kernel.
//   TFLM_LOOPS(path, formula)  The instructions of a path, from the `Trips` n.
//                              Each term is a loop of the kernel's source.
//
//===----------------------------------------------------------------------===//

#include "TflmCores.h"

#include <cmath>

using namespace crimp::tfl;

static double down(double count, double step) {
  return std::floor(count / step);
}
static double up(double count, double step) { return std::ceil(count / step); }
static double rest(double count, double step) { return std::fmod(count, step); }

namespace {
struct Row {
  llvm::StringLiteral name;
  int64_t bytes;
  double (*formula)(const Trips &);
};
} // namespace

#define TFLM_CODE(BYTES, USERS) {USERS, BYTES, nullptr},
#define TFLM_LOOPS(PATH, FORMULA)                                              \
  {PATH, 0, []([[maybe_unused]] const Trips &n) -> double { return FORMULA; }},
constexpr Row kCortexM4[] = {
#include "CortexM4.def"
};
constexpr Row kCortexM55[] = {
#include "CortexM55.def"
};
#undef TFLM_CODE
#undef TFLM_LOOPS

static Core makeCore(llvm::StringRef device, llvm::ArrayRef<Row> rows) {
  Core core{device};
  for (const Row &row : rows) {
    if (row.formula)
      core.paths[row.name] = row.formula;
    else
      core.code.push_back({row.bytes, row.name});
  }
  return core;
}

llvm::ArrayRef<Core> crimp::tfl::listCores() {
  static const Core cores[] = {makeCore("cortex-m4", kCortexM4),
                               makeCore("cortex-m55", kCortexM55)};
  return cores;
}
