//===- Passes.td - Lossy passes for TFLite -----------------*- tablegen -*-===//

#ifndef CRIMP_TFLITE_REQUANTIZE_PASSES_TD
#define CRIMP_TFLITE_REQUANTIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

def RequantizePass : Pass<"tfl-requantize", "::mlir::ModuleOp"> {
  let summary = "Round int8 weights to a coarser step, which loses accuracy";
  let description = [{
    Changes the weights, scales and biases of CONV_2D, DEPTHWISE_CONV_2D and
    FULLY_CONNECTED so that they take fewer bits under Huffman. Each rounding
    error is made up for by the weights that are rounded later. As a pass it has
    no data, and assumes fixed statistics; `crimp compress --calibration`
    measures them.
  }];
  let options = [
    Option<"price", "price", "double", "1e-6", "The error that one bit is worth">,
  ];
}

#endif // CRIMP_TFLITE_REQUANTIZE_PASSES_TD
