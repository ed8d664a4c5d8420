//===- Figures.cpp - What every form of report derives --------------------===//

#include "Figures.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ErrorHandling.h"

#include <map>

using namespace crimp;
using namespace llvm;

StringRef crimp::getName(ByteKind kind) {
  switch (kind) {
  case ByteKind::Weights:
    return "weights";
  case ByteKind::Tables:
    return "tables";
  case ByteKind::Quantization:
    return "quantization";
  case ByteKind::Names:
    return "names";
  case ByteKind::Structure:
    return "structure";
  case ByteKind::Padding:
    return "padding";
  case ByteKind::Opaque:
    return "opaque";
  }
  llvm_unreachable("unknown kind of byte");
}

int64_t crimp::countBytes(const ModelSummary &model, ByteKind kind) {
  int64_t bytes = 0;
  for (const FilePart &part : model.parts)
    if (part.kind == kind)
      bytes += part.bytes;
  return bytes;
}

std::vector<std::string>
crimp::findNewRegistrations(const ModelSummary &before,
                            const ModelSummary &after) {
  std::vector<std::string> added;
  for (const std::string &call : after.registrations)
    if (!is_contained(before.registrations, call))
      added.push_back(call);
  return added;
}

static bool areStoredAlike(const TensorRow &a, const TensorRow &b) {
  return a.type == b.type && a.codec == b.codec &&
         a.plainBytes == b.plainBytes && a.storedBytes == b.storedBytes;
}

std::vector<TensorChange> crimp::findChangedTensors(const ModelSummary &a,
                                                    const ModelSummary &b) {
  std::map<std::pair<int64_t, int64_t>, TensorChange> pairs;
  for (const TensorRow &row : a.tensors)
    pairs[{row.subgraph, row.index}].a = &row;
  for (const TensorRow &row : b.tensors)
    pairs[{row.subgraph, row.index}].b = &row;

  std::vector<TensorChange> changes;
  for (const TensorChange &pair : make_second_range(pairs))
    if (!pair.a || !pair.b || !areStoredAlike(*pair.a, *pair.b))
      changes.push_back(pair);
  return changes;
}
