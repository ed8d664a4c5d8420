// RUN: crimp-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: tensor<1x4x4x2xi8>) {
  // expected-error @below {{expected a window within 65535 positions}}
  %y = layer.pool %a y <stride = 0> x <> range <> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>) {
  // expected-error @below {{expected a window within 65535 positions}}
  %y = layer.pool %a y <size = 300, dilation = 300> x <> range <> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>) {
  // expected-error @below {{expected int8 values, and limits in order}}
  %y = layer.pool %a y <> x <> range <min = 1, max = 0> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>) {
  // expected-error @below {{expected int8 values, and limits in order}}
  %y = layer.pool %a y <> x <> range <input_zero = 128> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>, %b: tensor<1x1x1x2xi8>) {
  // expected-error @below {{expected multipliers above -2^31, and shifts from -31 to 31}}
  %y = layer.conv %a, %b y <> x <> range <>
      {bias = array<i32: 0>, multipliers = array<i32: 1>, shifts = array<i32: 32>}
      : (tensor<1x4x4x2xi8>, tensor<1x1x1x2xi8>) -> tensor<1x4x4x1xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>, %b: tensor<1x1x1x2xi8>) {
  // expected-error @below {{expected a result with its input's type, batch}}
  %y = layer.conv %a, %b y <> x <> range <>
      {bias = array<i32: 0>, multipliers = array<i32: 1>, shifts = array<i32: 0>}
      : (tensor<1x4x4x2xi8>, tensor<1x1x1x2xi8>) -> tensor<2x4x4x1xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x65536x2xi8>, %b: tensor<1x1x1x2xi8>) {
  // expected-error @below {{expected from 1 to 65535 rows, columns and channels}}
  %y = layer.conv %a, %b y <> x <> range <>
      {bias = array<i32: 0>, multipliers = array<i32: 1>, shifts = array<i32: 0>}
      : (tensor<1x4x65536x2xi8>, tensor<1x1x1x2xi8>) -> tensor<1x4x4x1xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>, %b: tensor<1x1x1x2xi8>) {
  // expected-error @below {{expected a bias and a scale for each of 1 channels, found 2}}
  %y = layer.conv %a, %b y <> x <> range <>
      {bias = array<i32: 0, 0>, multipliers = array<i32: 1>, shifts = array<i32: 0>}
      : (tensor<1x4x4x2xi8>, tensor<1x1x1x2xi8>) -> tensor<1x4x4x1xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>, %b: tensor<1x1x1x2xi8>) {
  // expected-error @below {{expected channels that divide into 2 groups}}
  %y = layer.conv %a, %b y <> x <> range <>
      {bias = array<i32: 0>, multipliers = array<i32: 1>, shifts = array<i32: 0>, groups = 2}
      : (tensor<1x4x4x2xi8>, tensor<1x1x1x2xi8>) -> tensor<1x4x4x1xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>, %b: tensor<1x3x3x2xi8>) {
  // expected-error @below {{expected weights of 'tensor<1x1x1x2xi8>', found}}
  %y = layer.conv %a, %b y <> x <> range <>
      {bias = array<i32: 0>, multipliers = array<i32: 1>, shifts = array<i32: 0>}
      : (tensor<1x4x4x2xi8>, tensor<1x3x3x2xi8>) -> tensor<1x4x4x1xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>) {
  // expected-error @below {{expected a result with its input's type, batch and channels}}
  %y = layer.pool %a y <> x <> range <> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x1xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>) {
  // expected-error @below {{expected undilated windows that all meet the input}}
  %y = layer.pool %a y <stride = 2> x <> range <> : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi8>, %b: tensor<3xi8>) {
  // expected-error @below {{cannot broadcast 'tensor<3xi8>' to 'tensor<4xi8>'}}
  %y = layer.binary add %a, %b range <>
      {multipliers = array<i32: 1, 1, 1>, shifts = array<i32: 0, 0, 0>}
      : (tensor<4xi8>, tensor<3xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{expected an int8 'b_zero'}}
  %y = layer.binary add %a, %a range <>
      {b_zero = 128 : si32, multipliers = array<i32: 1, 1, 1>, shifts = array<i32: 0, 0, 0>}
      : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{attribute 'table' failed to satisfy constraint}}
  %y = layer.lookup %a {table = array<i8: 0>} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{expected integers on at least one side}}
  %y = layer.convert %a : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{expected a result of its input's shape}}
  %y = layer.convert %a : (tensor<4xi8>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{expected up to 256 exponentials from 1 down}}
  %y = layer.softmax %a {table = array<i32: 5>} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{expected two scales and an int8 result for the logarithm}}
  %y = layer.softmax %a {logarithm, table = array<i32: 2147483647>} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{expected three axes, of which the result lacks the middle}}
  %y = layer.sum %a range <> {multiplier = 1 : si32, shift = 0 : si32} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{expected a block for each input}}
  %y = layer.copy %a {blocks = []} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{does not fit 'tensor<4xi8>' and 'tensor<4xi8>'}}
  %y = layer.copy %a {blocks = [#layer.block<sizes = [4], from_strides = [-1], to_strides = [1]>]}
      : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{does not fit 'tensor<4xi8>' and 'tensor<4xi8>'}}
  %y = layer.copy %a {blocks = [#layer.block<sizes = [4], from_strides = [1], to = 1, to_strides = [1]>]}
      : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{does not fit 'tensor<4xi8>' and 'tensor<4xi16>'}}
  %y = layer.copy %a {blocks = [#layer.block<sizes = [4], from_strides = [1], to_strides = [1]>]}
      : (tensor<4xi8>) -> tensor<4xi16>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>) {
  // expected-error @below {{expected a source for each row and each column}}
  %y = layer.resize %a {sources = array<i32: 0>} : (tensor<1x4x4x2xi8>) -> tensor<1x1x1x2xi8>
  return
}

// -----

func.func @f(%a: tensor<1x4x4x2xi8>) {
  // expected-error @below {{source 1 is out of range}}
  %y = layer.resize %a {sources = array<i32: 3, 4>} : (tensor<1x4x4x2xi8>) -> tensor<1x1x1x2xi8>
  return
}

// -----

func.func @f(%a: tensor<4xi8>) {
  // expected-error @below {{expected the same elements in its result}}
  %y = layer.reshape %a : (tensor<4xi8>) -> tensor<5xi8>
  return
}
