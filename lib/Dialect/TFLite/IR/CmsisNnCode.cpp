//===- CmsisNnCode.cpp - The code that a firmware links -------------------===//

#include "CmsisNn.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// The narrowest registration that could run `op`, if the kernel has it.
static std::string getNarrowName(OperatorOp op) {
  std::string code = op.getCode().str();
  if (isInteger(op.getOutput(0), 8))
    return code + "/i8";
  return isInteger(op.getInput(0), 8) && isInteger(op.getOutput(0), 16)
             ? code + "/i8/i16"
             : code;
}

std::optional<int64_t> CmsisNnPlatform::getCodeBytes(ModuleOp module) const {
  // A resolver holds one registration for all operators of a kind.
  llvm::StringMap<std::string> chosen;
  module.walk([&](OperatorOp op) {
    std::string name = getNarrowName(op);
    bool exists = llvm::any_of(
        core.code, [&](const CodeGroup &group) { return group.users == name; });
    auto [entry, isNew] = chosen.try_emplace(op.getCode(), name);
    if (!exists || entry->second != name)
      entry->second = op.getCode();
  });
  llvm::StringSet<> registered = {""};
  for (const auto &entry : chosen)
    registered.insert(entry.second);
  if (hasDecodes(module))
    registered.insert(kDecodeCode);

  int64_t bytes = 0;
  for (const CodeGroup &group : core.code) {
    SmallVector<StringRef> users;
    group.users.split(users, ' ');
    if (llvm::any_of(users,
                     [&](StringRef user) { return registered.contains(user); }))
      bytes += group.bytes;
  }
  return bytes;
}
