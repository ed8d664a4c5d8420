//===- Header.cpp - The C header of a compiled library --------------------===//

#include "crimp/Format/CArray/CArray.h"
#include "crimp/Format/Object/Object.h"
#include "crimp/Runtime/Library.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace crimp;

/// C has no 16-bit floats, so they go as their bits.
static std::string getCType(mlir::Type element) {
  if (element.isF32() || element.isF64())
    return element.isF32() ? "float" : "double";
  TypeCode type = *TypeCode::get(element);
  return formatv("{0}int{1}_t", type.code == CrimpTypeInt ? "" : "u",
                 unsigned(type.bits));
}

/// An identifier for `name` that differs from all in `taken`, in any case.
static std::string claim(const Twine &name, StringSet<> &taken) {
  std::string stem = makeCIdentifier(name.str());
  std::string identifier = stem;
  for (int number = 2; !taken.insert(StringRef(identifier).upper()).second;
       ++number)
    identifier = stem + "_" + std::to_string(number);
  return identifier;
}

/// Octal escapes end by themselves, and `?` could start a trigraph.
static std::string quote(StringRef text) {
  std::string literal = "\"";
  raw_string_ostream os(literal);
  for (unsigned char c : text)
    if (isPrint(c) && !StringRef("\"\\?").contains(c))
      os << c;
    else
      os << format("\\%03o", c);
  return literal + "\"";
}

static void printCall(raw_ostream &os,
                      const LibraryDescription::Function &function,
                      StringRef symbol) {
  std::string arenaBytes = symbol.upper() + "_ARENA_BYTES";
  os << formatv("#define {0} {1}u\n\n", arenaBytes, function.arenaBytes);
  os << "static inline CrimpStatus " << symbol
     << "(\n    CrimpLoader *loader, void *arena";

  StringSet<> taken;
  SmallVector<std::string> lists[2];
  for (bool isOutput : {false, true}) {
    for (const LibraryDescription::Port &port :
         isOutput ? function.outputs : function.inputs) {
      // The prefix keeps a name clear of macros, types and the locals below.
      std::string name = claim((isOutput ? "out_" : "in_") + port.name, taken);
      // An encoding is left out, since its text could end the comment.
      os << ",\n    " << (isOutput ? "" : "const ")
         << getCType(port.type.getElementType()) << " *" << name << " /* "
         << mlir::RankedTensorType(port.type).dropEncoding() << " */";
      lists[isOutput].push_back(name);
    }
    if (lists[isOutput].empty())
      lists[isOutput].push_back("NULL");
  }
  os << formatv(R"() {{
  const void *const inputs[] = {{{0}};
  void *const outputs[] = {{{1}};
  const CrimpFunction *function;
  CrimpStatus status = crimpLoaderLookUp(loader, {2}, &function, NULL);
  if (status != CrimpOk)
    return status;
  return crimpInvoke(function, arena, {3}, inputs, outputs);
}

)",
                join(lists[0], ", "), join(lists[1], ", "),
                quote(function.name), arenaBytes);
}

void crimp::printHeader(raw_ostream &os, const LibraryDescription &library,
                        const Weights &weights) {
  size_t uses = 0;
  for (const Weights::Function &function : weights.functions)
    uses += function.constants.size();
  int64_t arenaBytes = CRIMP_ALIGNMENT;
  for (const LibraryDescription::Function &function : library.functions)
    arenaBytes = std::max(arenaBytes, function.arenaBytes);

  os << formatv(R"(/* Written by crimp. */

#ifndef CRIMP_COMPILED_{1}_H
#define CRIMP_COMPILED_{1}_H

#include "crimp/Runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {{
#endif

extern const CrimpLibrary {0}_library;

/* Enough for any of the functions. Align both blocks to CRIMP_ALIGNMENT. */
#define {1}_ARENA_BYTES {2}u
#define {1}_STATE_BYTES CRIMP_LOADER_STATE_BYTES({3}, {4}, {5})

)",
                library.name, StringRef(library.name).upper(), arenaBytes,
                weights.constants.size(), weights.functions.size(), uses);

  StringSet<> taken;
  std::string load = claim(library.name + "_load", taken);
  for (const char *suffix : {"", "_library", "_arena_bytes", "_state_bytes"})
    claim(library.name + suffix, taken);
  bool isLinked = !library.weights.empty();
  os << formatv(R"(static inline CrimpStatus {1}(
    void *state, {2}CrimpLoader **loader,
    CrimpError *error) {{
  CrimpStatus status = crimpLoaderOpen(state, {3}_STATE_BYTES,
      {4}, loader, error);
  if (status != CrimpOk)
    return status;
  return crimpLoaderAddLibrary(*loader, &{0}_library, error);
}

)",
                library.name, load,
                isLinked ? "" : "const void *weights, size_t weightsBytes, ",
                StringRef(library.name).upper(),
                isLinked
                    ? formatv("{0}_library.weights, {0}_library.weightsBytes",
                              library.name)
                          .str()
                    : "weights, weightsBytes");

  for (const LibraryDescription::Function &function : library.functions)
    printCall(os, function, claim(library.name + "_" + function.name, taken));
  os << "#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}
