//===- Flags.cpp - The command line of the crimp tool ---------------------===//

#include "Flags.h"

#include "crimp/Dialect/Crimp/Transforms/Passes.h"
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
                          "Make a model smaller, without changing its results"};
  cl::SubCommand decompress{"decompress",
                            "Turn a model back into plain constants"};
  cl::SubCommand verify{"verify", "Check that two models compute the same"};
  cl::SubCommand inspect{"inspect", "Show where a model's bytes and arena go"};
  cl::SubCommand diff{"diff", "Compare the sizes of two models"};
  cl::OptionCategory category{"Options"};
  cl::cat ours{category};

  cl::list<std::string> inputs{
      cl::Positional,    cl::desc("<model>..."), ours,
      cl::sub(compress), cl::sub(decompress),    cl::sub(verify),
      cl::sub(inspect),  cl::sub(diff)};
  cl::opt<std::string> input{"input",
                             cl::desc("The model, as TFLM's tool takes it"),
                             cl::value_desc("file"), ours, cl::sub(compress)};
  cl::opt<std::string> output{
      "output",
      cl::desc("The result, or -o; .c or .cc makes a C array"),
      cl::value_desc("file"),
      ours,
      cl::sub(compress),
      cl::sub(decompress)};
  cl::alias shortOutput{"o", cl::aliasopt(output)};
  cl::opt<std::string> target{
      "target",
      cl::desc("tflm, tflm-reference or litert (default: by the model)"),
      cl::value_desc("name"), ours, cl::sub(compress)};
  cl::opt<std::string> spec{
      "spec", cl::desc("Compress exactly the tensors that it lists"),
      cl::value_desc("yaml"), ours, cl::sub(compress)};
  cl::opt<std::string> emitSpec{
      "emit-spec", cl::desc("Write the chosen plan as a spec"),
      cl::value_desc("yaml"), ours, cl::sub(compress)};
  cl::list<std::string> codecs{"codecs",
                               cl::desc("Any of lut,huffman,prune; or none"),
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
  cl::opt<bool> verbose{"verbose",
                        cl::desc("List every tensor, and why it was skipped"),
                        ours, cl::sub(compress)};
  cl::opt<bool> json{"json",
                     cl::desc("Print the report as JSON"),
                     ours,
                     cl::sub(compress),
                     cl::sub(inspect),
                     cl::sub(diff),
                     cl::sub(verify)};
  cl::opt<std::string> html{"html",
                            cl::desc("Also write the report as a web page"),
                            cl::value_desc("file"), ours, cl::sub(inspect)};
};
} // namespace

static std::nullopt_t wrongUsage(const Twine &message) {
  WithColor::error(errs(), "crimp") << message << "\n";
  return std::nullopt;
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

/// NAME.compressed.tflite, as TFLM's tool has it.
static std::string getDefaultOutput(StringRef input) {
  if (input == "-")
    return "-";
  size_t nameStart = input.size() - sys::path::filename(input).size();
  return (input.take_front(input.find(".tflite", nameStart)) +
          ".compressed.tflite")
      .str();
}

static std::optional<CompressOptions> getCompressOptions(const Flags &flags,
                                                         StringRef input) {
  CompressOptions options;
  options.input = input;
  options.output =
      flags.output.empty() ? getDefaultOutput(input) : flags.output.getValue();
  options.target = flags.target;
  options.codecs = {flags.codecs.begin(), flags.codecs.end()};
  options.strip = flags.strip;
  options.spec = flags.spec;
  options.emitSpec = flags.emitSpec;

  for (const cl::opt<std::string> *flag :
       {&flags.output, &flags.spec, &flags.emitSpec, &flags.target})
    if (flag->getNumOccurrences() && flag->empty())
      return wrongUsage("--" + flag->ArgStr + " is empty");
  if (!is_contained({"", "tflm", "tflm-reference", "litert"},
                    StringRef(options.target)))
    return wrongUsage("unknown target '" + options.target +
                      "'; expected tflm, tflm-reference or litert");
  for (const std::string &codec : options.codecs)
    if (codec != "none" && !symbolizeCodec(codec))
      return wrongUsage("unknown codec '" + codec +
                        "'; expected lut, huffman, prune or none");
  if (options.emitSpec == options.output || options.emitSpec == options.input)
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

std::optional<Invocation> crimp::parseFlags(int argc, char **argv) {
  Flags flags;
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << "crimp " CRIMP_VERSION "\n"; });
  cl::HideUnrelatedOptions(flags.category);
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Makes finished on-device models smaller\n", &errs()))
    return std::nullopt;

  std::array subcommands = {&flags.compress, &flags.decompress, &flags.verify,
                            &flags.inspect, &flags.diff};
  auto *chosen =
      find_if(subcommands, [](cl::SubCommand *sub) { return bool(*sub); });
  if (chosen == subcommands.end())
    return wrongUsage(
        "expected a command: compress, decompress, verify, inspect "
        "or diff; see crimp --help");

  Invocation invocation{Command(chosen - subcommands.begin()),
                        {flags.inputs.begin(), flags.inputs.end()},
                        flags.output,
                        flags.html,
                        flags.json,
                        flags.verbose,
                        {}};
  if (!flags.input.empty())
    invocation.inputs.push_back(flags.input);
  bool takesTwo = flags.verify || flags.diff;
  if (invocation.inputs.size() != (takesTwo ? 2 : 1))
    return wrongUsage((*chosen)->getName() + " takes " +
                      (takesTwo ? "two models" : "one model") + ", but got " +
                      Twine(invocation.inputs.size()));
  if (flags.decompress && invocation.output.empty())
    return wrongUsage("decompress needs -o");
  if (invocation.html == invocation.inputs.front() && !invocation.html.empty())
    return wrongUsage("--html names the model itself");
  if (flags.compress) {
    std::optional<CompressOptions> options =
        getCompressOptions(flags, invocation.inputs.front());
    if (!options)
      return std::nullopt;
    invocation.compress = std::move(*options);
  }
  return invocation;
}
