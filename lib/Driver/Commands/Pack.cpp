//===- Pack.cpp - Decide what each packed file holds ----------------------===//

#include "Commands/DataInputs.h"
#include "Commands/PackedFiles.h"
#include "Kinds/ModelKind.h"
#include "crimp/Format/CArray/CArray.h"
#include "crimp/Format/Tvm/TvmFile.h"
#include "crimp/Format/Weights/Convert.h"
#include "crimp/Host/Input.h"
#include "crimp/Runtime/Runtime.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

#include <numeric>

using namespace mlir;
using namespace crimp;
namespace path = llvm::sys::path;

namespace {
class Packer {
public:
  Packer(MLIRContext &context, const PackOptions &options)
      : context(context), options(options) {}

  LogicalResult read();
  LogicalResult link();
  FailureOr<PackSummary> write();

private:
  InFlightDiagnostic refuse() { return emitError(UnknownLoc::get(&context)); }
  PackedFile &addProgram(const Model &program, StringRef outputPath) {
    return outputs.emplace_back(PackedFile{outputPath.str(),
                                           &program.getFormat(),
                                           program.getModule().clone(),
                                           &program,
                                           {},
                                           {}});
  }
  LogicalResult addData(const DataFile &data, StringRef outputPath);
  LogicalResult foldProgram();
  LogicalResult packModelOrWeights();
  LogicalResult mergeData();
  FailureOr<DataFile> keepOldKeys(et::SharedData &shared, StringRef path);
  void reportKeptKeys(const DataFile &old);
  LogicalResult shareData();

  MLIRContext &context;
  const PackOptions &options;
  std::deque<Model> files;
  /// The data file that is written over, unless it is an input.
  std::optional<Model> replaced;
  SmallVector<const Model *> programs;
  std::vector<DataInput> dataInputs;
  std::deque<PackedFile> outputs;
};
} // namespace

LogicalResult Packer::read() {
  for (const std::string &input : options.inputs) {
    FailureOr<Model> model = Model::read(context, input);
    if (failed(model))
      return failure();
    const Model &file = files.emplace_back(std::move(*model));
    ModelKind::Traits kind = file.getKind().getTraits();
    if (!kind.isData() && !kind.takesDataFiles &&
        (options.inputs.size() > 1 || !options.externalData.empty()))
      return emitError(file.getLoc())
             << "a " << kind.title << " model can only be packed by itself";
    if (!kind.isData()) {
      programs.push_back(&file);
      continue;
    }
    // Wherever a key goes, it keeps the alignment of its file's segments.
    DataFile data = getNamedData(file.getModule());
    if (options.layout.segmentAlignment == 0)
      for (DataEntry &entry : data.entries)
        entry.alignment = std::lcm(entry.alignment, data.segmentAlignment);
    dataInputs.push_back(
        {&file, std::move(data), programs.empty() ? nullptr : programs.back()});
  }
  for (DataInput &input : dataInputs)
    for (const Model *program : programs)
      if (haveSameStem(*input.file, *program))
        input.namesake = program;
  return success();
}

LogicalResult Packer::addData(const DataFile &data, StringRef outputPath) {
  const Format *format = Format::fromExtension(outputPath);
  if (!format)
    format = programs.empty() ? &files.front().getFormat()
                              : Format::fromExtension("data.ptd");
  const ModelKind &kind = ModelKind::get(*format);
  if (!kind.getTraits().isData() &&
      (!kind.getTraits().convertsWithData || !programs.empty()))
    return refuse() << outputPath
                    << ": data goes in a .ptd, .safetensors, .params or "
                       ".const_loader file";
  Location loc = FileLineColLoc::get(&context, outputPath, 0, 0);
  if (format->lists == Format::Lists::Manifest &&
      (data.functions || isWeightsFile(data)) &&
      options.layout.segmentAlignment % CRIMP_ALIGNMENT != 0)
    emitWarning(loc) << "--segment-alignment is raised to a multiple of "
                     << CRIMP_ALIGNMENT << ", which the loader needs";

  DataFile stored = data;
  if (format->lists == Format::Lists::Own && !options.keepNames) {
    if (llvm::Error error = decodeWeights(data, &context).moveInto(stored))
      return emitError(loc, toString(std::move(error)));
    tvm::dropEqualConstants(stored, loc);
  }
  OwningOpRef<ModuleOp> module = kind.fromData(loc, stored);
  if (!module)
    return failure();
  outputs.push_back(
      {outputPath.str(), format, std::move(module), nullptr, {}, {}, data});
  return success();
}

