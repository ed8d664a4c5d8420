//===- Passes.td - Rewrites that only TFLite needs ---------*- tablegen -*-===//

#ifndef CRIMP_TFLITE_PASSES_TD
#define CRIMP_TFLITE_PASSES_TD

include "mlir/Pass/PassBase.td"

class TFL_Pass<string name> : Pass<"tfl-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = ["::crimp::tfl::TFLiteDialect"];
}

def StripPass : TFL_Pass<"strip"> {
  let summary = "Drop the fields that applications, or the target, never read";
  let description = [{
    `safe` drops inner tensor names, min and max, and the description; where the
    target allows, it also cuts a uniform zero-point vector to one element. `all` keeps only
    what the module's target needs to run the model. `none` drops nothing.
  }];
  let options = [
    Option<"level", "level", "StripLevel", "StripLevel::Safe",
           "What to drop: none, safe or all",
           "getStripLevelValues()">,
  ];
}

def ExpandZeroPointsPass : TFL_Pass<"expand-zero-points"> {
  let summary = "Repeat a lone zero point for each scale, as LiteRT requires";
  let description = [{
    Undoes the cut that `tfl-strip` makes for TFLM.
  }];
}

def FoldConstantsPass : TFL_Pass<"fold-constants"> {
  let summary = "Work out shape arithmetic, and reshapes of constants";
  let description = [{
    Takes each tensor's shape as fixed, which it is on TFLM. A `SHAPE`, and the
    slicing, packing and arithmetic on small integer tensors that follow it,
    become constants. So does the reshape of a constant that nothing else reads.
  }];
}

def InlineBuffersPass : TFL_Pass<"inline-buffers"> {
  let summary = "Move buffers from after the FlatBuffer into it";
  let description = [{
    TFLM looks for constants nowhere else.
  }];
}

def PlanArenaPass : TFL_Pass<"plan-arena"> {
  let summary = "Write an offline memory plan that beats TFLM's greedy one";
  let description = [{
    Fixes the place of each activation of the main graph. A reshape shares its
    input's memory, and an element-wise result overwrites an input that nothing
    reads later. Decoded tensors, slices and scratch stay with the runtime, so
    run this pass on a plain model, and the plan holds however it is compressed.
    A model that has a plan, or would gain nothing, is left alone.
  }];
}

def PruneOpcodesPass : TFL_Pass<"prune-opcodes"> {
  let summary = "Drop operator codes that no operator uses";
  let description = [{
    The remaining codes keep their order, and operators get their new indices.
  }];
  let options = [
    Option<"onlyIfDecoded", "only-if-decoded", "bool", "false",
           "Leave alone a model that never had a DECODE">,
  ];
}

def SlicePass : TFL_Pass<"slice"> {
  let summary = "Cut layers along their output channels, as planned";
  let description = [{
    A FULLY_CONNECTED or CONV_2D whose weights have a plan with a `slice`
    becomes one operator for each slice, then CONCATENATION. Only one slice is
    then decoded at a time. The result is bit-exact.
  }];
}

def MergeSlicesPass : TFL_Pass<"merge-slices"> {
  let summary = "Join the layers that tfl-slice cut";
  let description = [{
    Expects plain weights. It leaves a model's own concatenations alone. Those of
    a cut layer have an operator code that comes after DECODE's, and nameless
    parts that are numbered after the whole.
  }];
}

#endif // CRIMP_TFLITE_PASSES_TD
