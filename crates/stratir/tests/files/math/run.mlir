// RUN: run

func.func @floats(%x: f64, %y: f64) {
  %absf = math.absf %x : f64
  vector.print %absf : f64
  %acos = math.acos %x : f64
  vector.print %acos : f64
  %acosh = math.acosh %y : f64
  vector.print %acosh : f64
  %asin = math.asin %x : f64
  vector.print %asin : f64
  %asinh = math.asinh %x : f64
  vector.print %asinh : f64
  %atan = math.atan %x : f64
  vector.print %atan : f64
  %atanh = math.atanh %x : f64
  vector.print %atanh : f64
  %cbrt = math.cbrt %x : f64
  vector.print %cbrt : f64
  %ceil = math.ceil %x : f64
  vector.print %ceil : f64
  %cos = math.cos %x : f64
  vector.print %cos : f64
  %cosh = math.cosh %x : f64
  vector.print %cosh : f64
  %erf = math.erf %x : f64
  vector.print %erf : f64
  %erfc = math.erfc %x : f64
  vector.print %erfc : f64
  %exp = math.exp %x : f64
  vector.print %exp : f64
  %exp2 = math.exp2 %x : f64
  vector.print %exp2 : f64
  %expm1 = math.expm1 %x : f64
  vector.print %expm1 : f64
  %floor = math.floor %x : f64
  vector.print %floor : f64
  %log = math.log %x : f64
  vector.print %log : f64
  %log10 = math.log10 %x : f64
  vector.print %log10 : f64
  %log1p = math.log1p %x : f64
  vector.print %log1p : f64
  %log2 = math.log2 %x : f64
  vector.print %log2 : f64
  %round = math.round %y : f64
  vector.print %round : f64
  %roundeven = math.roundeven %y : f64
  vector.print %roundeven : f64
  %rsqrt = math.rsqrt %x : f64
  vector.print %rsqrt : f64
  %sin = math.sin %x : f64
  vector.print %sin : f64
  %sinh = math.sinh %x : f64
  vector.print %sinh : f64
  %sqrt = math.sqrt %x : f64
  vector.print %sqrt : f64
  %tan = math.tan %x : f64
  vector.print %tan : f64
  %tanh = math.tanh %x : f64
  vector.print %tanh : f64
  %trunc = math.trunc %y : f64
  vector.print %trunc : f64
  %atan2 = math.atan2 %x, %y : f64
  vector.print %atan2 : f64
  %copysign = math.copysign %x, %y : f64
  vector.print %copysign : f64
  %powf = math.powf %x, %y : f64
  vector.print %powf : f64
  %fma = math.fma %x, %y, %y : f64
  vector.print %fma : f64
  %clamped = math.clampf %fma to [%x, %y] : f64
  vector.print %clamped : f64
  return
}

func.func @vectors(%m: vector<2x2xf32>, %h: vector<2xf16>, %odd: vector<4xf32>) {
  %sin, %cos = math.sincos %m : vector<2x2xf32>
  vector.print %sin : vector<2x2xf32>
  vector.print %cos : vector<2x2xf32>
  // The first element is too small for `exp(x) - 1` and `log(1 + x)`.
  %expm1 = math.expm1 %m : vector<2x2xf32>
  vector.print %expm1 : vector<2x2xf32>
  %log1p = math.log1p %m : vector<2x2xf32>
  vector.print %log1p : vector<2x2xf32>
  %cbrt = math.cbrt %h : vector<2xf16>
  vector.print %cbrt : vector<2xf16>
  %isnormal = math.isnormal %odd : vector<4xf32>
  vector.print %isnormal : vector<4xi1>
  %isfinite = math.isfinite %odd : vector<4xf32>
  vector.print %isfinite : vector<4xi1>
  %isinf = math.isinf %odd : vector<4xf32>
  vector.print %isinf : vector<4xi1>
  %isnan = math.isnan %odd : vector<4xf32>
  vector.print %isnan : vector<4xi1>
  return
}

func.func @integers(%base: vector<5xi8>, %power: vector<5xi8>, %x: vector<3xf32>, %long: vector<3xi64>) {
  %ipowi = math.ipowi %base, %power : vector<5xi8>
  vector.print %ipowi : vector<5xi8>
  %fpowi = math.fpowi %x, %long : vector<3xf32>, vector<3xi64>
  vector.print %fpowi : vector<3xf32>
  %absi = math.absi %power : vector<5xi8>
  vector.print %absi : vector<5xi8>
  %ctlz = math.ctlz %power : vector<5xi8>
  vector.print %ctlz : vector<5xi8>
  %cttz = math.cttz %power : vector<5xi8>
  vector.print %cttz : vector<5xi8>
  %ctpop = math.ctpop %power : vector<5xi8>
  vector.print %ctpop : vector<5xi8>
  return
}

func.func @main() {
  %x = arith.constant 0.25 : f64
  %y = arith.constant 2.5 : f64
  call @floats(%x, %y) : (f64, f64) -> ()

  %m = arith.constant dense<[[1.0e-10, 0.5], [1.0, 2.0]]> : vector<2x2xf32>
  %h = arith.constant dense<[-8.0, 27.0]> : vector<2xf16>
  %odd = arith.constant dense<[1.0, 0x00000001, 0xFF800000, 0x7FC00000]> : vector<4xf32>
  call @vectors(%m, %h, %odd) : (vector<2x2xf32>, vector<2xf16>, vector<4xf32>) -> ()

  %base = arith.constant dense<[3, 0, -1, -1, 2]> : vector<5xi8>
  %power = arith.constant dense<[5, 0, -3, -128, -1]> : vector<5xi8>
  %bases = arith.constant dense<[2.0, -1.0, -1.0]> : vector<3xf32>
  %long = arith.constant dense<[-3, 4294967297, -9223372036854775808]> : vector<3xi64>
  call @integers(%base, %power, %bases, %long) : (vector<5xi8>, vector<5xi8>, vector<3xf32>, vector<3xi64>) -> ()
  return
}
