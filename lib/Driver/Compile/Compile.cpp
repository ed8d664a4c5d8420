//===- Compile.cpp - From TOSA to running code ----------------------------===//

#include "crimp/Driver/Compile.h"

#include "Compile/CompiledLibrary.h"
#include "Compile/Stages.h"
#include "Kinds/ModelKind.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Format/CArray/CArray.h"
#include "crimp/Format/Tosa/TosaFile.h"
#include "crimp/Layout/OutputFiles.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace mlir;
using namespace crimp;
namespace path = llvm::sys::path;

/// A module of public functions that can be lowered, with plain constants.
static OwningOpRef<ModuleOp> readModel(MLIRContext &context,
                                       const CompileOptions &options) {
  StringRef path = options.input;
  FailureOr<ModelFile> file = ModelFile::read(context, path);
  if (failed(file))
    return nullptr;
  if (const Format *format = Format::fromContents(file->bytes->getBuffer());
      format && getTraits(*format).loads != Loads::Tosa) {
    InFlightDiagnostic error =
        emitError(FileLineColLoc::get(&context, path, 0, 0))
        << "expected TOSA in MLIR, but this is a ." << format->name << " file";
    if (getTraits(*format).loads == Loads::TFLite)
      error << "; turn it into C with `crimp generate`, or into TOSA with "
               "`tosa-converter-for-tflite`";
    return nullptr;
  }
  DialectRegistry registry;
  registerLoweringDialects(registry);
  context.appendDialectRegistry(registry);
  OwningOpRef<ModuleOp> module = importTosa(*file->bytes, &context);
  if (!module)
    return nullptr;
  if (failed(runPipeline(*module, [&](OpPassManager &pm) {
        pm.addPass(createLocateInFilePass({path.str()}));
        if (!options.function.empty())
          pm.addPass(createSelectFunctionPass({options.function}));
        buildInlining(pm);
        pm.addPass(createTosaStorageTypesPass());
        pm.addPass(createTosaSaturateQuantizePass({!options.saturateQuantize}));
        buildTosaConversion(pm);
        pm.addNestedPass<func::FuncOp>(createFixShapesPass({options.batch}));
        buildTosaConversion(pm);
        pm.addPass(createCheckCompilablePass());
      })))
    return nullptr;
  if (module->getOps<func::FuncOp>().empty()) {
    emitError(module->getLoc(), "there is no public function to compile");
    return nullptr;
  }
  return module;
}

static LogicalResult compressAndVerify(ModuleOp module,
                                       ArrayRef<std::string> codecs) {
  OwningOpRef<ModuleOp> original = module.clone();
  if (failed(runPipeline(module, [&](OpPassManager &pm) {
        buildTosaCompression(pm, {{codecs.begin(), codecs.end()}, ""});
      })))
    return failure();
  OwningOpRef<ModuleOp> restored = module.clone();
  for (ModuleOp side : {*original, *restored})
    if (failed(runPipeline(side, buildTosaConversion)))
      return failure();
  if (llvm::Error error = checkTosaEquivalent(*original, *restored))
    return emitError(module.getLoc())
           << kResultDiffers << ": " << toString(std::move(error));
  return success();
}

/// NAME2.EXT for NAME.EXT; empty for an empty `file`.
static std::string number(StringRef file, size_t index) {
  StringRef extension = path::extension(file);
  return file.empty()
             ? ""
             : (file.drop_back(extension.size()) + Twine(index) + extension)
                   .str();
}

static std::string makeRelative(const std::string &file,
                                const std::string &folder) {
  if (file.empty())
    return file;
  return std::filesystem::path(getCanonicalPath(file))
      .lexically_proximate(getCanonicalPath(folder))
      .string();
}

namespace {
/// Gathers the outputs, which are then written together.
class Compiler {
public:
  Compiler(MLIRContext &context, const CompileOptions &options,
           const CodeGenerator &generator)
      : context(context), options(options), generator(generator) {}

