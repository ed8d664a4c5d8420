crimp_tablegen(Dialect/Crimp/IR/CrimpOps.td
  CrimpDialect.h.inc "-gen-dialect-decls -dialect=crimp"
  CrimpDialect.cpp.inc "-gen-dialect-defs -dialect=crimp"
  CrimpOps.h.inc -gen-op-decls
  CrimpOps.cpp.inc -gen-op-defs)
crimp_tablegen(Dialect/Crimp/IR/CrimpAttrs.td
  CrimpEnums.h.inc -gen-enum-decls
  CrimpEnums.cpp.inc -gen-enum-defs
  CrimpAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=crimp"
  CrimpAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=crimp")
crimp_tablegen(Dialect/Crimp/IR/CrimpInterfaces.td
  CrimpInterfaces.h.inc -gen-op-interface-decls
  CrimpInterfaces.cpp.inc -gen-op-interface-defs)
crimp_tablegen(Dialect/Crimp/Transforms/Passes.td
  Passes.h.inc "-gen-pass-decls -name Crimp")

crimp_tablegen(Dialect/TFLite/IR/TFLiteOps.td
  TFLiteDialect.h.inc "-gen-dialect-decls -dialect=tfl"
  TFLiteDialect.cpp.inc "-gen-dialect-defs -dialect=tfl"
  TFLiteTypes.h.inc "-gen-typedef-decls -typedefs-dialect=tfl"
  TFLiteTypes.cpp.inc "-gen-typedef-defs -typedefs-dialect=tfl"
  TFLiteOps.h.inc -gen-op-decls
  TFLiteOps.cpp.inc -gen-op-defs)
crimp_tablegen(Dialect/TFLite/Transforms/Passes.td
  Passes.h.inc "-gen-pass-decls -name TFLite")

crimp_tablegen(Dialect/ExecuTorch/IR/ExecuTorchOps.td
  ExecuTorchDialect.h.inc "-gen-dialect-decls -dialect=et"
  ExecuTorchDialect.cpp.inc "-gen-dialect-defs -dialect=et"
  ExecuTorchOps.h.inc -gen-op-decls
  ExecuTorchOps.cpp.inc -gen-op-defs)
crimp_tablegen(Dialect/ExecuTorch/Transforms/Passes.td
  Passes.h.inc "-gen-pass-decls -name ExecuTorch")

crimp_tablegen(Conversion/TosaToCrimp/Passes.td
  Passes.h.inc "-gen-pass-decls -name TosaToCrimp")
crimp_tablegen(Conversion/CrimpToLLVM/Passes.td
  Passes.h.inc "-gen-pass-decls -name CrimpToLLVM")
crimp_tablegen(Dialect/TFLite/Requantize/Passes.td
  Passes.h.inc "-gen-pass-decls -name TFLiteRequantize")
crimp_tablegen(Driver/Internal/Passes.td
  Passes.h.inc "-gen-pass-decls -name Driver")

crimp_tablegen(Dialect/Layer/Internal/LayerBase.td
  LayerDialect.h.inc "-gen-dialect-decls -dialect=layer"
  LayerDialect.cpp.inc "-gen-dialect-defs -dialect=layer"
  LayerEnums.h.inc -gen-enum-decls
  LayerEnums.cpp.inc -gen-enum-defs
  LayerAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=layer"
  LayerAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=layer")
crimp_tablegen(Dialect/Layer/Internal/WeightedOps.td
  LayerInterfaces.h.inc -gen-op-interface-decls
  LayerInterfaces.cpp.inc -gen-op-interface-defs)
crimp_tablegen(Dialect/Layer/Internal/LayerOps.td
  LayerOps.h.inc -gen-op-decls
  LayerOps.cpp.inc -gen-op-defs)
crimp_tablegen(Dialect/Layer/Internal/Passes.td
  Passes.h.inc "-gen-pass-decls -name Layer")
crimp_tablegen(Conversion/LayerToEmitC/Internal/Passes.td
  Passes.h.inc "-gen-pass-decls -name LayerToEmitC")
crimp_tablegen(Conversion/TosaToLayer/Internal/Passes.td
  Passes.h.inc "-gen-pass-decls -name TosaToLayer")
crimp_tablegen(Conversion/TFLiteToLayer/Internal/Passes.td
  Passes.h.inc "-gen-pass-decls -name TFLiteToLayer")
