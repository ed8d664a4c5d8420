//===- Flags.cpp - The command line of the crimp tool ---------------------===//

#include "crimp/Tool/Flags.h"

#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Layout/Placement.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

#include <cmath>

using namespace crimp;
using namespace llvm;

namespace {
struct Flags {
  cl::SubCommand compress{"compress",
                          "Make a model smaller; lossless unless --lossy"};
  cl::SubCommand decompress{"decompress",
                            "Turn a model back into plain constants"};
  cl::SubCommand verify{"verify", "Check that two models compute the same"};
  cl::SubCommand inspect{"inspect", "Show where a model's bytes and arena go"};
  cl::SubCommand diff{"diff", "Compare the sizes of two models"};
  cl::SubCommand pack{"pack",
                      "Deduplicate, prune and align; move data between files"};
  cl::OptionCategory category{"Options"};
  cl::cat ours{category};

  cl::list<std::string> inputs{
      cl::Positional,    cl::desc("<model>..."), ours,
      cl::sub(compress), cl::sub(decompress),    cl::sub(verify),
      cl::sub(inspect),  cl::sub(diff),          cl::sub(pack)};
  cl::opt<std::string> input{"input",
                             cl::desc("The model, as TFLM's tool takes it"),
                             cl::value_desc("file"), ours, cl::sub(compress)};
  cl::opt<std::string> output{
      "output",
      cl::desc("The result, or -o; .c or .cc makes a C array"),
      cl::value_desc("file"),
      ours,
      cl::sub(compress),
      cl::sub(decompress),
      cl::sub(pack)};
  cl::alias shortOutput{"o", cl::aliasopt(output)};
  cl::opt<std::string> target{
      "target",
      cl::desc("tflm, tflm-reference, litert, executorch or crimp (default: by "
               "the model)"),
      cl::value_desc("name"), ours, cl::sub(compress)};
  cl::opt<std::string> spec{
      "spec", cl::desc("Compress exactly the tensors that it lists"),
      cl::value_desc("yaml"), ours, cl::sub(compress)};
  cl::opt<std::string> emitSpec{
      "emit-spec", cl::desc("Write the chosen plan as a spec"),
      cl::value_desc("yaml"), ours, cl::sub(compress)};
  cl::list<std::string> codecs{
      "codecs",
      cl::desc("Any of lut,huffman,prune,float; or none"),
      cl::value_desc("list"),
      cl::CommaSeparated,
      ours,
      cl::sub(compress)};
  cl::opt<tfl::StripLevel> strip{"strip",
                                 cl::desc("What to drop (default: safe)"),
                                 cl::init(tfl::StripLevel::Safe),
                                 tfl::getStripLevelValues(),
                                 ours,
                                 cl::sub(compress)};
  cl::opt<std::string> maxSize{
      "max-size", cl::desc("Fail unless the result fits, such as 64K"),
      cl::value_desc("size"), ours, cl::sub(compress)};
  cl::opt<std::string> maxArena{
      "max-arena",
      cl::desc(
          "A size or 'unlimited' (default: may grow by a third of the saving)"),
      cl::value_desc("size"), ours, cl::sub(compress)};
  cl::opt<double> maxSlowdown{
      "max-slowdown",
      cl::desc("The limit on the estimated slowdown, such as 1.5"), ours,
      cl::sub(compress)};
  cl::opt<bool> lossy{
      "lossy",
      cl::desc("Change weights as far as --max-size or --min-agreement needs"),
      ours, cl::sub(compress)};
  cl::opt<std::string> calibration{
      "calibration",
      cl::desc("Typical inputs, for --lossy to learn from and be measured on"),
      cl::value_desc("npy"), ours, cl::sub(compress)};
  cl::opt<double> minAgreement{
      "min-agreement",
      cl::desc("The share of top-1 results that must stay, such as 0.95"), ours,
      cl::sub(compress), cl::sub(verify)};
  cl::opt<bool> sweep{"sweep", cl::desc("Also report size against agreement"),
                      ours, cl::sub(compress)};
  cl::opt<std::string> samples{
      "inputs", cl::desc("Compare results on these inputs, on a real runtime"),
      cl::value_desc("npy"), ours, cl::sub(verify)};
  cl::opt<std::string> labels{"labels",
                              cl::desc("Their classes, to report accuracy"),
                              cl::value_desc("npy"), ours, cl::sub(verify)};
  cl::opt<unsigned> threads{
      "threads", cl::desc("How many encode at once (default: one a core)"),
      cl::value_desc("count"), ours, cl::sub(compress)};
  cl::opt<bool> verbose{"verbose",
                        cl::desc("List every tensor, and why it was skipped"),
                        ours, cl::sub(compress)};
  cl::opt<bool> json{"json",
                     cl::desc("Print the report as JSON"),
                     ours,
                     cl::sub(compress),
                     cl::sub(inspect),
                     cl::sub(diff),
                     cl::sub(verify),
                     cl::sub(pack)};
  cl::list<std::string> data{
      "data", cl::desc("A file that holds the programs' external data"),
      cl::value_desc("ptd"), ours, cl::sub(verify)};
  cl::opt<std::string> externalData{
      "external-data",
      cl::desc("Move the programs' weights to this file; -o is then a folder"),
      cl::value_desc("ptd"), ours, cl::sub(pack)};
  cl::opt<std::string> segmentAlignment{
      "segment-alignment",
      cl::desc("Of each segment (default: as it was, or 128)"),
      cl::value_desc("size"), ours, cl::sub(pack)};
  cl::opt<std::string> constantAlignment{
      "constant-alignment",
      cl::desc("Of each constant (default: as it was, at least 16)"),
      cl::value_desc("size"), ours, cl::sub(pack)};
  cl::opt<std::string> delegateAlignment{
      "delegate-alignment",
      cl::desc("Of each inline blob (default: as it was, at least 16)"),
      cl::value_desc("size"), ours, cl::sub(pack)};
  cl::opt<bool> extractDelegates{"extract-delegate-segments",
                                 cl::desc("Move delegates' blobs to segments"),
                                 ours, cl::sub(pack)};
  cl::opt<bool> keepNames{
      "keep-names",
      cl::desc("In a .const_loader, store equal constants under each name"),
      ours, cl::sub(pack)};
  cl::opt<std::string> html{"html",
                            cl::desc("Also write the report as a web page"),
                            cl::value_desc("file"),
                            ours,
                            cl::sub(inspect),
                            cl::sub(compress)};
};
} // namespace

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

