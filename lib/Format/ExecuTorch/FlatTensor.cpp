//===- FlatTensor.cpp - The .ptd container --------------------------------===//

#include "Segments.h"
#include "crimp/Format/ExecuTorch/ExecuTorchFile.h"
#include "flatbuffers/reflection.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;
using llvm::createStringError;
using llvm::Expected;
namespace endian = llvm::support::endian;

constexpr uint32_t kDataHeaderLength = 40;
constexpr uint32_t kPaddedHeaderLength = 48;

static const reflection::Schema &getSchema() {
  alignas(16) static constexpr uint8_t tables[] = {
#include "FlatTensorTables.bfbs.inc"
  };
  return *reflection::GetSchema(tables);
}

namespace {
class FlatTensor : public DataSerializer {
  Expected<DataFile> read(ArrayRef<uint8_t> file, MLIRContext *context,
                          std::vector<Extent> &extents) const override {
    if (file.size() < 8 + kDataHeaderLength ||
        llvm::toStringRef(file).substr(4, 8) != "FT01FH01")
      return createStringError("not a whole .ptd file: it lacks the "
                               "identifiers FT01 and FH01, or its header");
    // The header's offset and size add up to the end of the FlatBuffer.
    uint64_t offset = endian::read64le(&file[16]);
    uint64_t size = endian::read64le(&file[24]);
    if (endian::read32le(&file[12]) < kDataHeaderLength ||
        offset > file.size() || size > file.size() - offset)
      return createStringError(
          "the file is truncated, or its header is damaged");
    extents.push_back({8, kDataHeaderLength, "header", ""});

    Expected<DictionaryAttr> root = readFlatBuffer(
        context, getSchema(), file.take_front(offset + size),
        [&](const Extent &extent) { extents.push_back(extent); });
    if (!root)
      return root.takeError();
    if (int64_t version = Fields(*root).getInt("version"))
      return createStringError("version " + Twine(version) +
                               " of the .ptd format is unknown");
    Expected<SegmentTable> segments = SegmentTable::read(
        *root, file, offset + size, endian::read64le(&file[32]));
    if (!segments)
      return segments.takeError();
    DataFile data;
    if (segments->alignments.common != 0)
      data.segmentAlignment = segments->alignments.common;
    if (llvm::Error error = segments->readKeys(*root).moveInto(data.entries))
      return error;
    return data;
  }

  Expected<Image> write(const DataFile &data, Location loc) const override {
    if (data.notes && !data.notes.empty())
      emitWarning(loc,
                  "a .ptd has no place for __metadata__, which is left out");
    SegmentWriter segments(data.segmentAlignment);
    Fields root;
    root.set("named_data", segments.addKeys(loc.getContext(), data.entries,
                                            /*withLayouts=*/true));
    auto writeHeader = [](uint8_t *header, SegmentWriter::Sizes sizes) {
      llvm::copy(StringRef("FH01"), header);
      endian::write32le(header + 4, kDataHeaderLength);
      endian::write64le(header + 8, kPaddedHeaderLength);
      endian::write64le(header + 16, sizes.flatBuffer - kPaddedHeaderLength);
      endian::write64le(header + 24, sizes.base);
      endian::write64le(header + 32, sizes.segments);
    };
    return std::move(segments).finish(loc.getContext(), getSchema(), root,
                                      {kPaddedHeaderLength, 0}, writeHeader);
  }
};
} // namespace

const DataSerializer &et::getFlatTensorSerializer() {
  static const FlatTensor serializer;
  return serializer;
}
