// FAIL: run
func.func private @unused(tuple<f32>)
func.func @same(%x: tuple<f32>) -> tuple<f32> { return %x : tuple<f32> }
func.func @main() { return }
