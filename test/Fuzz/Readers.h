//===- Readers.h - Each reader, as a function of any bytes ------*- C++ -*-===//
//
// A reader may accept or refuse its input. The findings are a crash, a hang, a
// sanitizer's report and a broken promise.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_TEST_FUZZ_READERS_H
#define CRIMP_TEST_FUZZ_READERS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ErrorHandling.h"

namespace crimp::fuzz {

struct Reader {
  /// Also its folder in Inputs.
  llvm::StringLiteral name;
  /// Whether it accepted the bytes.
  bool (*read)(llvm::StringRef bytes);
  /// A change that keeps the format's structure, which few changes of bytes do.
  /// Empty if `bytes` have none to keep.
  std::vector<uint8_t> (*mutate)(llvm::StringRef bytes,
                                 unsigned seed) = nullptr;
};

inline void require(bool holds, const char *promise) {
  if (!holds)
    llvm::reportFatalInternalError(promise);
}

/// Those that need no MLIR.
llvm::ArrayRef<Reader> getPlainReaders();
llvm::ArrayRef<Reader> getModelReaders();

/// Null if there is none.
inline const Reader *findReader(llvm::StringRef name) {
  for (llvm::ArrayRef<Reader> readers : {getPlainReaders(), getModelReaders()})
    for (const Reader &reader : readers)
      if (reader.name == name)
        return &reader;
  return nullptr;
}

/// `weights` with checksums that fit it, which a fuzzer could not guess.
std::vector<uint8_t> renewChecksums(llvm::StringRef weights);

/// The file at `path`, or all that the folder there holds.
std::vector<std::string> listInputs(llvm::StringRef path);
/// Runs `reader` on a copy of a file, whose end a sanitizer can guard.
bool replay(const Reader &reader, llvm::StringRef path);

} // namespace crimp::fuzz

#endif // CRIMP_TEST_FUZZ_READERS_H
