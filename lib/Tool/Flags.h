//===- Flags.h - The flags of the crimp tool --------------------*- C++ -*-===//

#ifndef CRIMP_LIB_TOOL_FLAGS_H
#define CRIMP_LIB_TOOL_FLAGS_H

#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Tool/Internal/CodecsFlag.h"
#include "crimp/Tool/Invocation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"

namespace crimp {
namespace cl = llvm::cl;

/// The options of every command. LLVM parses into them while this lives.
struct Flags {
  cl::SubCommand compress{"compress",
                          "Make a model smaller; lossless unless --lossy"};
  cl::SubCommand decompress{"decompress",
                            "Turn a model back into plain constants"};
  cl::SubCommand verify{"verify",
                        "Check that two models, or a model and its C, agree"};
  cl::SubCommand inspect{"inspect", "Show where a model's bytes and arena go"};
  cl::SubCommand diff{"diff", "Compare the sizes of two models"};
  cl::SubCommand pack{"pack",
                      "Deduplicate, prune and align; move data between files"};
  cl::SubCommand generate{"generate",
                          "Turn a model into plain C that needs no runtime"};
  cl::OptionCategory category{"Options"};
  cl::cat ours{category};
  // An option only refers to its description.
  std::string targetHelp = listTargetNames() + " (default: by the model)";
  std::string deviceHelp =
      "Estimate for " + listTflmDeviceNames() + ", not for the host";
  std::string processorHelp = llvm::join(
      llvm::map_range(listDevices(), std::mem_fn(&DeviceInfo::name)), ", ");
  std::string codecHelp = describeCodecsFlag();

