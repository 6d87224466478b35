// RUN: opt --pass-pipeline=builtin.module(func.func(buffer-hoisting,buffer-loop-hoisting),drop-equivalent-buffer-results,buffer-results-to-out-params{hoist-static-allocs})

func.func @hoisted(%n: index, %c: i1, %out: memref<4xf32>) {
  affine.for %i = 0 to %n {
    %scratch = memref.alloc() : memref<4xf32>
    %growing = memref.alloc(%i) : memref<?xf32>
    memref.copy %scratch, %out : memref<4xf32> to memref<4xf32>
  }
  %either = scf.if %c -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    scf.yield %new : memref<4xf32>
  } else {
    scf.yield %out : memref<4xf32>
  }
  %r:2 = call @both(%either) : (memref<4xf32>) -> (memref<4xf32>, memref<4xf32>)
  memref.copy %r#1, %r#0 : memref<4xf32> to memref<4xf32>
  return
}

func.func private @both(%m: memref<4xf32>) -> (memref<4xf32>, memref<4xf32>) {
  %new = memref.alloc() : memref<4xf32>
  memref.copy %m, %new : memref<4xf32> to memref<4xf32>
  return %m, %new : memref<4xf32>, memref<4xf32>
}
