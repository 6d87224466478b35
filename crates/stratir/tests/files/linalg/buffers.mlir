// RUN: run

func.func private @show(%a: memref<2x3xf32>) {
  affine.for %i = 0 to 6 {
    %x = affine.load %a[%i floordiv 3, %i mod 3] : memref<2x3xf32>
    vector.print %x : f32
  }
  return
}

func.func @main() {
  %a = memref.alloca() : memref<2x3xf32>
  %low = arith.constant -2.0 : f64
  %high = arith.constant 2.0 : f64
  %seed = arith.constant 7 : i32
  linalg.fill_rng_2d ins(%low, %high, %seed : f64, f64, i32) outs(%a : memref<2x3xf32>)
  call @show(%a) : (memref<2x3xf32>) -> ()
  linalg.softmax dimension(1) ins(%a : memref<2x3xf32>) outs(%a : memref<2x3xf32>)
  call @show(%a) : (memref<2x3xf32>) -> ()
  return
}
