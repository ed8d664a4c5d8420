//===- CheckCode.cpp - Compare generated C with TFLM ----------------------===//

#include "Generate/Answers.h"
#include "Generate/Folder.h"
#include "Generate/Packages.h"
#include "Generate/Pipeline.h"
#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "crimp/Driver/Generate.h"
#include "crimp/Driver/Internal/Usage.h"
#include "crimp/Host/Signals.h"
#include "crimp/Host/Subprocess.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/StringSaver.h"

#include <cmath>

using namespace mlir;
using namespace crimp;

constexpr size_t kNoiseRounds = 32;
/// As shares of an output's largest element. A hybrid layer scales its sums,
/// where the runtime is given scaled weights, and so rounds otherwise.
constexpr double kFloatTolerance = 1e-5;
constexpr double kHybridTolerance = 1e-3;

/// {0} is the name and {1} the same in capitals. {2} holds if the model's
/// inputs and outputs are as expected; {3} reads the first, and {4} writes the
/// second.
constexpr const char *kMain = R"(#include "{0}.h"
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {{
  (void)argc, (void)argv;
#if {2}
  static char arena[{1}_ARENA_BYTES] __attribute__((aligned(16)));
  static char state[{1}_STATE_BYTES + 1] __attribute__((aligned(16)));
#ifdef {1}_WEIGHTS_BYTES
  static char weights[{1}_WEIGHTS_BYTES + 1] __attribute__((aligned(16)));
  FILE *const file = argc > 1 ? fopen(argv[1], "rb") : NULL;
  if (!file || {0}_bind(state, weights, fread(weights, 1, sizeof weights, file)) != 0) {{
    fputs("it needs the weights file that was written with it; name that with --weights", stderr);
    return 1;
  }
#endif
  {0}_reset(state);
  for (int sample = 0;; ++sample) {{
    memset(arena, 0xa5 + sample, {1}_ARENA_BYTES);
    if (!({3}) || {0}_run(arena, state) != 0)
      break;
    {4};
  }
  return 0;
#else
  fputs("it was generated from a model with other inputs or outputs", stderr);
  return 1;
#endif
}
)";

static std::string formatMain(StringRef name, const Answers &answers) {
  SmallVector<std::string> conditions, reads, writes;
  auto addPorts = [&](StringRef side, ArrayRef<Array> arrays,
                      SmallVectorImpl<std::string> &moves, const char *move) {
    const std::string prefix = name.upper() + "_" + side.str();
    conditions.push_back(
        llvm::formatv("{0}_COUNT == {1}", prefix, arrays.size()));
    for (auto [number, array] : llvm::enumerate(arrays)) {
      conditions.push_back(llvm::formatv("{0}{1}_BYTES == {2}", prefix, number,
                                         array.getSample(0).size()));
      moves.push_back(llvm::formatv(move, prefix + std::to_string(number)));
    }
  };
  addPorts("INPUT", answers.samples.inputs, reads,
           "fread(arena + {0}_OFFSET, {0}_BYTES, 1, stdin)");
  addPorts("OUTPUT", answers.outputs, writes,
           "fwrite(arena + {0}_OFFSET, {0}_BYTES, 1, stdout)");
  return llvm::formatv(kMain, name, name.upper(),
                       llvm::join(conditions, " && "),
                       llvm::join(reads, " && "), llvm::join(writes, "; "));
}

static llvm::Expected<std::string> buildAndRun(StringRef folder, StringRef name,
                                               StringRef weights,
                                               const Answers &answers) {
  SmallString<128> program, absolute(folder);
  if (std::error_code error = llvm::sys::fs::make_absolute(absolute))
    return llvm::createStringError("cannot find it: " + error.message());
  if (std::error_code error =
          llvm::sys::fs::createTemporaryFile("crimp-verify", "", program))
    return llvm::createStringError("cannot make a temporary file: " +
                                   error.message());
  {
    KeepIgnoredSignals keep;
    llvm::sys::RemoveFileOnSignal(program);
  }
  llvm::scope_exit remover([&] {
    std::ignore = llvm::sys::fs::remove(program);
    llvm::sys::DontRemoveFileOnSignal(program);
  });

  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  SmallVector<const char *> compiler;
  llvm::cl::TokenizeGNUCommandLine(
      llvm::sys::Process::GetEnv("CC").value_or(""), saver, compiler);
  if (compiler.empty())
    compiler = {"cc"};
  std::vector<std::string> command = {compiler.front(), "-O2",
                                      "-ffp-contract=off"};
  command.insert(command.end(), compiler.begin() + 1, compiler.end());
  command.insert(command.end(),
                 {"-iquote", std::string(absolute), "-o", std::string(program),
                  joinPath(absolute, name + ".c")});
  llvm::append_range(command, listKernelSources(absolute));
  command.insert(command.end(), {"-x", "c", "-"});
  if (llvm::Error error = runFilter(command, [&](raw_ostream &os) {
                            os << formatMain(name, answers);
                          }).takeError())
    return llvm::createStringError(
        "cannot build it: " + toString(std::move(error)) +
        "; CC names the C compiler");

  return runFilter({std::string(program), weights.str()}, [&](raw_ostream &os) {
    for (int64_t sample = 0; sample < answers.samples.size(); ++sample)
      for (const Array &input : answers.samples.inputs)
        os << llvm::toStringRef(input.getSample(sample));
  });
}

/// The first element that is too far from the one expected, if any is. With a
/// `tolerance`, a float may have been quantized to the next integer.
static std::optional<size_t> findDifference(StringRef expected,
                                            StringRef actual, Value output,
                                            double tolerance) {
  const size_t size = layer::getElementBytes(output);
  auto get = [&](StringRef bytes, size_t index) -> double {
    uint32_t bits = 0;
    std::memcpy(&bits, &bytes.data()[index * size], size);
    if (layer::holdsFloats(output))
      return llvm::bit_cast<float>(bits);
    return getElementTypeOrSelf(output).isUnsignedInteger()
               ? double(bits)
               : llvm::SignExtend32(bits, 8 * size);
  };
  double largest = 0;
  for (size_t i = 0; i < expected.size() / size; ++i)
    largest = std::max(largest, std::isfinite(get(expected, i))
                                    ? std::abs(get(expected, i))
                                    : 0);
  const bool isQuantized = size < 4 && !layer::holdsIntegers(output, 1);
  const double allowed = std::max(tolerance * largest, isQuantized ? 1.0 : 0.0);
  for (size_t i = 0; i < expected.size() / size; ++i) {
    if (actual.size() < (i + 1) * size)
      return i;
    const double a = get(expected, i), b = get(actual, i);
    if (expected.substr(i * size, size) != actual.substr(i * size, size) &&
        (tolerance == 0 ||
         !(std::abs(a - b) <= allowed || (std::isnan(a) && std::isnan(b)))))
      return i;
  }
  return std::nullopt;
}

static LogicalResult compare(StringRef results, const Answers &answers,
                             ValueRange outputs, double tolerance, Location loc,
                             StringRef model, StringRef remedy) {
  for (int64_t sample = 0; sample < answers.samples.size(); ++sample) {
    for (auto [number, array, output] :
         llvm::enumerate(answers.outputs, outputs)) {
      StringRef expected = llvm::toStringRef(array.getSample(sample));
      if (std::optional<size_t> element =
              findDifference(expected, results, output, tolerance))
        return emitError(loc)
               << "differs from " << model << " on "
               << (answers.runtime == kTflm ? "TFLM" : answers.runtime)
               << ": at element " << *element << " of output " << number
               << ", for sample " << sample << "; " << remedy;
      results = results.drop_front(expected.size());
    }
  }
  return success();
}

static FailureOr<std::string> chooseName(const CodeCheckOptions &options,
                                         StringRef folder, Location loc) {
  std::vector<std::string> names = listGeneratedModels(folder);
  if (names.empty())
    return emitError(loc, "this folder has no C from crimp generate");
  if (options.name.empty() && names.size() == 1)
    return names.front();
  std::string name =
      options.name.empty() ? getDefaultName(options.model) : options.name;
  if (!llvm::is_contained(names, name))
    return emitWrongUsage(loc) << "this folder has " << llvm::join(names, ", ")
                               << "; choose one with --name";
  return name;
}

FailureOr<CodeCheck>
crimp::checkGeneratedCode(MLIRContext &context,
                          const CodeCheckOptions &options) {
  const std::string folder = listGeneratedModels(options.folder).empty()
                                 ? joinPath(options.folder, kPackageSources)
                                 : options.folder;
  FailureOr<std::string> name = chooseName(
      options, folder, FileLineColLoc::get(&context, options.folder, 0, 0));
  FailureOr<Model> model =
      failed(name) ? FailureOr<Model>() : Model::read(context, options.model);
  OwningOpRef<ModuleOp> layers =
      failed(model) ? nullptr : lowerToLayers(*model, "generic");
  if (!layers)
    return failure();
  func::FuncOp function = layer::requireModel(*layers);
  if (!isTFLite(*model) || !listCustomFunctions(function, *name).empty())
    return emitError(
        model->getLoc(),
        "only a .tflite without custom operators has a runtime to compare "
        "with; for TOSA, use the library of crimp-compile");
  FailureOr<Answers> answers;
  if (options.inputs.empty())
    answers =
        Answers::forNoise(*model, *layers, kNoiseRounds, options.progress);
  else if (FailureOr<Samples> samples = Samples::read(*model, options.inputs);
           succeeded(samples))
    answers = Answers::forSamples(*model, *layers, std::move(*samples),
                                  options.progress);
  if (failed(answers))
    return failure();

  Location loc =
      FileLineColLoc::get(&context, joinPath(folder, *name + ".c"), 0, 0);
  llvm::Expected<std::string> results =
      buildAndRun(folder, *name, options.weights, *answers);
  if (!results)
    return emitError(loc, toString(results.takeError()));
  const std::string changed = joinPath(options.folder, *name + kLossySuffix);
  std::string remedy = "generate it again from that model";
  if (llvm::sys::fs::exists(changed) &&
      !llvm::sys::fs::equivalent(changed, options.model))
    remedy = "after --lossy, verify " + changed + " instead";
  CodeCheck check{answers->samples.size(), answers->runtime, 0};
  if (computesInFloats(function))
    check.tolerance =
        llvm::any_of(layer::collect<layer::WideConvOp>(function),
                     [](layer::WideConvOp op) { return op.getScales(); })
            ? kHybridTolerance
            : kFloatTolerance;
  if (failed(compare(*results, *answers,
                     function.front().getTerminator()->getOperands(),
                     check.tolerance, loc, options.model, remedy)))
    return failure();
  return check;
}
