// RUN: opt --fold-memref-alias-ops

!part = memref<8xf32, strided<[1], offset: ?>>

// The offset turns out to be constant, but the type does not say so.
func.func @known_offset(%m: memref<64xf32>) -> !part {
  %c1 = arith.constant 1 : index
  %a = memref.subview %m[%c1] [8] [1] : memref<64xf32> to !part
  %b = memref.subview %a[%c1] [4] [1] : !part to memref<4xf32, strided<[1], offset: ?>>
  "memref.copy"(%b, %b) : (memref<4xf32, strided<[1], offset: ?>>, memref<4xf32, strided<[1], offset: ?>>) -> ()
  return %a : !part
}

func.func @masked(%m: memref<64xf32>, %i: index, %mask: vector<4xi1>, %v: vector<4xf32>) {
  %a = memref.subview %m[%i] [8] [1] : memref<64xf32> to !part
  vector.mask %mask { vector.transfer_write %v, %a[%i] {in_bounds = [true]} : vector<4xf32>, !part } : vector<4xi1>
  return
}

func.func @dynamic(%m: memref<?x?xf32>, %unit: memref<1x1xf32>, %i: index) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %point = memref.collapse_shape %unit [] : memref<1x1xf32> into memref<f32>
  %x = memref.load %flat[%i] : memref<?xf32>
  memref.store %x, %point[] : memref<f32>
  return
}
