//===- Fixture.h - Sample weights, and code that uses them ------*- C++ -*-===//
//
// test/Golden/Inputs/weights.ptd holds these constants, so they cannot change.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_TEST_RUNTIME_FIXTURE_H
#define CRIMP_TEST_RUNTIME_FIXTURE_H

#include "crimp/Runtime/Runtime.h"
#include "gtest/gtest.h"

#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

namespace crimp::test {

/// `new` aligns it to CRIMP_ALIGNMENT, and a sanitizer knows its exact end.
using Buffer = std::vector<uint8_t>;
static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= CRIMP_ALIGNMENT);

template <typename T, typename Element>
Buffer tabulate(size_t count, Element element) {
  Buffer bytes(count * sizeof(T));
  for (size_t i = 0; i < count; ++i) {
    auto value = T(element(int(i)));
    std::memcpy(&bytes[i * sizeof(T)], &value, sizeof(T));
  }
  return bytes;
}

struct SampleConstant {
  Buffer elements;
  bool isEncoded;
};

inline const SampleConstant &getSample(const std::string &name) {
  auto ramp = [](int i) { return 0.5 + i; };
  auto skewed = [](int i) { return i % 3 ? 0 : (i * i % 7) - 3; };
  auto few = [](int i) { return (i * 5 % 3) * 1000; };
  auto sparse = [](int i) { return i % 9 ? 0 : 1.25 * i; };
  static const std::map<std::string, SampleConstant> samples = {
      {"bias", {tabulate<float>(4, ramp), false}},
      {"bias.bits", {tabulate<float>(4, ramp), false}},
      {"conv1", {tabulate<int8_t>(256, skewed), true}},
      {"conv2", {tabulate<int8_t>(96, skewed), true}},
      {"empty", {{}, false}},
      {"flag", {{1}, false}},
      {"palette", {tabulate<int16_t>(64, few), true}},
      {"sparse", {tabulate<float>(32, sparse), true}}};
  return samples.at(name);
}

/// No function needs "flag".
inline const std::vector<std::string> &getNeeds(const std::string &function) {
  static const std::map<std::string, std::vector<std::string>> needs = {
      {"main", {"conv2", "bias", "palette", "conv1"}},
      {"none", {}},
      {"other", {"sparse", "bias.bits", "conv1", "empty"}},
      {"setup", {"palette", "bias", "palette"}}};
  return needs.at(function);
}

/// What a sample function returns: its constants, end to end.
inline Buffer getExpected(const std::string &function) {
  Buffer all;
  for (const std::string &name : getNeeds(function))
    for (uint8_t byte : getSample(name).elements)
      all.push_back(byte);
  return all;
}

inline void copyConstants(const std::string &function, CrimpCall *call,
                          void *arena, void *output) {
  auto *next = static_cast<uint8_t *>(output);
  uint32_t index = 0;
  for (const std::string &name : getNeeds(function)) {
    const SampleConstant &sample = getSample(name);
    const void *elements =
        call->fetch(call, index++, sample.isEncoded ? arena : nullptr);
    std::memcpy(next, elements, sample.elements.size());
    next += sample.elements.size();
  }
}

inline void runMain(CrimpCall *call, void *arena, const void *const *,
                    void *const *outputs) {
  copyConstants("main", call, arena, outputs[0]);
}

inline void runOther(CrimpCall *call, void *arena, const void *const *,
                     void *const *outputs) {
  copyConstants("other", call, arena, outputs[0]);
}

inline constexpr size_t kArenaBytes = 256;
inline constexpr size_t kOutputBytes[] = {496, 400};
inline constexpr CrimpPort kOutputs[] = {
    {"y", &kOutputBytes[0], kOutputBytes[0], 1, CrimpTypeUInt, 8},
    {"y", &kOutputBytes[1], kOutputBytes[1], 1, CrimpTypeUInt, 8}};

/// The fingerprints are those of the golden file, as stored code would have
/// them.
inline constexpr CrimpFunctionInfo kFunctions[] = {
    {"main", runMain, nullptr, &kOutputs[0], kArenaBytes, 0, 1, 4, 0xBBE3084B},
    {"other", runOther, nullptr, &kOutputs[1], kArenaBytes, 0, 1, 4,
     0x738256EA}};

constexpr CrimpLibrary makeLibrary(const CrimpFunctionInfo *functions,
                                   uint32_t count = 1) {
  return {CRIMP_LIBRARY_ABI, count, functions, nullptr, 0};
}

inline Buffer readGolden() {
  std::ifstream file(CRIMP_GOLDEN_DIR "/weights.ptd", std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(file), {});
  return {bytes.begin(), bytes.end()};
}

/// A loader with its memory.
class Loaded {
public:
  explicit Loaded(Buffer weights = readGolden()) : file(std::move(weights)) {
    open(file.data(), file.size());
  }
  Loaded(const void *weights, size_t size) { open(weights, size); }
  Loaded(const Loaded &) = delete;

  CrimpStatus add(const CrimpFunctionInfo *functions = kFunctions,
                  uint32_t count = 2) {
    CrimpLibrary library = makeLibrary(functions, count);
    return crimpLoaderAddLibrary(loader, &library, &error);
  }
  CrimpStatus lookUp(const char *name) {
    return crimpLoaderLookUp(loader, name, &function, &error);
  }
  /// Looks a sample function up, and leaves its result in `output`.
  CrimpStatus run(const char *name) {
    if (CrimpStatus failure = lookUp(name))
      return failure;
    return invoke(function, output);
  }
  /// Leaves a constant's elements in `output`.
  CrimpStatus fetch(const char *name) {
    return fetch(crimpLoaderFindConstant(loader, name), output);
  }

  static CrimpStatus invoke(const CrimpFunction *function, Buffer &result) {
    const CrimpFunctionInfo &info = *crimpFunctionInfo(function);
    Buffer arena(info.arenaBytes);
    result.assign(info.outputs[0].bytes, 0xEE);
    void *outputs[] = {result.data()};
    return crimpInvoke(function, arena.data(), arena.size(), nullptr, outputs);
  }
  static CrimpStatus fetch(const CrimpConstant *constant, Buffer &result) {
    CrimpConstantInfo info;
    if (CrimpStatus failure = crimpConstantInfo(constant, &info))
      return failure;
    Buffer scratch(info.isEncoded ? info.bytes : 0);
    const void *elements = nullptr;
    if (CrimpStatus failure = crimpConstantFetch(constant, scratch.data(),
                                                 scratch.size(), &elements))
      return failure;
    const auto *first = static_cast<const uint8_t *>(elements);
    result.assign(first, first + info.bytes);
    return CrimpOk;
  }

  Buffer file;
  CrimpStatus status = CrimpOk;
  CrimpLoader *loader = nullptr;
  CrimpError error = {};
  const CrimpFunction *function = nullptr;
  Buffer output;

private:
  void open(const void *weights, size_t size) {
    state.assign(crimpLoaderStateBytes(weights, size), 0xEE);
    status = crimpLoaderOpen(state.data(), state.size(), weights, size, &loader,
                             &error);
  }

  Buffer state;
};

} // namespace crimp::test

#endif // CRIMP_TEST_RUNTIME_FIXTURE_H
