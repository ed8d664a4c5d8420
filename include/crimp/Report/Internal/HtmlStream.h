//===- HtmlStream.h - A text report as HTML ---------------------*- C++ -*-===//

#ifndef CRIMP_REPORT_INTERNAL_HTMLSTREAM_H
#define CRIMP_REPORT_INTERNAL_HTMLSTREAM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

#include <vector>

namespace crimp {

/// Gathers any text report as a fragment of HTML, in which the report's tables
/// are real ones. That is what a notebook shows.
class HtmlStream : public llvm::raw_ostream {
public:
  HtmlStream() : raw_ostream(/*unbuffered=*/true) {}

  /// Null unless `os` is one.
  static HtmlStream *find(llvm::raw_ostream &os) {
    return dynamic_cast<HtmlStream *>(&os);
  }

  /// `alignment` holds an 'l' or an 'r' for each column.
  void addTable(llvm::ArrayRef<std::vector<std::string>> rows,
                llvm::StringRef alignment);
  std::string finish();

private:
  void write_impl(const char *data, size_t size) override {
    text.append(data, size);
  }
  uint64_t current_pos() const override { return text.size(); }
  void endText();

  std::string html;
  /// Written since the last table.
  std::string text;
};

} // namespace crimp

#endif // CRIMP_REPORT_INTERNAL_HTMLSTREAM_H
