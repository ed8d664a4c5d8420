//===- CrimpAttrs.td - The crimp dialect and its attributes -*- tablegen -*-===//

#ifndef CRIMP_ATTRS_TD
#define CRIMP_ATTRS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

// The build writes it from crimp/Runtime/Codecs.def.
include "crimp/Dialect/Crimp/IR/Codecs.td"

def Crimp_Dialect : Dialect {
  let name = "crimp";
  let cppNamespace = "::crimp";
  let summary = "The weights of a finished model, and how they are stored";
  let description = [{
    Holds bytes, typed views of them, and decodes. The consumers, which are the
    operators that read them, stay in the dialect of the model's own format.

    The dialect also puts these attributes on other ops:

    | Attribute | On | Holds |
    |---|---|---|
    | `crimp.target` | The module | A `#crimp.target` |
    | `crimp.device` | The module | The name of the processor that costs are modelled for |
    | `crimp.segment_alignment` | The module | The alignment of each segment of the file |
    | `crimp.record` | An argument or a result | Its `#crimp.record` |
    | `crimp.origins` | A constant | Numbers that passes hand on to each constant that they make from it |
    | `crimp.quantized_type` | An argument or a result | The quantized type that it had in TOSA |
    | `crimp.constants` | A lowered function | The constants that `crimp.fetch` indexes |
    | `crimp.arena_bytes` | A lowered function | The size of its arena |
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
}

def Crimp_Codec
    : I32Enum<"Codec", "a way to encode a tensor", Crimp_CodecCases> {
  let cppNamespace = "::crimp";
}

class Crimp_Attr<string name, string attrMnemonic>
    : AttrDef<Crimp_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

def Crimp_RecordAttr : Crimp_Attr<"Record", "record"> {
  let summary = "What the source format says about one tensor";
  let description = [{
    A tensor without an `index` is new, and the exporter finds it a place.
    Values that share an index are versions of one piece of storage.

    ```mlir
    #crimp.record<index = 7, name = "conv/weights", fields = {has_rank = true}>
    ```
  }];
  let parameters = (ins
    OptionalParameter<"std::optional<int64_t>",
        "The tensor's place in its function">:$index,
    OptionalParameter<"::mlir::StringAttr", "Its name">:$name,
    OptionalParameter<"::mlir::DictionaryAttr",
        "The format's own fields, which core passes only carry">:$fields);
  let extraClassDeclaration = [{
    RecordAttr withIndex(std::optional<int64_t> index) const {
      return get(getContext(), index, getName(), getFields());
    }
    RecordAttr withName(::mlir::StringAttr name) const {
      return get(getContext(), getIndex(), name, getFields());
    }
    RecordAttr withFields(::mlir::DictionaryAttr fields) const {
      return get(getContext(), getIndex(), getName(),
                 fields && !fields.empty() ? fields : nullptr);
    }
  }];
}

def Crimp_ChannelsAttr : Crimp_Attr<"Channels", "channels"> {
  let summary = "How a decoder divides a tensor into channels";
  let description = [{
    LUT and prune depend on this; Huffman does not. The values are those that
    the runtime would see, even where no codec can use them.

    ```mlir
    #crimp.channels<axis = 3, count = 2, zero_points = [4, -1]>
    ```
  }];
  let parameters = (ins
    DefaultValuedParameter<"int64_t", "0", "The quantized axis">:$axis,
    DefaultValuedParameter<"int64_t", "1", "The number of channels">:$count,
    OptionalParameter<"::mlir::DenseI64ArrayAttr",
        "One for each channel; left out when all are zero">:$zero_points);
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static ChannelsAttr getSingle(::mlir::MLIRContext *context) {
      return get(context, 0, 1, nullptr);
    }
  }];
}

