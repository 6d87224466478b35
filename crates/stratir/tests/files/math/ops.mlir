// ROUND-TRIP
module {
  func.func @all(%arg0: f32, %arg1: vector<2x[4]xf16>, %arg2: tensor<?xf64>, %arg3: i32, %arg4: vector<3xindex>) {
    %0 = math.absf %arg0 : f32
    %1 = math.acos %arg0 : f32
    %2 = math.acosh %arg0 : f32
    %3 = math.asin %arg0 : f32
    %4 = math.asinh %arg0 : f32
    %5 = math.atan %arg0 : f32
    %6 = math.atanh %arg0 : f32
    %7 = math.cbrt %arg0 : f32
    %8 = math.ceil %arg0 : f32
    %9 = math.cos %arg0 : f32
    %10 = math.cosh %arg0 : f32
    %11 = math.erf %arg0 : f32
    %12 = math.erfc %arg0 : f32
    %13 = math.exp %arg0 : f32
    %14 = math.exp2 %arg0 : f32
    %15 = math.expm1 %arg0 : f32
    %16 = math.floor %arg0 : f32
    %17 = math.log %arg0 : f32
    %18 = math.log10 %arg0 : f32
    %19 = math.log1p %arg0 : f32
    %20 = math.log2 %arg0 : f32
    %21 = math.round %arg0 : f32
    %22 = math.roundeven %arg0 : f32
    %23 = math.rsqrt %arg0 : f32
    %24 = math.sin %arg0 : f32
    %25 = math.sinh %arg0 : f32
    %26 = math.sqrt %arg0 : f32
    %27 = math.tan %arg0 : f32
    %28 = math.tanh %arg0 : f32
    %29 = math.trunc %arg0 : f32
    %30 = math.isfinite %arg0 : f32
    %31 = math.isinf %arg0 : f32
    %32 = math.isnan %arg1 {fastmath = #arith.fastmath<ninf>} : vector<2x[4]xf16>
    %33 = math.isnormal %arg2 : tensor<?xf64>
    %34 = math.atan2 %arg2, %arg2 fastmath<fast> : tensor<?xf64>
    %35 = math.copysign %arg0, %arg0 : f32
    %36 = math.powf %arg1, %arg1 fastmath<nnan,afn> : vector<2x[4]xf16>
    %37 = math.fma %arg0, %arg0, %arg0 fastmath<contract> : f32
    %38 = math.clampf %arg0 to [%35, %37] : f32
    %39 = math.fpowi %arg0, %arg3 : f32, i32
    %sin, %cos = math.sincos %arg0 : f32
    %40 = math.absi %arg3 : i32
    %41 = math.ctlz %arg3 : i32
    %42 = math.cttz %arg3 : i32
    %43 = math.ctpop %arg3 : i32
    %44 = math.ipowi %arg4, %arg4 : vector<3xindex>
    return
  }
}

