//===- Invocation.cpp - Check that flags fit together ---------------------===//

#include "Flags.h"

#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Layout/Placement.h"
#include "crimp/Tool/Process.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>

using namespace crimp;
using namespace llvm;

static Error wrongUsage(const Twine &message) {
  return createStringError(message);
}

/// K, M and G are powers of 1024, as in a linker script.
static std::optional<int64_t> parseSize(StringRef text) {
  StringRef digits =
      text.take_while([](char c) { return isDigit(c) || c == '.'; });
  int shift = StringSwitch<int>(text.drop_front(digits.size()).ltrim().lower())
                  .Cases({"", "b"}, 0)
                  .Cases({"k", "kb", "kib"}, 10)
                  .Cases({"m", "mb", "mib"}, 20)
                  .Cases({"g", "gb", "gib"}, 30)
                  .Default(-1);
  double number = 0;
  if (shift < 0 || digits.empty() || digits.getAsDouble(number) ||
      (shift == 0 && digits.contains('.')) ||
      std::ldexp(number, shift) >= double(kUnlimitedArena))
    return std::nullopt;
  return int64_t(std::ldexp(number, shift));
}

static Error readBudget(const cl::opt<std::string> &flag,
                        std::optional<int64_t> &size) {
  if (!flag.getNumOccurrences())
    return Error::success();
  size = flag == "unlimited" ? kUnlimitedArena : parseSize(flag);
  return size ? Error::success()
              : wrongUsage("--" + flag.ArgStr + "=" + flag +
                           " is not a size such as 36000, 64K or 1.5M");
}

static Error checkNotEmpty(ArrayRef<const cl::opt<std::string> *> flags) {
  for (const cl::opt<std::string> *flag : flags)
    if (flag->getNumOccurrences() && flag->empty())
      return wrongUsage("--" + flag->ArgStr + " is empty");
  return Error::success();
}

static bool isSameFile(StringRef a, StringRef b) {
  return !a.empty() && !b.empty() && a != "-" &&
         getCanonicalPath(a) == getCanonicalPath(b);
}

/// Empty unless an output would replace a file of another kind.
static StringRef findOverwrite(const Flags &flags, StringRef model) {
  auto namesAModel = [&](StringRef path) {
    return isSameFile(path, model) || isSameFile(path, flags.output);
  };
  if (namesAModel(flags.html))
    return "--html names the model itself";
  if (namesAModel(flags.emitSpec))
    return "--emit-spec names the same file as a model";
  if (isSameFile(flags.html, flags.emitSpec))
    return "--html and --emit-spec name the same file";
  if (isSameFile(flags.output, flags.spec) ||
      isSameFile(flags.html, flags.spec))
    return "an output names the spec";
  for (const cl::opt<std::string> *output :
       {&flags.output, &flags.html, &flags.emitSpec})
    if (isSameFile(*output, flags.calibration))
      return "an output names the calibration file";
  return "";
}

static Expected<PackOptions> getPackOptions(const Flags &flags,
                                            std::vector<std::string> inputs) {
  PackOptions options{std::move(inputs), flags.output, flags.externalData, {},
                      flags.keepNames,   nullptr,      flags.replace};
  if (options.replace && options.externalData.empty())
    return wrongUsage("--replace needs --external-data");
  if (!options.externalData.empty() &&
      (options.externalData == "-" || options.output == "-"))
    return wrongUsage("--external-data makes several files, so none can go to "
                      "standard output");
  options.layout.extractDelegates = flags.extractDelegates;
  for (auto [flag, alignment] :
       {std::pair(&flags.segmentAlignment, &options.layout.segmentAlignment),
        std::pair(&flags.constantAlignment, &options.layout.constantAlignment),
        std::pair(&flags.delegateAlignment,
                  &options.layout.delegateAlignment)}) {
    if (!flag->getNumOccurrences())
      continue;
    *alignment = parseSize(*flag).value_or(0);
    if (*alignment < 1 || *alignment > int64_t(kMaxAlignment))
      return wrongUsage("--" + flag->ArgStr + "=" + *flag +
                        " is not a size from 1 to 1G");
    if (flag != &flags.segmentAlignment && !isPowerOf2_64(*alignment))
      return wrongUsage("--" + flag->ArgStr + "=" + *flag +
                        " is not a power of two");
  }
  return options;
}

