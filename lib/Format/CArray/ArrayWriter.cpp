//===- ArrayWriter.cpp - Write an array and its header --------------------===//

#include "crimp/Format/CArray/Internal/ArrayWriter.h"

#include "Edits.h"
#include "Lengths.h"
#include "Lexer.h"
#include "Literals.h"
#include "Printing.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace crimp;
using namespace crimp::c;
using namespace llvm;

static bool isHeader(StringRef path) {
  std::optional<CArray> array = CArray::forOutput(path);
  return array && array->isHeaderOnly();
}

static bool isSource(StringRef path) {
  return CArray::forOutput(path) && !isHeader(path);
}

static bool isC(StringRef path) { return sys::path::extension(path) == ".c"; }

static const CVariable *findDeclaration(const CSource &source, StringRef name) {
  const auto *found = source.declarations.find(name);
  return found == source.declarations.end() ? nullptr : &found->second;
}

/// Macros have no namespaces, so theirs join the name.
static std::string getMacroStem(const CVariable &array) {
  return makeCIdentifier(join(array.namespaces, "_") + "_" + array.name.str());
}

static std::string formatDeclarator(const CVariable &variable,
                                    StringRef bound = "") {
  std::string text = variable.type + " " + variable.name.str();
  return variable.kind == CVariable::Array ? text + "[" + bound.str() + "]"
                                           : text;
}

namespace {
/// Puts new bytes in the source, and the header, that an array came from.
class Rewriter {
public:
  Rewriter(const ArrayWriter &output, const ArrayOrigin &origin)
      : output(output), origin(origin), source(origin.source),
        array(origin.array), lengths(findLengths(source, array)),
        alignment(std::max(output.alignment, kLeastAlignment)) {}

  Error check() const;
  void printDefinition(raw_ostream &os) const;
  void printHeader(raw_ostream &os) const;

private:
  /// What a header defined, a source file must let other files reach.
  bool exportsArray() const {
    return isSource(output.path) && !isSource(origin.path);
  }
  /// C++ cannot be edited into C, so then only the names and types are kept.
  bool translatesToC() const {
    return isC(output.path) && !isC(origin.path) &&
           (source.needsCxx || (origin.header && origin.header->needsCxx));
  }
  bool isVisible(const CVariable &variable) const {
    return variable.canBeDeclared &&
           (variable.hidingWords.empty() || exportsArray());
  }
  uint64_t getLength(const CVariable &length) const {
    return getNewLength(length, array, output.bytes.size());
  }
  std::string getNewBound() const {
    return utostr(getBound(array, output.bytes.size()));
  }
  SmallVector<const CVariable *> listVariables() const;
  const CSource::Include *findOwnInclude() const;
  bool isFoundFromOutput(const CSource::Include &include) const;

  void updateLengths(Edits &edits, const CSource &file) const;
  void declareExtern(Edits &edits) const;
  void replaceData(Edits &edits) const;
  void endHeader(Edits &edits, StringRef text, StringRef guardEnd = "") const;
  void printAsC(raw_ostream &os) const;
  void printMacro(raw_ostream &os, const CVariable &length) const;
  void printDeclaration(raw_ostream &os, const CVariable &variable) const;

  const ArrayWriter &output;
  const ArrayOrigin &origin;
  const CSource &source;
  const CVariable &array;
  SmallVector<const CVariable *> lengths;
  uint64_t alignment;
};
} // namespace

SmallVector<const CVariable *> Rewriter::listVariables() const {
  SmallVector<const CVariable *> variables = {&array};
  append_range(variables, lengths);
  return variables;
}

Error Rewriter::check() const {
  auto refuse = [&](const Twine &reason) {
    return createStringError(output.path + ": " + reason);
  };
  if (isC(output.path) && !array.namespaces.empty())
    return refuse(array.name + " is in the namespace " +
                  join(array.namespaces, "::") +
                  ", which C lacks; name the output .cc");
  if ((exportsArray() || translatesToC()) && !array.canBeDeclared)
    return refuse("a new header cannot declare " + array.name + " as " +
                  origin.path + " defines it; name the output " +
                  (isSource(origin.path) ? ".cc" : ".h"));
  for (const CVariable *length : lengths)
    if (unsigned bits = 8 * length->elements.width;
        bits == 16 &&
        !isUIntN(bits - (length->elements.style == CElements::Signed),
                 getLength(*length)))
      return refuse(length->name + " cannot hold " + Twine(getLength(*length)) +
                    "; give it a wider type in " + origin.path);
  return Error::success();
}

/// The header that declares the array, going by its name or its being alone.
const CSource::Include *Rewriter::findOwnInclude() const {
  for (const CSource::Include &include : source.includes)
    if (sys::path::stem(include.file)
            .equals_insensitive(sys::path::stem(origin.path)))
      return &include;
  return source.includes.size() == 1 && isSource(origin.path)
             ? &source.includes.front()
             : nullptr;
}

