//===- Huffman.cpp - Prefix codes with multi-level tables -----------------===//

#include "crimp/Codec/Huffman.h"

#include "CodeTree.h"
#include "Writers.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace crimp;

/// int8 takes 2-byte entries, whose links reach far enough for any tree of 256
/// leaves: even one-bit tables need only 510 entries, and the links of a wide
/// root lie at its end.
static size_t getEntrySize(size_t elementSize) { return 2 * elementSize; }

static uint32_t makeEntry(size_t elementSize, bool leaf, unsigned count,
                          uint32_t value) {
  return elementSize == 1
             ? runtime::HuffmanEntry<uint16_t>::make(leaf, count, value)
             : runtime::HuffmanEntry<uint32_t>::make(leaf, count, value);
}

/// Lays out a tree's tables, and notes each leaf's code word on the way.
class crimp::HuffmanTableWriter {
public:
  HuffmanTableWriter(HuffmanCode &code, const CodeTree &tree,
                     llvm::ArrayRef<size_t> wordOfRank)
      : code(code), tree(tree), wordOfRank(wordOfRank) {}

  /// Appends the table for `node`, which `prefix` leads to, and those below.
  void appendTable(CodeTree::Node node, uint64_t prefix) {
    unsigned width = tree.getTableWidth(node);
    size_t start = code.entries.size();
    code.entries.resize(start + (size_t{1} << width));
    fill(node, prefix, start, width, 0);
  }

private:
  /// Fills the slots under `node`, which lies `spent` bits into its table.
  void fill(CodeTree::Node node, uint64_t prefix, size_t slot, unsigned width,
            unsigned spent) {
    unsigned unspent = width - spent;
    if (tree.isLeaf(node)) {
      HuffmanCode::Word &word = code.words[wordOfRank[tree.getRank(node)]];
      word.bits = prefix;
      word.length = node.depth;
      word.reach = node.depth + unspent;
      std::fill_n(&code.entries[slot], size_t{1} << unspent,
                  makeEntry(code.elementSize, true, spent, word.symbol));
    } else if (unspent == 0) {
      code.entries[slot] =
          makeEntry(code.elementSize, false, tree.getTableWidth(node) - 1,
                    code.entries.size() - slot);
      appendTable(node, prefix);
    } else {
      for (unsigned bit : {0U, 1U})
        fill(tree.getChild(node, bit), (2 * prefix) + bit,
             slot + (size_t{bit} << (unspent - 1)), width, spent + 1);
    }
  }

  HuffmanCode &code;
  const CodeTree &tree;
  llvm::ArrayRef<size_t> wordOfRank;
};

HuffmanCode::HuffmanCode(const Histogram &histogram, unsigned minRootWidth)
    : elementSize(histogram.getElementSize()) {
  llvm::ArrayRef<Histogram::Bin> bins = histogram.getBins();
  assert(!bins.empty() && "nothing to encode");
  for (Histogram::Bin bin : bins)
    words.push_back({0, bin.symbol, 0, 1});
  if (bins.size() == 1) {
    // Both slots of a one-bit root give the value and spend nothing.
    entries.assign(2, makeEntry(elementSize, true, 0, bins[0].symbol));
    return;
  }

  std::vector<size_t> wordOfRank(bins.size());
  std::iota(wordOfRank.begin(), wordOfRank.end(), 0);
  llvm::stable_sort(wordOfRank, [&](size_t a, size_t b) {
    return bins[a].count > bins[b].count;
  });
  auto counts = llvm::map_to_vector(
      wordOfRank, [&](size_t word) { return bins[word].count; });

  CodeTree tree =
      CodeTree::build(counts, 8 * getEntrySize(elementSize), minRootWidth);
  rootWidth = tree.getTableWidth({});
  HuffmanTableWriter(*this, tree, wordOfRank).appendTable({}, 0);
}

