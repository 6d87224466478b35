// RUN: run

func.func @round(%x: f32) {
  %0 = arith.truncf %x : f32 to f4E2M1FN
  %1 = arith.extf %0 : f4E2M1FN to f64
  vector.print %1 : f64
  return
}

func.func @scale(%x: vector<2xf32>, %by: vector<2xf32>) {
  %exponent = arith.truncf %by : vector<2xf32> to vector<2xf8E8M0FNU>
  %0 = arith.scaling_truncf %x, %by : vector<2xf32>, vector<2xf32> to vector<2xf4E2M1FN>
  %1 = arith.scaling_extf %0, %exponent : vector<2xf4E2M1FN>, vector<2xf8E8M0FNU> to vector<2xf32>
  vector.print %1 : vector<2xf32>
  return
}

func.func @widen(%x: f4E2M1FN, %by: f8E8M0FNU) {
  %0 = arith.scaling_extf %x, %by : f4E2M1FN, f8E8M0FNU to f32
  vector.print %0 : f32
  return
}

func.func @main() {
  %tie = arith.constant -2.5 : f32
  call @round(%tie) : (f32) -> ()
  %x = arith.constant dense<[13.0, 100.0]> : vector<2xf32>
  %by = arith.constant dense<[4.0, 2.0]> : vector<2xf32>
  call @scale(%x, %by) : (vector<2xf32>, vector<2xf32>) -> ()
  %small = arith.constant -1.5 : f4E2M1FN
  %eight = arith.constant 8.0 : f8E8M0FNU
  call @widen(%small, %eight) : (f4E2M1FN, f8E8M0FNU) -> ()
  return
}
