// RUN: opt --lower-affine

func.func @maps(%i: index, %n: index) -> (index, index, index, index) {
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%i)[%n]
  %1 = affine.max affine_map<(d0) -> (d0 floordiv 4, d0 ceildiv 8)>(%0)
  %2:2 = affine.delinearize_index %1 into (%n) : index, index
  %3 = affine.linearize_index disjoint [%2#1, %2#0, %i] by (%n, 4) : index
  %4 = affine.apply affine_map<(d0) -> (d0)>(%3)
  return %0, %1, %3, %4 : index, index, index, index
}

func.func @control(%a: memref<?xf32>, %n: index, %zero: f32) -> (f32, f32) {
  %end = affine.apply affine_map<()[s0] -> (s0 - 1)>()[%n]
  %0 = affine.for %i = 1 to min affine_map<()[s0] -> (s0 + 1, 64)>()[%end] step 2 iter_args(%sum = %zero) -> f32 {
    %x = affine.if affine_set<(d0)[s0] : (d0 - 3 >= 0, s0 - d0 == 0)>(%i)[%n] -> f32 {
      %loaded = affine.load %a[%i - 3] : memref<?xf32>
      affine.yield %loaded : f32
    } else {
      affine.yield %sum : f32
    }
    affine.yield %x : f32
  }
  %1 = affine.parallel (%i, %j) = (0, max(1, symbol(%end))) to (4, 8) step (1, 2) reduce ("maximumf") -> f32 {
    affine.store %0, %a[%i + %j] : memref<?xf32>
    affine.yield %0 : f32
  }
  return %0, %1 : f32, f32
}

func.func @unusual_reductions(%x: i32) -> (i32, i32, i32) {
  %0 = affine.parallel () = () to () reduce ("addi") -> i32 {
    %twice = arith.addi %x, %x : i32
    affine.yield %twice : i32
  }
  %1:2 = affine.parallel (%i) = (0) to (4) reduce ("assign", "mins") -> (i32, i32) {
    affine.yield %x, %0 : i32, i32
  }
  return %0, %1#0, %1#1 : i32, i32, i32
}

func.func @memory(%a: memref<?xf32>, %b: memref<?xf32, 1>, %tag: memref<1xi32>, %i: index, %n: index) {
  %0 = affine.vector_load %a[%i] : memref<?xf32>, vector<4xf32>
  affine.vector_store %0, %a[%i + 4] : memref<?xf32>, vector<4xf32>
  affine.prefetch %a[%i], write, locality<1>, data : memref<?xf32>
  affine.dma_start %a[%i], %b[%n], %tag[0], %n, %i, %n : memref<?xf32>, memref<?xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return
}

// The block that uses a value comes before the one that makes it.
func.func @out_of_order(%i: index) -> index {
  cf.br ^second
^first:
  %1 = affine.apply affine_map<(d0) -> (d0)>(%0)
  return %1 : index
^second:
  %0 = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
  cf.br ^first
}