LogicalResult Packer::foldProgram() {
  const Model &program = *programs.front();
  const Format *format = Format::fromExtension(options.output);
  if (format && format != &program.getFormat())
    return refuse() << options.output << ": " << program.getPath()
                    << " can only be written as ." << program.getFormat().name
                    << (getTraits(*format).isData()
                            ? "; move its data out with --external-data"
                            : "");
  PackedFile &output = addProgram(program, options.output);
  if (dataInputs.empty())
    return success();
  FailureOr<et::KeyMap> keys =
      foldInputs(dataInputs, program, *output.module, /*warnsOfUnused=*/true);
  if (failed(keys))
    return failure();
  output.keys = std::move(*keys);
  return success();
}

/// Writes the model again, or only its weights if the output is a data file.
LogicalResult Packer::packModelOrWeights() {
  const Model &model = *programs.front();
  const Format *format = Format::fromExtension(options.output);
  bool isData = format && getTraits(*format).isData();
  if (failed(model.getKind().checkLayout(model, options.layout, isData)))
    return failure();
  if (isData) {
    FailureOr<DataFile> data = model.getKind().getData(
        model.getModule(), /*withLists=*/format->lists == Format::Lists::Own);
    return failed(data) ? failure() : addData(*data, options.output);
  }
  FailureOr<const Format *> chosen =
      model.getKind().chooseOutputFormat(model, options.output);
  if (failed(chosen))
    return failure();
  addProgram(model, options.output).format = *chosen;
  return success();
}

LogicalResult Packer::mergeData() {
  SmallVector<LocatedData> inputs;
  for (const DataInput &input : dataInputs)
    inputs.push_back({input.file->getLoc(), &input.data});
  FailureOr<DataFile> merged = crimp::mergeData(inputs);
  return failed(merged) ? failure() : addData(*merged, options.output);
}

/// Adds the keys of the file that is at `path` now, and returns them.
FailureOr<DataFile> Packer::keepOldKeys(et::SharedData &shared,
                                        StringRef path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return DataFile();
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  if (failed(emitIfError(context, readInput(path).moveInto(bytes))))
    return failure();
  if (const Format *format = Format::fromContents(bytes->getBuffer());
      !format || !getTraits(*format).isData())
    return DataFile();
  replaced = Model::import(context, {std::move(bytes)});
  if (!replaced)
    return refuse()
           << path
           << ": its keys cannot be kept; give --replace to overwrite it";
  DataFile old = getNamedData(replaced->getModule());
  for (DataEntry entry : old.entries) {
    entry.alignment = std::lcm(entry.alignment, old.segmentAlignment);
    if (llvm::Error error = shared.addKey(entry))
      return emitError(replaced->getLoc())
             << toString(std::move(error))
             << "; give --replace to drop this file's keys";
  }
  return old;
}

void Packer::reportKeptKeys(const DataFile &old) {
  llvm::StringSet<> wanted;
  for (const PackedFile &output : outputs) {
    for (const auto &key : et::getExternalKeys(*output.module))
      wanted.insert(key.first());
    for (const DataEntry &entry :
         getNamedData(output.source->getModule()).entries)
      wanted.insert(entry.key);
  }
  for (const DataInput &input : dataInputs)
    for (const DataEntry &entry : input.data.entries)
      wanted.insert(entry.key);
  if (size_t kept = llvm::count_if(old.entries, [&](const DataEntry &entry) {
        return !wanted.contains(entry.key);
      }))
    emitWarning(replaced->getLoc())
        << kept
        << " of its keys are kept though no input needs them, since another "
           "program may; --replace drops them";
}

