//===- Run.cpp - Do what a command line asks ------------------------------===//

#include "crimp/Tool/Run.h"

#include "crimp/Driver/Internal/Usage.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Report/Report.h"
#include "crimp/Tool/Process.h"

using namespace mlir;
using namespace crimp;

Workspace::Workspace(unsigned threads)
    : pool(llvm::hardware_concurrency(threads)),
      context(MLIRContext::Threading::DISABLED) {
  if (pool.getMaxConcurrency() > 1)
    context.setThreadPool(pool);
}

static LogicalResult runCompress(MLIRContext &context, const Invocation &call,
                                 const Listener &listener) {
  CompressOptions options = call.compress;
  options.progress = listener.progress;
  FailureOr<CompressionSummary> summary = compress(context, options);
  if (failed(summary))
    return failure();
  listener.report(toJSON(*summary), [&](raw_ostream &os) {
    printCompression(os, *summary, call.verbose);
  });
  return success();
}

static LogicalResult runGenerate(MLIRContext &context, const Invocation &call,
                                 const Listener &listener) {
  GenerateOptions options = call.generate;
  options.progress = listener.progress;
  FailureOr<GenerationSummary> summary = generate(context, options);
  if (failed(summary))
    return failure();
  listener.report(toJSON(*summary, call.verbose), [&](raw_ostream &os) {
    printGeneration(os, *summary, call.verbose);
  });
  return success();
}

static LogicalResult runPack(MLIRContext &context, const Invocation &call,
                             const Listener &listener) {
  PackOptions options = call.pack;
  options.progress = listener.writing;
  FailureOr<PackSummary> summary = pack(context, options);
  if (failed(summary))
    return failure();
  listener.report(toJSON(*summary),
                  [&](raw_ostream &os) { printPack(os, *summary); });
  return success();
}

static LogicalResult runComparison(MLIRContext &context, const Invocation &call,
                                   const Listener &listener) {
  ComparisonOptions options = call.comparison;
  options.progress = listener.progress;
  FailureOr<Fidelity> fidelity = compareOnInputs(context, options);
  if (failed(fidelity))
    return failure();
  listener.report(toJSON(*fidelity),
                  [&](raw_ostream &os) { printFidelity(os, *fidelity); });
  if (fidelity->agreement < call.minAgreement)
    return emitError(UnknownLoc::get(&context),
                     options.b + ": --min-agreement is not met");
  return success();
}

static LogicalResult runCodeCheck(MLIRContext &context, const Invocation &call,
                                  const Listener &listener) {
  if (!call.comparison.labels.empty() || call.minAgreement != 0 ||
      !call.dataFiles.empty())
    return emitWrongUsage(UnknownLoc::get(&context))
           << "generated C must equal its model, so --labels, --min-agreement "
              "and --data do not apply";
  FailureOr<CodeCheck> result =
      checkGeneratedCode(context, {call.inputs[0], call.inputs[1],
                                   call.generate.name, call.comparison.inputs,
                                   call.generate.weights, listener.progress});
  const CodeCheck check = result.value_or(CodeCheck());
  listener.report(llvm::json::Object{{"equivalent", succeeded(result)},
                                     {"samples", check.samples},
                                     {"tolerance", check.tolerance}},
                  [&](raw_ostream &os) {
                    if (failed(result))
                      return;
                    if (check.tolerance == 0)
                      os << "The C gives the same bits as " << check.runtime;
                    else
                      os << "The C agrees with " << check.runtime << " to "
                         << llvm::format("%g", check.tolerance)
                         << " of the largest output";
                    os << ", on " << check.samples
                       << (check.samples == 1 ? " input.\n" : " inputs.\n");
                  });
  return result;
}

static LogicalResult runVerify(MLIRContext &context, const Invocation &call,
                               const Listener &listener) {
  if (llvm::sys::fs::is_directory(call.inputs[1]))
    return runCodeCheck(context, call, listener);
  if (!call.generate.name.empty() || !call.generate.weights.empty())
    return emitWrongUsage(UnknownLoc::get(&context))
           << "--name and --weights are for a folder of generated C, which "
           << call.inputs[1] << " is not";
  if (!call.comparison.inputs.empty())
    return runComparison(context, call, listener);
  LogicalResult result =
      verify(context, call.inputs[0], call.inputs[1], call.dataFiles);
  listener.report(llvm::json::Object{{"equivalent", succeeded(result)}},
                  [&](raw_ostream &os) {
                    if (succeeded(result))
                      os << "The models have the same operators, weights and "
                            "quantization.\n";
                  });
  return result;
}

static LogicalResult runInspect(MLIRContext &context, const Invocation &call,
                                const Listener &listener) {
  FailureOr<ModelSummary> summary =
      inspectOn(context, call.inputs[0], call.device);
  if (failed(summary))
    return failure();
  if (!call.html.empty())
    if (llvm::Error error = OutputFiles::writeOne(
            call.html, [&](raw_ostream &os) { printHtml(os, *summary); }))
      return emitError(UnknownLoc::get(&context), toString(std::move(error)));
  listener.report(toJSON(*summary),
                  [&](raw_ostream &os) { printInspection(os, *summary); });
  return success();
}

static LogicalResult runDiff(MLIRContext &context, const Invocation &call,
                             const Listener &listener) {
  FailureOr<ModelSummary> a = inspectOn(context, call.inputs[0], call.device);
  FailureOr<ModelSummary> b = inspectOn(context, call.inputs[1], call.device);
  if (failed(a) || failed(b))
    return failure();
  listener.report(diffToJSON(*a, *b),
                  [&](raw_ostream &os) { printDiff(os, *a, *b); });
  return success();
}

LogicalResult crimp::run(MLIRContext &context, const Invocation &call,
                         const Listener &listener) {
  switch (call.command) {
  case Command::Compress:
    return runCompress(context, call, listener);
  case Command::Decompress:
    return decompress(context, call.inputs[0], call.output);
  case Command::Verify:
    return runVerify(context, call, listener);
  case Command::Inspect:
    return runInspect(context, call, listener);
  case Command::Pack:
    return runPack(context, call, listener);
  case Command::Generate:
    return runGenerate(context, call, listener);
  case Command::Diff:
    return runDiff(context, call, listener);
  }
  llvm_unreachable("unknown command");
}

int crimp::runForStatus(MLIRContext &context, const Invocation &call,
                        const Listener &listener) {
  int status = kFailure;
  ScopedDiagnosticHandler watcher(&context, [&](Diagnostic &diagnostic) {
    if (isWrongUsage(diagnostic))
      status = kWrongUsage;
    return failure(); // The next handler prints it.
  });
  return succeeded(run(context, call, listener)) ? 0 : status;
}