static bool isSameFile(StringRef a, StringRef b) {
  return !a.empty() && getCanonicalPath(a) == getCanonicalPath(b);
}

/// NAME.compressed.tflite, as TFLM's tool has it, and alike for the other
/// formats.
static std::string getDefaultOutput(StringRef input) {
  if (input == "-")
    return "-";
  StringRef extension = sys::path::extension(input);
  if (!is_contained({".pte", ".mlir", ".mlirbc"}, extension))
    extension = ".tflite";
  size_t nameStart = input.size() - sys::path::filename(input).size();
  return (input.take_front(input.find(extension, nameStart)) + ".compressed" +
          extension)
      .str();
}

static Expected<PackOptions> getPackOptions(const Flags &flags,
                                            std::vector<std::string> inputs) {
  PackOptions options{std::move(inputs), flags.output, flags.externalData, {},
                      flags.keepNames,   nullptr};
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
  if (!flags.lossy)
    return measures || !flags.calibration.empty()
               ? "--calibration, --min-agreement and --sweep need --lossy"
               : "";
  for (const cl::opt<std::string> *output :
       {&flags.output, &flags.html, &flags.emitSpec})
    if (isSameFile(*output, flags.calibration))
      return "an output names the calibration file";
  if (!flags.spec.empty())
    return "--lossy chooses for itself, and cannot follow --spec";
  if (measures && flags.calibration.empty())
    return "agreement is measured on inputs; give them with --calibration";
  return measures || !flags.maxSize.empty()
             ? ""
             : "--lossy needs a goal: --max-size, --min-agreement or --sweep";
}

