// RUN: run
// KEEPS: --affine-loop-normalize=promote-single-iter
// KEEPS: --affine-loop-unroll
// KEEPS: '--affine-loop-unroll=unroll-factor=3 unroll-num-reps=2 unroll-up-to-factor' --canonicalize
// KEEPS: '--affine-loop-unroll=unroll-factor=-1 unroll-full-threshold=9'
// KEEPS: '--affine-loop-tile=tile-sizes=2,3 separate'
// KEEPS: --affine-loop-tile=tile-size=3 --affine-loop-unroll=unroll-factor=2 --affine-loop-normalize

// Carried values are swapped and forwarded twice, and the counter is yielded.
func.func @carried(%from: index, %to: index) {
  %r:5 = affine.for %i = %from to %to step 2 iter_args(%a = %from, %b = %to, %c = %to, %d = %to, %sum = %to)
      -> (index, index, index, index, index) {
    %more = arith.addi %sum, %d : index
    affine.yield %b, %a, %a, %i, %more : index, index, index, index, index
  }
  %v = vector.from_elements %r#0, %r#1, %r#2, %r#3, %r#4 : vector<5xindex>
  vector.print %v : vector<5xindex>
  return
}

func.func @several_bounds(%from: index, %to: index) {
  affine.for %i = max affine_map<()[s0] -> (s0, 1)>()[%from] to min affine_map<()[s0] -> (s0, 4)>()[%to] {
    vector.print %i : index
  }
  affine.for %i = -4 to min affine_map<()[s0] -> (s0 * 4, 0)>()[%to] {
    vector.print %i : index
  }
  affine.parallel (%i) = (symbol(%from)) to (symbol(%to)) step (9) {
    vector.print %i : index
  }
  return
}

func.func @extremes() {
  affine.for %i = 9223372036854775802 to 9223372036854775807 {
    vector.print %i : index
  }
  affine.for %i = -4611686018427387909 to 4611686018427387909 step 3458764513820540928 {
    vector.print %i : index
  }
  affine.for %i = 9223372036854775807 to -9223372036854775807 {
    vector.print %i : index
  }
  return
}

// The first nest may be tiled. In the second, an element is read before a later column of the row above is written.
func.func @stencils() {
  %m = memref.alloca() : memref<8x8xindex>
  affine.for %i = -4 to 4 {
    affine.for %j = 0 to 8 {
      %x = arith.muli %i, %j : index
      affine.store %x, %m[%i + 4, %j] : memref<8x8xindex>
    }
  }
  affine.for %i = 1 to 8 {
    affine.for %j = 0 to 7 {
      %x = affine.load %m[%i - 1, %j + 1] : memref<8x8xindex>
      affine.store %x, %m[%i, %j] : memref<8x8xindex>
    }
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %m[%i, 2] : memref<8x8xindex>
    vector.print %x : index
  }
  return
}

func.func @main() {
  %low = arith.constant -7 : index
  %high = arith.constant 6 : index
  call @carried(%low, %high) : (index, index) -> ()
  call @carried(%high, %low) : (index, index) -> ()
  call @carried(%low, %low) : (index, index) -> ()
  call @several_bounds(%low, %high) : (index, index) -> ()
  call @several_bounds(%high, %low) : (index, index) -> ()
  call @extremes() : () -> ()
  call @stencils() : () -> ()
  return
}
