//===- Refusals.cpp - What a front end cannot turn into layers ------------===//

#include "crimp/Dialect/Layer/Internal/Refusals.h"

using namespace mlir;
using namespace crimp::layer;

LogicalResult Refusals::report(Location loc, StringRef otherwise) const {
  if (groups.empty())
    return success();
  InFlightDiagnostic error =
      emitError(loc, "cannot generate C for this model: ");
  for (const auto &[text, group] : groups) {
    error << text << " (";
    if (group.count > 1)
      error << group.count << " times, first ";
    error << "at \"" << group.firstName << "\"); ";
  }
  return error << "change those parts of the model, or " << otherwise;
}
