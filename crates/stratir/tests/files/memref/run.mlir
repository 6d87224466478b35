// RUN: run

memref.global "private" constant @numbers : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
memref.global "private" @cell : memref<f32> = dense<1.5>

!matrix = memref<?x?xi32, strided<[?, ?], offset: ?>>
!list = memref<?xi32, strided<[?], offset: ?>>

// Prints the last element of a view.
func.func @corner(%m: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : !matrix
  %columns = memref.dim %m, %c1 : !matrix
  %i = arith.subi %rows, %c1 : index
  %j = arith.subi %columns, %c1 : index
  %x = memref.load %m[%i, %j] : !matrix
  vector.print %x : i32
  return
}

func.func @views(%two: index) {
  %m = memref.get_global @numbers : memref<3x4xi32>
  // 22
  %0 = memref.subview %m[1, 0] [2, %two] [1, %two] : memref<3x4xi32> to memref<2x?xi32, strided<[4, ?], offset: 4>>
  %a = memref.cast %0 : memref<2x?xi32, strided<[4, ?], offset: 4>> to !matrix
  call @corner(%a) : (!matrix) -> ()
  // 12, from the first column of the transpose of that.
  %t = memref.transpose %a (i, j) -> (j, i) : !matrix to !matrix
  %b = memref.subview %t[0, 0] [%two, 1] [1, 1] : !matrix to memref<?x1xi32, strided<[?, ?], offset: ?>>
  %c = memref.cast %b : memref<?x1xi32, strided<[?, ?], offset: ?>> to !matrix
  call @corner(%c) : (!matrix) -> ()
  // 12 again: the stride of a dimension whose size turns out to be 1 must not count.
  %flat = memref.collapse_shape %c [[0, 1]] : !matrix into !list
  %d = memref.expand_shape %flat [[0, 1]] output_shape [1, %two] : !list into memref<1x?xi32, strided<[?, ?], offset: ?>>
  %e = memref.cast %d : memref<1x?xi32, strided<[?, ?], offset: ?>> to !matrix
  call @corner(%e) : (!matrix) -> ()
  // 22, copied into a buffer with gaps.
  %padded = memref.alloc() : memref<2x2xi32, strided<[8, 2], offset: 3>>
  memref.copy %a, %padded : !matrix to memref<2x2xi32, strided<[8, 2], offset: 3>>
  %f = memref.cast %padded : memref<2x2xi32, strided<[8, 2], offset: 3>> to !matrix
  call @corner(%f) : (!matrix) -> ()
  memref.dealloc %padded : memref<2x2xi32, strided<[8, 2], offset: 3>>
  return
}

func.func @reshapes(%two: index) {
  %m = memref.get_global @numbers : memref<3x4xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 2 : i16
  %columns = arith.constant 6 : i16
  %sizes = memref.alloca(%two) : memref<?xi16>
  memref.store %rows, %sizes[%c0] : memref<?xi16>
  memref.store %columns, %sizes[%c1] : memref<?xi16>
  // 2, 6, 13
  %any = memref.reshape %m(%sizes) : (memref<3x4xi32>, memref<?xi16>) -> memref<*xi32>
  %rank = memref.rank %any : memref<*xi32>
  vector.print %rank : index
  %size = memref.dim %any, %c1 : memref<*xi32>
  vector.print %size : index
  %wide = memref.cast %any : memref<*xi32> to memref<?x?xi32>
  %x = memref.load %wide[%c1, %c1] : memref<?x?xi32>
  vector.print %x : i32
  return
}

func.func @heap(%two: index) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %seven = arith.constant 7 : i8
  %short = memref.alloc(%two) : memref<?xi8>
  memref.store %seven, %short[%c1] : memref<?xi8>
  // 0, 7
  %long = memref.realloc %short(%c64) {alignment = 64} : memref<?xi8> to memref<?xi8>
  %address = memref.extract_aligned_pointer_as_index %long : memref<?xi8> -> index
  %excess = arith.remui %address, %c64 : index
  vector.print %excess : index
  %tail = memref.view %long[%c1][] : memref<?xi8> to memref<i8>
  %x = memref.load %tail[] : memref<i8>
  vector.print %x : i8
  memref.dealloc %long : memref<?xi8>
  return
}

func.func @atomics() {
  %cell = memref.get_global @cell : memref<f32>
  %four = arith.constant 4.0 : f32
  // 1.5, 6, 10, 100
  %a = memref.atomic_rmw mulf %four, %cell[] : (f32, memref<f32>) -> f32
  %b = memref.atomic_rmw addf %four, %cell[] : (f32, memref<f32>) -> f32
  %c = memref.generic_atomic_rmw %cell[] : memref<f32> {
  ^bb0(%x: f32):
    %square = arith.mulf %x, %x : f32
    memref.atomic_yield %square : f32
  }
  %d = memref.load %cell[] : memref<f32>
  vector.print %a : f32
  vector.print %b : f32
  vector.print %c : f32
  vector.print %d : f32
  return
}

// 1000. Without the scope this would need 800 MB of stack.
func.func @scopes(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %turns = arith.constant 1000 : index
  %total = scf.for %turn = %c0 to %turns step %c1 iter_args(%sum = %c0) -> index {
    %next = memref.alloca_scope -> index {
      %scratch = memref.alloca(%n) : memref<?xindex>
      scf.for %i = %c0 to %c1 step %c1 {
        memref.store %c1, %scratch[%i] : memref<?xindex>
      }
      %one = memref.load %scratch[%c0] : memref<?xindex>
      %more = arith.addi %sum, %one : index
      memref.alloca_scope.return %more : index
    }
    scf.yield %next : index
  }
  vector.print %total : index
  return
}

func.func @main() {
  %two = arith.constant 2 : index
  %many = arith.constant 100000 : index
  call @views(%two) : (index) -> ()
  call @reshapes(%two) : (index) -> ()
  call @heap(%two) : (index) -> ()
  call @atomics() : () -> ()
  call @scopes(%many) : (index) -> ()
  return
}
