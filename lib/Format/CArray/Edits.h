//===- Edits.h - Changes to a text ------------------------------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_CARRAY_EDITS_H
#define CRIMP_LIB_FORMAT_CARRAY_EDITS_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <functional>

namespace crimp::c {

/// Prints a text with some ranges replaced. New lines end as its own do.
class Edits {
public:
  using Printer = std::function<void(llvm::raw_ostream &)>;

  explicit Edits(llvm::StringRef text)
      : text(text), lineEnd(text.detectEOL() == "\r\n" ? "\r\n" : "\n") {}

  llvm::StringRef getLineEnd() const { return lineEnd; }

  /// `range` lies in the text. Insertions at one place keep their order.
  void replaceBy(llvm::StringRef range, Printer print) {
    edits.push_back({range, std::move(print)});
  }
  void replace(llvm::StringRef range, const llvm::Twine &replacement) {
    std::string lines = replacement.str();
    replaceBy(range, [lines = llvm::join(llvm::split(lines, '\n'), lineEnd)](
                         llvm::raw_ostream &os) { os << lines; });
  }
  void remove(llvm::StringRef range) {
    if (!range.empty())
      replace(range, "");
  }
  void prepend(const llvm::Twine &lines) { replace(text.take_front(0), lines); }
  void append(const llvm::Twine &lines) { replace(text.take_back(0), lines); }

  /// An edit that starts inside an earlier one is dropped.
  void print(llvm::raw_ostream &os) {
    llvm::stable_sort(edits, [](const Edit &a, const Edit &b) {
      return std::pair(a.range.begin(), a.range.end()) <
             std::pair(b.range.begin(), b.range.end());
    });
    const char *done = text.begin();
    for (const Edit &edit : edits) {
      if (edit.range.begin() < done)
        continue;
      os.write(done, edit.range.begin() - done);
      edit.print(os);
      done = edit.range.end();
    }
    os.write(done, text.end() - done);
  }

private:
  struct Edit {
    llvm::StringRef range;
    Printer print;
  };
  llvm::StringRef text;
  llvm::StringRef lineEnd;
  std::vector<Edit> edits;
};

} // namespace crimp::c

#endif // CRIMP_LIB_FORMAT_CARRAY_EDITS_H
