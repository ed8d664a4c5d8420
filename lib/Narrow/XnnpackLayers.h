//===- XnnpackLayers.h - Weighted layers in a delegate ----------*- C++ -*-===//

#ifndef CRIMP_LIB_NARROW_XNNPACKLAYERS_H
#define CRIMP_LIB_NARROW_XNNPACKLAYERS_H

#include "crimp/Format/ExecuTorch/Internal/Xnnpack.h"
#include "crimp/Narrow/Internal/Narrower.h"

namespace crimp::et::xnn {

/// The fp32 constants that serve only as filters, by their ids.
std::vector<std::pair<int64_t, WideWeight>>
findWideFilters(mlir::MLIRContext *context, const Graph &graph);

/// A narrow filter as XNNPACK takes it.
struct StoredFilter {
  Grid grid;
  Constant values;
  Constant scales;
};

/// `filters` is by id.
void narrowFilters(mlir::MLIRContext *context, Graph &graph,
                   const std::map<int64_t, StoredFilter> &filters);

/// Adds outputs, after the others, that are copies of those tensors.
void addOutputs(mlir::MLIRContext *context, Graph &graph,
                llvm::ArrayRef<int64_t> ids);

} // namespace crimp::et::xnn

#endif // CRIMP_LIB_NARROW_XNNPACKLAYERS_H
