// The conversions of 16-bit floats that back ends call, for compiled files: only recent systems have them.
// C passes such a float in the low bits of a floating-point register, so here it travels as an f32.

llvm.func @__extendhfsf2(%register: f32) -> f32 {
  %c13 = arith.constant 13 : i32
  %c16 = arith.constant 16 : i32
  %magnitude_mask = arith.constant 0x7FFF : i32
  %sign_mask = arith.constant 0x8000 : i32
  %half_infinity = arith.constant 0x7C00 : i32
  %infinity = arith.constant 0x7F800000 : i32
  %two_to_112 = arith.constant 0x77800000 : f32

  %bits = arith.bitcast %register : f32 to i32
  %magnitude = arith.andi %bits, %magnitude_mask : i32
  %half_sign = arith.andi %bits, %sign_mask : i32
  %sign = arith.shli %half_sign, %c16 : i32
  // In an f32's fields the number is too small by the difference of the two biases, subnormals included.
  %fields = arith.shli %magnitude, %c13 : i32
  %small = arith.bitcast %fields : i32 to f32
  %scaled = arith.mulf %small, %two_to_112 : f32
  %finite = arith.bitcast %scaled : f32 to i32
  %not_finite = arith.ori %fields, %infinity : i32
  %is_finite = arith.cmpi ult, %magnitude, %half_infinity : i32
  %unsigned = arith.select %is_finite, %finite, %not_finite : i32
  %signed = arith.ori %unsigned, %sign : i32
  %result = arith.bitcast %signed : i32 to f32
  llvm.return %result : f32
}

llvm.func @__extendhfdf2(%register: f32) -> f64 {
  %single = llvm.call @__extendhfsf2(%register) : (f32) -> f32
  %result = arith.extf %single : f32 to f64
  llvm.return %result : f64
}

llvm.func @__extendbfsf2(%register: f32) -> f32 {
  %c16 = arith.constant 16 : i32
  %bits = arith.bitcast %register : f32 to i32
  %high = arith.shli %bits, %c16 : i32
  %result = arith.bitcast %high : i32 to f32
  llvm.return %result : f32
}

llvm.func @__truncsfhf2(%value: f32) -> f32 {
  %c1 = arith.constant 1 : i32
  %c13 = arith.constant 13 : i32
  %c16 = arith.constant 16 : i32
  %magnitude_mask = arith.constant 0x7FFFFFFF : i32
  %least_normal = arith.constant 0x38800000 : i32
  %two_to_16 = arith.constant 0x47800000 : i32
  %half_infinity = arith.constant 0x7C00 : i32
  %half_nan = arith.constant 0x7E00 : i32
  %one_half = arith.constant 0.5 : f32
  %one_half_bits = arith.constant 0x3F000000 : i32
  // The difference of the biases, less what rounds up all that is above a tie.
  %rebias = arith.constant 0x37FFF001 : i32

  %bits = arith.bitcast %value : f32 to i32
  %magnitude = arith.andi %bits, %magnitude_mask : i32
  %wide_sign = arith.xori %bits, %magnitude : i32
  %sign = arith.shrui %wide_sign, %c16 : i32

  %kept = arith.shrui %magnitude, %c13 : i32
  %odd = arith.andi %kept, %c1 : i32
  %rebiased = arith.subi %magnitude, %rebias : i32
  %rounded = arith.addi %rebiased, %odd : i32
  %normal = arith.shrui %rounded, %c13 : i32

  // The last place of 0.5 is worth the least subnormal, so the addition does the rounding.
  %absolute = arith.bitcast %magnitude : i32 to f32
  %sum = arith.addf %absolute, %one_half : f32
  %sum_bits = arith.bitcast %sum : f32 to i32
  %subnormal = arith.subi %sum_bits, %one_half_bits : i32

  %is_small = arith.cmpi ult, %magnitude, %least_normal : i32
  %is_large = arith.cmpi uge, %magnitude, %two_to_16 : i32
  %is_nan = arith.cmpf uno, %value, %value : f32
  %finite = arith.select %is_small, %subnormal, %normal : i32
  %number = arith.select %is_large, %half_infinity, %finite : i32
  %unsigned = arith.select %is_nan, %half_nan, %number : i32
  %signed = arith.ori %unsigned, %sign : i32
  %register = arith.bitcast %signed : i32 to f32
  llvm.return %register : f32
}

llvm.func @__truncsfbf2(%value: f32) -> f32 {
  %c1 = arith.constant 1 : i32
  %c16 = arith.constant 16 : i32
  %below_tie = arith.constant 0x7FFF : i32
  %quiet = arith.constant 0x40 : i32

  %bits = arith.bitcast %value : f32 to i32
  %kept = arith.shrui %bits, %c16 : i32
  %odd = arith.andi %kept, %c1 : i32
  %increment = arith.addi %below_tie, %odd : i32
  %rounded = arith.addi %bits, %increment : i32
  %number = arith.shrui %rounded, %c16 : i32
  %nan = arith.ori %kept, %quiet : i32
  %is_nan = arith.cmpf uno, %value, %value : f32
  %result = arith.select %is_nan, %nan, %number : i32
  %register = arith.bitcast %result : i32 to f32
  llvm.return %register : f32
}

// Narrows towards zero and marks an inexact result in the last bit, so that rounding again gives what rounding once
// would.
llvm.func @__stratir_round_to_odd(%value: f64) -> f32 {
  %nearest = arith.truncf %value : f64 to f32
  %back = arith.extf %nearest : f32 to f64
  %wanted = arith.bitcast %value : f64 to i64
  %got = arith.bitcast %back : f64 to i64
  %is_inexact = arith.cmpf one, %back, %value : f64
  %is_further = arith.cmpi ugt, %got, %wanted : i64
  %overshot = arith.andi %is_inexact, %is_further : i1
  %step = arith.extui %overshot : i1 to i32
  %mark = arith.extui %is_inexact : i1 to i32
  %bits = arith.bitcast %nearest : f32 to i32
  %truncated = arith.subi %bits, %step : i32
  %marked = arith.ori %truncated, %mark : i32
  %result = arith.bitcast %marked : i32 to f32
  llvm.return %result : f32
}

llvm.func @__truncdfhf2(%value: f64) -> f32 {
  %single = llvm.call @__stratir_round_to_odd(%value) : (f64) -> f32
  %register = llvm.call @__truncsfhf2(%single) : (f32) -> f32
  llvm.return %register : f32
}

llvm.func @__truncdfbf2(%value: f64) -> f32 {
  %single = llvm.call @__stratir_round_to_odd(%value) : (f64) -> f32
  %register = llvm.call @__truncsfbf2(%single) : (f32) -> f32
  llvm.return %register : f32
}
