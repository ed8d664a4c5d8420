//===- ExecuTorchOps.td - A thin carrier for programs ------*- tablegen -*-===//

#ifndef CRIMP_EXECUTORCH_OPS_TD
#define CRIMP_EXECUTORCH_OPS_TD

include "crimp/Dialect/Crimp/IR/CrimpInterfaces.td"
include "mlir/IR/OpBase.td"

def ExecuTorch_Dialect : Dialect {
  let name = "et";
  let cppNamespace = "::crimp::et";
  let summary = "Carries an ExecuTorch program without interpreting it";
  let description = [{
    A method is a register machine whose memory is already assigned, so it is
    not forced into SSA. It is a `func.func` whose `et.fields` hold its table of
    values, and whose instructions name values by index. Only constants are SSA
    values: each leaves a null in the table, and has its tensor's fields in its
    record. Other bytes are named by a `buffer` field in place of an index.

    An external buffer's `et.layout` is the layout that its key must have. In a
    data file, the module's `et.functions` lists the keys that each function
    needs.
  }];
  let dependentDialects = ["::crimp::CrimpDialect"];
}

class ET_Op<string mnemonic, list<Trait> traits = []>
    : Op<ExecuTorch_Dialect, mnemonic, traits>;

def ET_ProgramOp : ET_Op<"program", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "The fields of the program itself";
  let description = [{
    Holds what is left of the schema's `Program` once its methods and its data
    have become ops. The module of a data file has none.

    ```mlir
    et.program {}
    ```
  }];
  let arguments = (ins DictionaryAttr:$fields);
  let assemblyFormat = "$fields attr-dict-with-keyword";
}

def ET_ChainOp : ET_Op<"chain"> {
  let summary = "Starts a chain, which runs up to the next";
  let description = [{
    A chain is one of a method's lists of instructions. It takes the
    instructions and labels up to the next `et.chain`, or the method's end.

    ```mlir
    et.chain {inputs = array<i32: 1>, outputs = array<i32: 2>}
    ```
  }];
  let arguments = (ins DictionaryAttr:$fields);
  let assemblyFormat = "$fields attr-dict-with-keyword";
}

def ET_LabelOp : ET_Op<"label"> {
  let summary = "A place that jumps in the same chain go to";
  let description = [{
    A jump's `destination_instruction` holds the label's `id`. What is inserted
    before an instruction thus lands after the label, and runs on every path.

    ```mlir
    et.label 4
    ```
  }];
  let arguments = (ins I64Attr:$id);
  let assemblyFormat = "$id attr-dict";
}

def ET_InstructionOp : ET_Op<"instruction",
    [DeclareOpInterfaceMethods<Crimp_ConsumerOpInterface>]> {
  let summary = "One instruction";
  let description = [{
    `kind` is the name of its table in the schema. The operands are the constants
    that it reads, directly or through a list, and `slots` gives their indices
    among the values. `callee` repeats a kernel's name, and `frames` is the
    instruction's stack trace.

    ```mlir
    et.instruction "KernelCall" {args = array<i32: 1, 0, 2, 2>}
      callee "aten::mm.out" reads [0](%w : tensor<4x4xf32>)
    ```
  }];
  let arguments = (ins
    StrAttr:$kind,
    DictionaryAttr:$fields,
    OptionalAttr<StrAttr>:$callee,
    Variadic<AnyRankedTensor>:$constants,
    OptionalAttr<DenseI32ArrayAttr>:$slots,
    OptionalAttr<DictionaryAttr>:$frames);
  let assemblyFormat = [{
    $kind $fields (`callee` $callee^)?
    (`reads` $slots^ `` `(` $constants `:` type($constants) `)`)?
    (`frames` $frames^)? attr-dict-with-keyword
  }];
  let hasVerifier = 1;
}

def ET_ExposeOp : ET_Op<"expose",
    [DeclareOpInterfaceMethods<Crimp_ConsumerOpInterface>]> {
  let summary = "Marks a constant that the method's caller can see";
  let description = [{
    The constant is an input or an output of the method. It must outlive the
    scratch memory of a decode, so this consumer refuses to have it encoded.

    ```mlir
    et.expose %w : tensor<4x4xf32>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$constant);
  let assemblyFormat = "$constant attr-dict `:` type($constant)";
}

#endif // CRIMP_EXECUTORCH_OPS_TD