bool Rewriter::isFoundFromOutput(const CSource::Include &include) const {
  SmallString<128> path = sys::path::parent_path(output.path);
  sys::path::append(path, include.file);
  return sys::fs::exists(path);
}

void Rewriter::updateLengths(Edits &edits, const CSource &file) const {
  SmallVector<const CVariable *> found = findLengths(file, array);
  for (const CVariable *length : found)
    if (length->value)
      edits.replace(length->initializer.rtrim("uUlLzZ"),
                    Twine(getLength(*length)));
  auto updateBound = [&](const CVariable *variable) {
    if (variable && !variable->bound.empty() &&
        none_of(found, [&](const CVariable *length) {
          return length->name == variable->bound;
        }))
      edits.replace(variable->bound, getNewBound());
  };
  updateBound(findDeclaration(file, array.name));
  updateBound(&file == &source ? &array : nullptr);
}

/// In C++, a constant has external linkage only if it is declared so.
void Rewriter::declareExtern(Edits &edits) const {
  for (const CVariable *variable : listVariables()) {
    if (!isVisible(*variable))
      continue;
    for (StringRef word : variable->hidingWords)
      edits.remove(StringRef(word.data(), word.size() + (*word.end() == ' ')));
    if (StringRef(variable->type).contains("const") && !variable->isExtern &&
        !findDeclaration(source, variable->name))
      edits.replace(variable->start,
                    "extern " + formatDeclarator(*variable) + ";\n");
  }
}

void Rewriter::replaceData(Edits &edits) const {
  auto printData = [this, lineEnd = edits.getLineEnd()](raw_ostream &os) {
    printInitializer(os, output.bytes, array.elements, lineEnd);
  };
  std::optional<uint64_t> stated = parseInteger(array.alignment);
  bool isPointer = array.kind == CVariable::Pointer;
  if (isPointer || !stated)
    edits.prepend(kIncludeAlignas);

  if (isPointer) {
    // A literal cannot be aligned, so an array takes its place.
    std::string name = array.name.str() + "_data";
    edits.replace(
        array.start,
        formatv("alignas({0}) static const char {1}[] = ", alignment, name));
    edits.replaceBy(array.start, printData);
    edits.replace(array.start, ";\n");
    StringRef pointer = StringRef(array.type).rsplit('*').first;
    edits.replace(array.initializer, pointer == "const char "
                                         ? name
                                         : ("(" + pointer + "*)" + name).str());
    return;
  }
  if (!stated)
    edits.replace(array.attributeSlot,
                  "alignas(" + Twine(alignment) + ")" +
                      (*array.attributeSlot.data() == '#' ? "\n" : " "));
  else if (*stated < alignment)
    edits.replace(array.alignment, Twine(alignment));
  edits.replaceBy(array.initializer, printData);
}

void Rewriter::endHeader(Edits &edits, StringRef text,
                         StringRef guardEnd) const {
  if (!text.ends_with("\n"))
    edits.append("\n");
  edits.append(guardEnd + formatMacros(getMacroStem(array), output.needs));
}

void Rewriter::printAsC(raw_ostream &os) const {
  os << kBanner << "\n\n" << kIncludeAlignas << kIncludeTypes << "\n";
  for (const CVariable *variable : listVariables())
    if (variable->canBeDeclared)
      os << "extern " << formatDeclarator(*variable) << ";\n";
  bool isPointer = array.kind == CVariable::Pointer;
  os << "\nalignas(" << alignment << ") ";
  for (StringRef attribute : array.attributes)
    os << attribute << " ";
  if (isPointer)
    os << "static const char " << array.name << "_data[] = ";
  else
    os << formatDeclarator(array) << " = ";
  printInitializer(os, output.bytes, array.elements);
  os << ";\n";
  if (isPointer)
    os << formatDeclarator(array) << " = (void *)" << array.name << "_data;\n";
  for (const CVariable *length : lengths)
    if (length->canBeDeclared)
      os << formatDeclarator(*length) << " = " << getLength(*length) << ";\n";
}

void Rewriter::printDefinition(raw_ostream &os) const {
  if (translatesToC())
    return printAsC(os);
  Edits edits(source.text);
  bool needsGuard = isHeader(output.path) && !isHeader(origin.path);
  if (needsGuard)
    edits.prepend(openGuard(getMacroStem(array) + "_data"));

  // The output may lie where the array's own header is out of reach.
  const CSource::Include *include = findOwnInclude();
  bool hasHeader = include && isFoundFromOutput(*include);
  if (include && !hasHeader && !include->isOptional)
    edits.replace(include->directive, kIncludeTypes + "#if __has_include(\"" +
                                          include->file + "\")\n" +
                                          include->directive + "\n#endif");
  if (isSource(output.path)) {
    edits.remove(source.pragmaOnce);
    if (!hasHeader || exportsArray())
      declareExtern(edits);
  }
  replaceData(edits);
  updateLengths(edits, source);
  edits.remove(findMacros(source.text));
  if (isHeader(output.path))
    endHeader(edits, source.text,
              needsGuard ? closeGuard(getMacroStem(array) + "_data") : "");
  edits.print(os);
}

