//===- crimp-compile.cpp - From TOSA to an object file or a library -------===//

#include "crimp/Driver/Compile.h"
#include "crimp/Driver/DiagnosticPrinter.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Report/Report.h"
#include "crimp/Tool/Internal/CodecsFlag.h"
#include "crimp/Tool/Process.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace crimp;

namespace {
struct Flags {
  cl::OptionCategory category{"Options"};
  cl::cat ours{category};
  // An option only refers to its description.
  std::string codecHelp = describeCodecsFlag();
  cl::opt<std::string> input{cl::Positional, cl::desc("<model.mlir>"),
                             cl::Required, ours};
  cl::opt<std::string> output{
      "o", cl::desc("An object file, or a shared library if it ends in .so"),
      cl::value_desc("file"), cl::Required, ours};
  cl::opt<std::string> weights{
      "weights", cl::desc("Write the weights here (default: link them in)"),
      cl::value_desc("ptd"), ours};
  cl::opt<std::string> header{"header", cl::desc("Also write a C header"),
                              cl::value_desc("file"), ours};
  cl::opt<std::string> name{
      "name", cl::desc("What C names start with (default: the output's stem)"),
      cl::value_desc("name"), ours};
  cl::list<std::string> codecs{"codecs", cl::desc(codecHelp),
                               cl::value_desc("list"), cl::CommaSeparated,
                               ours};
  cl::opt<unsigned> batch{"batch", cl::desc("The size of a dynamic first axis"),
                          cl::value_desc("size"), ours};
  cl::opt<std::string> function{
      "function", cl::desc("Compile only this one (default: all public ones)"),
      cl::value_desc("name"), ours};
  cl::opt<bool> saturateQuantize{
      "saturate-quantize",
      cl::desc("Clamp floats that quantizing would wrap around"), ours};
  cl::opt<unsigned> stages{
      "stages",
      cl::desc("Write a pipeline of so many libraries; -o is then a folder"),
      cl::value_desc("count"), ours};
  cl::opt<std::string> triple{
      "mtriple",
      cl::desc("Such as thumbv7em-none-eabihf (default: this machine's)"),
      cl::value_desc("triple"), ours};
  cl::opt<std::string> cpu{"mcpu", cl::desc("Such as cortex-m4, or native"),
                           cl::value_desc("name"), ours};
  cl::opt<std::string> features{"mattr",
                                cl::desc("Features, such as +avx2,-fma"),
                                cl::value_desc("list"), ours};
  cl::opt<std::string> abi{
      "mabi", cl::desc("Such as ilp32f, where a triple has several"),
      cl::value_desc("name"), ours};
  cl::opt<bool> forSize{"Os", cl::desc("Make the code small rather than fast"),
                        ours};
  cl::opt<bool> verbose{"verbose",
                        cl::desc("Say why tensors are not compressed"), ours};
  cl::opt<bool> json{"json", cl::desc("Print the report as JSON"), ours};

  std::array<std::string, 3> getOutputs() const {
    return {output, weights, header};
  }
};
} // namespace

static Error checkUsage(const Flags &flags) {
  if (Error error = checkCodecsFlag(flags.codecs))
    return error;
  for (const cl::opt<unsigned> *flag : {&flags.batch, &flags.stages})
    if (flag->getNumOccurrences() && *flag == 0)
      return createStringError("--" + flag->ArgStr + " must be at least 1");
  if (flags.stages != 0 &&
      (!flags.header.empty() || any_of(flags.getOutputs(), isStandardOutput) ||
       StringRef(flags.output).ends_with_insensitive(".o")))
    return createStringError(
        "--stages writes shared libraries to a folder, and no header");
  StringSet<> paths;
  if (flags.input != "-")
    paths.insert(getCanonicalPath(flags.input));
  for (const cl::opt<std::string> *flag :
       {&flags.output, &flags.weights, &flags.header}) {
    if (flag->getNumOccurrences() && flag->empty())
      return createStringError(flag->ArgStr + " is given an empty path");
    if (!flag->empty() && *flag != "/dev/null" && !isStandardOutput(*flag) &&
        !paths.insert(getCanonicalPath(*flag)).second)
      return createStringError(*flag + " is named twice");
  }
  return checkStreams({}, flags.getOutputs());
}

static CompileOptions getOptions(const Flags &flags) {
  std::string file = sys::path::filename(flags.output).lower();
  bool isShared = flags.stages != 0 || StringRef(file).ends_with(".so") ||
                  StringRef(file).contains(".so.");
  return {flags.input,
          flags.output,
          flags.weights,
          flags.header,
          flags.name,
          {flags.codecs.begin(), flags.codecs.end()},
          flags.batch,
          flags.function,
          flags.stages,
          {flags.triple, flags.cpu, flags.features, flags.abi, flags.forSize,
           isShared},
          flags.saturateQuantize};
}

int main(int argc, char **argv) {
  Process process("crimp-compile", argc, argv);
  Flags flags;
  if (!process.parseFlags(flags.category,
                          "Compiles a TOSA model, with compressed weights\n"))
    return kWrongUsage;
  if (Error error = checkUsage(flags))
    return process.report(std::move(error), kWrongUsage);

  mlir::MLIRContext context;
  DiagnosticPrinter printer(context, "crimp-compile", flags.verbose);
  mlir::FailureOr<CompileSummary> summary = compile(context, getOptions(flags));
  if (failed(summary))
    return kFailure;
  raw_ostream &os = getReportStream(flags.getOutputs());
  if (flags.json)
    printJson(os, toJSON(*summary));
  else
    printCompilation(os, *summary);
  return 0;
}
