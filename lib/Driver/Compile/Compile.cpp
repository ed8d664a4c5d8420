//===- Compile.cpp - From TOSA to running code ----------------------------===//

#include "crimp/Driver/Compile.h"

#include "../Model.h"
#include "CompiledLibrary.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Target/CArray/CArray.h"
#include "crimp/Target/Tosa/TosaFile.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace crimp;

/// Bytecode may hold no positions, and an error must still name the file.
static void addFileToLocations(ModuleOp module, StringRef path) {
  Location file = FileLineColLoc::get(module.getContext(), path, 0, 0);
  auto withFile = [&](Location loc) {
    return loc->findInstanceOf<FileLineColLoc>()
               ? loc
               : FusedLoc::get(loc.getContext(), {loc, file});
  };
  module.walk([&](Operation *op) { op->setLoc(withFile(op->getLoc())); });
  module.walk([&](Block *block) {
    for (BlockArgument argument : block->getArguments())
      argument.setLoc(withFile(argument.getLoc()));
  });
}

/// A module of public functions that can be lowered, with plain constants.
static OwningOpRef<ModuleOp> readModel(MLIRContext &context, StringRef path,
                                       int64_t batch) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) {
    emitError(UnknownLoc::get(&context))
        << path << ": cannot read: " << file.getError().message();
    return nullptr;
  }
  DialectRegistry registry;
  registerLoweringDialects(registry);
  context.appendDialectRegistry(registry);
  OwningOpRef<ModuleOp> module = importTosa(**file, &context);
  if (!module)
    return nullptr;
  addFileToLocations(*module, path);
  if (failed(runPipeline(*module, [&](OpPassManager &pm) {
        buildInlining(pm);
        buildTosaConversion(pm);
        pm.addNestedPass<func::FuncOp>(createFixShapesPass({batch}));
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
    return emitError(module.getLoc()) << "internal error, nothing was written: "
                                         "the result differs from the input: "
                                      << toString(std::move(error));
  return success();
}

namespace {
/// Outputs that are written together, and listed in the report.
class Writer {
public:
  Writer(MLIRContext &context, CompileSummary &summary)
      : context(context), summary(summary) {}

  /// An empty `path` asks for nothing.
  LogicalResult add(StringRef path, function_ref<void(raw_ostream &)> write) {
    if (path.empty())
      return success();
    return emitIfError(context, files.add(path, [&](raw_ostream &os) {
      uint64_t start = os.tell();
      write(os);
      summary.outputs.push_back({path.str(), int64_t(os.tell() - start)});
    }));
  }
  LogicalResult add(const CompiledLibrary &library, StringRef code,
                    StringRef weights, StringRef header) {
    library.addTo(summary);
    return success(
        succeeded(add(code, [&](raw_ostream &os) { os << library.code; })) &&
        succeeded(
            add(weights,
                [&](raw_ostream &os) { library.weightsFile.write(os); })) &&
        succeeded(add(header, [&](raw_ostream &os) {
          printHeader(os, library.description, library.weights);
        })));
  }
  LogicalResult commit() { return emitIfError(context, files.commit()); }

private:
  MLIRContext &context;
  CompileSummary &summary;
  OutputFiles files;
};
} // namespace

FailureOr<CompileSummary> crimp::compile(MLIRContext &context,
                                         const CompileOptions &options) {
  llvm::Expected<CodeGenerator> generator = CodeGenerator::create(options.code);
  if (!generator)
    return emitIfError(context, generator.takeError());
  OwningOpRef<ModuleOp> module =
      readModel(context, options.input, options.batch);
  if (!module || failed(compressAndVerify(*module, options.codecs)))
    return failure();

  std::string name = makeCIdentifier(options.name.empty()
                                         ? llvm::sys::path::stem(options.output)
                                         : options.name);
  FailureOr<CompiledLibrary> library = CompiledLibrary::build(
      *module, *generator, name, options.weights.empty());
  CompileSummary summary;
  Writer writer(context, summary);
  if (failed(library) ||
      failed(writer.add(*library, options.output, options.weights,
                        options.header)) ||
      failed(writer.commit()))
    return failure();
  return summary;
}
