// RUN: opt --convert-math-to-llvm=approximate-log1p=false

func.func @lowered(%x: f32, %m: vector<2x3xf64>, %n: index, %short: i8) {
  %0 = math.powf %x, %x fastmath<nnan,afn> {tag} : f32
  %1 = math.rsqrt %m : vector<2x3xf64>
  %2 = math.expm1 %x : f32
  %3 = math.isnormal %x : f32
  %4 = math.clampf %x to [%0, %2] : f32
  %5 = math.fpowi %x, %short : f32, i8
  %6 = math.ctlz %n : index
  %sin, %cos = math.sincos %x : f32
  return
}

func.func @left(%x: f32, %tiny: f8E5M2, %t: tensor<2xf32>, %long: i64) {
  %0 = math.log1p %x : f32
  %1 = math.erf %x : f32
  %2 = math.sqrt %tiny : f8E5M2
  %3 = math.sqrt %t : tensor<2xf32>
  %4 = math.fpowi %x, %long : f32, i64
  return
}
