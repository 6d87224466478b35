// RUN: opt --pass-pipeline=builtin.module(arith-expand{include-bf16=1},arith-expand{include-f8e8m0=1},arith-expand{include-f4e2m1=1},inline,canonicalize,symbol-dce)
// Each op is expanded for unknown operands, and only then meets the constants: the output is what the expansion computes.

func.func private @extremes(%a: vector<5xf32>, %b: vector<5xf32>) -> (vector<5xf32>, vector<5xf32>, vector<5xf32>) {
  %0 = arith.maximumf %a, %b : vector<5xf32>
  %1 = arith.minimumf %a, %b : vector<5xf32>
  %2 = arith.maxnumf %a, %b : vector<5xf32>
  return %0, %1, %2 : vector<5xf32>, vector<5xf32>, vector<5xf32>
}
func.func @zeros_and_nans() -> (vector<5xf32>, vector<5xf32>, vector<5xf32>) {
  %a = arith.constant dense<[0.0, -0.0, 0x7FC00000, 1.0, 2.0]> : vector<5xf32>
  %b = arith.constant dense<[-0.0, 0.0, 1.0, 0x7FC00000, 3.0]> : vector<5xf32>
  %0:3 = call @extremes(%a, %b) : (vector<5xf32>, vector<5xf32>) -> (vector<5xf32>, vector<5xf32>, vector<5xf32>)
  return %0#0, %0#1, %0#2 : vector<5xf32>, vector<5xf32>, vector<5xf32>
}

func.func private @through_f4(%x: vector<12xf32>) -> vector<12xf32> {
  %0 = arith.truncf %x : vector<12xf32> to vector<12xf4E2M1FN>
  %1 = arith.extf %0 : vector<12xf4E2M1FN> to vector<12xf32>
  return %1 : vector<12xf32>
}
func.func @f4_ties_go_to_even() -> vector<12xf32> {
  %x = arith.constant dense<[0.25, 0.3, 0.75, 1.25, 1.3, 1.75, 2.5, 2.6, 3.5, 5.0, -0.1, -99.0]> : vector<12xf32>
  %0 = call @through_f4(%x) : (vector<12xf32>) -> vector<12xf32>
  return %0 : vector<12xf32>
}

func.func private @through_bf16(%x: vector<4xf32>) -> vector<4xf32> {
  %0 = arith.truncf %x : vector<4xf32> to vector<4xbf16>
  %1 = arith.extf %0 : vector<4xbf16> to vector<4xf32>
  return %1 : vector<4xf32>
}
func.func @bf16_ties_go_to_even() -> vector<4xf32> {
  %x = arith.constant dense<[257.0, 259.0, 0x7F7FFFFF, 0x7FFFFFFF]> : vector<4xf32>
  %0 = call @through_bf16(%x) : (vector<4xf32>) -> vector<4xf32>
  return %0 : vector<4xf32>
}

func.func private @widen(%e: vector<3xf8E8M0FNU>) -> vector<3xf32> {
  %0 = arith.extf %e : vector<3xf8E8M0FNU> to vector<3xf32>
  return %0 : vector<3xf32>
}
func.func @ends_of_the_exponent() -> vector<3xf32> {
  %e = arith.constant dense<[0x00, 0x80, 0xFF]> : vector<3xf8E8M0FNU>
  %0 = call @widen(%e) : (vector<3xf8E8M0FNU>) -> vector<3xf32>
  return %0 : vector<3xf32>
}

func.func private @quantize(%x: f32, %scale: f32) -> f32 {
  %0 = arith.scaling_truncf %x, %scale : f32, f32 to f4E2M1FN
  %1 = arith.scaling_extf %0, %scale : f4E2M1FN, f32 to f32
  return %1 : f32
}
func.func @scale_of_16() -> f32 {
  %x = arith.constant 50.0 : f32
  %scale = arith.constant 20.0 : f32
  %0 = call @quantize(%x, %scale) : (f32, f32) -> f32
  return %0 : f32
}
