//===- Input.cpp - Files as people give them ------------------------------===//

#include "crimp/Host/Input.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

/// "/dev/fd/N/NAME" gives a name to a file that has none. Nothing for any other
/// path, nor if the descriptor is a folder's.
static std::optional<int> getNamedDescriptor(StringRef path) {
  StringRef stream = sys::path::parent_path(path);
  StringRef number = stream;
  int descriptor = 0;
  if (!number.consume_front("/dev/fd/") ||
      number.getAsInteger(10, descriptor) || sys::fs::is_directory(stream))
    return std::nullopt;
  return descriptor;
}

Expected<std::unique_ptr<MemoryBuffer>> crimp::readInput(StringRef path) {
  std::optional<int> descriptor = getNamedDescriptor(path);
  auto file =
      descriptor
          ? MemoryBuffer::getOpenFile(*descriptor, path, /*FileSize=*/-1,
                                      /*RequiresNullTerminator=*/false,
                                      /*IsVolatile=*/false, Align(16))
          : MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                         /*RequiresNullTerminator=*/false,
                                         Align(16));
  if (!file)
    return createStringError(path +
                             ": cannot read: " + file.getError().message());
  return std::move(*file);
}

Expected<StringRef> crimp::decodeText(StringRef bytes, std::string &storage) {
  ArrayRef<char> units(bytes.data(), bytes.size());
  bool isWellFormed = true;
  if (hasUTF16ByteOrderMark(units)) {
    isWellFormed =
        bytes.size() % 2 == 0 && convertUTF16ToUTF8String(units, storage);
    bytes = storage;
  }
  bytes.consume_front("\xEF\xBB\xBF");
  if (!isWellFormed || bytes.contains('\0'))
    return createStringError("expected text in UTF-8, or in UTF-16 with a BOM");
  return bytes;
}