/// Empty if the flags about loss fit together.
static StringRef findLossyFault(const Flags &flags) {
  bool hasAgreement = flags.minAgreement.getNumOccurrences() != 0;
  if (hasAgreement && !(flags.minAgreement > 0 && flags.minAgreement <= 1))
    return "--min-agreement is a share, above 0 and at most 1";
  if (flags.verify)
    return flags.samples.empty() && (hasAgreement || !flags.labels.empty())
               ? "--labels and --min-agreement need --inputs"
               : "";
  bool measures = hasAgreement || flags.sweep;
  if (!flags.lossy && (measures || !flags.calibration.empty()))
    return flags.generate
               ? "--calibration and --min-agreement need --lossy"
               : "--calibration, --min-agreement and --sweep need --lossy";
  const bool namesPrecision = flags.precision.getNumOccurrences() != 0;
  if (!flags.lossy)
    return namesPrecision || !flags.data.empty()
               ? "--precision and --data need --lossy"
               : "";
  if ((namesPrecision || !flags.data.empty()) &&
      (flags.sweep || !flags.codecs.empty()))
    return "--precision and --data go with neither --sweep nor --codecs";
  if (!flags.spec.empty())
    return "--lossy chooses for itself, and cannot follow --spec";
  if (measures && flags.calibration.empty())
    return "agreement is measured on inputs; give them with --calibration";
  if (flags.generate)
    return measures || !flags.maxFlash.empty()
               ? ""
               : "--lossy needs a goal: --max-flash or --min-agreement";
  return measures || namesPrecision || !flags.maxSize.empty()
             ? ""
             : "--lossy needs a goal: --max-size, --min-agreement or --sweep; "
               "or --precision";
}

static Expected<CompressOptions> getCompressOptions(const Flags &flags,
                                                    StringRef input) {
  CompressOptions options;
  options.input = input;
  options.output =
      flags.output.empty() && input == "-" ? "-" : flags.output.getValue();
  options.target = flags.target;
  options.codecs = {flags.codecs.begin(), flags.codecs.end()};
  if (flags.strip.getNumOccurrences())
    options.strip = flags.strip;
  options.spec = flags.spec;
  options.emitSpec = flags.emitSpec;
  options.html = flags.html;
  options.lossy = flags.lossy;
  options.calibration = flags.calibration;
  options.sweep = flags.sweep;
  options.device = flags.device;
  options.dataFiles = {flags.data.begin(), flags.data.end()};
  for (Precision precision :
       {Precision::Fp16, Precision::Int8, Precision::Int4})
    if (flags.precision == stringifyPrecision(precision))
      options.precision = precision;
  if (flags.precision.getNumOccurrences() && !options.precision)
    return wrongUsage("unknown precision '" + flags.precision +
                      "'; expected fp16, int8 or int4");
  for (const std::string &kernel : flags.firmwareHas) {
    if (kernel != "decode" && kernel != "concatenation")
      return wrongUsage(
          "unknown kernel '" + kernel +
          "' in --firmware-has; expected decode or concatenation");
    (kernel == "decode" ? options.firmwareHasDecode
                        : options.firmwareHasConcatenation) = true;
  }
  if (flags.minAgreement.getNumOccurrences())
    options.minAgreement = flags.minAgreement;

  if (Error error = checkNotEmpty({&flags.output, &flags.spec, &flags.emitSpec,
                                   &flags.target, &flags.calibration}))
    return error;
  if (!options.target.empty() && !findTarget(options.target))
    return wrongUsage("unknown target '" + options.target + "'; expected " +
                      listTargetNames());
  if (Error error = checkCodecsFlag(options.codecs))
    return error;

  for (auto [flag, size] : {std::pair(&flags.maxSize, &options.maxSize),
                            std::pair(&flags.maxArena, &options.maxArena)})
    if (Error error = readBudget(*flag, *size))
      return error;
  if (flags.maxSlowdown.getNumOccurrences()) {
    if (std::isnan(flags.maxSlowdown) || flags.maxSlowdown < 1)
      return wrongUsage("--max-slowdown is a factor, and must be at least 1");
    options.maxSlowdown = flags.maxSlowdown;
  }
  return options;
}