LogicalResult Packer::shareData() {
  bool isFile =
      programs.size() == 1 &&
      (CArray::forOutput(options.output) ||
       Format::fromExtension(options.output) == &programs.front()->getFormat());
  auto inFolder = [&](StringRef name) {
    SmallString<128> result(isFile ? path::parent_path(options.output)
                                   : StringRef(options.output));
    path::append(result, name);
    return std::string(result);
  };

  for (const Model *program : programs)
    if (!isFile && program->getPath() == "<stdin>")
      return emitError(program->getLoc(),
                       "it has no name to take in the folder " +
                           options.output);

  et::SharedData shared;
  DenseSet<const DataEntry *> usedByTensors;
  for (const Model *program : programs) {
    PackedFile &output = addProgram(
        *program,
        isFile ? options.output : inFolder(path::filename(program->getPath())));
    FailureOr<et::KeyMap> keys =
        selectKeys(dataInputs, *program, /*needsAll=*/false);
    // Constants take the alignment that was asked for with them.
    auto setLayout = [&](OpPassManager &pm) {
      pm.addPass(et::createSetLayoutPass(options.layout));
    };
    if (failed(keys) || failed(runPipeline(*output.module, setLayout)))
      return failure();
    output.keys = std::move(*keys);
    shared.reserveKeys(*output.module);
    for (const auto &key : et::getExternalKeys(*output.module))
      usedByTensors.insert(output.keys.lookup(key.first()));
  }

  // Programs that are not among the inputs may rely on the file that is being
  // replaced, so all its keys keep their meaning.
  std::string dataPath = path::has_parent_path(options.externalData)
                             ? options.externalData
                             : inFolder(options.externalData);
  bool isInput = false;
  for (const DataInput &input : dataInputs) {
    bool isReplaced =
        !options.replace &&
        getCanonicalPath(input.file->getPath()) == getCanonicalPath(dataPath);
    isInput |= isReplaced;
    for (const DataEntry &entry : input.data.entries)
      if ((isReplaced || !usedByTensors.contains(&entry)) &&
          failed(emitIn(*input.file, shared.addKey(entry))))
        return failure();
  }
  FailureOr<DataFile> old = DataFile();
  if (!isInput && !options.replace)
    old = keepOldKeys(shared, dataPath);
  if (failed(old))
    return failure();
  for (PackedFile &output : outputs)
    if (failed(
            emitIn(*output.source, shared.take(*output.module, output.keys))))
      return failure();
  if (!old->entries.empty())
    reportKeptKeys(*old);
  if (const Format *format = Format::fromExtension(dataPath);
      format && getTraits(*format).isData() && format->name != "ptd")
    emitWarning(FileLineColLoc::get(&context, dataPath, 0, 0))
        << "ExecuTorch loads data only from a .ptd; convert this file with "
           "crimp pack before the program runs";
  return addData(shared.data, dataPath);
}

LogicalResult Packer::link() {
  if (!programs.empty() &&
      programs.front()->getKind().getTraits().convertsWithData)
    return packModelOrWeights();
  for (const DataInput &input : dataInputs)
    if (!programs.empty() && !input.data.getFunctions().empty())
      emitWarning(input.file->getLoc(),
                  "the lists of each function's constants are left out, since "
                  "a program has no use for them");
  if (!options.externalData.empty())
    return programs.empty()
               ? refuse() << "--external-data needs a program among the inputs"
               : shareData();
  if (programs.size() > 1)
    return refuse()
           << "several programs can only be packed with --external-data";
  return programs.empty() ? mergeData() : foldProgram();
}

FailureOr<PackSummary> Packer::write() {
  const Model *onlyData =
      files.size() == 1 && programs.empty() ? &files.front() : nullptr;
  if (failed(writePacked(context, options, outputs, onlyData)))
    return failure();
  PackSummary summary;
  for (const Model &file : files)
    summary.inputs.push_back({file.getPath().str(), file.size()});
  for (const PackedFile &output : outputs)
    summary.outputs.push_back({output.path, int64_t(output.image.size())});
  summary.verified = true;
  return summary;
}

FailureOr<PackSummary> crimp::pack(MLIRContext &context,
                                   const PackOptions &options) {
  Packer packer(context, options);
  if (failed(packer.read()) || failed(packer.link()))
    return failure();
  return packer.write();
}