def Crimp_PlanAttr : Crimp_Attr<"Plan", "plan"> {
  let summary = "How a constant is to be encoded";
  let description = [{
    `crimp-plan` or `crimp-apply-spec` puts it on a `crimp.constant`, and
    `tfl-slice` and `crimp-encode` carry it out.

    ```mlir
    #crimp.plan<codec = lut, width = 4, per_channel = true>
    #crimp.plan<codec = huffman, table = 0, slice = 32>
    ```
  }];
  let parameters = (ins
    EnumParameter<Crimp_Codec>:$codec,
    DefaultValuedParameter<"unsigned", "0",
        "LUT: the bits of an index. Huffman: the least for the root">:$width,
    DefaultValuedParameter<"bool", "false",
        "LUT: whether each channel has a table of its own">:$per_channel,
    OptionalParameter<"std::optional<int64_t>",
        "Huffman: constants with the same number share a table">:$table,
    DefaultValuedParameter<"int64_t", "0",
        "The output channels to decode at a time; 0 for all">:$slice);
  let genVerifyDecl = 1;
}

def Crimp_CostsAttr : Crimp_Attr<"Costs", "costs"> {
  let summary = "What decoding costs on a target, beside the encoded bytes";
  let description = [{
    The planner charges these against each saving. Sizes are bytes of the file,
    and times are picoseconds.

    ```mlir
    #crimp.costs<tensor_bytes = 32, huffman_ps = 7000>
    ```
  }];
  let parameters = (ins
    DefaultValuedParameter<"int64_t", "0",
        "The record of a buffer">:$buffer_bytes,
    DefaultValuedParameter<"int64_t", "0",
        "The record of a tensor">:$tensor_bytes,
    DefaultValuedParameter<"int64_t", "0",
        "The record of a decode">:$decode_bytes,
    DefaultValuedParameter<"int64_t", "0",
        "Each pair of operands that a decode reads">:$pair_bytes,
    DefaultValuedParameter<"int64_t", "0",
        "Paid once, for having any decode">:$setup_bytes,
    DefaultValuedParameter<"int64_t", "0",
        "Decoding one element with a LUT">:$lut_ps,
    DefaultValuedParameter<"int64_t", "0",
        "Decoding one element with Huffman">:$huffman_ps,
    DefaultValuedParameter<"int64_t", "0",
        "Decoding one pruned element">:$prune_ps,
    DefaultValuedParameter<"int64_t", "0",
        "Following one link between Huffman tables">:$link_ps);
  let extraClassDeclaration = [{
    double getDecodeNanoseconds(Codec codec, int64_t elementCount,
                                double links) const;
  }];
}

def Crimp_TargetAttr : Crimp_Attr<"Target", "target"> {
  let summary = "The runtime that a module is compiled for";
  let description = [{
    Stands on the module as `crimp.target`. `crimp-set-target` fills it from a
    preset. With `byte_tables`, a LUT's width divides 8, and its table has a row
    for every value of a byte.

    ```mlir
    #crimp.target<name = "tflm", codecs = ["lut"], element_types = [i8, f32],
                  alignment = 16, costs = <tensor_bytes = 32>>
    ```
  }];
  let parameters = (ins
    AttrParameter<"::mlir::StringAttr",
        "The preset, which tells consumers what they may decode">:$name,
    AttrParameter<"::mlir::ArrayAttr", "The codecs that may be used">:$codecs,
    AttrParameter<"::mlir::ArrayAttr",
        "The element types that the runtime decodes">:$element_types,
    AttrParameter<"int64_t", "Of each stream and table, in bytes">:$alignment,
    Crimp_CostsAttr:$costs,
    DefaultValuedParameter<"bool", "false",
        "Whether the runtime looks up whole bytes">:$byte_tables);
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kAttrName = "crimp.target";

    /// Null if there is no such preset.
    static TargetAttr getPreset(::mlir::MLIRContext *context,
                                ::llvm::StringRef name);
    /// The target of the module that is or holds `op`; null if it has none.
    static TargetAttr lookup(::mlir::Operation *op);

    bool supportsLutWidth(unsigned width) const;
    bool supports(Codec codec) const;
    bool supports(::mlir::Type elementType) const;
  }];
}

#endif // CRIMP_ATTRS_TD
