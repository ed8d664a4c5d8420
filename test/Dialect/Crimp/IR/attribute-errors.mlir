// RUN: crimp-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{unknown attribute "crimp.colour"}}
module attributes {crimp.colour} {}

// -----

// expected-error @+1 {{'crimp.target' must be a #crimp.target on a module}}
module attributes {crimp.target = "tflm"} {}

// -----

// expected-error @+1 {{'crimp.target' must be a #crimp.target on a module}}
func.func private @f() attributes {crimp.target = #crimp.target<name = "t", codecs = [], element_types = [], alignment = 16, costs = <>>}

// -----

// expected-error @+1 {{expected at least one channel, found 0}}
module attributes {test.attr = #crimp.channels<count = 0>} {}

// -----

// expected-error @+1 {{expected 3 zero points, found 2}}
module attributes {test.attr = #crimp.channels<count = 3, zero_points = [1, 2]>} {}

// -----

// expected-error @+1 {{expected a width from 1 to 8, found 0}}
module attributes {test.attr = #crimp.plan<codec = lut>} {}

// -----

// expected-error @+1 {{expected a width from 1 to 8, found 9}}
module attributes {test.attr = #crimp.plan<codec = lut, width = 9>} {}

// -----

// expected-error @+1 {{expected a width of at most 15, found 16}}
module attributes {test.attr = #crimp.plan<codec = huffman, width = 16>} {}

// -----

// expected-error @+1 {{only lut and huffman take 'width'}}
module attributes {test.attr = #crimp.plan<codec = prune, width = 2>} {}

// -----

// expected-error @+1 {{only lut takes 'per_channel'}}
module attributes {test.attr = #crimp.plan<codec = prune, per_channel = true>} {}

// -----

// expected-error @+1 {{only huffman takes 'table'}}
module attributes {test.attr = #crimp.plan<codec = prune, table = 0>} {}

// -----

// expected-error @+1 {{expected slices of at least 2 channels, found 1}}
module attributes {test.attr = #crimp.plan<codec = prune, slice = 1>} {}

// -----

// expected-error @+1 {{expected slices of at least 2 channels, found -2}}
module attributes {test.attr = #crimp.plan<codec = prune, slice = -2>} {}

// -----

// expected-error @+1 {{unknown codec "zip"}}
module attributes {crimp.target = #crimp.target<name = "t", codecs = ["zip"], element_types = [], alignment = 16, costs = <>>} {}

// -----

// expected-error @+1 {{expected element types, found ["i8"]}}
module attributes {crimp.target = #crimp.target<name = "t", codecs = [], element_types = ["i8"], alignment = 16, costs = <>>} {}

// -----

// expected-error @+1 {{expected an alignment that is a power of two, found 3}}
module attributes {crimp.target = #crimp.target<name = "t", codecs = [], element_types = [], alignment = 3, costs = <>>} {}
