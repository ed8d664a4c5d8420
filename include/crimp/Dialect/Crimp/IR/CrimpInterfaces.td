//===- CrimpInterfaces.td - What a format's ops tell crimp -*- tablegen -*-===//

#ifndef CRIMP_INTERFACES_TD
#define CRIMP_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Crimp_ConsumerOpInterface : OpInterface<"ConsumerOpInterface"> {
  let cppNamespace = "::crimp";
  let description = [{
    An op that may read decoded tensors. No other op gets one, but for
    `func.return`.
  }];
  let methods = [
    InterfaceMethod<"Why `operand` may not be decoded; nothing if it may.",
      "std::optional<std::string>", "whyNotDecodable",
      (ins "::mlir::OpOperand &":$operand, "::crimp::TargetAttr":$target)>,
  ];
}

def Crimp_RecordOpInterface : OpInterface<"RecordOpInterface"> {
  let cppNamespace = "::crimp";
  let description = [{
    An op whose results carry records. The default is for an op with one result
    and an optional `record`.
  }];
  let methods = [
    InterfaceMethod<"The record of a result; null if it has none.",
      "::crimp::RecordAttr", "getResultRecord", (ins "unsigned":$result), "",
      [{ return $_op.getRecordAttr(); }]>,
    InterfaceMethod<"Replaces the record of a result.",
      "void", "setResultRecord",
      (ins "unsigned":$result, "::crimp::RecordAttr":$record), "",
      [{ $_op.setRecordAttr(record); }]>,
  ];
}

// For an op with an optional array `records`, which has one for each result.
def Crimp_RecordArrayTrait : NativeOpTrait<"RecordArray", [], [{
  ::crimp::RecordAttr getResultRecord(unsigned result) {
    return ::crimp::detail::getArrayRecord(getRecordsAttr(), result);
  }
  void setResultRecord(unsigned result, ::crimp::RecordAttr record) {
    setRecordsAttr(::crimp::detail::setArrayRecord(
        getRecordsAttr(), (*this)->getNumResults(), result, record));
  }
}]> {
  let cppNamespace = "::crimp";
}
def Crimp_RecordArray
    : TraitList<[Crimp_RecordOpInterface, Crimp_RecordArrayTrait]>;

#endif // CRIMP_INTERFACES_TD
