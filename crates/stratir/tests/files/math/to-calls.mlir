// RUN: opt --convert-math-to-libm --convert-math-to-funcs=convert-ctlz
// RUN: opt --convert-math-to-libm=keep-intrinsics --convert-math-to-funcs=min-width-of-fpowi-exponent=64 --symbol-dce

func.func @floats(%x: f64, %v: vector<1x2xf16>, %t: tensor<2xf32>, %n: i32) -> (f64, vector<1x2xf16>, tensor<2xf32>) {
  %0 = math.powf %x, %x : f64
  %1 = math.fpowi %0, %n : f64, i32
  %2 = math.erf %v : vector<1x2xf16>
  %3 = math.erf %t : tensor<2xf32>
  return %1, %2, %3 : f64, vector<1x2xf16>, tensor<2xf32>
}

func.func @integers(%n: i8, %bit: i1) -> (i8, i1) {
  %0 = math.ctlz %n : i8
  %1 = math.ipowi %0, %n : i8
  %2 = math.ipowi %bit, %bit : i1
  return %1, %2 : i8, i1
}
