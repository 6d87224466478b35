// RUN: opt --canonicalize

func.func @rounding() -> (vector<3xf16>, vector<3xf16>, vector<3xf16>, vector<3xf16>, vector<3xf16>) {
  %x = arith.constant dense<[-2.5, -0.25, 1.5]> : vector<3xf16>
  %0 = math.ceil %x : vector<3xf16>
  %1 = math.floor %x : vector<3xf16>
  %2 = math.round %x : vector<3xf16>
  %3 = math.roundeven %x : vector<3xf16>
  %4 = math.trunc %x : vector<3xf16>
  return %0, %1, %2, %3, %4 : vector<3xf16>, vector<3xf16>, vector<3xf16>, vector<3xf16>, vector<3xf16>
}

// 2, 4, 256 and -4; the root of a negative number stays.
func.func @functions() -> (f64, f64, f64, f64, f64) {
  %x = arith.constant 4.0 : f64
  %y = arith.constant -16.0 : f64
  %0 = math.log2 %x : f64
  %size = math.absf %y : f64
  %1 = math.sqrt %size : f64
  %2 = math.powf %x, %x : f64
  %3 = math.copysign %x, %y : f64
  %4 = math.sqrt %y : f64
  return %0, %1, %2, %3, %4 : f64, f64, f64, f64, f64
}

// The elements are 1, a subnormal, infinity and NaN.
func.func @classes() -> (tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>) {
  %x = arith.constant dense<[1.0, 0x00000001, 0x7F800000, 0x7FC00000]> : tensor<4xf32>
  %0 = math.isnormal %x : tensor<4xf32>
  %1 = math.isfinite %x : tensor<4xf32>
  %2 = math.isinf %x : tensor<4xf32>
  %3 = math.isnan %x : tensor<4xf32>
  return %0, %1, %2, %3 : tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>
}

func.func @bits() -> (vector<3xi8>, vector<3xi8>, vector<3xi8>, vector<3xi8>) {
  %n = arith.constant dense<[0, -128, -6]> : vector<3xi8>
  %0 = math.ctlz %n : vector<3xi8>
  %1 = math.cttz %n : vector<3xi8>
  %2 = math.ctpop %n : vector<3xi8>
  %3 = math.absi %n : vector<3xi8>
  return %0, %1, %2, %3 : vector<3xi8>, vector<3xi8>, vector<3xi8>, vector<3xi8>
}

// [243 wrapped, 1, -1, 1, 0]; zero has no negative power.
func.func @powers() -> (vector<5xi8>, i8) {
  %base = arith.constant dense<[3, 0, -1, -1, 2]> : vector<5xi8>
  %power = arith.constant dense<[5, 0, -3, -128, -1]> : vector<5xi8>
  %0 = math.ipowi %base, %power : vector<5xi8>
  %zero = arith.constant 0 : i8
  %minus1 = arith.constant -1 : i8
  %1 = math.ipowi %zero, %minus1 : i8
  return %0, %1 : vector<5xi8>, i8
}
