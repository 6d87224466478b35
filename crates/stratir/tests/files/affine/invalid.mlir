// RUN: opt --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to 8 {
    %j = arith.addi %i, %n : index
    // expected-error @below {{cannot take operand #1 as a dimension}}
    %v = affine.load %a[%j] : memref<?xf32>
  }
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to 8 {
    // expected-error @below {{cannot take operand #2 as a symbol}}
    affine.store %x, %a[symbol(%i)] : memref<?xf32>
  }
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to 8 {
    %c0 = arith.constant 0 : index
    %b = memref.alloc(%i) : memref<?xf32>
    %size = memref.dim %b, %c0 : memref<?xf32>
    // expected-error @below {{cannot take operand #0 as a symbol}}
    affine.for %k = 0 to %size {}
  }
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to 8 {
    // expected-error @below {{cannot take operand #0 as a symbol}}
    %j = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%i]
  }
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to 8 {
    %j = affine.min affine_map<(d0) -> (d0, 4)>(%i)
    // expected-error @below {{cannot take operand #0 as a dimension}}
    affine.if affine_set<(d0) : (d0 >= 0)>(%j) {}
  }
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  %r = affine.for %i = 0 to 8 iter_args(%j = %n) -> index {
    // expected-error @below {{cannot take operand #1 as a dimension}}
    %v = affine.load %a[%j] : memref<?xf32>
    affine.yield %j : index
  }
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{needs a map with one result, not 2}}
  %j = affine.apply affine_map<(d0) -> (d0, 1)>(%n)
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{needs 1 dimensions in `( )` and 0 symbols}}
  %j = affine.apply affine_map<(d0) -> (d0)>()[%n]
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{this must be an affine map}}
  %j = affine.max affine_set<(d0) : (d0 >= 0)>(%n)
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{needs 2 operands as dimensions and symbols, but has 1}}
  %j = affine.min affine_map<(d0, d1) -> (d0, d1)>(%n)
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{a bound with 2 results needs `min` before it}}
  affine.for %i = 0 to affine_map<()[s0] -> (s0, 4)>()[%n] {}
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{cannot be negative}}
  affine.for %i = 8 to 0 step -1 {}
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{carries 1 values, but has 2 types}}
  %r:2 = affine.for %i = 0 to 8 iter_args(%y = %x) -> (f32, f32) {}
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{gives (), but its `affine.for` needs (f32)}}
  %r = affine.for %i = 0 to 8 iter_args(%y = %x) -> f32 {}
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{needs an `else` region}}
  %r = affine.if affine_set<() : ()>() -> f32 { affine.yield %x : f32 }
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{has 2 induction variables, but 1 upper bounds}}
  affine.parallel (%i, %j) = (0, 0) to (4) {}
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{this must be a constant}}
  affine.parallel (%i) = (0) to (4) step (%n) {}
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{cannot reduce `f32` by "addi"}}
  %r = affine.parallel (%i) = (0) to (4) reduce ("addi") -> f32 { affine.yield %x : f32 }
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{has 2 subscripts for `memref<?xf32>`, which needs 1}}
  %v = affine.load %a[0, 0] : memref<?xf32>
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{needs one element type}}
  %v = affine.vector_load %a[0] : memref<?xf32>, vector<4xi32>
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{needs a locality from 0 to 3, not 4}}
  affine.prefetch %a[0], read, locality<4>, data : memref<?xf32>
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{needs 4 operands, or two more with a stride, not 5}}
  affine.dma_start %a[0], %a[1], %a[2], %n, %n : memref<?xf32>, memref<?xf32>, memref<?xf32>
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{needs an affine map as its attribute `tag_map`}}
  "affine.dma_wait"(%a, %n) : (memref<?xf32>, index) -> ()
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{needs a ranked memref, not `f32`}}
  affine.dma_wait %x[], %n : f32
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{needs positive sizes}}
  %r:2 = affine.delinearize_index %n into (4, 0) : index, index
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{has 1 sizes for 3 indices}}
  %r = affine.linearize_index [%n, %n, %n] by (4) : index
  return
}
// -----
// In a graph region a value can be made from itself.
"test.graph"() ({
  %m = memref.alloc() : memref<4xf32>
  %j = affine.apply affine_map<(d0) -> (d0 + 1)>(%j)
  // expected-error @below {{cannot take operand #1 as a dimension}}
  %v = affine.load %m[%j] : memref<4xf32>
}) : () -> ()
