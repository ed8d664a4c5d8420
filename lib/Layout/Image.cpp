//===- Image.cpp - A file as a list of references -------------------------===//

#include "crimp/Layout/Image.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace crimp;

void Image::appendReference(llvm::ArrayRef<uint8_t> bytes) {
  if (bytes.empty())
    return;
  pieces.push_back({bytes.data(), bytes.size()});
  totalSize += bytes.size();
}

void Image::appendOwned(std::vector<uint8_t> bytes) {
  appendReference(owned.emplace_back(std::move(bytes)));
}

void Image::append(Image other) {
  llvm::append_range(pieces, other.pieces);
  llvm::move(other.owned, std::back_inserter(owned));
  totalSize += other.totalSize;
}

void Image::padTo(uint64_t offset) {
  assert(offset >= totalSize && "pieces overlap");
  if (offset > totalSize)
    pieces.push_back({nullptr, offset - totalSize});
  totalSize = offset;
}

void Image::write(llvm::raw_ostream &os,
                  llvm::function_ref<void(uint64_t)> progress) const {
  uint64_t written = 0;
  constexpr uint64_t chunkSize = uint64_t{8} << 20;
  for (Piece piece : pieces) {
    for (uint64_t done = 0; done < piece.size; done += chunkSize) {
      uint64_t size = std::min(chunkSize, piece.size - done);
      if (piece.data)
        os.write(reinterpret_cast<const char *>(piece.data + done), size);
      else
        os.write_zeros(size);
      written += size;
      if (progress)
        progress(written);
    }
  }
}

std::vector<uint8_t> Image::flatten() const {
  std::vector<uint8_t> bytes;
  bytes.reserve(totalSize);
  for (Piece piece : pieces) {
    if (piece.data)
      bytes.insert(bytes.end(), piece.data, piece.data + piece.size);
    else
      bytes.resize(bytes.size() + piece.size);
  }
  return bytes;
}
