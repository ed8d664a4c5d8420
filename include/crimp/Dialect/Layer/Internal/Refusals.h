//===- Refusals.h - What a front end cannot turn into layers ----*- C++ -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_REFUSALS_H
#define CRIMP_DIALECT_LAYER_INTERNAL_REFUSALS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace crimp::layer {

/// Groups the operators by subject and cause, for one error that lists them
/// all.
class Refusals {
public:
  void add(llvm::StringRef subject, llvm::StringRef cause,
           llvm::StringRef name) {
    Group &group = groups[(subject + " " + cause).str()];
    if (group.count++ == 0)
      group.firstName = name.str();
  }
  bool empty() const { return groups.empty(); }
  /// Emits the error, if there is any. `otherwise` is another way to go.
  mlir::LogicalResult report(mlir::Location loc,
                             llvm::StringRef otherwise) const;

private:
  struct Group {
    size_t count = 0;
    std::string firstName;
  };
  llvm::MapVector<std::string, Group, std::map<std::string, unsigned>> groups;
};

} // namespace crimp::layer

#endif // CRIMP_DIALECT_LAYER_INTERNAL_REFUSALS_H