static Expected<GenerateOptions> getGenerateOptions(const Flags &flags,
                                                    StringRef input) {
  if (flags.folder.empty() || flags.folder == "-")
    return wrongUsage("generate needs -o, with a folder for the C");
  if (Error error =
          checkNotEmpty({&flags.name, &flags.calibration, &flags.weights,
                         &flags.section, &flags.package}))
    return error;
  GenerateOptions options;
  options.input = input;
  options.folder = flags.folder;
  options.name = flags.name;
  options.device = flags.processor;
  options.goal = flags.goal;
  options.selfTest = flags.selfTest;
  options.weights = flags.weights;
  options.section = flags.section;
  options.package = flags.package;
  options.batch = flags.batch;
  options.html = flags.html;
  options.lossy = flags.lossy;
  options.calibration = flags.calibration;
  if (flags.minAgreement.getNumOccurrences())
    options.minAgreement = flags.minAgreement;
  for (auto [flag, size] : {std::pair(&flags.maxFlash, &options.maxFlash),
                            std::pair(&flags.maxRam, &options.maxRam)})
    if (Error error = readBudget(*flag, *size))
      return error;
  return options;
}

std::vector<std::string> Invocation::getOutputs() const {
  return {command == Command::Compress ? compress.output : output, html,
          compress.emitSpec};
}

static std::vector<std::string> listInputs(const Flags &flags) {
  std::vector<std::string> inputs = {flags.input, flags.spec, flags.calibration,
                                     flags.samples, flags.labels};
  append_range(inputs, flags.inputs);
  append_range(inputs, flags.data);
  return inputs;
}

Expected<Invocation> crimp::getInvocation(const Flags &flags) {
  std::array subcommands = {&flags.compress, &flags.decompress, &flags.verify,
                            &flags.inspect,  &flags.diff,       &flags.pack,
                            &flags.generate};
  auto *chosen = find_if(subcommands,
                         [](const cl::SubCommand *sub) { return bool(*sub); });
  if (chosen == subcommands.end())
    return wrongUsage("expected a command: generate, compress, decompress, "
                      "pack, verify, inspect "
                      "or diff; see crimp --help");

  Invocation invocation{Command(chosen - subcommands.begin()),
                        {flags.inputs.begin(), flags.inputs.end()},
                        flags.output,
                        flags.html,
                        flags.json,
                        flags.verbose,
                        flags.threads,
                        {flags.data.begin(), flags.data.end()},
                        {},
                        {},
                        {},
                        flags.minAgreement,
                        flags.device};
  if (const DeviceInfo *device = findDevice(flags.device);
      flags.device.getNumOccurrences() && !(device && device->tflm))
    return wrongUsage("unknown device '" + flags.device + "'; expected " +
                      listTflmDeviceNames());
  if (!flags.input.empty())
    invocation.inputs.push_back(flags.input);
  bool takesTwo = flags.verify || flags.diff;
  if (flags.pack ? invocation.inputs.empty()
                 : invocation.inputs.size() != (takesTwo ? 2 : 1))
    return wrongUsage((*chosen)->getName() + " takes " +
                      (takesTwo ? "two models" : "one model") + ", but got " +
                      Twine(invocation.inputs.size()));
  if ((flags.decompress || flags.pack) && invocation.output.empty())
    return wrongUsage((*chosen)->getName() + " needs -o");
  if (flags.pack) {
    Expected<PackOptions> options = getPackOptions(flags, invocation.inputs);
    if (!options)
      return options.takeError();
    invocation.pack = std::move(*options);
  }
  if (StringRef fault = findOverwrite(flags, invocation.inputs.front());
      !fault.empty())
    return wrongUsage(fault);
  if (StringRef fault = findLossyFault(flags); !fault.empty())
    return wrongUsage(fault);
  if (flags.verify)
    invocation.comparison = {invocation.inputs[0],
                             invocation.inputs[1],
                             flags.samples,
                             flags.labels,
                             {},
                             invocation.dataFiles};
  if (flags.compress) {
    Expected<CompressOptions> options =
        getCompressOptions(flags, invocation.inputs.front());
    if (!options)
      return options.takeError();
    invocation.compress = std::move(*options);
  }
  invocation.generate.name = flags.name;
  invocation.generate.weights = flags.weights;
  if (flags.generate)
    if (Error error = getGenerateOptions(flags, invocation.inputs.front())
                          .moveInto(invocation.generate))
      return error;
  if (Error error = checkStreams(listInputs(flags), invocation.getOutputs()))
    return error;
  return invocation;
}
