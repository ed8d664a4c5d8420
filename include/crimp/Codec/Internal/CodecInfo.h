//===- CodecInfo.h - All that crimp knows of a codec ------------*- C++ -*-===//
//
// Other code asks a codec for these properties, never for its name.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_CODEC_INTERNAL_CODECINFO_H
#define CRIMP_CODEC_INTERNAL_CODECINFO_H

#include "crimp/Codec/Codec.h"
#include "crimp/Runtime/Ancillary.h"

namespace crimp {

/// A tensor's element type, without MLIR.
struct ElementKind {
  enum Family : uint8_t { Integer, Float };
  Family family = Integer;
  unsigned bits = 0;
};

/// What a plan chooses for a codec. Each reads only those that it has.
struct CodecOptions {
  unsigned width = 0;
  bool perChannel = false;
};

struct CodecInfo {
  /// What a planner has to choose.
  enum class Choice : uint8_t {
    Nothing,
    /// The width of an index, and whether each channel has its own table.
    IndexWidth,
    /// The tensors that share a prefix code, and the width of its root table.
    SharedCode,
  };
  /// What the decoder reads of a tensor's quantization.
  enum class Needs : uint8_t { Nothing, Channels, ZeroPoints };
  /// Which of a target's times prices the decoding of one element.
  enum class Pace : uint8_t { LookUp, PrefixCode, Mask };

  /// Why it cannot hold such elements; null if it can.
  const char *(*whyNotFor)(ElementKind) = [](ElementKind) -> const
      char * { return nullptr; };
  /// The exact size of what `encode` gives.
  llvm::Expected<EncodedSize> (*measure)(const TensorView &,
                                         CodecOptions) = nullptr;
  llvm::Expected<Encoded> (*encode)(const TensorView &, CodecOptions) = nullptr;
  /// Null where the runtime has the decoder.
  llvm::Expected<std::vector<uint8_t>> (*decode)(
      llvm::ArrayRef<uint8_t> stream, llvm::ArrayRef<uint8_t> ancillary,
      const ElementLayout &) = nullptr;

  Choice choice = Choice::Nothing;
  Needs needs = Needs::Nothing;
  Pace pace = Pace::PrefixCode;
  /// The range of `CodecOptions::width`.
  unsigned minWidth = 0;
  unsigned maxWidth = 0;
  /// Whether the ancillary data holds elements, which slices divide among them,
  /// and not a table that each would repeat.
  bool storesElements = false;
  /// The name in a spec, where TFLM's tool has another than ours.
  llvm::StringRef specName;

  bool indexesTables() const { return choice == Choice::IndexWidth; }
  bool sharesCodes() const { return choice == Choice::SharedCode; }
};

#define CRIMP_CODEC(NAME, NUMBER, TEXT) extern const CodecInfo k##NAME##Codec;
#include "crimp/Runtime/Codecs.def"

struct ListedCodec {
  runtime::DecodeType number;
  llvm::StringLiteral name;
  const CodecInfo &info;

  llvm::StringRef getSpecName() const {
    return info.specName.empty() ? name : info.specName;
  }
};

llvm::ArrayRef<ListedCodec> listCodecs();

/// Those that some runtime decodes, and that flags and specs may therefore
/// name.
inline auto listRuntimeCodecs() {
  return llvm::make_filter_range(listCodecs(), [](const ListedCodec &codec) {
    return !codec.info.decode;
  });
}

/// Takes any of the enums that come from Codecs.def.
template <typename Enum>
const ListedCodec &getListedCodec(Enum codec) {
  return *llvm::find_if(listCodecs(), [&](const ListedCodec &listed) {
    return listed.number == runtime::DecodeType(codec);
  });
}
template <typename Enum>
const CodecInfo &getCodecInfo(Enum codec) {
  return getListedCodec(codec).info;
}

} // namespace crimp

#endif // CRIMP_CODEC_INTERNAL_CODECINFO_H
