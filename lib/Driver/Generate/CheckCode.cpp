//===- CheckCode.cpp - Compare generated C with TFLM ----------------------===//

#include "Generate/Answers.h"
#include "Generate/Folder.h"
#include "Generate/Pipeline.h"
#include "crimp/Driver/Generate.h"
#include "crimp/Driver/Internal/Usage.h"
#include "crimp/Host/Subprocess.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using namespace crimp;

constexpr size_t kNoiseRounds = 32;

/// {0} is the name and {1} the same in capitals. {2} holds if the model's
/// inputs and outputs are as expected; {3} reads the first, and {4} writes the
/// second.
constexpr const char *kMain = R"(#include "{0}.h"
#include <stdio.h>
#include <string.h>

int main(void) {{
#if {2}
  static char arena[{1}_ARENA_BYTES] __attribute__((aligned(16)));
  static char state[{1}_STATE_BYTES + 1] __attribute__((aligned(16)));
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
                                               const Answers &answers) {
  SmallString<128> program, absolute(folder);
  if (std::error_code error = llvm::sys::fs::make_absolute(absolute))
    return llvm::createStringError("cannot find it: " + error.message());
  if (std::error_code error =
          llvm::sys::fs::createTemporaryFile("crimp-verify", "", program))
    return llvm::createStringError("cannot make a temporary file: " +
                                   error.message());
  llvm::FileRemover remover(program);

  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  SmallVector<const char *> compiler;
  llvm::cl::TokenizeGNUCommandLine(
      llvm::sys::Process::GetEnv("CC").value_or(""), saver, compiler);
  if (compiler.empty())
    compiler = {"cc"};
  std::vector<std::string> command = {compiler.front(), "-O2"};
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

  return runFilter({std::string(program)}, [&](raw_ostream &os) {
    for (int64_t sample = 0; sample < answers.samples.size(); ++sample)
      for (const Array &input : answers.samples.inputs)
        os << llvm::toStringRef(input.getSample(sample));
  });
}

static LogicalResult compare(StringRef results, const Answers &answers,
                             Location loc, StringRef model, StringRef remedy) {
  for (int64_t sample = 0; sample < answers.samples.size(); ++sample) {
    for (auto [number, output] : llvm::enumerate(answers.outputs)) {
      StringRef expected = llvm::toStringRef(output.getSample(sample));
      if (results.consume_front(expected))
        continue;
      const size_t byte =
          llvm::mismatch(expected, results).first - expected.begin();
      return emitError(loc)
             << "differs from " << model << " on TFLM: at element "
             << byte / output.type.elementSize << " of output " << number
             << ", for sample " << sample << "; " << remedy;
    }
  }
  return success();
}

static FailureOr<std::string> chooseName(const CodeCheckOptions &options,
                                         Location loc) {
  std::vector<std::string> names = listGeneratedModels(options.folder);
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

FailureOr<int64_t> crimp::checkGeneratedCode(MLIRContext &context,
                                             const CodeCheckOptions &options) {
  FailureOr<std::string> name =
      chooseName(options, FileLineColLoc::get(&context, options.folder, 0, 0));
  FailureOr<Model> model =
      failed(name) ? FailureOr<Model>() : Model::read(context, options.model);
  if (failed(model))
    return failure();
  FailureOr<Answers> answers;
  if (!options.inputs.empty()) {
    if (FailureOr<Samples> samples = Samples::read(*model, options.inputs);
        succeeded(samples))
      answers =
          Answers::forSamples(*model, std::move(*samples), options.progress);
  } else if (OwningOpRef<ModuleOp> layers = lowerToLayers(*model, "generic")) {
    answers =
        Answers::forNoise(*model, *layers, kNoiseRounds, options.progress);
  }
  if (failed(answers))
    return failure();

  Location loc = FileLineColLoc::get(
      &context, joinPath(options.folder, *name + ".c"), 0, 0);
  llvm::Expected<std::string> results =
      buildAndRun(options.folder, *name, *answers);
  if (!results)
    return emitError(loc, toString(results.takeError()));
  const std::string changed = joinPath(options.folder, *name + kLossySuffix);
  std::string remedy = "generate it again from that model";
  if (llvm::sys::fs::exists(changed) &&
      !llvm::sys::fs::equivalent(changed, options.model))
    remedy = "after --lossy, verify " + changed + " instead";
  if (failed(compare(*results, *answers, loc, options.model, remedy)))
    return failure();
  return answers->samples.size();
}
