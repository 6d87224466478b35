// RUN: opt --convert-to-llvm
// RUN: opt --convert-arith-to-llvm --convert-func-to-llvm --reconcile-unrealized-casts
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16>} {
  func.func @twice(%n: index) -> index {
    %0 = arith.addi %n, %n : index
    return %0 : index
  }
}
