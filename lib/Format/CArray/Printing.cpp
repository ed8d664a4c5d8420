//===- Printing.cpp - Pieces of the source that crimp writes --------------===//

#include "Printing.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace crimp;
using namespace crimp::c;
using namespace llvm;

constexpr StringLiteral kMacrosStart =
    "/* What the model needs; crimp rewrites this part. */";
constexpr StringLiteral kMacrosEnd = "/* End of what the model needs. */";

static std::string getGuard(StringRef symbol) {
  return "CRIMP_" + symbol.upper() + "_H";
}

std::string c::openGuard(StringRef symbol) {
  return formatv("#ifndef {0}\n#define {0}\n\n", getGuard(symbol));
}

std::string c::closeGuard(StringRef symbol) {
  return formatv("\n#endif /* {0} */\n", getGuard(symbol));
}

/// Octal escapes end by themselves, and `?` could start a trigraph.
static void appendString(SmallVectorImpl<char> &line, ArrayRef<uint8_t> bytes) {
  line.push_back('"');
  for (uint8_t byte : bytes)
    if (isPrint(byte) && !StringRef("\"\\?").contains(char(byte)))
      line.push_back(char(byte));
    else
      line.append({'\\', hexdigit(byte >> 6), hexdigit((byte >> 3) & 7),
                   hexdigit(byte & 7)});
  line.push_back('"');
}

/// C++ refuses a number that the type of the elements cannot hold.
static void appendElement(SmallString<128> &line, ArrayRef<uint8_t> bytes,
                          CElements elements) {
  uint64_t value = 0;
  for (uint8_t byte : reverse(bytes))
    value = (value << 8) | byte;
  auto appendHex = [&](StringRef before, StringRef after) {
    line += before;
    for (int shift = (8 * elements.width) - 4; shift >= 0; shift -= 4)
      line.push_back(hexdigit((value >> shift) & 15, /*LowerCase=*/true));
    line += after;
  };
  if (elements.style == CElements::Unsigned)
    appendHex(" 0x", ",");
  else if (elements.style == CElements::Char)
    appendHex(" '\\x", "',");
  else if (elements.style == CElements::StdByte)
    appendHex(" std::byte(0x", "),");
  else if (elements.width == 8) // The least of these has no literal.
    appendHex(" (long long)0x", ",");
  else
    line += " " + itostr(SignExtend64(value, 8 * elements.width)) + ",";
}

void c::printInitializer(raw_ostream &os, ArrayRef<uint8_t> bytes,
                         CElements elements, StringRef lineEnd) {
  // Neither language has empty arrays.
  static constexpr uint8_t zero = 0;
  if (bytes.empty())
    bytes = zero;
  bool isString = elements.style == CElements::String;
  size_t bytesPerLine = elements.width == 1 && !isString ? 12 : 24;
  os << (isString ? "" : "{");
  SmallString<128> line;
  for (size_t start = 0; start < bytes.size(); start += bytesPerLine) {
    ArrayRef<uint8_t> row = bytes.drop_front(start).take_front(bytesPerLine);
    line = isString ? "  " : " ";
    if (isString)
      appendString(line, row);
    else
      for (size_t i = 0; i < row.size(); i += elements.width)
        appendElement(line, row.drop_front(i).take_front(elements.width),
                      elements);
    if (!isString || start != 0)
      os << lineEnd << line;
    else
      os << line.str().ltrim();
  }
  if (!isString)
    os << lineEnd << "}";
}

static void printResolverMacros(raw_ostream &os, StringRef prefix,
                                ArrayRef<std::string> registrations) {
  os << "\n/* For tflite::MicroMutableOpResolver<" << prefix
     << "_OP_COUNT>. */\n"
     << "#define " << prefix << "_OP_COUNT " << registrations.size() << "\n"
     << "#define " << prefix << "_ADD_OPS(resolver) \\\n  do { \\\n";
  SmallVector<StringRef> customCodes;
  for (StringRef call : registrations)
    if (call.consume_front("AddCustom(\"") && call.consume_back("\", ...)"))
      customCodes.push_back(call);
    else
      os << "    (resolver)." << call << "; \\\n";
  os << "  } while (0)\n";

  if (!customCodes.empty())
    os << "\n/* Give each of these to AddCustom, with its kernel. */\n";
  for (auto [index, code] : enumerate(customCodes)) {
    SmallString<64> literal;
    appendString(literal, arrayRefFromStringRef(code));
    // Not even the comment that ends these macros may be found in a code.
    os << "#define " << prefix << "_CUSTOM_OP_" << index << " "
       << join(split(literal, '*'), "\\052") << "\n";
  }
}

std::string c::formatMacros(StringRef symbol, const FirmwareNeeds &needs) {
  if (needs.registrations.empty() && needs.device.empty())
    return "";
  std::string prefix = symbol.upper();
  std::string text;
  raw_string_ostream os(text);
  os << "\n" << kMacrosStart << "\n";
  if (!needs.registrations.empty())
    printResolverMacros(os, prefix, needs.registrations);
  if (!needs.device.empty())
    os << "\n/* The smallest arena on " << needs.device
       << ", if it is aligned to 16 bytes. */\n#define " << prefix
       << "_ARENA_BYTES " << needs.arenaBytes << "\n";
  os << "\n" << kMacrosEnd << "\n";
  return text;
}

StringRef c::findMacros(StringRef text) {
  size_t start = text.find(kMacrosStart);
  size_t end = text.find(kMacrosEnd, start);
  if (end == StringRef::npos)
    return {};
  // They take with them the line ends that they brought.
  StringRef before = text.take_front(start);
  StringRef after = text.drop_front(end + kMacrosEnd.size());
  if (before.consume_back("\n"))
    before.consume_back("\r");
  after.consume_front("\r");
  after.consume_front("\n");
  return text.drop_front(before.size()).drop_back(after.size());
}
