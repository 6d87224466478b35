// The 16-bit floats. They travel as their bits, so that a back end needs no support for them.

llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @__stratir_widen_f16(%half: i16) -> f64 {
  %c13 = arith.constant 13 : i32
  %c16 = arith.constant 16 : i32
  %magnitude_mask = arith.constant 0x7FFF : i32
  %half_infinity = arith.constant 0x7C00 : i32
  %infinity = arith.constant 0x7F800000 : i32
  %two_to_112 = arith.constant 0x77800000 : f32

  %bits = arith.extui %half : i16 to i32
  %magnitude = arith.andi %bits, %magnitude_mask : i32
  %half_sign = arith.xori %bits, %magnitude : i32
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
  %single = arith.bitcast %signed : i32 to f32
  %wide = arith.extf %single : f32 to f64
  llvm.return %wide : f64
}

// A bf16 is the upper half of an f32.
llvm.func @__stratir_widen_bf16(%half: i16) -> f64 {
  %c16 = arith.constant 16 : i32
  %low = arith.extui %half : i16 to i32
  %high = arith.shli %low, %c16 : i32
  %single = arith.bitcast %high : i32 to f32
  %wide = arith.extf %single : f32 to f64
  llvm.return %wide : f64
}

llvm.mlir.global private constant @__stratir_half("%g\00")

llvm.func @printF16(%bits: i16) {
  %format = llvm.mlir.addressof @__stratir_half : !llvm.ptr
  %wide = llvm.call @__stratir_widen_f16(%bits) : (i16) -> f64
  llvm.call @printf(%format, %wide) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  llvm.return
}

llvm.func @printBF16(%bits: i16) {
  %format = llvm.mlir.addressof @__stratir_half : !llvm.ptr
  %wide = llvm.call @__stratir_widen_bf16(%bits) : (i16) -> f64
  llvm.call @printf(%format, %wide) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  llvm.return
}
