// RUN: run
// RUN: opt --affine-loop-fusion

// The update runs once for each element, also past the end of its consumer.
func.func @in_place(%a: memref<4xi32>) {
  %head = memref.alloca() : memref<2xi32>
  affine.for %i = -2 to 2 {
    %x = affine.load %a[%i + 2] : memref<4xi32>
    %y = arith.addi %x, %x : i32
    affine.store %y, %a[%i + 2] : memref<4xi32>
  }
  affine.for %i = -2 to 0 {
    %x = affine.load %a[%i + 2] : memref<4xi32>
    affine.store %x, %head[%i + 2] : memref<2xi32>
  }
  %v = affine.vector_load %head[0] : memref<2xi32>, vector<2xi32>
  vector.print %v : vector<2xi32>
  return
}

// The rows fuse, but not the columns, which are read backwards.
func.func @outer_only(%a: memref<4xi32>) {
  %t = memref.alloca() : memref<2x2xi32>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %x = affine.load %a[%i * 2 + %j] : memref<4xi32>
      affine.store %x, %t[%i, %j] : memref<2x2xi32>
    }
  }
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %x = affine.load %t[%i, 1 - %j] : memref<2x2xi32>
      affine.store %x, %a[%i * 2 + %j] : memref<4xi32>
    }
  }
  return
}

// The arguments are the same memory.
func.func @aliased(%a: memref<4xi32>, %b: memref<4xi32>) {
  %t = memref.alloca() : memref<4xi32>
  affine.for %i = 0 to 4 {
    %x = affine.load %a[%i] : memref<4xi32>
    affine.store %x, %t[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 4 {
    %x = affine.load %t[%i] : memref<4xi32>
    affine.store %x, %b[3 - %i] : memref<4xi32>
  }
  return
}

memref.global "private" @data : memref<4xi32> = dense<[1, 2, 3, 4]>

func.func @main() {
  %a = memref.get_global @data : memref<4xi32>
  call @in_place(%a) : (memref<4xi32>) -> ()
  call @outer_only(%a) : (memref<4xi32>) -> ()
  call @aliased(%a, %a) : (memref<4xi32>, memref<4xi32>) -> ()
  %v = affine.vector_load %a[0] : memref<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}
