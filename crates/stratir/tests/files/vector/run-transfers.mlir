// RUN: run

memref.global @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
memref.global @flags : memref<4xi1> = dense<[true, false, true, true]>

func.func @transfers(%m: memref<?x?xi32>, %zero: index, %two: index) {
  %pad = arith.constant -1 : i32
  %corner = vector.transfer_read %m[%two, %two], %pad : memref<?x?xi32>, vector<2x3xi32>
  vector.print %corner : vector<2x3xi32>

  // The mask is in the order of the memref.
  %mask = vector.constant_mask [1, 2] : vector<2x3xi1>
  %turned = vector.transfer_read %m[%two, %zero], %pad, %mask
    {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x?xi32>, vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>

  %sevens = arith.constant dense<7> : vector<3x2xi32>
  %some = vector.constant_mask [2] : vector<3xi1>
  %repeated = vector.mask %some, %sevens {
    vector.transfer_read %m[%zero, %two], %pad
      {permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<?x?xi32>, vector<3x2xi32>
  } : vector<3xi1> -> vector<3x2xi32>
  vector.print %repeated : vector<3x2xi32>

  vector.transfer_write %sevens, %m[%two, %two]
    {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<3x2xi32>, memref<?x?xi32>
  %all = vector.transfer_read %m[%zero, %zero], %pad : memref<?x?xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

func.func @main() {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %grid = memref.get_global @grid : memref<3x4xi32>
  %m = memref.cast %grid : memref<3x4xi32> to memref<?x?xi32>
  func.call @transfers(%m, %zero, %two) : (memref<?x?xi32>, index, index) -> ()

  // A memref has a byte for each of these.
  %flags = memref.get_global @flags : memref<4xi1>
  %false = arith.constant false
  %bits = vector.transfer_read %flags[%zero], %false : memref<4xi1>, vector<5xi1>
  vector.print %bits : vector<5xi1>

  // A buffer for each iteration would overflow the stack.
  %many = arith.constant 2000000 : index
  %pad = arith.constant 0 : i32
  scf.for %i = %zero to %many step %two {
    %v = vector.transfer_read %m[%zero, %zero], %pad : memref<?x?xi32>, vector<2x4xi32>
    vector.transfer_write %v, %m[%zero, %zero] : vector<2x4xi32>, memref<?x?xi32>
  }
  return
}
