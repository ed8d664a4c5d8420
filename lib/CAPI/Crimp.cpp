//===- Crimp.cpp - The crimp tool as a shared library ---------------------===//

#include "crimp/CAPI/Crimp.h"

#include "crimp/Driver/DiagnosticPrinter.h"
#include "crimp/Report/Internal/HtmlStream.h"
#include "crimp/Tool/Run.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/Support/Signals.h"

#include <cstring>
#include <mutex>

using namespace mlir;
using namespace crimp;

namespace {
/// An action handler that fails every pass once the caller has had enough.
struct Stopper : PassInstrumentation {
  Stopper(int (*shouldStop)(void *), void *userData)
      : shouldStop(shouldStop), userData(userData) {}

  void operator()(function_ref<void()> execute, const tracing::Action &action) {
    const auto *step = dyn_cast<PassExecutionAction>(&action);
    if (step && shouldStop(userData)) {
      emitError(UnknownLoc::get(step->getOp()->getContext()), "interrupted");
      signalPassFailure(const_cast<Pass *>(&step->getPass()));
    }
    execute();
  }

  int (*shouldStop)(void *);
  void *userData;
};

struct Transcript {
  std::string json;
  std::string text;
  std::string html;
  std::string messages;
};
} // namespace

static int runInto(Transcript &transcript, ArrayRef<const char *> args,
                   const Stopper &stopper) {
  llvm::raw_string_ostream messages(transcript.messages);
  std::optional<Invocation> call = parseLibraryFlags(args, messages);
  if (!call)
    return 2;

  auto report = [&](const llvm::json::Value &json, Listener::Printer print) {
    llvm::raw_string_ostream(transcript.json) << json;
    llvm::raw_string_ostream text(transcript.text);
    print(text);
    HtmlStream html;
    print(html);
    transcript.html = html.finish();
  };
  Workspace workspace(call->threads);
  MLIRContext &context = workspace.context;
  if (stopper.shouldStop)
    context.registerActionHandler(stopper);
  DiagnosticPrinter printer(context, "crimp", call->verbose, messages);
  return runForStatus(context, *call, {report, {}, {}});
}

CrimpOutcome crimpRun(int argc, const char *const *argv,
                      int (*shouldStop)(void *), void *userData) {
  // LLVM's options and signal handlers are global.
  static std::mutex mutex;
  std::lock_guard lock(mutex);

  Transcript transcript;
  int status = 2;
  if (argc > 0)
    status = runInto(transcript, {argv, size_t(argc)}, {shouldStop, userData});
  // While there are temporary files, LLVM handles signals so as to remove them,
  // and passes an interrupt on. Now the caller gets its own handlers back.
  llvm::sys::unregisterHandlers();
  // The outcome's layout is fixed, so the HTML lies behind the end of the text.
  std::string reports = transcript.text + '\0' + transcript.html + '\0';
  auto *text = static_cast<char *>(llvm::safe_malloc(reports.size()));
  llvm::copy(reports, text);
  return {status, strdup(transcript.json.c_str()), text,
          strdup(transcript.messages.c_str())};
}

const char *crimpGetHtml(CrimpOutcome outcome) {
  return outcome.text + std::strlen(outcome.text) + 1;
}

void crimpFreeOutcome(CrimpOutcome outcome) {
  for (char *string : {outcome.json, outcome.text, outcome.messages})
    std::free(string);
}

int crimpMain(int argc, char **argv) { return toolMain(argc, argv); }

const char *crimpVersion(void) { return CRIMP_VERSION; }
