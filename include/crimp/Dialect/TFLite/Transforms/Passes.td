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
    `safe` drops inner tensor names, min and max, and the description; on TFLM
    it also cuts a uniform zero-point vector to one element. `all` keeps only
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
