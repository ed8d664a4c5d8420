//===- Flags.cpp - Parse the flags of the crimp tool ----------------------===//

#include "Flags.h"

#include "crimp/Report/Report.h"
#include "crimp/Tool/Process.h"
#include "llvm/Support/WithColor.h"

using namespace crimp;
using namespace llvm;

static std::optional<Invocation> check(const Flags &flags,
                                       raw_ostream &errors) {
  Expected<Invocation> invocation = getInvocation(flags);
  if (invocation)
    return std::move(*invocation);
  WithColor::error(errors, "crimp")
      << escapeForTerminal(toString(invocation.takeError())) << "\n";
  return std::nullopt;
}

std::optional<Invocation> crimp::parseFlags(Process &process) {
  Flags flags;
  if (!process.parseFlags(flags.category,
                          "Makes finished on-device models smaller\n"))
    return std::nullopt;
  return check(flags, errs());
}

std::optional<Invocation> crimp::parseLibraryFlags(ArrayRef<const char *> args,
                                                   raw_ostream &errors) {
  // LLVM registers its own options once, on first use.
  (void)cl::getRegisteredOptions();
  cl::ResetCommandLineParser();
  Flags flags;
  std::optional<Invocation> invocation;
  if (parseCommandLine(args, "", errors))
    invocation = check(flags, errors);
  // Options do not unregister themselves when they die.
  cl::ResetCommandLineParser();
  return invocation;
}
