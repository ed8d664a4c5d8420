//===- Input.h - Files as people give them ----------------------*- C++ -*-===//

#ifndef CRIMP_HOST_INPUT_H
#define CRIMP_HOST_INPUT_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace crimp {

/// "-" is standard input. The bytes are aligned to 16, and no zero follows
/// them. An error names the file.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readInput(llvm::StringRef path);

/// Gives UTF-8 without a byte-order mark, in `storage` if `bytes` are UTF-16.
/// Malformed UTF-8 is passed on, since a name may hold any bytes.
llvm::Expected<llvm::StringRef> decodeText(llvm::StringRef bytes,
                                           std::string &storage);

} // namespace crimp

#endif // CRIMP_HOST_INPUT_H
