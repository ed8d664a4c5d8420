//===- TFLiteOps.td - A thin carrier for TFLite graphs -----*- tablegen -*-===//

#ifndef CRIMP_TFLITE_OPS_TD
#define CRIMP_TFLITE_OPS_TD

include "crimp/Dialect/Crimp/IR/CrimpAttrs.td"
include "crimp/Dialect/Crimp/IR/CrimpInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def TFLite_Dialect : Dialect {
  let name = "tfl";
  let cppNamespace = "::crimp::tfl";
  let summary = "Carries a TFLite model without interpreting it";
  let description = [{
    Each subgraph is a `func.func`, in the order of the file. Whatever the IR
    does not express stays in a dictionary of fields under the schema's names:
    on a tensor's record, on these ops, and as `tfl.fields` on a function, a
    buffer or a decode. A buffer marked `tfl.outside` lies after the FlatBuffer.
  }];
  let dependentDialects = ["::crimp::CrimpDialect"];
  let useDefaultTypePrinterParser = 1;
}

def TFL_ElementType : TypeDef<TFLite_Dialect, "Element"> {
  let mnemonic = "element";
  let summary = "An element type that MLIR lacks, by its code in the schema";
  let description = [{
    crimp carries a tensor of such a type, and never encodes it.

    ```mlir
    tensor<4x!tfl.element<5>>  // strings
    ```
  }];
  let parameters = (ins
    TypeParameter<"int64_t", "A value of the schema's TensorType">:$code);
  let assemblyFormat = "`<` $code `>`";
}

class TFL_Op<string mnemonic, list<Trait> traits = []>
    : Op<TFLite_Dialect, mnemonic, traits>;

def TFL_ModelOp : TFL_Op<"model", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "The fields of the model itself";
  let description = [{
    It is an op, not a module attribute, so that the buffers of metadata stay
    alive. `trailer` is whatever followed the model in its file. With
    `zip_offset` it is a zip archive whose offsets assume that it starts there.

    ```mlir
    tfl.model {version = 3, metadata_buffer = [@b4]}
    ```
  }];
  let arguments = (ins
    DictionaryAttr:$fields,
    OptionalAttr<ElementsAttr>:$trailer,
    OptionalAttr<I64Attr>:$zip_offset);
  let assemblyFormat = [{
    $fields (`trailer` $trailer^)? (`zip_offset` $zip_offset^)?
    attr-dict-with-keyword
  }];
}

def TFL_OperatorOp : TFL_Op<"op", [AttrSizedOperandSegments, Crimp_RecordArray,
    DeclareOpInterfaceMethods<Crimp_ConsumerOpInterface>]> {
  let summary = "One operator";
  let description = [{
    Its effects are unknown, so nothing may merge, move or delete it. `code` is
    the name of a builtin operator or, with `custom`, a custom code. `records`
    has one entry for each result, and `fields` holds the operator's options.

    ```mlir
    %y = tfl.op "FULLY_CONNECTED"(%x, %w, %none)
           : (tensor<1x8xi8>, tensor<4x8xi8>, none) -> tensor<1x4xi8>
    ```
  }];
  let arguments = (ins
    StrAttr:$code,
    UnitAttr:$custom,
    Variadic<AnyTypeOf<[AnyRankedTensor, NoneType]>>:$inputs,
    Variadic<AnyTypeOf<[AnyRankedTensor, NoneType]>>:$intermediates,
    OptionalAttr<TypedArrayAttrBase<Crimp_RecordAttr, "records">>:$records,
    OptionalAttr<DictionaryAttr>:$fields);
  let results = (outs Variadic<AnyTypeOf<[AnyRankedTensor, NoneType]>>:$outputs);
  let assemblyFormat = [{
    (`custom` $custom^)? $code `` `(` $inputs `)`
    (`intermediates` `(` $intermediates^ `:` type($intermediates) `)`)?
    oilist(`records` $records | `fields` $fields)
    attr-dict `:` functional-type($inputs, $outputs)
  }];
  let extraClassDeclaration = [{
    bool is(::llvm::ArrayRef<::llvm::StringRef> builtins) {
      return !getCustom() && ::llvm::is_contained(builtins, getCode());
    }
    /// Null if the operand is absent or beyond the last.
    ::mlir::TypedValue<::mlir::RankedTensorType> getInput(unsigned position);
    ::mlir::TypedValue<::mlir::RankedTensorType> getOutput(unsigned position);
    ::crimp::Fields getOptions();
  }];
}

def TFL_TensorOp : TFL_Op<"tensor", [Crimp_RecordOpInterface]> {
  let summary = "A tensor that no operator has written and no buffer fills";
  let description = [{
    A variable, a kernel's scratch space, or an entry that nothing uses.

    ```mlir
    %state = tfl.tensor record <fields = {is_variable = true}> : tensor<1x20xi16>
    ```
  }];
  let arguments = (ins OptionalAttr<Crimp_RecordAttr>:$record);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "(`record` $record^)? attr-dict `:` type($result)";
}

def TFL_AbsentOp : TFL_Op<"absent", [Pure]> {
  let summary = "An optional operand that is left out";
  let description = [{
    Stands for the tensor index -1, as in a layer with no bias.

    ```mlir
    %none = tfl.absent
    ```
  }];
  let results = (outs NoneType:$result);
  let assemblyFormat = "attr-dict";
}

#endif // CRIMP_TFLITE_OPS_TD
