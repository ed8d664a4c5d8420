//===- time-decoders.cpp - The decoders beside memcpy and zstd ------------===//
//
// usage: crimp-time-decoders [--benchmark_...] <ENCODED
//
// An iteration handles every record once, and writes each to the same memory,
// as an inference does.
//
//===----------------------------------------------------------------------===//

#include "Records.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <benchmark/benchmark.h>
#include <zstd.h>

using namespace crimp::bench;

static std::vector<Record> records;

/// Checks and then times `restore(index, output)`, which says if it succeeded.
template <typename Restore>
static void measure(benchmark::State &state, Restore restore) {
  std::vector<uint8_t> output;
  size_t bytes = 0;
  for (size_t i = 0; i < records.size(); ++i) {
    bytes += records[i].elements.size;
    output.resize(std::max(output.size(), records[i].elements.size));
    if (!restore(i, output.data()) || !records[i].matches(output.data()))
      llvm::reportFatalInternalError("a record was not restored");
  }
  for ([[maybe_unused]] auto iteration : state) {
    for (size_t i = 0; i < records.size(); ++i) {
      benchmark::DoNotOptimize(restore(i, output.data()));
      benchmark::ClobberMemory();
    }
  }
  state.SetBytesProcessed(state.iterations() * bytes);
}

static void timeCrimp(benchmark::State &state) {
  measure(state,
          [](size_t i, uint8_t *output) { return records[i].decode(output); });
  for (const Record &record : records)
    state.counters["stored"] += record.stream.size + record.ancillary.size;
}
BENCHMARK(timeCrimp)->Name("crimp");

static void timeMemcpy(benchmark::State &state) {
  measure(state, [](size_t i, uint8_t *output) {
    return memcpy(output, records[i].elements.data, records[i].elements.size);
  });
}
BENCHMARK(timeMemcpy)->Name("memcpy");

static std::vector<std::string> compressAll() {
  std::vector<std::string> frames;
  for (const Record &record : records) {
    auto [data, size] = record.elements;
    std::string &frame = frames.emplace_back(ZSTD_compressBound(size), 0);
    frame.resize(ZSTD_compress(frame.data(), frame.size(), data, size,
                               ZSTD_CLEVEL_DEFAULT));
  }
  return frames;
}

static void timeZstd(benchmark::State &state) {
  static const std::vector<std::string> frames = compressAll();
  ZSTD_DCtx *context = ZSTD_createDCtx();
  measure(state, [&](size_t i, uint8_t *output) {
    size_t size = records[i].elements.size;
    return ZSTD_decompressDCtx(context, output, size, frames[i].data(),
                               frames[i].size()) == size;
  });
  ZSTD_freeDCtx(context);
  for (const std::string &frame : frames)
    state.counters["stored"] += frame.size();
}
BENCHMARK(timeZstd)->Name("zstd");

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv))
    return 2;
  llvm::ExitOnError check("crimp-time-decoders: ");
  auto input = check(llvm::errorOrToExpected(llvm::MemoryBuffer::getSTDIN()));
  llvm::StringRef bytes = input->getBuffer();
  for (const uint8_t *next = bytes.bytes_begin(); next < bytes.bytes_end();)
    records.emplace_back(next);
  benchmark::RunSpecifiedBenchmarks();
}
