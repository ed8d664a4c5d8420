//===- Passes.td - From TOSA and crimp to LLVM -------------*- tablegen -*-===//

#ifndef CRIMP_CONVERSION_CRIMPTOLLVM_PASSES_TD
#define CRIMP_CONVERSION_CRIMPTOLLVM_PASSES_TD

include "mlir/Pass/PassBase.td"

def LocateInFilePass : Pass<"crimp-locate-in-file", "::mlir::ModuleOp"> {
  let summary = "Add a file's name to each location that has none";
  let description = [{
    Bytecode may hold no positions, and an error must still name the file.
  }];
  let options = [Option<"path", "file", "std::string", "", "The file's path">];
}

def SelectFunctionPass : Pass<"crimp-select-function", "::mlir::ModuleOp"> {
  let summary = "Make one function public, and all the others private";
  let description = [{
    `crimp-inline` then leaves only that function.
  }];
  let options = [Option<"chosen", "name", "std::string", "", "Its name">];
}

def FixShapesPass : Pass<"crimp-fix-shapes", "::mlir::func::FuncOp"> {
  let summary = "Give a dynamic batch a size, and infer the other shapes";
  let description = [{
    Sets the first axis of each argument where it is dynamic. Without `batch`,
    only a model that was converted from TFLite gets one, of 1, with a warning.
  }];
  let options = [Option<"batch", "batch", "int64_t", "0", "The batch size">];
  let dependentDialects = ["::mlir::tensor::TensorDialect",
                           "::mlir::tosa::TosaDialect"];
}

def CheckCompilablePass : Pass<"crimp-check-compilable", "::mlir::ModuleOp"> {
  let summary = "Refuse what cannot be lowered, at its location";
  let description = [{
    Upstream's lowerings crash on some valid TOSA, so this pass runs first. It
    refuses dynamic shapes, calls, unsupported operators and element types,
    parameters that are not constants, and forms that upstream would get wrong.
  }];
}

