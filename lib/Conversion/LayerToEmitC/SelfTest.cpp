//===- SelfTest.cpp - A model that checks itself --------------------------===//
//
// The noise and the hash are those of kernels/crimp_self_test.c.
//
//===----------------------------------------------------------------------===//

#include "SelfTest.h"

#include "CText.h"
#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

constexpr uint32_t kFirstSeed = 1;
constexpr uint32_t kFirstHash = 2166136261;

/// The zero point and the step with which noise covers a float input's range.
static std::pair<int32_t, float> getLevels(Value input) {
  for (Operation *user : input.getUsers())
    if (auto convert = dyn_cast<ConvertOp>(user))
      return {convert.getOutputZero() -
                  (getElementTypeOrSelf(convert).isUnsignedInteger() ? 128 : 0),
              convert.getStep().convertToFloat()};
  return {0, 1.0F / 64};
}

std::vector<std::vector<uint8_t>> crimp::makeNoise(func::FuncOp model,
                                                   size_t rounds) {
  std::vector<std::vector<uint8_t>> inputs(model.getNumArguments());
  uint32_t seed = kFirstSeed;
  for (size_t round = 0; round < rounds; ++round) {
    for (auto [input, bytes] : llvm::zip_equal(model.getArguments(), inputs)) {
      const bool isFloat = getElementTypeOrSelf(input).isF32();
      auto [zero, step] = getLevels(input);
      for (int64_t left = getBytes(input); left > 0; left -= isFloat ? 4 : 1) {
        seed = (seed * 1664525) + 1013904223;
        const auto level = int8_t(seed >> 24);
        if (isFloat)
          llvm::append_range(bytes, llvm::bit_cast<std::array<uint8_t, 4>>(
                                        step * float(level - zero)));
        else
          bytes.push_back(level);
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
  for (Value input : model.getArguments()) {
    auto [zero, step] = getLevels(input);
    if (getElementTypeOrSelf(input).isF32())
      os << "  seed = crimp_float_noise(seed, arena + "
         << program.getOffset(input) << ", " << getBytes(input) / 4 << ", "
         << zero << ", " << formatFloat(step) << ");\n";
    else
      os << "  seed = crimp_noise(seed, arena + " << program.getOffset(input)
         << ", " << getBytes(input) << ");\n";
  }
  os << "  if (" << name << "_run(arena, state) != 0)\n    return -1;\n";
  for (Value output : model.front().getTerminator()->getOperands())
    os << "  hash = crimp_hash(hash, arena + " << program.getOffset(output)
       << ", " << getBytes(output) << ");\n";
  os << "  if (hash != answers[round])\n    return round + 1;\n}\n"
     << name << "_reset(state);";
  return text;
}
