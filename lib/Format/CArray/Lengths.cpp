//===- Lengths.cpp - The numbers that give an array's length --------------===//

#include "Lengths.h"

#include "Literals.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace crimp;
using namespace crimp::c;
using namespace llvm;

uint64_t c::getBound(const CVariable &array, uint64_t size) {
  return array.elements.style == CElements::String
             ? size + 1
             : divideCeil(size, array.elements.width);
}

static bool countsElements(uint64_t length, const CVariable &array) {
  return length == getBound(array, array.bytes.size());
}

static bool countsBytes(uint64_t length, const CVariable &array) {
  return length <= array.bytes.size() &&
         array.bytes.size() - length < array.elements.width;
}

static bool agrees(uint64_t length, const CVariable &array) {
  return countsElements(length, array) || countsBytes(length, array);
}

uint64_t c::getNewLength(const CVariable &length, const CVariable &array,
                         uint64_t size) {
  bool isBound = length.name == array.bound ||
                 (length.value && countsElements(*length.value, array));
  return isBound ? getBound(array, size) : size;
}

/// "model" for g_model_data, kModelDataSize and MODEL_LEN alike.
static std::string getSubject(StringRef name) {
  if (name.starts_with_insensitive("g_") ||
      (name.size() > 1 && name[0] == 'k' && isUpper(name[1])))
    name = name.drop_front();
  std::string letters = name.lower();
  erase(letters, '_');
  StringRef subject = letters;
  for (StringRef suffix : {"bytes", "length", "len", "size", "data"})
    subject.consume_back(suffix);
  return subject.str();
}

/// Whether `name` is one that has no business with other things of that size.
static bool isAboutModel(StringRef name, StringRef arraySubject) {
  std::string subject = getSubject(name);
  auto has = [&](StringRef part) { return StringRef(subject).contains(part); };
  if (has("input") || has("output") || has("tensor"))
    return false;
  return arraySubject.contains(subject) || has(arraySubject) || has("model") ||
         has("tflite") || has("pte") || has("net");
}

SmallVector<const CVariable *> crimp::findLengths(const CSource &source,
                                                  const CVariable &array) {
  std::string subject = getSubject(array.name);
  StringSet<> otherSubjects;
  for (const CVariable &other : source.arrays)
    if (std::string name = getSubject(other.name); name != subject)
      otherSubjects.insert(name);

  SmallVector<const CVariable *> found, stale;
  bool hasNumber = false;
  for (const CVariable &length : source.lengths) {
    std::string own = getSubject(length.name);
    bool isNamedForIt =
        length.name == array.bound ||
        (own == subject &&
         (length.kind == CVariable::Macro ||
          (length.canBeDeclared && length.namespaces == array.namespaces)));
    if (!length.value) {
      if (length.measured.empty() ? isNamedForIt
                                  : length.measured == array.name)
        found.push_back(&length);
    } else if (!agrees(*length.value, array)) {
      if (isNamedForIt)
        stale.push_back(&length);
    } else if (isNamedForIt || (!otherSubjects.contains(own) &&
                                isAboutModel(length.name, subject))) {
      found.push_back(&length);
      hasNumber = true;
    }
  }
  // Beside a length that is right, MODEL_SIZE means something else.
  if (!hasNumber)
    append_range(found, stale);
  return found;
}

std::optional<WrongLength> crimp::findWrongLength(const CSource &source,
                                                  const CVariable &array) {
  if (std::optional<uint64_t> bound = parseInteger(array.bound);
      bound && !agrees(*bound, array)) {
    uint64_t count = array.bytes.size() / array.elements.width;
    return WrongLength{array.bound,
                       formatv("{0} is declared with {1} elements, but has {2}",
                               array.name, *bound, count),
                       *bound > count};
  }
  for (const CVariable *length : findLengths(source, array))
    if (length->value && !agrees(*length->value, array))
      return WrongLength{length->initializer,
                         formatv("{0} is {1}, but {2} holds {3} bytes",
                                 length->name, *length->value, array.name,
                                 array.bytes.size()),
                         *length->value > array.bytes.size()};
  return std::nullopt;
}

ArrayRef<uint8_t> crimp::getContents(const CSource &source,
                                     const CVariable &array) {
  ArrayRef<uint8_t> bytes = array.bytes;
  for (const CVariable *length : findLengths(source, array))
    if (length->value && countsBytes(*length->value, array))
      return bytes.take_front(*length->value);
  return bytes;
}
