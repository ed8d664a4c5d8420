//===- SelfTest.cpp - A model that checks itself --------------------------===//
//
// The noise and the hash are those of kernels/crimp_self_test.c.
//
//===----------------------------------------------------------------------===//

#include "SelfTest.h"

#include "CText.h"
#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

constexpr uint32_t kFirstSeed = 1;
constexpr uint32_t kFirstHash = 2166136261;

/// What an integer must stay below, in case it is an index or counts a loop's
/// rounds; nothing if the model of `input` has neither.
static std::optional<int64_t> findIntegerBound(BlockArgument input) {
  constexpr int64_t mostRounds = 8;
  SmallVector<int64_t> bounds;
  input.getOwner()->walk([&](Operation *op) {
    if (auto embedding = dyn_cast<EmbeddingOp>(op))
      bounds.push_back(int64_t(embedding.getRows()));
    else if (auto take = dyn_cast<TakeOp>(op))
      llvm::append_range(bounds,
                         getShape(take.getTable()).drop_front(2).drop_back());
    else if (isa<WhileOp>(op))
      bounds.push_back(mostRounds);
  });
  return bounds.empty() ? std::nullopt
                        : std::optional(*llvm::min_element(bounds));
}

/// The zero point and the step with which noise covers a float input's range.
static std::pair<int32_t, float> getLevels(BlockArgument input) {
  for (Operation *user : input.getUsers()) {
    auto convert = dyn_cast<ConvertOp>(user);
    if (convert && convert.getCast())
      return {-128, float(findIntegerBound(input).value_or(128) - 1) / 255};
    if (convert)
      return {convert.getOutputZero() -
                  (getElementTypeOrSelf(convert).isUnsignedInteger() ? 128 : 0),
              convert.getStep().convertToFloat()};
  }
  return {0, 1.0F / 64};
}

/// The bits of each word that noise may set in an integer input.
static uint32_t getMask(BlockArgument input) {
  if (holdsIntegers(input, 1))
    return 0x01010101;
  const std::optional<int64_t> bound =
      holdsIntegers(input, 32) ? findIntegerBound(input) : std::nullopt;
  return bound ? llvm::bit_floor(uint32_t(*bound)) - 1 : UINT32_MAX;
}

bool crimp::computesInFloats(func::FuncOp model) {
  return llvm::any_of(collect<Operation *>(model), [](Operation *op) {
    return isStep(op) && holdsFloats(op->getResult(0)) &&
           !isa<ConvertOp, CopyOp, TakeOp, EmbeddingOp, SelectOp, VariableOp>(
               op);
  });
}

std::vector<std::vector<uint8_t>> crimp::makeNoise(func::FuncOp model,
                                                   size_t rounds) {
  std::vector<std::vector<uint8_t>> inputs(model.getNumArguments());
  uint32_t seed = kFirstSeed;
  for (size_t round = 0; round < rounds; ++round) {
    for (auto [input, bytes] : llvm::zip_equal(model.getArguments(), inputs)) {
      const bool isFloat = holdsFloats(input);
      auto [zero, step] = getLevels(input);
      const uint32_t mask = getMask(input);
      for (int64_t done = 0; done < getBytes(input); done += isFloat ? 4 : 1) {
        seed = (seed * 1664525) + 1013904223;
        const auto level = int8_t(seed >> 24);
        if (isFloat)
          llvm::append_range(bytes, llvm::bit_cast<std::array<uint8_t, 4>>(
                                        step * float(level - zero)));
        else
          bytes.push_back(level & (mask >> (done % 4 * 8)));
      }
    }
  }
  return inputs;
}

uint32_t crimp::hashOutputs(ArrayRef<ArrayRef<uint8_t>> outputs) {
  uint32_t hash = kFirstHash;
  for (ArrayRef<uint8_t> output : outputs)
    for (uint8_t byte : output)
      hash = (hash ^ byte) * 16777619;
  return hash;
}

std::string layer::formatSelfTest(const Program &program, StringRef name,
                                  ArrayRef<uint32_t> answers) {
  func::FuncOp model = program.model;
  std::string text;
  llvm::raw_string_ostream os(text);
  auto formatAnswer = [](uint32_t answer) {
    return "0x" + llvm::utohexstr(answer, /*LowerCase=*/true, 8) + "U";
  };
  os << "/* Hashes of what TensorFlow Lite Micro gives for the same noise. */\n"
     << "static const uint32_t answers[] = {"
     << llvm::join(llvm::map_range(answers, formatAnswer), ", ") << "};\n"
     << "uint32_t seed = " << kFirstSeed << ";\n"
     << name << "_reset(state);\n"
     << "for (int round = 0; round < " << answers.size() << "; ++round) {\n"
     << "  uint32_t hash = " << kFirstHash << "U;\n";
  for (BlockArgument input : model.getArguments()) {
    auto [zero, step] = getLevels(input);
    if (holdsFloats(input))
      os << "  seed = crimp_float_noise(seed, arena + "
         << program.getOffset(input) << ", " << getBytes(input) / 4 << ", "
         << zero << ", " << formatFloat(step) << ");\n";
    else
      os << "  seed = crimp_noise(seed, arena + " << program.getOffset(input)
         << ", " << getBytes(input) << ", " << formatAnswer(getMask(input))
         << ");\n";
  }
  os << "  if (" << name << "_run(arena, state) != 0)\n    return -1;\n";
  for (Value output : model.front().getTerminator()->getOperands())
    os << "  hash = crimp_hash(hash, arena + " << program.getOffset(output)
       << ", " << getBytes(output) << ");\n";
  os << "  if (hash != answers[round])\n    return round + 1;\n}\n"
     << name << "_reset(state);";
  return text;
}
