//===- Main.cpp - The crimp tool on a terminal ----------------------------===//

#include "PassDebugging.h"
#include "crimp/Driver/DiagnosticPrinter.h"
#include "crimp/Report/Report.h"
#include "crimp/Tool/Process.h"
#include "crimp/Tool/Run.h"
#include "llvm/Support/FormatVariadic.h"

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#endif

using namespace mlir;
using namespace crimp;

static void drawProgress(StringRef label, uint64_t done, uint64_t total) {
  constexpr size_t width = 30;
  size_t filled = done * width / total;
  llvm::errs() << llvm::formatv(
      "\r[{0}{1}] {2,3}% {3}{4}", std::string(filled, '#'),
      std::string(width - filled, ' '), done * 100 / total,
      escapeForTerminal(label), done == total ? "\n" : "");
}

/// A terminal gets a bar, and a log a line now and then. Neither hears of what
/// is over within a second.
static Progress showProgress() {
  using Clock = std::chrono::steady_clock;
  auto due =
      Clock::now() + std::chrono::seconds(llvm::errs().is_displayed() ? 1 : 10);
  return Progress(
      [due](StringRef activity, uint64_t done, uint64_t total) mutable {
        if (Clock::now() < due)
          return;
        if (llvm::errs().is_displayed())
          return drawProgress(activity, done, total);
        llvm::errs() << "crimp: " << activity << ": " << done * 100 / total
                     << "%\n";
        due = Clock::now() + std::chrono::seconds(10);
      });
}

static void showWriting(StringRef path, uint64_t written, uint64_t total) {
  constexpr uint64_t smallestShown = uint64_t{32} << 20;
  if (total >= smallestShown && llvm::errs().is_displayed())
    drawProgress(path, written, total);
}

/// Page faults would take a quarter of a short run. So all threads share one
/// heap, which keeps what is freed and starts out on huge pages.
static void prepareHeap() {
#ifdef __GLIBC__
  constexpr size_t size = 30 << 20;
  constexpr size_t hugePage = 2 << 20;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, size + hugePage);
  mallopt(M_TRIM_THRESHOLD, 2 * size);
  // The advice outlives the block.
  if (void *block = std::aligned_alloc(hugePage, size - hugePage)) {
    madvise(block, size - hugePage, MADV_HUGEPAGE);
    std::free(block);
  }
#endif
}

int crimp::toolMain(int argc, char **argv) {
  Process process("crimp", argc, argv);
  PassDebugging::Flags passFlags;
  std::optional<Invocation> call = parseFlags(process);
  if (!call)
    return kWrongUsage;

  auto report = [&](const llvm::json::Value &json, Listener::Printer print) {
    raw_ostream &os = getReportStream(call->getOutputs());
    if (call->json)
      printJson(os, json);
    else
      print(os);
  };
  prepareHeap();
  Workspace workspace(call->threads);
  MLIRContext &context = workspace.context;
  DiagnosticPrinter printer(context, "crimp", call->verbose);
  PassDebugging debugging(passFlags);
  return runForStatus(context, *call, {report, showProgress(), showWriting});
}
