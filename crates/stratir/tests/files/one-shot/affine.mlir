// RUN: run
// RUN: run -O0

// Doubles the elements at odd positions, and keeps the first tensor as it was.
func.func @main() {
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %doubled = affine.for %i = 0 to 4 iter_args(%old = %t) -> tensor<4xi32> {
    %new = affine.if affine_set<(i) : (i mod 2 - 1 == 0)>(%i) -> tensor<4xi32> {
      %x = tensor.extract %old[%i] : tensor<4xi32>
      %twice = arith.addi %x, %x : i32
      %changed = tensor.insert %twice into %old[%i] : tensor<4xi32>
      affine.yield %changed : tensor<4xi32>
    } else {
      affine.yield %old : tensor<4xi32>
    }
    affine.yield %new : tensor<4xi32>
  }
  affine.for %i = 0 to 4 {
    %before = tensor.extract %t[%i] : tensor<4xi32>
    %after = tensor.extract %doubled[%i] : tensor<4xi32>
    %both = vector.from_elements %before, %after : vector<2xi32>
    vector.print %both : vector<2xi32>
  }
  return
}
