//===- Passes.td - The passes that serve every format ------*- tablegen -*-===//

#ifndef CRIMP_PASSES_TD
#define CRIMP_PASSES_TD

include "mlir/Pass/PassBase.td"

class Crimp_Pass<string name> : Pass<"crimp-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = ["::crimp::CrimpDialect"];
}

def SetTargetPass : Crimp_Pass<"set-target"> {
  let summary = "Put a preset #crimp.target on the module";
  let description = [{
    Planning, encoding and stripping read the target, so this pass comes before
    them. A codec that the preset lacks is not added by naming it.
  }];
  let options = [
    Option<"preset", "name", "std::string", [{"tflm"}],
           "The preset, as for --target">,
    ListOption<"codecs", "codecs", "std::string",
               "Keep only these of the preset's codecs, or 'none'">,
    Option<"device", "device", "std::string", [{""}],
           "Model memory and time for this processor, not for the host">,
  ];
}

def PalettizePass : Crimp_Pass<"palettize"> {
  let summary = "Give float weights a few distinct values, which is lossy";
  let description = [{
    Optimal k-means offers palettes of several sizes for each f32, f16 or bf16
    weight that the target can decode. A palette costs its relative squared
    error plus `price` times its encoded bits. The weight takes the cheapest, or
    stays exact if that is cheaper. The result is plain, for `crimp-plan` to
    encode. Short vectors, masks, results of a function and tensors with a NaN
    or an infinity never change.
  }];
  let options = [
    Option<"price", "price", "double", "0", "The error that one bit is worth">,
  ];
}

def ClearNegativeZerosPass : Crimp_Pass<"clear-negative-zeros"> {
  let summary = "Turn -0.0 into +0.0 in float weights, which is lossy";
  let description = [{
    Multiplying by a mask leaves half of the pruned weights at -0.0, which the
    prune codec must store. Only weights that may be decoded change, and only
    those that have enough such zeros to matter.
  }];
}

def PlanPass : Crimp_Pass<"plan"> {
  let summary = "Choose codecs, shared tables and slices for the smallest file";
  let description = [{
    Writes a `plan` on each constant that is worth encoding, and makes no bytes.
    All aliases of a buffer are planned together, since one that stays plain
    cancels the saving. With `--remarks-filter=crimp`, every other constant gets
    a remark saying why not.

    The arena may reach `max-arena` plus `arena-share` of the bytes that the
    plan saves. If no plan meets the budgets, nothing is planned.

    Plans form a ladder on which each rung saves more than the one below and
    needs more arena. The ladder does not depend on the arena budget, so a
    looser one never gives a worse plan.
  }];
  let options = [
    Option<"maxArena", "max-arena", "int64_t", "kUnlimitedArena",
           "The arena budget in bytes (default: none)">,
    Option<"arenaShare", "arena-share", "double", "0",
           "Arena bytes that each saved byte adds to the budget">,
    Option<"maxSlowdown", "max-slowdown", "double", "0",
           "The limit on the estimated slowdown (default: none)">,
    Option<"slicingBytes", "slicing-bytes", "int64_t", "0",
           "The code that slicing any layer adds to the firmware">,
    Option<"slack", "slack", "double", "0",
           "The share of the stored bytes to give up for less arena, and again for less time">,
    Option<"rung", "rung", "unsigned", "0",
           "How many of the best plans within the budgets to pass over">,
  ];
}

def ApplySpecPass : Crimp_Pass<"apply-spec"> {
  let summary = "Take the plan from a YAML spec";
  let description = [{
    Plans exactly the tensors that the spec selects. One that nothing reads, or
    whose buffer something plain shares, is left alone with a warning; any other
    that cannot be encoded as asked is an error.
  }];
  let options = [Option<"path", "file", "std::string", "", "The spec's path">];
}

def EncodePass : Crimp_Pass<"encode"> {
  let summary = "Replace each planned constant with a decode of encoded bytes";
  let description = [{
    Follows each constant's `plan`, and makes no choices. The decoded tensor
    keeps the constant's record. Equal ancillary data becomes one constant in
    each function. The plain bytes stay until `crimp-prune-buffers` runs.
  }];
}

def InsertDecodesPass : Crimp_Pass<"insert-decodes"> {
  let summary = "Give each consumer one decode, directly before it";
  let description = [{
    A decoded tensor lives only until the next operator, so one decode covers
    all that a consumer reads, and no two consumers share one. A function's
    return counts as a consumer. Idempotent; run it last.
  }];
}

def FoldDecodesPass : Crimp_Pass<"fold-decodes"> {
  let summary = "Turn decodes back into plain constants";
  let description = [{
    The inverse of `crimp-encode` and `crimp-insert-decodes`. Decodes of one
    stream become one constant.
  }];
}

def DedupeBuffersPass : Crimp_Pass<"dedupe-buffers"> {
  let summary = "Merge immutable buffers that hold the same bytes";
  let description = [{
    Of equal buffers the first stays, with the strictest of their alignments.
  }];
}

def PruneBuffersPass : Crimp_Pass<"prune-buffers"> {
  let summary = "Erase unused constants, and buffers that nothing refers to";
  let description = [{
    A buffer stays if any attribute of a remaining op names it, so those of
    metadata and named data do. A `crimp.keep` counts as a use of a constant.
  }];
}

#endif // CRIMP_PASSES_TD
