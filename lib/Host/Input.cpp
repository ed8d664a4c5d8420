//===- Input.cpp - Files as people give them ------------------------------===//

#include "crimp/Host/Input.h"

#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

Expected<std::unique_ptr<MemoryBuffer>> crimp::readInput(StringRef path) {
  auto file = MemoryBuffer::getFileOrSTDIN(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false, Align(16));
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
