//===- Read.cpp - Read a const-loader blob or a params file ---------------===//

#include "Containers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Format/Tvm/TvmFile.h"
#include "crimp/Format/Weights/Weights.h"
#include "crimp/Host/Limits.h"
#include "crimp/Runtime/Runtime.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tvm;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

namespace {
/// Reads a file in order. Once it has run past the end, it gives only zeros and
/// empty lists.
class Cursor {
public:
  explicit Cursor(ArrayRef<uint8_t> file) : size(file.size()), rest(file) {}

  ArrayRef<uint8_t> readBytes(uint64_t count) {
    if (!require(count <= rest.size()))
      return {};
    return std::exchange(rest, rest.drop_front(count)).take_front(count);
  }
  template <typename T>
  T read() {
    ArrayRef<uint8_t> bytes = readBytes(sizeof(T));
    return bytes.empty() ? 0
                         : llvm::support::endian::read<T>(
                               bytes.data(), llvm::endianness::little);
  }
  std::vector<std::string> readStrings() {
    std::vector<std::string> strings;
    for (uint64_t left = readCount(); left != 0 && !isPastEnd; --left)
      strings.push_back(llvm::toStringRef(readString()).str());
    return strings;
  }
  ArrayRef<uint8_t> readString() { return readBytes(read<uint64_t>()); }
  /// Each item of a list starts with a length.
  uint64_t readCount() {
    auto count = read<uint64_t>();
    return require(count <= rest.size() / sizeof(uint64_t)) ? count : 0;
  }

  bool hasFailed() const { return isPastEnd; }
  uint64_t getOffset() const { return size - rest.size(); }
  uint64_t getBytesLeft() const { return rest.size(); }

private:
  bool require(bool fits) {
    if (!fits) {
      isPastEnd = true;
      rest = {};
    }
    return fits;
  }

  uint64_t size;
  ArrayRef<uint8_t> rest;
  bool isPastEnd = false;
};

class Reader {
public:
  Reader(ArrayRef<uint8_t> file, MLIRContext *context,
         std::vector<Extent> &extents)
      : in(file), context(context), extents(extents) {}

  Expected<DataFile> read(Container container) &&;

private:
  /// A list of names, and the count of what they name.
  Expected<std::vector<std::string>> readNames(const char *table,
                                               const char *items);
  Expected<RankedTensorType> readType();
  Error readTensor(DataEntry &entry);
  Error readConstants();
  Error readFunctions();
  void addExtent(uint64_t start, const char *table, const char *field) {
    extents.push_back({start, in.getOffset() - start, table, field});
  }

  Cursor in;
  MLIRContext *context;
  std::vector<Extent> &extents;
  DataFile data;
};
} // namespace

static Error refuseTruncated() {
  return createStringError("runs past the end of the file");
}

Expected<std::vector<std::string>> Reader::readNames(const char *table,
                                                     const char *items) {
  uint64_t start = in.getOffset();
  if (Error error = checkCount(Cursor(in).readCount(), items))
    return error;
  std::vector<std::string> names = in.readStrings();
  auto count = in.read<uint64_t>();
  if (in.hasFailed())
    return createStringError(Twine("the names of the ") + items +
                             " run past the end of the file");
  if (count != names.size())
    return createStringError("there are " + Twine(names.size()) +
                             " names for " + Twine(count) + " " + items);
  addExtent(start, table, "name");
  return names;
}

Expected<RankedTensorType> Reader::readType() {
  auto rank = in.read<uint32_t>();
  TypeCode code{in.read<uint8_t>(), in.read<uint8_t>()};
  auto lanes = in.read<uint16_t>();
  if (in.hasFailed())
    return refuseTruncated();
  if (Error error = checkRank(rank))
    return error;
  if (lanes != 1)
    return createStringError("has %u lanes; only one is supported", lanes);
  // Before 0.23, a bool was an unsigned integer of one bit, stored in a byte.
  if (constexpr uint8_t unsignedInteger = 1;
      code.code == unsignedInteger && code.bits == 1)
    code = *TypeCode::get(IntegerType::get(context, 1));
  if (code.bits % 8 != 0)
    return createStringError("has %u-bit elements, which are not whole bytes",
                             code.bits);
  Type element = code.getType(context);
  if (!element)
    return createStringError(
        "has DLPack type %u of %u bits, which is not supported", code.code,
        code.bits);

  SmallVector<int64_t> shape(rank);
  for (int64_t &size : shape)
    size = in.read<int64_t>();
  if (!llvm::all_of(shape, [](int64_t size) { return llvm::isUInt<31>(size); }))
    return createStringError("has a shape that is out of range");
  return RankedTensorType::get(shape, element);
}

