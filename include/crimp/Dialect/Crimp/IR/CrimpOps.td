//===- CrimpOps.td - The operations of the crimp dialect ---*- tablegen -*-===//

#ifndef CRIMP_OPS_TD
#define CRIMP_OPS_TD

include "crimp/Dialect/Crimp/IR/CrimpAttrs.td"
include "crimp/Dialect/Crimp/IR/CrimpInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Crimp_Op<string mnemonic, list<Trait> traits = []>
    : Op<Crimp_Dialect, mnemonic, traits>;

def Crimp_BufferOp : Crimp_Op<"buffer",
    [Symbol, HasParent<"::mlir::ModuleOp">]> {
  let summary = "Bytes that the output file stores";
  let description = [{
    A private symbol that holds bytes. Importers give them as a resource over
    the mapped input; `dense` is accepted too. A `mutable` buffer is one that
    something writes to, so it is never merged or encoded. Nor is an `external`
    one, whose bytes lie under a key in another file.

    ```mlir
    crimp.buffer @w align 16 = dense<[5, -3, 5, 0]> : tensor<4xi8>
    crimp.buffer @e align 16 external "linear.weight" size 4096
    ```
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    ConfinedAttr<I64Attr, [IntPositive]>:$alignment,
    OptionalAttr<ElementsAttr>:$data,
    UnitAttr:$is_mutable,
    OptionalAttr<StrAttr>:$key,
    OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$external_size);
  let assemblyFormat = [{
    $sym_name (`mutable` $is_mutable^)? `align` $alignment (`=` $data^)?
    (`external` $key^ `size` $external_size)? attr-dict
  }];
  let builders = [
    OpBuilder<(ins "::llvm::StringRef":$name, "uint64_t":$alignment,
                   "::mlir::ElementsAttr":$data), [{
      build($_builder, $_state, name, alignment, data, false, {}, {});
    }]>,
  ];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// Empty if the buffer is external.
    ::llvm::ArrayRef<uint8_t> getBytes();
    uint64_t getSize() { return getExternalSize().value_or(getBytes().size()); }

    ::mlir::SymbolTable::Visibility getVisibility() {
      return ::mlir::SymbolTable::Visibility::Private;
    }
    bool isPrivate() { return true; }
    bool isPublic() { return false; }
  }];
}

def Crimp_ConstantOp : Crimp_Op<"constant", [Pure, Crimp_RecordOpInterface,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "A typed view of a buffer";
  let description = [{
    Several constants may alias one buffer. The buffer holds exactly the
    elements of the type, unless the view is `opaque`, as that of a sparse or
    string tensor is. `crimp-plan` and `crimp-apply-spec` leave either a `plan`
    or the reason why the constant was `skipped`.

    ```mlir
    %w = crimp.constant @w record <index = 1, name = "w">
           channels <count = 2> plan <codec = huffman> : tensor<2x2xi8>
    ```
  }];
  let arguments = (ins
    FlatSymbolRefAttr:$buffer,
    OptionalAttr<Crimp_RecordAttr>:$record,
    OptionalAttr<Crimp_ChannelsAttr>:$channels,
    OptionalAttr<Crimp_PlanAttr>:$plan,
    OptionalAttr<StrAttr>:$skipped,
    UnitAttr:$opaque);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $buffer (`opaque` $opaque^)? (`record` $record^)? (`channels` $channels^)?
    (`plan` $plan^)? (`skipped` $skipped^)? attr-dict `:` type($result)
  }];
  let builders = [
    OpBuilder<(ins "::mlir::RankedTensorType":$type, "BufferOp":$buffer,
                   "RecordAttr":$record,
                   CArg<"ChannelsAttr", "nullptr">:$channels)>,
  ];
  let extraClassDeclaration = [{
    ChannelsAttr getChannelsOrSingle();
  }];
}

