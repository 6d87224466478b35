// FAIL: run
func.func @twice(%x: f8E5M2) -> f8E5M2 {
  %0 = arith.addf %x, %x : f8E5M2
  return %0 : f8E5M2
}
func.func @main() { return }
