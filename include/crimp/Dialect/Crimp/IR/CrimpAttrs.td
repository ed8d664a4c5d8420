//===- CrimpAttrs.td - The crimp dialect and its attributes -*- tablegen -*-===//

#ifndef CRIMP_ATTRS_TD
#define CRIMP_ATTRS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

def Crimp_Dialect : Dialect {
  let name = "crimp";
  let cppNamespace = "::crimp";
  let summary = "The weights of a finished model, and how they are stored";
  let description = [{
    Holds bytes, typed views of them, and decodes. The consumers stay in the
    dialect of the model's own format.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
}

def Crimp_Codec : I32Enum<"Codec", "a way to encode a tensor", [
    I32EnumCase<"Lut", 0, "lut">,
    I32EnumCase<"Huffman", 1, "huffman">,
    I32EnumCase<"Prune", 2, "prune">,
    I32EnumCase<"Float", 128, "float">]> {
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
    `index` is the tensor's place in its function; a tensor without one is new,
    and the exporter finds it a place. Values that share an index are versions
    of one piece of storage. `fields` belongs to the format, and the core passes
    only carry it.

    ```mlir
    #crimp.record<index = 7, name = "conv/weights", fields = {has_rank = true}>
    ```
  }];
  let parameters = (ins
    OptionalParameter<"std::optional<int64_t>">:$index,
    OptionalParameter<"::mlir::StringAttr">:$name,
    OptionalParameter<"::mlir::DictionaryAttr">:$fields);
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
    LUT and prune depend on this; Huffman does not. `zero_points` has one entry
    for each channel, or is left out when all are zero. The values are those
    that the runtime would see, even where no codec can use them.

    ```mlir
    #crimp.channels<axis = 3, count = 2, zero_points = [4, -1]>
    ```
  }];
  let parameters = (ins
    DefaultValuedParameter<"int64_t", "0">:$axis,
    DefaultValuedParameter<"int64_t", "1">:$count,
    OptionalParameter<"::mlir::DenseI64ArrayAttr">:$zero_points);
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
    For LUT, `width` is that of an index, and `per_channel` gives each channel a
    table. For Huffman, `width` is the least that the root table may have, and
    constants with the same `table` share one. A non-zero `slice` asks that the
    consumer be cut so that this many output channels are decoded at a time.

    ```mlir
    #crimp.plan<codec = lut, width = 4, per_channel = true>
    #crimp.plan<codec = huffman, table = 0, slice = 32>
    ```
  }];
  let parameters = (ins
    EnumParameter<Crimp_Codec>:$codec,
    DefaultValuedParameter<"unsigned", "0">:$width,
    DefaultValuedParameter<"bool", "false">:$per_channel,
    OptionalParameter<"std::optional<int64_t>">:$table,
    DefaultValuedParameter<"int64_t", "0">:$slice);
  let genVerifyDecl = 1;
}

def Crimp_CostsAttr : Crimp_Attr<"Costs", "costs"> {
  let summary = "What decoding costs on a target, beside the encoded bytes";
  let description = [{
    File bytes for the record of a buffer, of a tensor, of a decode, of each
    pair that a decode reads, and once for having any decode; then picoseconds
    to decode one element with each codec, and to follow one link between
    Huffman tables.
  }];
  let parameters = (ins
    DefaultValuedParameter<"int64_t", "0">:$buffer_bytes,
    DefaultValuedParameter<"int64_t", "0">:$tensor_bytes,
    DefaultValuedParameter<"int64_t", "0">:$decode_bytes,
    DefaultValuedParameter<"int64_t", "0">:$pair_bytes,
    DefaultValuedParameter<"int64_t", "0">:$setup_bytes,
    DefaultValuedParameter<"int64_t", "0">:$lut_ps,
    DefaultValuedParameter<"int64_t", "0">:$huffman_ps,
    DefaultValuedParameter<"int64_t", "0">:$prune_ps,
    DefaultValuedParameter<"int64_t", "0">:$link_ps);
  let extraClassDeclaration = [{
    double getDecodeNanoseconds(Codec codec, int64_t elementCount,
                                double links) const;
  }];
}

def Crimp_TargetAttr : Crimp_Attr<"Target", "target"> {
  let summary = "The runtime that a module is compiled for";
  let description = [{
    Stands on the module as `crimp.target`. `crimp-set-target` fills it from a
    preset. Consumers use `name` to say which operands may be decoded. With
    `byte_tables`, the runtime looks up whole bytes: a LUT's width divides 8, and
    its table has a row for every byte.

    ```mlir
    #crimp.target<name = "tflm", codecs = ["lut"], element_types = [i8, f32],
                  alignment = 16, costs = <tensor_bytes = 32>>
    ```
  }];
  let parameters = (ins
    "::mlir::StringAttr":$name,
    "::mlir::ArrayAttr":$codecs,
    "::mlir::ArrayAttr":$element_types,
    "int64_t":$alignment,
    Crimp_CostsAttr:$costs,
    DefaultValuedParameter<"bool", "false">:$byte_tables);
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
