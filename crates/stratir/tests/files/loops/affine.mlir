// RUN: opt --mlir-print-local-scope --affine-loop-normalize
// RUN: opt --mlir-print-local-scope --affine-loop-unroll=unroll-factor=2
// RUN: opt --mlir-print-local-scope '--affine-loop-tile=tile-sizes=8 separate'
// RUN: opt --mlir-print-local-scope --affine-loop-tile=cache-size=1
// FAIL: opt --affine-loop-unroll=unroll-factor=0
// FAIL: opt --affine-loop-unroll=unroll-factor=1000000000
// FAIL: opt --affine-loop-tile=tile-sizes=2,0

func.func @fill(%m: memref<64x64xf32>, %x: f32, %n: index) {
  affine.for %i = 0 to 64 step 2 {
    affine.for %j = 1 to %n {
      affine.store %x, %m[%i, %j] : memref<64x64xf32>
    }
  }
  return
}
