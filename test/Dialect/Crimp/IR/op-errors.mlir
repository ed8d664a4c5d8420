// RUN: crimp-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{expected an alignment that is a power of two, found 12}}
crimp.buffer @w align 12 = dense<1> : tensor<4xi8>

// -----

// expected-error @+1 {{whose value is positive}}
crimp.buffer @w align 0 = dense<1> : tensor<4xi8>

// -----

// expected-error @+1 {{has no bytes: expected a resource that was not elided}}
crimp.buffer @w align 16 = dense_resource<__elided__> : tensor<4xi8>

// -----

// expected-error @+1 {{or dense elements of whole bytes}}
crimp.buffer @w align 16 = dense<1> : tensor<4xi4>

// -----

// expected-error @+1 {{holds 2 bytes, which is not the size of 'tensor<4xi8>'}}
crimp.buffer @w align 16 = dense_resource<short> : tensor<4xi8>
{-# dialect_resources: {builtin: {short: "0x010000000102"}} #-}

// -----

func.func @f() {
  // expected-error @+1 {{expects parent op 'builtin.module'}}
  crimp.buffer @w align 16 = dense<1> : tensor<4xi8>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{@missing is not a crimp.buffer}}
  %0 = crimp.constant @missing : tensor<4xi8>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{@f is not a crimp.buffer}}
  %0 = crimp.constant @f : tensor<4xi8>
  return
}

// -----

crimp.buffer @w align 16 = dense<1> : tensor<4xi8>
func.func @f() {
  // expected-error @+1 {{cannot have a plan: it is opaque or mutable}}
  %0 = crimp.constant @w opaque plan <codec = prune> : tensor<4xi8>
  return
}

// -----

crimp.buffer @w mutable align 16 = dense<1> : tensor<4xi8>
func.func @f() {
  // expected-error @+1 {{cannot have a plan: it is opaque or mutable}}
  %0 = crimp.constant @w plan <codec = prune> : tensor<4xi8>
  return
}

// -----

// expected-note @+1 {{the buffer holds 4 bytes}}
crimp.buffer @w align 16 = dense<1> : tensor<4xi8>
func.func @f() {
  // expected-error @+1 {{'tensor<4xi16>' is not the size of its buffer}}
  %0 = crimp.constant @w : tensor<4xi16>
  return
}

// -----

// The element count wraps to 4 in 64 bits.
// expected-note @+1 {{the buffer holds 4 bytes}}
crimp.buffer @w align 16 = dense<1> : tensor<4xi8>
func.func @f() {
  // expected-error @+1 {{is not the size of its buffer}}
  %0 = crimp.constant @w : tensor<4611686018427387905x4xi8>
  return
}

// -----

func.func @f(%s: tensor<4xui8>) {
  // expected-error @+1 {{expected a stream and ancillary data for each of one or more results, found 1 operands for 1}}
  %0 = crimp.decode(%s) : (tensor<4xui8>) -> tensor<4xi8>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{found 0 operands for 0}}
  crimp.decode() : () -> ()
  return
}

// -----

func.func @f(%s: tensor<4xui8>) {
  // expected-error @+1 {{expected 1 channels, one for each result, found 2}}
  %0 = crimp.decode(%s, %s) channels [#crimp.channels<>, #crimp.channels<>] : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%s: tensor<4xui8>) {
  // expected-error @+1 {{expected 1 records, one for each result, found 0}}
  %0 = crimp.decode(%s, %s) records [] : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xi8>
  return
}

// -----

func.func @f(%s: tensor<4xui8>) {
  // expected-error @+1 {{statically shaped tensor}}
  %0 = crimp.decode(%s, %s) : (tensor<4xui8>, tensor<4xui8>) -> tensor<?xi8>
  return
}