  cl::list<std::string> inputs{
      cl::Positional,    cl::desc("<model>..."), ours,
      cl::sub(compress), cl::sub(decompress),    cl::sub(verify),
      cl::sub(inspect),  cl::sub(diff),          cl::sub(pack),
      cl::sub(generate)};
  cl::opt<std::string> input{"input",
                             cl::desc("The model, as TFLM's tool takes it"),
                             cl::value_desc("file"), ours, cl::sub(compress)};
  cl::opt<std::string> output{
      "output",
      cl::desc("The result, or -o; .c, .cc or .h makes a C array"),
      cl::value_desc("file"),
      ours,
      cl::sub(compress),
      cl::sub(decompress),
      cl::sub(pack)};
  cl::alias shortOutput{"o", cl::aliasopt(output)};
  cl::opt<std::string> target{"target", cl::desc(targetHelp),
                              cl::value_desc("name"), ours, cl::sub(compress)};
  cl::opt<std::string> device{
      "device",          cl::desc(deviceHelp), cl::value_desc("name"), ours,
      cl::sub(compress), cl::sub(inspect),     cl::sub(diff)};
  cl::list<std::string> firmwareHas{
      "firmware-has",
      cl::desc("Kernels that are linked anyway: decode,concatenation"),
      cl::value_desc("list"),
      cl::CommaSeparated,
      ours,
      cl::sub(compress)};
  cl::opt<std::string> spec{
      "spec", cl::desc("Compress exactly the tensors that it lists"),
      cl::value_desc("yaml"), ours, cl::sub(compress)};
  cl::opt<std::string> emitSpec{
      "emit-spec", cl::desc("Write the chosen plan as a spec"),
      cl::value_desc("yaml"), ours, cl::sub(compress)};
  cl::list<std::string> codecs{
      "codecs", cl::desc(codecHelp), cl::value_desc("list"), cl::CommaSeparated,
      ours,     cl::sub(compress)};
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
      cl::desc("A size or 'unlimited' (default: may grow by a third of what "
               "decoding saves)"),
      cl::value_desc("size"), ours, cl::sub(compress)};
  cl::opt<double> maxSlowdown{
      "max-slowdown",
      cl::desc("The limit on the estimated slowdown, such as 1.5"), ours,
      cl::sub(compress)};
  cl::opt<bool> lossy{
      "lossy",
      cl::desc("Change weights as far as the size or --min-agreement needs"),
      ours, cl::sub(compress), cl::sub(generate)};
  cl::opt<std::string> precision{
      "precision",
      cl::desc("With --lossy: fp16, int8 or int4, for ExecuTorch and LiteRT"),
      cl::value_desc("type"), ours, cl::sub(compress)};
  cl::opt<std::string> calibration{
      "calibration",
      cl::desc("Typical inputs, for --lossy to learn from and be measured on"),
      cl::value_desc("npy"),
      ours,
      cl::sub(compress),
      cl::sub(generate)};
  cl::opt<double> minAgreement{
      "min-agreement",
      cl::desc("The share of top-1 results that must stay, such as 0.95"),
      ours,
      cl::sub(compress),
      cl::sub(verify),
      cl::sub(generate)};
  cl::opt<bool> sweep{"sweep", cl::desc("Also report size against agreement"),
                      ours, cl::sub(compress)};
  cl::opt<std::string> samples{
      "inputs", cl::desc("Compare results on these inputs, on a real runtime"),
      cl::value_desc("npy"), ours, cl::sub(verify)};
  cl::opt<std::string> labels{"labels",
                              cl::desc("Their classes, to report accuracy"),
                              cl::value_desc("npy"), ours, cl::sub(verify)};
  cl::opt<unsigned> threads{
      "threads",
      cl::desc("How many work at once (default: one a core)"),
      cl::value_desc("count"),
      ours,
      cl::sub(compress),
      cl::sub(decompress)};
  cl::opt<bool> verbose{
      "verbose",
      cl::desc("List every tensor or layer, and why any was skipped"), ours,
      cl::sub(compress), cl::sub(generate)};
  cl::opt<bool> json{"json",
                     cl::desc("Print the report as JSON"),
                     ours,
                     cl::sub(compress),
                     cl::sub(inspect),
                     cl::sub(diff),
                     cl::sub(verify),
                     cl::sub(pack),
                     cl::sub(generate)};
  cl::list<std::string> data{
      "data",
      cl::desc("A file that holds the programs' external data"),
      cl::value_desc("ptd"),
      ours,
      cl::sub(verify),
      cl::sub(compress)};
  cl::opt<std::string> externalData{
      "external-data",
      cl::desc("Move the programs' weights to this file; -o is then a folder"),
      cl::value_desc("ptd"), ours, cl::sub(pack)};
  cl::opt<bool> replace{
      "replace",
      cl::desc("Drop the keys that the --external-data file has now"), ours,
      cl::sub(pack)};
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
  cl::opt<std::string> folder{"output", cl::desc("The folder for the C, or -o"),
                              cl::value_desc("folder"), ours,
                              cl::sub(generate)};
  cl::alias shortFolder{"o", cl::aliasopt(folder)};
  cl::opt<std::string> name{
      "name",
      cl::desc("What the C names start with (default: the model's stem)"),
      cl::value_desc("name"),
      ours,
      cl::sub(generate),
      cl::sub(verify)};
  cl::opt<std::string> processor{"device",
                                 cl::desc(processorHelp),
                                 cl::value_desc("name"),
                                 cl::init("generic"),
                                 ours,
                                 cl::sub(generate)};
  cl::opt<std::string> goal{
      "optimize",
      cl::desc("For balanced (default), size, speed or ram"),
      cl::value_desc("goal"),
      cl::init("balanced"),
      ours,
      cl::sub(generate)};
  cl::opt<std::string> maxFlash{
      "max-flash", cl::desc("Fail unless code and constants fit, such as 64K"),
      cl::value_desc("size"), ours, cl::sub(generate)};
  cl::opt<std::string> maxRam{
      "max-ram", cl::desc("Fail unless arena, state and stack fit"),
      cl::value_desc("size"), ours, cl::sub(generate)};
  cl::opt<bool> selfTest{
      "self-test",
      cl::desc("Add NAME_self_test, which checks known answers on the board"),
      ours, cl::sub(generate)};
  cl::opt<std::string> weights{
      "weights",
      cl::desc("The file for the weights of generated C, not linked in"),
      cl::value_desc("ptd"),
      ours,
      cl::sub(generate),
      cl::sub(verify)};
  cl::opt<std::string> section{
      "section", cl::desc("The linker section of weights that are linked in"),
      cl::value_desc("name"), ours, cl::sub(generate)};
  cl::opt<std::string> package{
      "package", cl::desc("Lay out for arduino, zephyr, esp-idf or cmsis-pack"),
      cl::value_desc("system"), ours, cl::sub(generate)};
  cl::opt<unsigned> batch{"batch",
                          cl::desc("The size of a TOSA model's dynamic batch"),
                          cl::value_desc("count"), ours, cl::sub(generate)};
  cl::opt<std::string> html{"html",
                            cl::desc("Also write the report as a web page"),
                            cl::value_desc("file"),
                            ours,
                            cl::sub(inspect),
                            cl::sub(compress),
                            cl::sub(generate)};
};

/// Checks that the parsed flags fit together.
llvm::Expected<Invocation> getInvocation(const Flags &flags);

} // namespace crimp

#endif // CRIMP_LIB_TOOL_FLAGS_H
