//===- Passes.td - Rewrites that only ExecuTorch needs -----*- tablegen -*-===//

#ifndef CRIMP_EXECUTORCH_PASSES_TD
#define CRIMP_EXECUTORCH_PASSES_TD

include "mlir/Pass/PassBase.td"

class ET_Pass<string name> : Pass<"et-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = ["::crimp::et::ExecuTorchDialect"];
}

def LowerDecodesPass : ET_Pass<"lower-decodes"> {
  let summary = "Turn LUT decodes into look-ups that the stock runtime has";
  let description = [{
    `aten::_to_copy` widens the packed bytes to indices, and `aten::embedding`
    copies, for each, a row that holds the values which the byte stands for. The
    weight becomes a planned tensor at the address of the result. Consumers
    reuse the same scratch space, which lies past all other planned memory.

    An embedding table is not decoded whole. Its packed rows are looked up
    first, and `aten::view_copy` moves their values to the reader's result.
  }];
}

def FoldLookupsPass : ET_Pass<"fold-lookups"> {
  let summary = "Turn the look-ups of et-lower-decodes back into constants";
  let description = [{
    Folds a method only if each look-up runs directly before its reader, in
    memory that nothing else uses. Other methods stay as they are.
  }];
}

def PruneValuesPass : ET_Pass<"prune-values"> {
  let summary = "Replace constants that nothing reads with nulls";
  let description = [{
    An exporter leaves such a value behind for each weight that is only read
    through a view, and it would keep the plain bytes in the file.
  }];
}

def SetLayoutPass : ET_Pass<"set-layout"> {
  let summary = "Set alignments and where delegates' blobs go";
  let description = [{
    Only records the alignments, from which the exporter derives offsets. An
    alignment of 0 keeps what the module has.
  }];
  let options = [
    Option<"segmentAlignment", "segment-alignment", "int64_t", "0",
           "Of every segment">,
    Option<"constantAlignment", "constant-alignment", "int64_t", "0",
           "Of every constant; a power of two">,
    Option<"delegateAlignment", "delegate-alignment", "int64_t", "0",
           "Of blobs inside the FlatBuffer; a power of two">,
    Option<"extractDelegates", "extract-delegate-segments", "bool", "false",
           "Move blobs to segments, which the runtime can free">,
  ];
}

#endif // CRIMP_EXECUTORCH_PASSES_TD
