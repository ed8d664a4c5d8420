func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %factors = "tosa.const"() <{values = dense<[2.0, 3.0, 5.0, 7.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %x, %factors, %shift : (tensor<4xf32>, tensor<4xf32>, tensor<1xi8>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
