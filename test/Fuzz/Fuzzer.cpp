//===- Fuzzer.cpp - The entry points of libFuzzer -------------------------===//
//
// crimp-fuzz --reader=NAME [libFuzzer's flags and folders]
//
//===----------------------------------------------------------------------===//

#include "Readers.h"

using namespace crimp::fuzz;

static const Reader *reader;

// The runtimes fix these signatures.
#pragma clang diagnostic ignored "-Wreserved-identifier"
// NOLINTBEGIN(*-identifier*, readability-non-const-parameter)

/// LLVM's and MLIR's own libraries are not instrumented, and so would not undo
/// the poisoning that their inline functions do here.
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0:"
         "quarantine_size_mb=32:malloc_context_size=8";
}

extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  // libFuzzer passes over flags with two dashes.
  for (llvm::StringRef flag : llvm::ArrayRef(*argv, *argc))
    if (flag.consume_front("--reader="))
      reader = findReader(flag);
  if (!reader)
    llvm::reportFatalUsageError("--reader must name a reader");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  reader->read({reinterpret_cast<const char *>(data), size});
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t room, unsigned seed) {
  // Now and then, the structure itself is to break.
  std::vector<uint8_t> changed;
  if (reader->mutate && seed % 16 != 0)
    changed = reader->mutate({reinterpret_cast<char *>(data), size}, seed);
  if (changed.empty() || changed.size() > room)
    return LLVMFuzzerMutate(data, size, room);
  llvm::copy(changed, data);
  return changed.size();
}

// NOLINTEND(*-identifier*, readability-non-const-parameter)
