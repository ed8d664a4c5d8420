//===- Passes.td - From layers to kernel calls -------------*- tablegen -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_PASSES_TD
#define CRIMP_DIALECT_LAYER_INTERNAL_PASSES_TD

include "mlir/Pass/PassBase.td"

class Layer_Pass<string name> : Pass<"layer-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = ["::crimp::layer::LayerDialect"];
}

def SimplifyPass : Layer_Pass<"simplify"> {
  let summary = "Fold glue into its neighbours, without changing a bit";
  let description = [{
    Padding and cropping become part of the next window. Tables are composed, and one
    that only clamps becomes the range of the layer before it. A function of one
    tensor and a scalar, or of two tables of one tensor, becomes a table. A sum
    becomes linear if that gives the same result for all 65,536 pairs. A
    convolution over its whole input becomes dense, and one along a single row
    is turned to run down a column, so that it can be streamed.
  }];
}

def PruneChannelsPass : Layer_Pass<"prune-channels"> {
  let summary = "Drop the channels that are constant or unread";
  let description = [{
    Bounds each channel's values. One that can take only one is folded into the
    bias of its readers, unless padding makes that value differ at the edges.
    Channels that no weight reads are then removed from the layers that make
    them. A channel with only one step left gets a scale that the tuned kernels
    take.
  }];
}

def LegalizePass : Layer_Pass<"legalize"> {
  let summary = "Add the copies that the kernels rely on";
  let description = [{
    Repeats an operand whose broadcast no kernel follows, and the channels of a
    depthwise layer with a multiplier. Moves a constant into the arena if it is
    an output, or the input of a kernel that reads whole words.
  }];
}

def PlanPass : Layer_Pass<"plan"> {
  let summary = "Choose each layer's codec, tile and stage";
  let description = [{
    Writes `kernel`, `tile` and `layer.stage` on the layers, and a `plan` on the
    weights that are to be encoded. Costs are those of the module's
    `crimp.device`. If no plan meets the budgets, it takes the closest.
  }];
  let options = [
    Option<"goal", "optimize", "Goal", "Goal::Balanced", "What to favour",
           "getGoalValues()">,
    Option<"maxFlash", "max-flash", "int64_t", "0", "In bytes; 0 for no limit">,
    Option<"maxRam", "max-ram", "int64_t", "0", "In bytes; 0 for no limit">,
  ];
}

def LayOutWeightsPass : Layer_Pass<"lay-out-weights"> {
  let summary = "Store weights in the order that their kernel reads them";
  let description = [{
    Also folds the input's zero point into the bias, for the kernels that then
    need not subtract it. Floats that are to be coded are split into a plane of
    bytes and a rest.
  }];
}

def FuseDecodesPass : Layer_Pass<"fuse-decodes"> {
  let summary = "Let each layer decode its own weights, a tile at a time";
  let description = [{
    A layer whose weights come from a `crimp.decode` takes that decode's stream
    and tables instead. Its kernel must be one that reads the codec.
  }];
}

def PlacePass : Layer_Pass<"place"> {
  let summary = "Give each tensor, ring and scratch its offset in the arena";
  let description = [{
    A stage's result may overwrite the rows of its input that are finished with.
  }];
}

#endif // CRIMP_DIALECT_LAYER_INTERNAL_PASSES_TD
