// FAIL: run
func.func @pun(%x: i32) -> f32 {
  %0 = builtin.unrealized_conversion_cast %x : i32 to f32
  return %0 : f32
}
func.func @main() { return }
