//===- Npy.cpp - NumPy's array files --------------------------------------===//

#include "crimp/Host/Npy.h"

#include "crimp/Host/Input.h"
#include "crimp/Host/Limits.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace crimp;

constexpr StringLiteral kMagic = "\x93NUMPY";

size_t ArrayType::getElementCount() const { return product_of(shape); }

std::string ArrayType::describe() const {
  std::string element = "bool";
  if (kind != 'b')
    element = StringSwitch<std::string>(StringRef(&kind, 1))
                  .Case("i", "int")
                  .Case("u", "uint")
                  .Case("V", "bfloat")
                  .Default("float") +
              std::to_string(8 * elementSize);
  return formatv("{0}[{1:$[, ]}]", element,
                 make_range(shape.begin(), shape.end()));
}

std::optional<int64_t> ArrayType::countSamples(const ArrayType &sample) const {
  if (shape == sample.shape)
    return 1;
  if (shape.empty())
    return std::nullopt;
  ArrayRef<int64_t> inner = ArrayRef(shape).drop_front();
  ArrayRef<int64_t> wanted = sample.shape;
  if (inner == wanted ||
      (!wanted.empty() && wanted.front() == 1 && inner == wanted.drop_front()))
    return shape.front();
  return std::nullopt;
}

double Array::getNumber(size_t index) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * type.elementSize], type.elementSize);
  if (type.kind == 'i')
    return double(SignExtend64(bits, 8 * type.elementSize));
  if (type.kind == 'V')
    return bit_cast<float>(uint32_t(bits << 16));
  if (type.kind != 'f')
    return double(bits);
  if (type.elementSize == 2)
    return APFloat(APFloat::IEEEhalf(), APInt(16, bits)).convertToFloat();
  return type.elementSize == 4 ? bit_cast<float>(uint32_t(bits))
                               : bit_cast<double>(bits);
}

/// What follows `key` in the header, which is a Python dictionary.
static StringRef findValue(StringRef header, StringRef key) {
  return header.split(key).second.split(':').second.ltrim();
}

static bool parseShape(StringRef text, SmallVectorImpl<int64_t> &shape) {
  if (!text.consume_front("("))
    return false;
  while (!(text = text.ltrim(", L")).starts_with(")")) {
    int64_t size = 0;
    if (text.consumeInteger(10, size) || size < 0)
      return false;
    shape.push_back(size);
  }
  return true;
}

static bool isKnownElement(const ArrayType &type) {
  size_t size = type.elementSize;
  if (type.kind == 'b' || type.kind == 'V')
    return size == (type.kind == 'b' ? 1 : 2);
  return StringRef("iuf").contains(type.kind) && isPowerOf2_64(size) &&
         size <= 8 && (type.kind != 'f' || size > 1);
}

static std::vector<uint8_t> toRowMajor(const Array &array) {
  const ArrayType &type = array.type;
  std::vector<uint8_t> rows(array.bytes.size());
  for (size_t from = 0, count = type.getElementCount(); from < count; ++from) {
    size_t to = 0;
    size_t rest = from;
    for (int64_t size : type.shape) {
      to = (to * size) + (rest % size);
      rest /= size;
    }
    std::copy_n(&array.bytes[from * type.elementSize], type.elementSize,
                &rows[to * type.elementSize]);
  }
  return rows;
}

Expected<Array> crimp::parseNpy(StringRef file) {
  if (!file.consume_front(kMagic) || file.size() < 6)
    return createStringError("not a .npy file");
  if (file[0] < 1 || file[0] > 3)
    return createStringError("version %d of the .npy format is unknown",
                             file[0]);
  bool isShort = file[0] == 1;
  size_t length = isShort ? support::endian::read16le(file.data() + 2)
                          : support::endian::read32le(file.data() + 2);
  file = file.drop_front(isShort ? 4 : 6);
  StringRef header = file.take_front(length);

  Array array;
  ArrayType &type = array.type;
  StringRef order = findValue(header, "fortran_order");
  if (header.size() != length ||
      !(order.starts_with("True") || order.starts_with("False")) ||
      !parseShape(findValue(header, "shape"), type.shape))
    return createStringError("the .npy header is damaged");
  if (Error error = checkRank(type.shape.size()))
    return createStringError("it " + toString(std::move(error)));
  StringRef element =
      findValue(header, "descr").substr(1).take_until([](char c) {
        return c == '\'' || c == '"';
      });
  type.kind = element.size() > 2 ? element[1] : '?';
  if (element.substr(2).getAsInteger(10, type.elementSize) ||
      !isKnownElement(type))
    return createStringError("its elements are not plain numbers");

  StringRef data = file.drop_front(length);
  uint64_t needed = type.elementSize;
  for (uint64_t size : type.shape)
    needed = SaturatingMultiply(needed, std::max<uint64_t>(size, 1));
  if (needed > INT64_MAX || type.getBytes() != data.size())
    return createStringError("it holds " + Twine(data.size()) +
                             " bytes, which is not the size of " +
                             type.describe());

  array.bytes.assign(data.bytes_begin(), data.bytes_end());
  if (element[0] == '>')
    for (auto next = array.bytes.begin(); next != array.bytes.end();
         next += type.elementSize)
      std::reverse(next, next + type.elementSize);
  if (order.starts_with("True"))
    array.bytes = toRowMajor(array);
  return array;
}

Expected<NamedArrays> crimp::readArrays(StringRef path) {
  Expected<std::unique_ptr<MemoryBuffer>> file = readInput(path);
  if (!file)
    return file.takeError();
  StringRef bytes = (*file)->getBuffer();
  NamedArrays arrays(1);
  if (Error error = bytes.starts_with("PK")
                        ? parseNpz(bytes).moveInto(arrays)
                        : parseNpy(bytes).moveInto(arrays.front().second))
    return createStringError(path + ": " + toString(std::move(error)));
  return arrays;
}

Expected<Array> crimp::readNpy(StringRef path) {
  Expected<NamedArrays> arrays = readArrays(path);
  if (!arrays)
    return arrays.takeError();
  if (arrays->size() != 1)
    return createStringError(path + ": expected one array, but it holds " +
                             Twine(arrays->size()));
  return std::move(arrays->front().second);
}

void crimp::writeNpy(raw_ostream &os, const Array &array) {
  const ArrayType &type = array.type;
  std::string header =
      formatv("{{'descr': '{0}{1}{2}', 'fortran_order': False, 'shape': (",
              type.elementSize == 1 ? '|' : '<', type.kind, type.elementSize);
  for (int64_t size : type.shape)
    header += std::to_string(size) + ",";
  header += ")}";
  constexpr size_t preamble = 10;
  header.resize(alignTo(preamble + header.size() + 1, 64) - preamble, ' ');
  header.back() = '\n';
  os << kMagic << '\1' << '\0';
  support::endian::write<uint16_t>(os, header.size(), endianness::little);
  os << header << toStringRef(array.bytes);
}