Error Reader::readTensor(DataEntry &entry) {
  uint64_t start = in.getOffset();
  auto magic = in.read<uint64_t>();
  in.read<uint64_t>(); // Reserved.
  auto device = in.read<uint32_t>();
  in.read<uint32_t>(); // The number of the device.
  if (in.hasFailed())
    return refuseTruncated();
  if (magic != kTensorMagic)
    return createStringError("lacks the magic of a tensor");
  if (device != kHostDevice)
    return createStringError("is stored for device type %u, not for the CPU",
                             device);
  Expected<RankedTensorType> type = readType();
  if (!type)
    return type.takeError();
  auto size = in.read<uint64_t>();
  addExtent(start, "Tensor", "");
  std::optional<int64_t> needed = getByteSize(*type);
  if (!in.hasFailed() && (!needed || uint64_t(*needed) != size))
    return createStringError("has " + Twine(size) +
                             " bytes, which does not fit its shape");
  entry.bytes = in.readBytes(size);
  entry.layout = makeLayout(*type);
  return in.hasFailed() ? refuseTruncated() : Error::success();
}

Error Reader::readConstants() {
  Expected<std::vector<std::string>> names = readNames("Tensor", "tensors");
  if (!names)
    return names.takeError();
  for (const std::string &name : *names) {
    data.entries.push_back({name, {}, 1, {}});
    if (Error error = readTensor(data.entries.back()))
      return createStringError("the tensor \"" + name + "\" " +
                               toString(std::move(error)));
  }
  return Error::success();
}

Error Reader::readFunctions() {
  Expected<std::vector<std::string>> names = readNames("Function", "lists");
  if (!names)
    return names.takeError();
  uint64_t start = in.getOffset();
  std::vector<DataFunction> &functions = data.functions.emplace();
  for (const std::string &name : *names) {
    functions.push_back({name, in.readStrings()});
    if (in.hasFailed())
      return createStringError("the list of the function \"" + name + "\" " +
                               toString(refuseTruncated()));
  }
  addExtent(start, "Function", "key");
  // Its .ptd will be a weights file, which needs no more than this.
  data.segmentAlignment = CRIMP_ALIGNMENT;
  return Error::success();
}

Expected<DataFile> Reader::read(Container container) && {
  if (container == Container::Params) {
    if (in.read<uint64_t>() != kParamsMagic)
      return createStringError("not a params file: it lacks the magic");
    in.read<uint64_t>(); // Reserved.
    addExtent(0, "header", "");
  }
  if (Error error = readConstants())
    return error;
  if (container == Container::ConstLoader)
    if (Error error = readFunctions())
      return error;
  if (in.getBytesLeft() != 0)
    return createStringError("its contents end at byte " +
                             Twine(in.getOffset()) + ", but more follow");
  return std::move(data);
}

Expected<DataFile> tvm::read(Container container, ArrayRef<uint8_t> file,
                             MLIRContext *context,
                             std::vector<Extent> &extents) {
  return Reader(file, context, extents).read(container);
}

bool tvm::isParams(StringRef bytes) {
  return Cursor(llvm::arrayRefFromStringRef(bytes)).read<uint64_t>() ==
         kParamsMagic;
}

bool tvm::isConstLoader(StringRef bytes) {
  Cursor in(llvm::arrayRefFromStringRef(bytes));
  auto skipStrings = [&] {
    uint64_t count = in.readCount();
    for (uint64_t i = 0; i < count && !in.hasFailed(); ++i)
      (void)in.readString();
    return count;
  };
  uint64_t tensors = skipStrings();
  if (in.read<uint64_t>() != tensors)
    return false;
  if (tensors != 0)
    return in.read<uint64_t>() == kTensorMagic;
  // With no tensor, only empty lists can follow.
  uint64_t lists = skipStrings();
  return in.read<uint64_t>() == lists && !in.hasFailed() &&
         in.getBytesLeft() == lists * sizeof(uint64_t);
}
