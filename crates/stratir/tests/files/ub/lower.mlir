// RUN: opt --convert-ub-to-llvm=index-bitwidth=32
// RUN: opt --convert-to-llvm=filter-dialects=ub
func.func @f() {
  %0 = ub.poison : index
  %1 = ub.poison : vector<2x3xf32>
  %stays = ub.poison : tensor<2xf32>
  ub.unreachable
}
