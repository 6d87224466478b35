// RUN: opt --sroa --mem2reg
// RUN: opt --mem2reg=region-simplify=true

// Both edges to one block get the value, and so does the edge that cannot be reached.
func.func @edges(%c: i1, %x: i32) -> i32 {
  %i = arith.constant 1 : index
  %a = memref.alloca() : memref<i32>
  %pair = memref.alloca() : memref<2xi32, 3>
  memref.store %x, %pair[%i] : memref<2xi32, 3>
  cf.cond_br %c, ^write, ^end
^write:
  %y = memref.load %pair[%i] : memref<2xi32, 3>
  memref.store %y, %a[] : memref<i32>
  cf.cond_br %c, ^end, ^end
^dead:
  cf.br ^end
^end:
  %r = memref.load %a[] : memref<i32>
  return %r : i32
}

// The slot is new in each iteration, so nothing goes round the loop.
func.func @in_loop(%c: i1, %x: i32) -> i32 {
  cf.br ^head
^head:
  %a = memref.alloca() : memref<i32>
  cf.cond_br %c, ^write, ^latch
^write:
  memref.store %x, %a[] : memref<i32>
  cf.br ^latch
^latch:
  %r = memref.load %a[] : memref<i32>
  cf.cond_br %c, ^head, ^end
^end:
  return %r : i32
}

// Only the inner slot has all its accesses in its own region.
func.func @nested(%c: i1, %x: i32) -> i32 {
  %outer = memref.alloca() : memref<i32>
  scf.if %c {
    %inner = memref.alloca() : memref<i32>
    memref.store %x, %inner[] : memref<i32>
    %y = memref.load %inner[] : memref<i32>
    memref.store %y, %outer[] : memref<i32>
  }
  %r = memref.load %outer[] : memref<i32>
  return %r : i32
}
