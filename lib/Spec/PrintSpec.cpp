//===- PrintSpec.cpp - Write a compression spec ---------------------------===//

#include "crimp/Spec/Spec.h"

#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Host/Json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/YAMLParser.h"

using namespace crimp;
using namespace llvm;

/// One line of ASCII, whatever bytes the model put in the name.
static std::string escapeName(StringRef name) {
  std::string escaped;
  for (char c : yaml::escape(toValidUtf8(name)))
    // LLVM lets DEL through, but YAML forbids it.
    escaped += c == '\x7F' ? "\\x7F" : StringRef(&c, 1);
  return escaped;
}

static void printMethod(raw_ostream &os, const SpecEntry &entry) {
  const ListedCodec &codec = getListedCodec(entry.method);
  os << "      - " << codec.getSpecName() << ":\n";
  if (codec.info.indexesTables()) {
    os << "          index_bitwidth: " << entry.indexWidth << '\n';
    if (entry.tables == SpecEntry::Tables::PerTensor)
      os << "          per_tensor:\n";
    if (entry.tables == SpecEntry::Tables::PerChannel)
      os << "          per_channel:\n"
         << "            axis: " << entry.axis << '\n';
  } else if (codec.info.sharesCodes()) {
    if (entry.table)
      os << "          table: " << *entry.table << '\n';
    else if (entry.hasTablePerSlice)
      os << "          table: per_slice\n";
    if (entry.rootWidth)
      os << "          root_bitwidth: " << entry.rootWidth << '\n';
  }
}

static void printEntry(raw_ostream &os, const SpecEntry &entry) {
  os << "  - ";
  if (entry.subgraph)
    os << "subgraph: " << *entry.subgraph << "\n    ";
  std::string name = escapeName(entry.name.value_or(""));
  if (entry.tensor)
    os << "tensor: " << *entry.tensor << (name.empty() ? "" : "  # ") << name;
  else
    os << (entry.tensorIfUnnamed ? "tensor" : "name") << ": \"" << name << '"';
  if (entry.sliceChannels)
    os << "\n    slice_channels: " << entry.sliceChannels;
  os << "\n    compression:\n";
  printMethod(os, entry);
}

void crimp::printSpec(raw_ostream &os, ArrayRef<SpecEntry> entries) {
  os << (entries.empty() ? "tensors: []\n" : "tensors:\n");
  interleave(
      entries, os, [&](const SpecEntry &entry) { printEntry(os, entry); },
      "\n");
}