def CheckIndicesPass : Pass<"crimp-check-indices", "::mlir::func::FuncOp"> {
  let summary = "Assert that each index lies inside its tensor";
  let description = [{
    Puts a `cf.assert` before gathers, scatters, and those ops of the `tensor`
    dialect that take a position at run time. Where one fails, the compiled
    function returns, and its caller gets `CrimpIndexOutOfRange`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::cf::ControlFlowDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect"];
}

def PrepareTosaPass : Pass<"crimp-prepare-tosa", "::mlir::func::FuncOp"> {
  let summary = "Rewrite what upstream would lower wrongly, and lower regions";
  let description = [{
    Puts a few operators in equivalent forms that `tosa-to-linalg` gets right,
    and turns branches, loops and scatters into `scf`. It takes what
    `crimp-check-compilable` accepts. Nothing may fold its result before
    `tosa-to-linalg` has run.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect"];
}

def StartFromInfinityPass
    : Pass<"crimp-start-from-infinity", "::mlir::func::FuncOp"> {
  let summary = "Let a maximum or a minimum be infinite";
  let description = [{
    `tosa-to-linalg` starts reductions and pools from the largest finite number,
    so the maximum of a row of -inf is finite. This pass must follow it at once,
    while each operator still has a constant of its own.
  }];
}

def NarrowScalesPass : Pass<"crimp-narrow-scales", "::mlir::func::FuncOp"> {
  let summary = "Lower rescales that need only the high word of their product";
  let description = [{
    Most of them shift by 32 bits or more. `tosa-to-arith` would do that in 64
    bits, which few vector units can. The results are the same.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def SplitStagesPass : Pass<"crimp-split-stages", "::mlir::ModuleOp"> {
  let summary = "Cut each public function into stages of about equal cost";
  let description = [{
    Each stage becomes a private function with its own copy of the constants
    that it reads, and the original calls them in order. Each argument goes to
    one stage, and the last stage returns all the results.
  }];
  let options = [Option<"count", "count", "unsigned", "2", "How many stages">];
}

def TileAndFusePass : Pass<"crimp-tile-and-fuse", "::mlir::ModuleOp"> {
  let summary = "Compute convolutions, products and pools a tile at a time";
  let description = [{
    Each becomes loops over tiles of its result, in which its padding, its bias
    and the elementwise operators after it are applied too. So neither a padded
    input nor the wide sums are ever whole.

    Constant weights of a product are packed in the order in which the loops read
    them, and encoded again in the same way. They are then decoded a tile of
    output channels at a time. Other weights are packed at run time.
  }];
  let options = [
    Option<"vectorBits", "vector-bits", "unsigned", "128",
           "The width of the processor's vectors; 0 if it has none">,
    Option<"dot", "dot", "::crimp::DotProduct", "::crimp::DotProduct::None",
           "The dot-product instructions to use",
           "::crimp::getDotProductValues()">,
  ];
  let dependentDialects = ["::mlir::affine::AffineDialect",
                           "::mlir::arith::ArithDialect",
                           "::crimp::CrimpDialect",
                           "::mlir::linalg::LinalgDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect",
                           "::mlir::ub::UBDialect",
                           "::mlir::vector::VectorDialect"];
}

def FuseElementwisePass : Pass<"crimp-fuse-elementwise", "::mlir::func::FuncOp"> {
  let summary = "Fuse elementwise operators, but keep their weights apart";
  let description = [{
    Fusion saves activations. An operator that reads weights, unless they are
    far smaller than its result, is not fused into the next one, or a chain of
    them would need all its weights at once.
  }];
}

def ConvertCrimpToMemRefPass
    : Pass<"convert-crimp-to-memref", "::mlir::ModuleOp"> {
  let summary = "Take constants from the runtime, and tensors from the caller";
  let description = [{
    Each constant becomes a `crimp.fetch`, and each decoded tensor a fetch into
    an allocation of its own; a shared one would miscompile under fusion. A
    function lists what it fetches in `crimp.constants`. It takes its inputs and
    then its outputs as buffers, and returns nothing. Each tile of packed weights
    becomes a `crimp.fetch_part`.
  }];
  let dependentDialects = ["::crimp::CrimpDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::memref::MemRefDialect"];
}

def BufferizePass : Pass<"crimp-bufferize", "::mlir::ModuleOp"> {
  let summary = "Bufferize, with copies that need no hosted library";
  let description = [{
    Runs One-Shot Bufferize, and copies with `linalg.copy`, since a strided
    `memref.copy` would call MLIR's runner library.
  }];
  let dependentDialects = ["::mlir::bufferization::BufferizationDialect",
                           "::mlir::linalg::LinalgDialect",
                           "::mlir::memref::MemRefDialect"];
}

def CopyCarriedBuffersPass
    : Pass<"crimp-copy-carried-buffers", "::mlir::func::FuncOp"> {
  let summary = "Keep allocations from leaving their branch or iteration";
  let description = [{
    In an arena, each iteration gets the same memory, and would overwrite what
    the last one yielded. So what `scf.if` and `scf.while` yield is copied to
    buffers that are allocated outside them.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect",
                           "::mlir::memref::MemRefDialect"];
}

def OutlineKernelsPass : Pass<"crimp-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Move each Linalg operator, or nest of tiles, to its own function";
  let description = [{
    Once all buffers lie in one arena, LLVM cannot tell that they are apart.
    A kernel's `noalias` arguments tell it, which lets it keep sums in registers
    and vectorize.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def PlanArenaPass : Pass<"crimp-plan-arena", "::mlir::func::FuncOp"> {
  let summary = "Place every allocation in one block that the caller owns";
  let description = [{
    A public function takes the arena as its first argument, and states its size
    in `crimp.arena_bytes`. Allocations that are never live together overlap.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::crimp::CrimpDialect"];
}

def ConvertCrimpToLLVMPass : Pass<"convert-crimp-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lower fetches, and all the dialects around them, to LLVM";
  let description = [{
    A public function takes a `CrimpCall` first, and a fetch calls the runtime
    through it, as does a `cf.assert` that fails. Buffers are passed as bare pointers. The `crimp.buffer` ops are
    erased, since the weights file holds their bytes.
  }];
  let options = [
    Option<"indexBitwidth", "index-bitwidth", "unsigned", "64",
           "The width of the target's pointers">,
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // CRIMP_CONVERSION_CRIMPTOLLVM_PASSES_TD
