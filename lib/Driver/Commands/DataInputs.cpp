//===- DataInputs.cpp - The data files on a command line ------------------===//

#include "Commands/DataInputs.h"

#include "llvm/Support/Path.h"

using namespace mlir;
using namespace crimp;

bool crimp::haveSameStem(const Model &a, const Model &b) {
  auto getStem = [](StringRef path) {
    return path.drop_back(llvm::sys::path::extension(path).size());
  };
  return getStem(a.getPath()) == getStem(b.getPath());
}

static bool belongsTo(const DataInput &input, const Model &program) {
  return haveSameStem(*input.file, program) ||
         (!input.namesake && input.follows == &program);
}

FailureOr<et::KeyMap> crimp::selectKeys(ArrayRef<DataInput> inputs,
                                        const Model &program, bool needsAll) {
  llvm::StringSet<> needed = et::getExternalKeys(program.getModule());
  et::KeyMap keys;
  llvm::StringMap<const DataInput *> sources;
  for (bool isOwn : {true, false}) {
    for (const DataInput &input : inputs) {
      if (belongsTo(input, program) != isOwn)
        continue;
      for (const DataEntry &entry : input.data.entries) {
        const DataEntry *known =
            keys.try_emplace(entry.key, &entry).first->second;
        const DataInput *source =
            sources.try_emplace(entry.key, &input).first->second;
        // Fine-tunes of one model have the same keys and layouts.
        if (known == &entry && !isOwn && input.namesake &&
            needed.contains(entry.key))
          return emitError(program.getModule().getLoc())
                 << "the key \"" << entry.key << "\" is missing but for "
                 << input.file->getPath() << ", which is named after "
                 << input.namesake->getPath()
                 << "; give this program's own data file, or rename that one "
                    "if it serves both";
        bool isInDoubt = known != &entry &&
                         (needsAll || belongsTo(*source, program) == isOwn);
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