static Expected<CompressOptions> getCompressOptions(const Flags &flags,
                                                    StringRef input) {
  CompressOptions options;
  options.input = input;
  options.output =
      flags.output.empty() ? getDefaultOutput(input) : flags.output.getValue();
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
  if (flags.minAgreement.getNumOccurrences())
    options.minAgreement = flags.minAgreement;

  for (const cl::opt<std::string> *flag :
       {&flags.output, &flags.spec, &flags.emitSpec, &flags.target,
        &flags.calibration})
    if (flag->getNumOccurrences() && flag->empty())
      return wrongUsage("--" + flag->ArgStr + " is empty");
  if (!is_contained(
          {"", "tflm", "tflm-reference", "litert", "executorch", "crimp"},
          StringRef(options.target)))
    return wrongUsage(
        "unknown target '" + options.target +
        "'; expected tflm, tflm-reference, litert, executorch or crimp");
  for (const std::string &codec : options.codecs)
    if (codec != "none" && !symbolizeCodec(codec))
      return wrongUsage("unknown codec '" + codec +
                        "'; expected lut, huffman, prune, float or none");
  if (isSameFile(options.emitSpec, options.output) ||
      isSameFile(options.emitSpec, options.input))
    return wrongUsage("--emit-spec names the same file as a model");

  for (auto [flag, size] : {std::pair(&flags.maxSize, &options.maxSize),
                            std::pair(&flags.maxArena, &options.maxArena)}) {
    if (!flag->getNumOccurrences())
      continue;
    *size = *flag == "unlimited" ? kUnlimitedArena : parseSize(*flag);
    if (!*size)
      return wrongUsage("--" + flag->ArgStr + "=" + *flag +
                        " is not a size such as 36000, 64K or 1.5M");
  }
  if (flags.maxSlowdown.getNumOccurrences()) {
    if (std::isnan(flags.maxSlowdown) || flags.maxSlowdown < 1)
      return wrongUsage("--max-slowdown is a factor, and must be at least 1");
    options.maxSlowdown = flags.maxSlowdown;
  }
  return options;
}

static Expected<Invocation> getInvocation(Flags &flags) {
  std::array subcommands = {&flags.compress, &flags.decompress, &flags.verify,
                            &flags.inspect,  &flags.diff,       &flags.pack};
  auto *chosen =
      find_if(subcommands, [](cl::SubCommand *sub) { return bool(*sub); });
  if (chosen == subcommands.end())
    return wrongUsage(
        "expected a command: compress, decompress, pack, verify, inspect "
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
                        flags.minAgreement};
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
  if (isSameFile(invocation.html, invocation.inputs.front()) ||
      isSameFile(invocation.html, invocation.output))
    return wrongUsage("--html names the model itself");
  if (StringRef fault = findLossyFault(flags); !fault.empty())
    return wrongUsage(fault);
  if (flags.verify)
    invocation.comparison = {invocation.inputs[0],
                             invocation.inputs[1],
                             flags.samples,
                             flags.labels,
                             {}};
  if (flags.compress) {
    Expected<CompressOptions> options =
        getCompressOptions(flags, invocation.inputs.front());
    if (!options)
      return options.takeError();
    invocation.compress = std::move(*options);
  }
  return invocation;
}

static std::optional<Invocation>
parse(Flags &flags, ArrayRef<const char *> args, raw_ostream &errors) {
  if (!cl::ParseCommandLineOptions(int(args.size()), args.data(),
                                   "Makes finished on-device models smaller\n",
                                   &errors))
    return std::nullopt;
  Expected<Invocation> invocation = getInvocation(flags);
  if (invocation)
    return std::move(*invocation);
  WithColor::error(errors, "crimp") << toString(invocation.takeError()) << "\n";
  return std::nullopt;
}

std::optional<Invocation> crimp::parseFlags(int argc, char **argv) {
  Flags flags;
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << "crimp " CRIMP_VERSION "\n"; });
  cl::HideUnrelatedOptions(flags.category);
  return parse(flags, {argv, size_t(argc)}, errs());
}

std::optional<Invocation> crimp::parseLibraryFlags(ArrayRef<const char *> args,
                                                   raw_ostream &errors) {
  // LLVM registers its own options once, on first use.
  (void)cl::getRegisteredOptions();
  cl::ResetCommandLineParser();
  Flags flags;
  std::optional<Invocation> invocation = parse(flags, args, errors);
  // Options do not unregister themselves when they die.
  cl::ResetCommandLineParser();
  return invocation;
}
