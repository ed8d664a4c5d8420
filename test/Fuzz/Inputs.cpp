//===- Inputs.cpp - Find and replay stored inputs -------------------------===//

#include "Readers.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

std::vector<std::string> crimp::fuzz::listInputs(StringRef path) {
  if (!sys::fs::is_directory(path))
    return {path.str()};
  std::vector<std::string> paths;
  std::error_code error;
  for (sys::fs::directory_iterator next(path, error), end;
       next != end && !error; next.increment(error))
    paths.push_back(next->path());
  sort(paths);
  return paths;
}

bool crimp::fuzz::replay(const Reader &reader, StringRef path) {
  std::unique_ptr<MemoryBuffer> file = ExitOnError(path.str() + ": ")(
      errorOrToExpected(MemoryBuffer::getFile(path)));
  std::vector<char> bytes(file->getBufferStart(), file->getBufferEnd());
  return reader.read({bytes.data(), bytes.size()});
}
