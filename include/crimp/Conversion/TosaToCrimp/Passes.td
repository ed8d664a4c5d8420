//===- Passes.td - Between TOSA's constants and buffers ----*- tablegen -*-===//

#ifndef CRIMP_TOSA_TO_CRIMP_PASSES_TD
#define CRIMP_TOSA_TO_CRIMP_PASSES_TD

include "mlir/Pass/PassBase.td"

def TosaStorageTypesPass : Pass<"crimp-tosa-storage-types", "::mlir::ModuleOp"> {
  let summary = "Replace quantized types with the integers that store them";
  let description = [{
    TOSA operators take zero points and scales as operands, so the types add
    nothing to what a graph computes. Unsigned storage stays unsigned. A
    function's arguments and results keep their old element type as
    `crimp.quantized_type`, since callers need it. An op that does read the
    types, such as `quant.dcast`, is an error.
  }];
}

def TosaDecomposePass : Pass<"crimp-tosa-decompose", "::mlir::ModuleOp"> {
  let summary = "Turn tosa.transpose_conv2d into tosa.conv2d";
  let description = [{
    The lowering would do this anyway, and then rearrange the weights at run
    time. Done first, the rearranging can be folded.
  }];
}

def TosaSaturateQuantizePass
    : Pass<"crimp-tosa-saturate-quantize", "::mlir::ModuleOp"> {
  let summary = "Clamp floats that would wrap around when they are quantized";
  let description = [{
    Arm's converter writes TFLite's `QUANTIZE` as a product, a cast to i32, the
    addition of the zero point and a cast to i8 or i16. TFLite saturates, but
    that last cast drops the high bits. This pass clamps the floats first, so it
    changes what the graph computes. NaN becomes the lowest integer.

    Either the product or the addition may be absent, and operators that only
    rearrange may lie between the steps. Other readers of a step keep its old
    value. Run `crimp-tosa-storage-types` first if there are quantized types.
  }];
  let options = [
    Option<"warnOnly", "warn-only", "bool", "false",
           "Warn of each such quantization, and change nothing">,
  ];
}

def ConvertTosaToCrimpPass : Pass<"convert-tosa-to-crimp", "::mlir::ModuleOp"> {
  let summary = "Lift the weights of a TOSA graph into buffers";
  let description = [{
    A `tosa.const` or `arith.constant` becomes a `crimp.constant` if all its
    readers accept a tensor that is computed at run time. Its record takes its
    name from the resource key or the location, and holds the attributes of
    other tools. Zero points, shifts and tables stay inline, as plain `dense`.
    With `--remarks-filter=crimp`, every constant that is not lifted gets a remark
    saying why.
  }];
  let dependentDialects = ["::crimp::CrimpDialect"];
}

def TosaFoldWeightsPass : Pass<"crimp-tosa-fold-weights", "::mlir::ModuleOp"> {
  let summary = "Fold the ops that only rearrange a lifted constant";
  let description = [{
    A reshape becomes another view of the same buffer. Transposes, reversals and
    slices are folded if all that is then read of a buffer takes no more bytes
    than the buffer did. So a table that one layer reads as it is, and another
    transposed, is still stored once.
  }];
}

def TosaNumberWeightsPass
    : Pass<"crimp-tosa-number-weights", "::mlir::ModuleOp"> {
  let summary = "Give each lifted constant an index, for specs and reports";
  let description = [{
    Numbers each function's constants in the order of first reading, which stays
    the same however often a model is compressed and restored.
  }];
}

def ConvertCrimpToTosaPass : Pass<"convert-crimp-to-tosa", "::mlir::ModuleOp"> {
  let summary = "Put lifted constants back inline";
  let description = [{
    Leaves nothing of the `crimp` dialect. A constant's name goes into its
    location. Run `crimp-fold-decodes` first.
  }];
}

#endif // CRIMP_TOSA_TO_CRIMP_PASSES_TD
