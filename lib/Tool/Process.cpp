//===- Process.cpp - What all the tools do alike --------------------------===//

#include "crimp/Tool/Process.h"

#include "crimp/Host/Signals.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Report/Report.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

using namespace crimp;
using namespace llvm;

static StringRef toolName;

/// The streams would abort on an error that nobody took. This runs at exit,
/// since --help never returns.
static void finishStreams() {
  outs().flush();
  std::error_code error = outs().error();
  if (error && error != std::errc::broken_pipe) {
    errs() << toolName
           << ": error: cannot write to standard output: " << error.message()
           << "\n";
    std::_Exit(kFailure);
  }
  outs().clear_error();
  errs().clear_error();
}

/// LLVM would abort, and ask for a bug report.
static void failForLackOfMemory(void *, const char *, bool) {
  sys::RunInterruptHandlers(); // Removes the temporary files.
  errs() << toolName << ": error: out of memory\n";
  std::_Exit(kFailure);
}

Process::Process(StringLiteral tool, int &argc, char **&argv)
    : args(argv, argv + argc) {
  toolName = tool;
  // With these ignored, the write fails instead.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  KeepIgnoredSignals keep;
  init.emplace(argc, argv, /*InstallPipeSignalExitHandler=*/false);
  install_bad_alloc_error_handler(failForLackOfMemory);
  // What is made first is destroyed last.
  outs().flush();
  errs().flush();
  std::atexit(finishStreams);
}

static void hideOtherOptions(cl::OptionCategory &ours) {
  for (const auto &[name, option] : cl::getRegisteredOptions())
    if (!is_contained(option->Categories, &ours) &&
        !is_contained({"help", "version"}, name) &&
        option->getOptionHiddenFlag() == cl::NotHidden)
      option->setHiddenFlag(cl::Hidden);
}

bool Process::parseFlags(cl::OptionCategory &ours, StringRef overview) {
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << toolName << " " CRIMP_VERSION "\n"; });
  hideOtherOptions(ours);
  return parseCommandLine(args, overview, errs());
}

int Process::report(Error error, int status) const {
  if (!error)
    return 0;
  WithColor::error(errs(), toolName)
      << escapeForTerminal(toString(std::move(error))) << "\n";
  return status;
}

bool crimp::parseCommandLine(ArrayRef<const char *> args, StringRef overview,
                             raw_ostream &errors) {
  // A file whose name starts with a dash is quoted as an unknown flag.
  std::string text;
  raw_string_ostream os(text);
  bool isValid =
      cl::ParseCommandLineOptions(int(args.size()), args.data(), overview, &os);
  errors << escapeLinesForTerminal(text);
  return isValid;
}

Error crimp::checkStreams(ArrayRef<std::string> inputs,
                          ArrayRef<std::string> outputs) {
  if (count(inputs, "-") > 1)
    return createStringError("only one file can come from standard input");
  if (count_if(outputs, isStandardOutput) > 1)
    return createStringError("only one file can go to standard output");
  return Error::success();
}

raw_ostream &crimp::getReportStream(ArrayRef<std::string> outputs) {
  return any_of(outputs, isStandardOutput) ? errs() : outs();
}
