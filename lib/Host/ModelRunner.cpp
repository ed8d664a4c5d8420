//===- ModelRunner.cpp - Run a TFLite model on a real runtime -------------===//

#include "crimp/Host/ModelRunner.h"

#include "crimp/Host/Json.h"
#include "crimp/Host/Subprocess.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace crimp;

static constexpr uint8_t kScript[] = {
#include "run_model.py.inc"
};

/// The one that CRIMP_PYTHON names. The default is that of the build, in venv/
/// beside bin/, and then whichever the search path has.
static std::string choosePython() {
  if (std::string named = sys::Process::GetEnv("CRIMP_PYTHON").value_or("");
      !named.empty())
    return named;
  std::string self =
      sys::fs::getMainExecutable(nullptr, reinterpret_cast<void *>(&runModel));
  ErrorOr<std::string> own = sys::findProgramByName(
      "python", {sys::path::parent_path(sys::path::parent_path(self)).str() +
                 "/venv/bin"});
  return own ? *own : "python3";
}

static int64_t countSamples(const RunRequest &request) {
  return request.inputs.front().type.shape.front();
}

static void writeRequest(raw_ostream &os, const RunRequest &request) {
  json::Array types;
  for (const Array &input : request.inputs)
    types.push_back(json::Object{
        {"dtype", input.type.kind + std::to_string(input.type.elementSize)},
        {"shape", json::Array(ArrayRef(input.type.shape).drop_front())}});
  os << json::Object{{"model_bytes", request.model.size()},
                     {"runtimes", json::Array(request.runtimes)},
                     {"samples", countSamples(request)},
                     {"inputs", request.inputs.size()},
                     {"outputs", request.types.size()},
                     {"tensors", json::Array(request.tensors)},
                     {"arena_bytes", request.arenaBytes},
                     {"method", toValidUtf8(request.method)},
                     {"arguments", json::Array(request.arguments)},
                     {"input_types", std::move(types)}}
     << "\n"
     << toStringRef(request.model);
  for (int64_t sample = 0; sample < countSamples(request); ++sample)
    for (const Array &input : request.inputs)
      os << toStringRef(input.getSample(sample));
}

static uint64_t getSampleBytes(ArrayRef<ArrayType> types) {
  return sum_of(
      map_range(types, [](const ArrayType &type) { return type.getBytes(); }));
}

/// Each is a kind, a size and the dimensions, as in "f 4 1 10".
static std::vector<ArrayType> parseTypes(StringRef line) {
  std::vector<ArrayType> types;
  for (StringRef text : split(line, ',')) {
    SmallVector<StringRef> words;
    SplitString(text, words);
    if (words.size() < 2)
      continue;
    ArrayType &type = types.emplace_back(ArrayType{words[0].front(), 0, {}});
    to_integer(words[1], type.elementSize);
    for (StringRef word : drop_begin(words, 2))
      to_integer(word, type.shape.emplace_back());
  }
  return types;
}

static Expected<RunResult> readResult(StringRef response,
                                      const RunRequest &request) {
  auto [runtime, bytes] = response.split('\n');
  std::vector<ArrayType> types = request.types;
  if (runtime == kExecuTorch) {
    types = parseTypes(bytes.split('\n').first);
    bytes = bytes.split('\n').second;
  }
  if (bytes.size() != countSamples(request) * getSampleBytes(types))
    return createStringError(
        "its tensors do not have the shapes that the file states");
  RunResult result{runtime.str(), {}};
  for (const ArrayType &type : types) {
    Array &array = result.tensors.emplace_back(Array{type, {}});
    array.type.shape.insert(array.type.shape.begin(), countSamples(request));
    array.bytes.reserve(array.type.getBytes());
  }
  while (!bytes.empty()) {
    for (auto [type, array] : zip_equal(types, result.tensors)) {
      append_range(array.bytes, bytes.take_front(type.getBytes()).bytes());
      bytes = bytes.drop_front(type.getBytes());
    }
  }
  return result;
}

Expected<RunResult> crimp::runModel(const RunRequest &request,
                                    const Progress &progress) {
  constexpr StringLiteral activity = "Running the model";
  const uint64_t total = std::max<uint64_t>(
      countSamples(request) * getSampleBytes(request.types), 1);
  uint64_t shown = 0;
  Expected<std::string> response = runFilter(
      {choosePython(), "-c", toStringRef(ArrayRef(kScript)).str()},
      [&](raw_ostream &os) { writeRequest(os, request); },
      [&](uint64_t bytes) {
        // Without types, the total is unknown.
        uint64_t percent = request.types.empty()
                               ? 0
                               : std::min<uint64_t>(100 * bytes / total, 99);
        if (percent != std::exchange(shown, percent))
          progress(activity, percent, 100);
      });
  progress(activity, 100, 100);
  if (!response)
    return response.takeError();
  return readResult(*response, request);
}
