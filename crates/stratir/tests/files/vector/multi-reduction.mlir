// RUN: opt --lower-vector-multi-reduction
// RUN: opt --lower-vector-multi-reduction=lowering-strategy=inner-reduction

func.func @columns(%m: vector<2x2xf32>, %acc: vector<2xf32>, %mask: vector<2x2xi1>) -> vector<2xf32> {
  %0 = vector.mask %mask { vector.multi_reduction <mul>, %m, %acc [0] : vector<2x2xf32> to vector<2xf32> } : vector<2x2xi1> -> vector<2xf32>
  return %0 : vector<2xf32>
}
