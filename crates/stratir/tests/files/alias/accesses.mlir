// RUN: run
// RUN: opt --fold-memref-alias-ops --affine-fold-memref-alias-ops

!part = memref<3x4xi32, strided<[8, 1], offset: ?>>
!column = memref<3xi32, strided<[8], offset: ?>>

func.func @main() {
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<4x8xi32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x8xi32> into memref<32xi32>
  affine.for %i = 0 to 32 {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %flat[%i] : memref<32xi32>
  }
  func.call @read(%m, %c1) : (memref<4x8xi32>, index) -> ()
  return
}

func.func @read(%m: memref<4x8xi32>, %one: index) {
  %pad = arith.constant -1 : i32
  %part = memref.subview %m[%one, 2] [3, 4] [1, 1] : memref<4x8xi32> to !part
  %column = memref.subview %part[0, 1] [3, 1] [1, 1] : !part to !column
  %split = memref.expand_shape %m [[0], [1, 2]] output_shape [4, 2, 4] : memref<4x8xi32> into memref<4x2x4xi32>
  %0 = memref.load %column[%one] {alignment = 4} : !column
  %1 = vector.transfer_read %column[%one], %pad {in_bounds = [true]} : !column, vector<2xi32>
  %2 = vector.load %split[%one, %one, %one] : memref<4x2x4xi32>, vector<2xi32>
  vector.print %0 : i32
  vector.print %1 : vector<2xi32>
  vector.print %2 : vector<2xi32>
  // These stay: the first is padded where the view ends, and the rows of the second are not those of the source.
  %3 = vector.transfer_read %split[%one, %one, %one], %pad : memref<4x2x4xi32>, vector<4xi32>
  %c0 = arith.constant 0 : index
  %4 = vector.load %split[%one, %c0, %one] : memref<4x2x4xi32>, vector<2x2xi32>
  vector.print %3 : vector<4xi32>
  vector.print %4 : vector<2x2xi32>
  return
}
