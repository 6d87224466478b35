// RUN: opt --convert-vector-to-scf
// RUN: opt --convert-vector-to-scf=full-unroll

func.func @rows(%m: memref<?x8xf32>, %i: index, %pad: f32, %mask: vector<2x4xi1>) {
  %v = vector.transfer_read %m[%i, %i], %pad, %mask
    {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x8xf32>, vector<4x2xf32>
  %row = vector.extract %v[1] : vector<2xf32> from vector<4x2xf32>
  vector.print %row : vector<2xf32>
  return
}
