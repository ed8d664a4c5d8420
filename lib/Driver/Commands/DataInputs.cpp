//===- DataInputs.cpp - The data files on a command line ------------------===//

#include "Commands/DataInputs.h"

#include "Kinds/ModelKind.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace crimp;

LogicalResult crimp::emitIn(const Model &file, llvm::Error error) {
  return error ? emitError(file.getLoc(), toString(std::move(error)))
               : success();
}

static StringRef getStem(StringRef path) {
  return path.drop_back(llvm::sys::path::extension(path).size());
}

bool crimp::haveSameStem(const Model &a, const Model &b) {
  return getStem(a.getPath()) == getStem(b.getPath());
}

static bool belongsTo(const DataInput &input, const Model &program) {
  return haveSameStem(*input.file, program) ||
         (!input.namesake && input.follows == &program);
}

et::KeyMap crimp::mapKeys(const DataFile &data) {
  et::KeyMap keys;
  for (const DataEntry &entry : data.entries)
    keys[entry.key] = &entry;
  return keys;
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

FailureOr<et::KeyMap> crimp::foldInputs(ArrayRef<DataInput> inputs,
                                        const Model &program, ModuleOp copy,
                                        bool warnsOfUnused) {
  FailureOr<et::KeyMap> keys = selectKeys(inputs, program, /*needsAll=*/true);
  if (failed(keys))
    return failure();
  if (size_t count = et::dropUnreachableKeys(copy, *keys);
      count && warnsOfUnused)
    emitWarning(program.getLoc())
        << count
        << " tensors of the data are left out, since the program does not use "
           "them";
  if (failed(emitIn(program, et::foldData(copy, *keys))))
    return failure();
  return keys;
}

FailureOr<Model> crimp::readWithData(MLIRContext &context, StringRef path,
                                     ArrayRef<std::string> dataPaths) {
  FailureOr<Model> program = Model::read(context, path);
  if (failed(program) || dataPaths.empty())
    return program;
  FailureOr<DataFiles> data = DataFiles::read(*program, dataPaths);
  if (failed(data))
    return failure();
  // The file of another program, such as the one to compare with, is left out.
  if (llvm::any_of(data->inputs, [&](const DataInput &input) {
        return belongsTo(input, *program);
      }))
    llvm::erase_if(data->inputs, [&](const DataInput &input) {
      return !belongsTo(input, *program) &&
             llvm::sys::fs::exists(getStem(input.file->getPath()) + ".pte");
    });
  OwningOpRef<ModuleOp> whole = program->getModule().clone();
  if (failed(
          foldInputs(data->inputs, *program, *whole, /*warnsOfUnused=*/false)))
    return failure();
  return program->rebuild(*whole, program->getPath());
}

FailureOr<DataFiles> DataFiles::read(const Model &program,
                                     ArrayRef<std::string> paths) {
  DataFiles data;
  for (const std::string &path : paths) {
    FailureOr<Model> read = Model::read(*program.getLoc().getContext(), path);
    if (failed(read))
      return failure();
    const Model &file = data.files.emplace_back(std::move(*read));
    if (!file.getKind().getTraits().isData() ||
        !program.getKind().getTraits().takesDataFiles)
      return emitError(file.getLoc(), "--data takes a data file, for comparing "
                                      "two programs or narrowing one");
    data.inputs.push_back({&file, getNamedData(file.getModule())});
  }
  return data;
}

std::string crimp::getDataPathFor(StringRef path) {
  return (getStem(path) + ".ptd").str();
}

FailureOr<ProgramAndData> crimp::splitData(const Model &whole, StringRef path) {
  OwningOpRef<ModuleOp> module = whole.getModule().clone();
  et::SharedData shared;
  shared.reserveKeys(*module);
  if (failed(emitIn(whole, shared.take(*module, {}))))
    return failure();
  const std::string dataPath = getDataPathFor(path);
  FailureOr<Image> image = Format::fromExtension(dataPath)->exportFile(
      *createDataModule(whole.getLoc(), shared.data));
  if (failed(image) || failed(runPipeline(*module, [](OpPassManager &pm) {
        pm.addPass(createPruneBuffersPass());
      })))
    return failure();
  FailureOr<Model> program = whole.rebuild(*module, path);
  FailureOr<Model> data =
      Model::reread(*module->getContext(), *image, dataPath);
  if (failed(program) || failed(data))
    return failure();

  DataFile stored = getNamedData(data->getModule());
  if (failed(
          whole.verifyAgainst(*program, kResultDiffers, {}, mapKeys(stored))))
    return failure();
  return ProgramAndData{std::move(*program), std::move(*data)};
}
