// FAIL: run
func.func private @unused(tensor<2xf32>)
func.func @same(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }
func.func @main() { return }