const HuffmanCode::Word *HuffmanCode::find(uint16_t symbol) const {
  auto word = llvm::partition_point(
      words, [&](const Word &word) { return word.symbol < symbol; });
  return word != words.end() && word->symbol == symbol ? &*word : nullptr;
}

std::optional<uint64_t>
HuffmanCode::countBits(const Histogram &histogram) const {
  if (histogram.getElementSize() != elementSize)
    return std::nullopt;
  uint64_t bits = 0;
  auto word = words.begin();
  for (Histogram::Bin bin : histogram.getBins()) {
    while (word != words.end() && word->symbol < bin.symbol)
      ++word;
    if (word == words.end() || word->symbol != bin.symbol)
      return std::nullopt;
    bits += bin.count * word->length;
  }
  return bits;
}

size_t HuffmanCode::getAncillarySize() const {
  return sizeof(runtime::AncillaryHeader) +
         (entries.size() * getEntrySize(elementSize));
}

std::vector<uint8_t> HuffmanCode::encodeAncillary() const {
  runtime::AncillaryHeader header;
  header.type = runtime::DecodeType::Huffman;
  header.parameters = ((rootWidth - 1) << runtime::kHuffmanRootShift) |
                      (elementSize == 1 ? 0 : runtime::kHuffmanWideEntries);
  std::vector<uint8_t> ancillary = startAncillary(header);
  for (uint32_t entry : entries)
    appendLittleEndian(ancillary, entry, getEntrySize(elementSize));
  return ancillary;
}

size_t HuffmanCode::getStreamSize(const TensorView &tensor,
                                  uint64_t bits) const {
  // The furthest look-up need not be the last: a wide inner table can reach
  // past the short words that follow it.
  uint64_t furthest = 1;
  uint64_t position = bits;
  size_t count = tensor.layout.elementCount;
  for (size_t i = count; i > 0 && count - i < 16; --i) {
    const Word *word = find(tensor[i - 1]);
    position -= word->length;
    furthest = std::max(furthest, position + word->reach);
  }
  return 4 * llvm::divideCeil(furthest, 32);
}

std::vector<uint8_t> HuffmanCode::encodeStream(const TensorView &tensor) const {
  std::optional<uint64_t> bits = countBits(Histogram(tensor));
  if (!bits)
    llvm::reportFatalInternalError("a value has no Huffman code");

  std::vector<Word> wordOfSymbol(words.back().symbol + 1);
  for (const Word &word : words)
    wordOfSymbol[word.symbol] = word;
  BitWriter stream(getStreamSize(tensor, *bits));
  auto write = [&](size_t symbol) {
    stream.write(wordOfSymbol[symbol].bits, wordOfSymbol[symbol].length);
  };
  if (elementSize == 1)
    llvm::for_each(tensor.bytes.take_front(tensor.layout.elementCount), write);
  else
    for (size_t i = 0; i < tensor.layout.elementCount; ++i)
      write(tensor[i]);
  return std::move(stream).finish();
}

constexpr CodecInfo crimp::kHuffmanCodec = [] {
  CodecInfo codec;
  codec.whyNotFor = [](ElementKind element) {
    return element.family == ElementKind::Integer &&
                   (element.bits == 8 || element.bits == 16)
               ? nullptr
               : "Huffman takes only 8- and 16-bit integers";
  };
  codec.measure = [](const TensorView &tensor, CodecOptions options) {
    Histogram histogram(tensor);
    HuffmanCode code(histogram, options.width);
    return llvm::Expected<EncodedSize>(EncodedSize{
        code.getStreamSize(tensor, code.countBits(histogram).value_or(0)),
        code.getAncillarySize()});
  };
  codec.encode = [](const TensorView &tensor, CodecOptions options) {
    HuffmanCode code(Histogram(tensor), options.width);
    return llvm::Expected<Encoded>(
        Encoded{code.encodeStream(tensor), code.encodeAncillary()});
  };
  codec.choice = CodecInfo::Choice::SharedCode;
  codec.maxWidth = HuffmanCode::kMaxWidth;
  return codec;
}();