def Crimp_DecodeOp : Crimp_Op<"decode", [Crimp_RecordArray]> {
  let summary = "Rebuilds tensors from their encoded form, at run time";
  let description = [{
    Result `k` comes from operand `2k`, the stream, and operand `2k + 1`, the
    ancillary data, which names the codec and holds its tables. `channels` and
    `records` have one entry for each result.

    The results have an allocate effect. That keeps CSE from merging two equal
    decodes and LICM from hoisting one out of a loop, either of which would keep
    a tensor alive for longer than a runtime allows, while an unused decode can
    still be erased. Standing directly before the consumer is not an invariant
    of the op: `crimp-insert-decodes` establishes it and exporters check it.

    ```mlir
    %w = crimp.decode(%stream, %table) channels [#crimp.channels<count = 2>]
           : (tensor<4xui8>, tensor<24xui8>) -> tensor<2x3xi8>
    ```
  }];
  let arguments = (ins
    Variadic<AnyRankedTensor>:$inputs,
    OptionalAttr<TypedArrayAttrBase<Crimp_ChannelsAttr, "channels">>:$channels,
    OptionalAttr<TypedArrayAttrBase<Crimp_RecordAttr, "records">>:$records);
  let results = (outs
    Res<Variadic<AnyStaticShapeTensor>, "", [MemAlloc]>:$outputs);
  let assemblyFormat = [{
    `(` $inputs `)` oilist(`channels` $channels | `records` $records)
    attr-dict `:` functional-type($inputs, $outputs)
  }];
  let hasVerifier = 1;
  let builders = [OpBuilder<(ins "::llvm::ArrayRef<DecodedTensor>":$tensors)>];
  let extraClassDeclaration = [{
    DecodedTensor getTensor(unsigned result);
  }];
}

def Crimp_FetchOp : Crimp_Op<"fetch", [OptionalTypesMatchWith<
    "the scratch has the type of the result", "result", "scratch", "$_self">]> {
  let summary = "Asks crimp's runtime for the elements of a constant";
  let description = [{
    `convert-crimp-to-memref` turns each constant and decoded tensor into one.
    `index` selects from the `crimp.constants` of the enclosing function. An
    encoded constant needs `scratch`, an allocation of its own. The result is
    read-only, and is either that scratch or memory that the runtime holds.

    ```mlir
    %scratch = memref.alloc() : memref<2x3xi8>
    %w = crimp.fetch 0 into %scratch : memref<2x3xi8>
    ```
  }];
  let arguments = (ins
    ConfinedAttr<I32Attr, [IntNonNegative]>:$index,
    Arg<Optional<AnyStaticShapeMemRef>, "", [MemWrite]>:$scratch);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = "$index (`into` $scratch^)? attr-dict `:` type($result)";
}

def Crimp_FetchPartOp : Crimp_Op<"fetch_part",
    [AllElementTypesMatch<["scratch", "result"]>]> {
  let summary = "Asks crimp's runtime for some elements of an encoded constant";
  let description = [{
    As `crimp.fetch`, for the elements from `first` on. Parts may come in any
    order, but only ascending ones share a pass over the stream. A stream can be
    entered only every so many elements, so `scratch` may have to be longer than
    the result.

    ```mlir
    %scratch = memref.alloc() : memref<64xi8>
    %tile = crimp.fetch_part 0 from %first into %scratch
              : memref<64xi8> -> memref<64xi8>
    ```
  }];
  let arguments = (ins
    ConfinedAttr<I32Attr, [IntNonNegative]>:$index,
    Index:$first,
    Arg<AnyStaticShapeMemRef, "", [MemWrite]>:$scratch);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = [{
    $index `from` $first `into` $scratch attr-dict
    `:` type($scratch) `->` type($result)
  }];
}

def Crimp_NamedDataOp : Crimp_Op<"named_data", [HasParent<"::mlir::ModuleOp">,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Bytes that a runtime looks up by key";
  let description = [{
    An entry of a data file, or of a program's named data. It keeps its buffer
    from being pruned. Many keys may share a buffer, each with its own `layout`;
    the buffer's offset in the file then meets all of their alignments, and the
    module's `crimp.segment_alignment`. No alignment need be a power of two.

    ```mlir
    crimp.named_data "bias" = @b align 48
      layout {scalar_type = 6, sizes = array<i32: 4>, dim_order = array<i8: 0>}
    ```
  }];
  let arguments = (ins
    StrAttr:$key,
    FlatSymbolRefAttr:$buffer,
    ConfinedAttr<I64Attr, [IntPositive]>:$alignment,
    OptionalAttr<DictionaryAttr>:$layout);
  let assemblyFormat = [{
    $key `=` $buffer `align` $alignment (`layout` $layout^)? attr-dict-with-keyword
  }];
}

def Crimp_KeepOp : Crimp_Op<"keep"> {
  let summary = "Keeps a tensor that nothing reads";
  let description = [{
    Formats refer to tensors by index from outside the graph, as TFLite does to
    block-wise scales. This op is the root that saves such a tensor from
    dead-code elimination.

    ```mlir
    crimp.keep %scales : tensor<64xf16>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$tensor);
  let assemblyFormat = "$tensor attr-dict `:` type($tensor)";
}

#endif // CRIMP_OPS_TD
