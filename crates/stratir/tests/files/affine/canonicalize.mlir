// RUN: opt --canonicalize --allow-unregistered-dialect --mlir-print-local-scope

func.func @constants(%n: index) -> (index, index, index, index, index, index, index) {
  %c = arith.constant -7 : index
  %0 = affine.apply affine_map<(d0, d1) -> (d0 floordiv 2 + d0 mod 4)>(%c, %n)
  %1 = affine.max affine_map<(d0) -> (d0, -9, d0 ceildiv 2)>(%c)
  %2 = affine.apply affine_map<(d0) -> (d0 mod 0)>(%c)
  // The one result is the second operand.
  %3 = affine.min affine_map<(d0)[s0] -> (s0)>(%c)[%n]
  %4:2 = affine.delinearize_index %c into (4) : index, index
  %5 = affine.linearize_index [%4#0, %4#1] by (8) : index
  return %0, %1, %2, %3, %4#0, %4#1, %5 : index, index, index, index, index, index, index
}

func.func @compose(%a: memref<8x8xf32>, %n: index, %unused: index) {
  %cast = memref.cast %a : memref<8x8xf32> to memref<?x?xf32>
  affine.for %i = 0 to 64 step 8 {
    %end = affine.apply affine_map<(d0, d1, d2) -> (d0 + d1)>(%i, %n, %unused)
    affine.for %j = 0 to min affine_map<(d0) -> (d0, d0, 8)>(%end) {
      %k = affine.apply affine_map<(d0) -> (d0 * 2)>(%j)
      %x = affine.load %cast[%k - %j, %i mod 8] : memref<?x?xf32>
      affine.if affine_set<(d0) : (d0 - 4 >= 0)>(%k) {
        affine.store %x, %a[%i floordiv 64, %k floordiv 2] : memref<8x8xf32>
      } else {
      }
    }
    // The tile never reaches past the end.
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to min affine_map<(d0) -> (d0 + 8, 64)>(%i) {
      "test.use"(%j) : (index) -> ()
    }
  }
  return
}

func.func @extremes(%n: index, %m: index) -> (index, index) {
  %0 = affine.min affine_map<(d0) -> (d0, 16)>(%n)
  %1 = affine.min affine_map<(d0, d1) -> (d0, d1 + 1, 16)>(%0, %m)
  %2 = affine.max affine_map<(d0) -> (d0 * 2, d0 * 2)>(%m)
  return %1, %2 : index, index
}

func.func @loops(%n: index, %x: f32, %y: f32) -> (f32, f32, f32, f32, f32) {
  %c4 = arith.constant 4 : index
  affine.for %i = %c4 to 4 {
    "test.never"() : () -> ()
  }
  affine.for %i = 0 to %n {
  }
  %never = affine.for %i = 9 to 3 iter_args(%a = %x) -> f32 {
    %b = "test.never"() : () -> f32
    affine.yield %b : f32
  }
  %swapped:2 = affine.for %i = 0 to 3 step 4 iter_args(%a = %x, %b = %y) -> (f32, f32) {
    affine.yield %b, %a : f32, f32
  }
  %last = affine.for %i = 0 to 3 iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  // This one may run or not.
  %either = affine.for %i = 0 to %n iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  return %never, %swapped#0, %swapped#1, %last, %either : f32, f32, f32, f32, f32
}

func.func @conditions(%n: index, %x: f32, %y: f32) -> f32 {
  %c3 = arith.constant 3 : index
  affine.if affine_set<(d0, d1) : (d0 >= 0, d1 == 0)>(%n, %c3) {
    "test.never"() : () -> ()
  }
  %0 = affine.if affine_set<(d0) : (d0 - 1 >= 0, d0 - 3 == 0)>(%c3) -> f32 {
    "test.always"() : () -> ()
    affine.yield %x : f32
  } else {
    affine.yield %y : f32
  }
  return %0 : f32
}

func.func @digits(%i: index, %j: index, %n: index) -> (index, index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0:3 = affine.delinearize_index %i into (%n, %c1, 4) : index, index, index
  %1 = affine.linearize_index [%c0, %0#0, %0#2] by (%n, 4) : index
  %2 = affine.linearize_index disjoint [%i, %j] by (%n) : index
  %3:2 = affine.delinearize_index %2 into (%n) : index, index
  // Without `disjoint`, %j may carry into %i.
  %4 = affine.linearize_index [%i, %j] by (%n) : index
  %5:2 = affine.delinearize_index %4 into (%n) : index, index
  // A size of zero cannot move into the op, which would then be invalid.
  %6:2 = affine.delinearize_index %i into (%c0) : index, index
  return %0#1, %1, %3#0, %3#1, %5#1, %6#0 : index, index, index, index, index, index
}

// Once the sum is folded, the symbols vary, and their product is not affine.
func.func @symbols_that_vary() {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 8 {
    %j = arith.addi %i, %c0 : index
    %0 = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%j]
    %1 = affine.apply affine_map<()[s0] -> (s0 * s0)>()[%j]
    "test.use"(%0, %1) : (index, index) -> ()
  }
  return
}

memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
memref.global "private" @variable : memref<2xi32> = dense<5>
func.func @globals() -> (i32, i32, i32) {
  %table = memref.get_global @table : memref<2x2xi32>
  %variable = memref.get_global @variable : memref<2xi32>
  %0 = affine.load %table[1, 0] : memref<2x2xi32>
  %1 = affine.load %table[0, 2] : memref<2x2xi32>
  %2 = affine.load %variable[0] : memref<2xi32>
  return %0, %1, %2 : i32, i32, i32
}
