//===- crimp.cpp - The command-line tool ----------------------------------===//

#include "Flags.h"
#include "crimp/Driver/DiagnosticPrinter.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Report/Report.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ThreadPool.h"

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#endif

using namespace mlir;
using namespace crimp;

static void printJSON(raw_ostream &os, const llvm::json::Value &value) {
  os << llvm::formatv("{0:2}\n", value);
}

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

static LogicalResult runCompress(MLIRContext &context, const Invocation &call) {
  CompressOptions options = call.compress;
  options.progress = showProgress();
  FailureOr<CompressionSummary> summary = compress(context, options);
  if (failed(summary))
    return failure();
  bool stdoutIsTaken = call.compress.output == "-" ||
                       call.compress.emitSpec == "-" || call.html == "-";
  raw_ostream &os = stdoutIsTaken ? llvm::errs() : llvm::outs();
  if (call.json)
    printJSON(os, toJSON(*summary));
  else
    printCompression(os, *summary, call.verbose);
  return success();
}

static LogicalResult runPack(MLIRContext &context, const Invocation &call) {
  PackOptions options = call.pack;
  if (llvm::errs().is_displayed())
    options.progress = [](StringRef path, uint64_t written, uint64_t total) {
      constexpr uint64_t smallestShown = uint64_t{32} << 20;
      if (total >= smallestShown)
        drawProgress(path, written, total);
    };
  FailureOr<PackSummary> summary = pack(context, options);
  if (failed(summary))
    return failure();
  raw_ostream &os = options.output == "-" ? llvm::errs() : llvm::outs();
  if (call.json)
    printJSON(os, toJSON(*summary));
  else
    printPack(os, *summary);
  return success();
}

static LogicalResult runComparison(MLIRContext &context,
                                   const Invocation &call) {
  ComparisonOptions options = call.comparison;
  options.progress = showProgress();
  FailureOr<Fidelity> fidelity = compareOnInputs(context, options);
  if (failed(fidelity))
    return failure();
  if (call.json)
    printJSON(llvm::outs(), toJSON(*fidelity));
  else
    printFidelity(llvm::outs(), *fidelity);
  if (fidelity->agreement < call.minAgreement)
    return emitError(UnknownLoc::get(&context),
                     options.b + ": --min-agreement is not met");
  return success();
}

static LogicalResult runVerify(MLIRContext &context, const Invocation &call) {
  if (!call.comparison.inputs.empty())
    return runComparison(context, call);
  LogicalResult result =
      verify(context, call.inputs[0], call.inputs[1], call.dataFiles);
  if (call.json)
    printJSON(llvm::outs(),
              llvm::json::Object{{"equivalent", succeeded(result)}});
  else if (succeeded(result))
    llvm::outs()
        << "The models have the same operators, weights and quantization.\n";
  return result;
}

static LogicalResult runInspect(MLIRContext &context, const Invocation &call) {
  FailureOr<ModelSummary> summary = inspect(context, call.inputs[0]);
  if (failed(summary))
    return failure();
  if (!call.html.empty())
    if (llvm::Error error = OutputFiles::writeOne(
            call.html, [&](raw_ostream &os) { printHtml(os, *summary); }))
      return emitError(UnknownLoc::get(&context), toString(std::move(error)));
  raw_ostream &os = call.html == "-" ? llvm::errs() : llvm::outs();
  if (call.json)
    printJSON(os, toJSON(*summary));
  else
    printInspection(os, *summary);
  return success();
}

static LogicalResult runDiff(MLIRContext &context, const Invocation &call) {
  FailureOr<ModelSummary> a = inspect(context, call.inputs[0]);
  FailureOr<ModelSummary> b = inspect(context, call.inputs[1]);
  if (failed(a) || failed(b))
    return failure();
  if (call.json)
    printJSON(llvm::outs(), diffToJSON(*a, *b));
  else
    printDiff(llvm::outs(), *a, *b);
  return success();
}

static LogicalResult run(MLIRContext &context, const Invocation &call) {
  switch (call.command) {
  case Command::Compress:
    return runCompress(context, call);
  case Command::Decompress:
    return decompress(context, call.inputs[0], call.output);
  case Command::Verify:
    return runVerify(context, call);
  case Command::Inspect:
    return runInspect(context, call);
  case Command::Pack:
    return runPack(context, call);
  case Command::Diff:
    return runDiff(context, call);
  }
  llvm_unreachable("unknown command");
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

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  std::optional<Invocation> call = parseFlags(argc, argv);
  if (!call)
    return 2;

  prepareHeap();
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(call->threads));
  MLIRContext context(MLIRContext::Threading::DISABLED);
  if (pool.getMaxConcurrency() > 1)
    context.setThreadPool(pool);
  DiagnosticPrinter printer(context, "crimp", call->verbose);
  LogicalResult result = run(context, *call);
  llvm::outs().flush();
  if (std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    result = emitError(UnknownLoc::get(&context))
             << "cannot write the report: " << error.message();
  }
  return failed(result) ? 1 : 0;
}
