//===- Header.cpp - A model's interface -----------------------------------===//

#include "Header.h"

#include "CText.h"
#include "crimp/Format/CArray/Internal/LibraryNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

StringRef crimp::findNameFault(StringRef name) {
  constexpr size_t longest = 100;
  if (name.empty() || name.size() > longest || !llvm::isAlpha(name.front()) ||
      !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return "it must be a letter, and then up to 99 letters, digits and "
           "underscores";
  if (name.equals_insensitive("crimp") ||
      name.starts_with_insensitive("crimp_"))
    return "the kernels' names start with that";
  if (name.contains("__") || name.ends_with("_"))
    return "its functions would have two underscores in a row, which C++ "
           "reserves";
  return isSystemHeader(name) ? "its header would hide one of the C library's"
                              : "";
}

StringRef crimp::findSectionFault(StringRef section) {
  return llvm::all_of(section,
                      [](char c) {
                        return llvm::isAlnum(c) ||
                               StringRef("._$,").contains(c);
                      })
             ? ""
             : "a section's name has only letters, digits and ._$,";
}

std::vector<std::string> crimp::listCustomFunctions(func::FuncOp model,
                                                    StringRef name) {
  std::vector<std::string> functions;
  for (CustomOp op : collect<CustomOp>(model))
    functions.push_back((name + "_" + getFunctionSuffix(op)).str());
  llvm::sort(functions);
  functions.erase(llvm::unique(functions), functions.end());
  return functions;
}

static std::string getCType(Value tensor) {
  Type element = getElementTypeOrSelf(tensor);
  if (element.isF32())
    return "float";
  if (!element.isInteger() || element.isInteger(1))
    return "uint8_t";
  return llvm::formatv("{0}int{1}_t", element.isUnsignedInteger() ? "u" : "",
                       element.getIntOrFloatBitWidth());
}

/// `port` is such as "input0".
static void printPort(raw_ostream &os, StringRef name, StringRef port,
                      Value tensor, DictionaryAttr facts, int64_t offset) {
  const std::string macro = (name + "_" + port).str();
  const std::string upper = StringRef(macro).upper();
  const std::string type = getCType(tensor);
  ArrayRef<int64_t> shape = getShape(tensor);
  os << "\n/* " << formatShape(shape) << " of " << type;
  if (auto own = facts ? facts.getAs<StringAttr>("name") : nullptr;
      own && !own.empty())
    os << ", called \"" << makeCommentSafe(own) << "\"";
  os << ". */\n";
  auto define = [&](const Twine &suffix) -> raw_ostream & {
    return os << "#define " << upper << "_" << suffix << " ";
  };
  define("OFFSET") << offset << "\n";
  define("BYTES") << getBytes(tensor) << "\n";
  define("ELEMENTS") << llvm::product_of(shape) << "\n";
  define("RANK") << shape.size() << "\n";
  for (auto [axis, size] : llvm::enumerate(shape))
    define("DIM" + Twine(axis)) << size << "\n";
  if (!shape.empty())
    define("SHAPE") << "{"
                    << llvm::join(
                           llvm::map_range(shape, Initializer::formatInteger),
                           ", ")
                    << "}\n";
  auto [scale, zero] = readPort(facts);
  define("SCALE") << scale << "\n";
  define("ZERO_POINT") << "(" << zero << ")\n";
  os << "static inline " << type << " *" << macro << "(void *arena) {\n"
     << "  return (" << type << " *)(void *)((char *)arena + " << upper
     << "_OFFSET);\n}\n";
}

/// {0} is the name, {1} the same in capitals, and {2} the mark.
constexpr const char *kOpening =
    R"(/* {2} Generate it again rather than edit it.

   A model as plain C. To run it:

     static _Alignas(16) char arena[{1}_ARENA_BYTES];
     {0}_reset(state);                once; see {1}_STATE_BYTES
     fill {0}_input0(arena);
     {0}_run(arena, state);
     read {0}_output0(arena);

   A quantized value q stands for (q - ZERO_POINT) * SCALE. There is no heap and
   no writable global, so threads may run it at once on arenas of their own. */

#ifndef CRIMP_MODEL_{0}_H
#define CRIMP_MODEL_{0}_H

#include <stddef.h>
#include <stdint.h>
{7}
#ifdef __cplusplus
extern "C" {{
#endif

/* Scratch, inputs and outputs, aligned to 16 bytes. It is free for other uses
   between calls. */
#define {1}_ARENA_BYTES {3}
/* What lasts between calls, aligned to 16 bytes. If 0, the state may be NULL. */
#define {1}_STATE_BYTES {4}

#define {1}_INPUT_COUNT {5}
#define {1}_OUTPUT_COUNT {6}
)";

constexpr const char *kFunctions = R"(
/* Makes the state that of a first run. */
void {0}_reset(void *state);

/* Computes the outputs, and returns 0. It may overwrite the inputs. Any other
   status is one of crimp_kernels.h, or that of a custom operator. */
int {0}_run(void *arena, void *state);
)";

constexpr const char *kBinding = R"(
#define {1}_WEIGHTS_BYTES {2}

/* Call this once before the first run, with the weights file at an address that
   is a multiple of 4. Returns 0 if it is the one that was written with this code.
   The state then holds the address, and a reset keeps it. */
int {0}_bind(void *state, const void *weights, size_t bytes);
)";

constexpr const char *kCustom = R"(
/* A custom operator, which you define. `options` are its bytes in the model. It
   sets all outputs and returns 0, or else a status that ends the run. */
int {0}(
    const crimp_tensor *inputs, size_t input_count, const crimp_tensor *outputs,
    size_t output_count, const uint8_t *options, size_t option_bytes);
)";

constexpr const char *kSelfTest = R"(
/* Runs the model on noise, and returns 0 if the results are those of TensorFlow
   Lite Micro. It overwrites the arena, and resets the state. */
int {0}_self_test(void *arena, void *state);
)";

std::string layer::formatHeader(const Program &program,
                                const ConvertLayerToEmitCPassOptions &options) {
  func::FuncOp model = program.model;
  StringRef name = options.name;
  const std::vector<std::string> custom = listCustomFunctions(model, name);
  std::string text;
  llvm::raw_string_ostream os(text);
  os << llvm::formatv(kOpening, name, name.upper(), kGeneratedMark,
                      program.getArenaBytes(), program.states.bytes,
                      model.getNumArguments(), model.getNumResults(),
                      custom.empty() ? "" : "\n#include \"crimp_kernels.h\"\n");
  for (auto [number, input] : llvm::enumerate(model.getArguments()))
    printPort(os, name, "input" + std::to_string(number), input,
              model.getArgAttrOfType<DictionaryAttr>(number, kPortAttr),
              program.getOffset(input));
  for (auto [number, output] :
       llvm::enumerate(model.front().getTerminator()->getOperands()))
    printPort(os, name, "output" + std::to_string(number), output,
              model.getResultAttrOfType<DictionaryAttr>(number, kPortAttr),
              program.getOffset(output));
  os << llvm::formatv(kFunctions, name);
  if (program.bindsWeights())
    os << llvm::formatv(kBinding, name, name.upper(), options.weightsBytes);
  for (const std::string &function : custom)
    os << llvm::formatv(kCustom, function);
  if (!options.answers.empty())
    os << llvm::formatv(kSelfTest, name);
  os << "\n#ifdef __cplusplus\n}\n#endif\n\n#endif /* CRIMP_MODEL_" << name
     << "_H */";
  return text;
}