void Rewriter::printMacro(raw_ostream &os, const CVariable &length) const {
  StringRef digits = length.initializer.rtrim("uUlLzZ");
  os << "#undef " << length.name << "\n#define " << length.name << " "
     << getLength(length) << length.initializer.substr(digits.size()) << "\n";
}

void Rewriter::printDeclaration(raw_ostream &os,
                                const CVariable &variable) const {
  if (variable.kind == CVariable::Macro)
    return printMacro(os, variable);
  if (!isVisible(variable) && !(translatesToC() && variable.canBeDeclared))
    return;
  const CVariable *declared = findDeclaration(source, variable.name);
  bool hasCLinkage = variable.hasCLinkage ||
                     (declared && declared->hasCLinkage) || isC(origin.path);
  for (StringRef name : variable.namespaces)
    os << "namespace " << name << " {\n";
  // Firmware that saw the definition may take its size.
  os << (hasCLinkage ? kOpenCLinkage : "") << "extern "
     << formatDeclarator(variable, exportsArray() ? getNewBound() : "") << ";\n"
     << (hasCLinkage ? kCloseCLinkage : "");
  for (StringRef name : reverse(variable.namespaces))
    os << "} // namespace " << name << "\n";
}

void Rewriter::printHeader(raw_ostream &os) const {
  if (const CSource *header = origin.header;
      header && !(translatesToC() && header->needsCxx)) {
    Edits edits(header->text);
    if (!isWrittenByCrimp(header->text))
      edits.prepend(kBanner + "\n\n");
    updateLengths(edits, *header);
    edits.remove(findMacros(header->text));
    endHeader(edits, header->text);
    edits.print(os);
    return;
  }
  std::string stem = getMacroStem(array);
  os << kBanner << "\n\n"
     << openGuard(stem + "_decls") << kIncludeTypes << "\n";
  for (const CVariable *variable : listVariables())
    printDeclaration(os, *variable);
  if (origin.header)
    for (const CVariable *length : findLengths(*origin.header, array))
      if (length->value)
        printMacro(os, *length);
  os << closeGuard(stem + "_decls") << formatMacros(stem, output.needs);
}

/// Edits to odd source can hide or drop the array. That does not depend on its
/// bytes, so a few stand in for the model.
static bool keepsArray(ArrayWriter trial) {
  trial.bytes = arrayRefFromStringRef("a stand-in for the model");
  std::string text;
  raw_string_ostream os(text);
  trial.printDefinition(os);
  return any_of(CSource::scan(text).arrays, [&](const CVariable &array) {
    return ArrayRef(array.bytes) == trial.bytes;
  });
}

Error ArrayWriter::check() const {
  if (!origin)
    return Error::success();
  if (Error error = Rewriter(*this, *origin).check())
    return error;
  if (keepsArray(*this))
    return Error::success();
  return createStringError(path + ": " + origin->array.name +
                           " would be lost in the code around it in " +
                           origin->path + "; move it to a file of its own");
}

void ArrayWriter::printDefinition(raw_ostream &os) const {
  if (origin)
    return Rewriter(*this, *origin).printDefinition(os);
  CArray array = *CArray::forOutput(path);
  array.printSource(os, bytes, alignment);
  if (array.isHeaderOnly())
    os << formatMacros(array.getSymbol(), needs);
}

void ArrayWriter::printHeader(raw_ostream &os) const {
  if (origin)
    return Rewriter(*this, *origin).printHeader(os);
  CArray array = *CArray::forOutput(path);
  array.printHeader(os);
  os << formatMacros(array.getSymbol(), needs);
}

bool crimp::isHeaderOf(const CSource &header, StringRef headerPath,
                       const CSource &source, const CVariable &array) {
  auto definesIt = [&](const CVariable &other) {
    return other.name == array.name;
  };
  auto includesIt = [&](const CSource::Include &include) {
    return sys::path::filename(include.file) == sys::path::filename(headerPath);
  };
  auto isDeclared = [&](const CVariable *variable) {
    return findDeclaration(header, variable->name) != nullptr;
  };
  return none_of(header.arrays, definesIt) &&
         (isDeclared(&array) ||
          any_of(findLengths(source, array), isDeclared) ||
          any_of(source.includes, includesIt));
}

StringRef crimp::findStatedLength(const CSource &header,
                                  const CVariable &array) {
  for (const CVariable *length : findLengths(header, array))
    if (length->value)
      return length->initializer;
  const CVariable *declaration = findDeclaration(header, array.name);
  return declaration ? declaration->bound : "";
}

bool crimp::isWrittenByCrimp(StringRef header) {
  return header.starts_with(kBanner);
}
