//===- Equivalence.cpp - Whether two data files hold the same -------------===//

#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Format/NamedData/NamedData.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace crimp;
using llvm::createStringError;
using llvm::Error;

namespace {
struct Index {
  explicit Index(const DataFile &data) : data(data) {
    for (const DataEntry &entry : data.entries)
      entries[entry.key] = &entry;
    for (const DataFunction &function : data.getFunctions())
      functions[function.name] = &function;
  }

  const DataFile &data;
  llvm::StringMap<const DataEntry *> entries;
  llvm::StringMap<const DataFunction *> functions;
};
} // namespace

static bool isSame(const DataEntry &a, const DataEntry &b) {
  if (a.layout && b.layout &&
      et::getLayout(a.layout.getContext(), a.layout) !=
          et::getLayout(b.layout.getContext(), b.layout))
    return false;
  return a.bytes == b.bytes;
}

/// Adds to `listed` the keys whose values were found in `other`'s lists.
static Error checkFunctionsAreIn(const Index &own, const Index &other,
                                 llvm::StringSet<> &listed) {
  for (const DataFunction &function : own.data.getFunctions()) {
    const DataFunction *twin = other.functions.lookup(function.name);
    if (!twin)
      return createStringError("only one has the function \"" + function.name +
                               "\"");
    // Keys of one name are compared later, and only once.
    auto isSameKey = [&](StringRef x, StringRef y) {
      return x == y || isSame(*own.entries.at(x), *other.entries.at(y));
    };
    if (!llvm::equal(function.keys, twin->keys, isSameKey))
      return createStringError("the constants of the function \"" +
                               function.name + "\" differ");
    listed.insert_range(function.keys);
  }
  return Error::success();
}

static Error checkNamesAreIn(const Index &own, const Index &other,
                             function_ref<void(const Twine &)> warn) {
  llvm::StringSet<> listed;
  if (other.data.functions) {
    if (Error error = checkFunctionsAreIn(own, other, listed))
      return error;
  } else if (warn && !own.functions.empty()) {
    warn("only one lists functions, so just the keys are compared");
  }
  for (const DataEntry &entry : own.data.entries) {
    if (other.entries.contains(entry.key))
      continue;
    std::string message = "only one has the key \"" + entry.key + "\"";
    if (!listed.contains(entry.key))
      return createStringError(message);
    if (warn)
      warn(message + ", but functions get its value from both");
  }
  return Error::success();
}

Error crimp::checkSameData(const DataFile &a, const DataFile &b,
                           function_ref<void(const Twine &)> warn) {
  Index first(a);
  Index second(b);
  for (const DataEntry &entry : a.entries)
    if (const DataEntry *twin = second.entries.lookup(entry.key);
        twin && !isSame(entry, *twin))
      return createStringError("the key \"" + entry.key + "\" differs");
  if (Error error = checkNamesAreIn(first, second, warn))
    return error;
  return checkNamesAreIn(second, first, warn);
}
