// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: crimp-opt model.mlir --crimp-set-target=name=crimp -o crimp.mlir

// The planner offers the codec to all three types, and to no other.
// RUN: crimp-opt crimp.mlir --crimp-plan | FileCheck %s --check-prefix=PLAN
// PLAN: "f32"> plan <codec = float>
// PLAN: "f16"> plan <codec = float>
// PLAN: "bf16"> {{.*}} plan <codec = float>
// PLAN: "i32"> plan <codec = lut

// TFLM cannot decode it.
// RUN: crimp-opt model.mlir --crimp-set-target=name=tflm --crimp-plan | FileCheck %s --check-prefix=TFLM --implicit-check-not="codec = float"
// TFLM: "f32"> plan <codec = lut

// Every plane is constant here, so the four bytes follow the header, with the
// sign after the exponent.
// RUN: crimp-opt crimp.mlir --crimp-plan --crimp-encode --crimp-prune-buffers -o encoded.mlir
// RUN: FileCheck %s --check-prefix=ENCODE < encoded.mlir
// ENCODE: crimp.decode({{.*}} : (tensor<0xui8>, tensor<20xui8>) -> tensor<1024xf32>
// ENCODE: crimp.decode({{.*}} : (tensor<0xui8>, tensor<18xui8>) -> tensor<1024xf16>
// ENCODE: crimp.decode({{.*}} : (tensor<0xui8>, tensor<18xui8>) -> tensor<4x4x64xbf16>
// ENCODE: "0x01000000800100000155040063726D7000000000FF4B1234"

// A NaN keeps its sign and payload.
// RUN: crimp-opt encoded.mlir --crimp-fold-decodes --crimp-prune-buffers | FileCheck %s --check-prefix=FOLD --implicit-check-not=crimp.decode
// FOLD-DAG: "0x01000000{{(3412A5FF)+}}"
// FOLD-DAG: "0x01000000{{(0180)+}}"
// FOLD-DAG: "0x01000000{{(C03F)+}}"

// RUN: crimp-opt crimp.mlir --crimp-apply-spec=file=f16.yaml | FileCheck %s --check-prefix=SPEC --implicit-check-not="plan <"
// SPEC: "f16"> plan <codec = float>
// RUN: not crimp-opt crimp.mlir --crimp-apply-spec=file=i32.yaml 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: i32.yaml:1: cannot compress tensor 3 "i32": the float codec takes only f32, f16 and bf16
// RUN: not crimp-opt model.mlir --crimp-set-target=name=tflm --crimp-apply-spec=file=f32.yaml 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: f32.yaml:1: cannot compress tensor 0 "f32": the codec float is not enabled

//--- model.mlir
crimp.buffer @a align 16 = dense<0xFFA51234> : tensor<1024xf32>
crimp.buffer @b align 16 = dense<0x8001> : tensor<1024xf16>
crimp.buffer @c align 16 = dense<1.5> : tensor<1024xbf16>
crimp.buffer @d align 16 = dense<7> : tensor<1024xi32>
func.func @main() -> (tensor<1024xf32>, tensor<1024xf16>, tensor<4x4x64xbf16>, tensor<1024xi32>) {
  %a = crimp.constant @a record <index = 0, name = "f32"> : tensor<1024xf32>
  %b = crimp.constant @b record <index = 1, name = "f16"> : tensor<1024xf16>
  // Unlike LUT and prune, the codec does not mind channels on a middle axis.
  %c = crimp.constant @c record <index = 2, name = "bf16"> channels <axis = 1, count = 4> : tensor<4x4x64xbf16>
  %d = crimp.constant @d record <index = 3, name = "i32"> : tensor<1024xi32>
  return %a, %b, %c, %d : tensor<1024xf32>, tensor<1024xf16>, tensor<4x4x64xbf16>, tensor<1024xi32>
}

//--- f32.yaml
tensors: [{name: f32, compression: [float]}]
//--- f16.yaml
tensors: [{name: f16, compression: [float]}]
//--- i32.yaml
tensors: [{name: i32, compression: [float]}]