  LogicalResult addLibrary(ModuleOp module, StringRef output,
                           StringRef weights);
  LogicalResult addPipeline(ModuleOp module);
  FailureOr<CompileSummary> commit() {
    if (failed(emitIfError(context, files.commit())))
      return failure();
    return std::move(summary);
  }

private:
  /// An empty `file` asks for nothing.
  LogicalResult add(StringRef file, function_ref<void(raw_ostream &)> write) {
    if (file.empty())
      return success();
    if (llvm::sys::fs::equivalent(file, options.input))
      return emitError(UnknownLoc::get(&context))
             << file << ": an output would replace the input";
    return emitIfError(context, files.add(file, [&](raw_ostream &os) {
      uint64_t start = os.tell();
      write(os);
      summary.outputs.push_back({file.str(), int64_t(os.tell() - start)});
    }));
  }

  MLIRContext &context;
  const CompileOptions &options;
  const CodeGenerator &generator;
  CompileSummary summary;
  OutputFiles files;
};
} // namespace

LogicalResult Compiler::addLibrary(ModuleOp module, StringRef output,
                                   StringRef weights) {
  if (failed(compressAndVerify(module, options.codecs)))
    return failure();
  std::string name = makeCIdentifier(
      options.name.empty() ? path::stem(output) : StringRef(options.name));
  FailureOr<CompiledLibrary> library =
      CompiledLibrary::build(module, generator, name, weights.empty());
  if (failed(library))
    return failure();
  library->addTo(summary);
  return success(
      succeeded(add(output, [&](raw_ostream &os) { os << library->code; })) &&
      succeeded(add(
          weights, [&](raw_ostream &os) { library->weightsFile.write(os); })) &&
      succeeded(add(options.header, [&](raw_ostream &os) {
        printHeader(os, library->description, library->weights);
      })));
}

LogicalResult Compiler::addPipeline(ModuleOp module) {
  FailureOr<Stages> stages = Stages::split(module, options.stages);
  if (failed(stages))
    return failure();
  std::filesystem::path library = options.output;
  if (!path::extension(options.output).equals_insensitive(".so"))
    library /= "lib.so";
  std::filesystem::path folder =
      library.has_parent_path() ? library.parent_path() : ".";
  files.addFolder(folder.string());

  std::vector<pipeline::StageFiles> list;
  for (auto [index, stage] : llvm::enumerate(stages->modules)) {
    std::string output = number(library.string(), index);
    std::string weights = number(options.weights, index);
    if (failed(addLibrary(*stage, output, weights)))
      return failure();
    summary.functions.back().name = "stage" + std::to_string(index);
    list.push_back(
        {path::filename(output).str(), makeRelative(weights, folder), {}, ""});
    for (const std::string &file : {list.back().library, list.back().weights})
      if (!llvm::json::isUTF8(file))
        return emitError(UnknownLoc::get(&context))
               << file << ": a pipeline's JSON can only name files in UTF-8";
  }
  pipeline::ConfigPaths names;
  auto addJson = [&](const std::string &name, const auto &contents) {
    return succeeded(add((folder / name).string(), [&](raw_ostream &os) {
      pipeline::print(os, contents);
    }));
  };
  return success(addJson(names.stageFiles, list) &&
                 addJson(names.connections, stages->connections) &&
                 addJson("config", names));
}

FailureOr<CompileSummary> crimp::compile(MLIRContext &context,
                                         const CompileOptions &options) {
  llvm::Expected<CodeGenerator> generator = CodeGenerator::create(options.code);
  if (!generator)
    return emitIfError(context, generator.takeError());
  OwningOpRef<ModuleOp> module = readModel(context, options);
  Compiler compiler(context, options, *generator);
  if (!module ||
      failed(options.stages == 0
                 ? compiler.addLibrary(*module, options.output, options.weights)
                 : compiler.addPipeline(*module)))
    return failure();
  return compiler.commit();
}
