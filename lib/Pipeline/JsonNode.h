//===- JsonNode.h - A JSON value that knows its place -----------*- C++ -*-===//

#ifndef CRIMP_LIB_PIPELINE_JSONNODE_H
#define CRIMP_LIB_PIPELINE_JSONNODE_H

#include "llvm/Support/JSON.h"

namespace crimp::pipeline {

/// After the first fault, which is kept in the document, reads give defaults.
class JsonNode {
public:
  struct Document {
    llvm::StringRef file;
    std::string fault;
  };

  JsonNode(Document &document, const llvm::json::Value *value,
           std::string path = "")
      : document(&document), value(value), path(std::move(path)) {}

  std::string getPlace() const {
    return document->file.str() + (path.empty() ? "" : ": ") + path;
  }
  void fail(const llvm::Twine &cause) const;
  bool exists() const { return value != nullptr; }

  /// Checks that this is an object with no other keys.
  void allowKeys(llvm::ArrayRef<llvm::StringRef> keys) const;
  JsonNode operator[](llvm::StringRef key) const;
  std::vector<JsonNode> getElements() const;
  /// One that is absent or null counts as empty.
  std::string getOptionalText() const;
  std::string getName() const;
  /// 0 after a fault.
  size_t getIndex(size_t stageCount = SIZE_MAX) const;

private:
  void failFor(llvm::StringRef expected) const;

  Document *document;
  const llvm::json::Value *value;
  std::string path;
};

} // namespace crimp::pipeline

#endif // CRIMP_LIB_PIPELINE_JSONNODE_H
