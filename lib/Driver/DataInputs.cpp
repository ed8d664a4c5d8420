//===- DataInputs.cpp - The data files on a command line ------------------===//

#include "DataInputs.h"

#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace crimp;

static int getAffinity(const DataInput &input, const Model &program) {
  auto withoutExtension = [](StringRef path) {
    return path.drop_back(llvm::sys::path::extension(path).size());
  };
  if (withoutExtension(input.file->getPath()) ==
      withoutExtension(program.getPath()))
    return 2;
  return input.follows == &program ? 1 : 0;
}

FailureOr<et::KeyMap> crimp::selectKeys(ArrayRef<DataInput> inputs,
                                        const Model &program, bool needsAll) {
  llvm::StringSet<> needed;
  for (BufferOp buffer : program.getModule().getOps<BufferOp>())
    if (buffer.getKey())
      needed.insert(buffer.getKeyAttr());

  et::KeyMap keys;
  llvm::StringMap<const DataInput *> sources;
  for (int affinity : {2, 1, 0}) {
    for (const DataInput &input : inputs) {
      if (getAffinity(input, program) != affinity)
        continue;
      for (const DataEntry &entry : input.data.entries) {
        const DataEntry *known =
            keys.try_emplace(entry.key, &entry).first->second;
        const DataInput *source =
            sources.try_emplace(entry.key, &input).first->second;
        bool isInDoubt =
            known != &entry &&
            (needsAll || getAffinity(*source, program) == affinity);
        if (isInDoubt && (needsAll || needed.contains(entry.key)) &&
            (known->layout != entry.layout || known->bytes != entry.bytes))
          return emitError(program.getModule().getLoc())
                 << "the key \"" << entry.key << "\" differs between "
                 << source->file->getPath() << " and " << input.file->getPath()
                 << "; give each program just its own data file, directly "
                    "after it";
      }
    }
  }
  return keys;
}
