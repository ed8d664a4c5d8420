//===- Replayer.cpp - Run a reader on files, without libFuzzer ------------===//
//
// crimp-fuzz --reader=NAME FILE_OR_FOLDER...
//
//===----------------------------------------------------------------------===//

#include "Readers.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace crimp::fuzz;

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  StringRef name = argc > 2 ? argv[1] : "";
  const Reader *reader =
      name.consume_front("--reader=") ? findReader(name) : nullptr;
  if (!reader) {
    errs() << "usage: crimp-fuzz --reader=NAME FILE_OR_FOLDER...\n";
    return 2;
  }
  for (StringRef argument : ArrayRef(argv, argc).drop_front(2)) {
    for (const std::string &path : listInputs(argument)) {
      // A crash must leave the name behind.
      (outs() << sys::path::filename(path) << ": ").flush();
      outs() << (replay(*reader, path) ? "accepted\n" : "refused\n");
    }
  }
}
