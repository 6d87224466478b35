module {
  func.func @forward(%arg0: !accel.tensor<65535x2xf16, strides = [7, 4294967295], dram>) {
    accel.launch @describe(%arg0) : !accel.tensor<65535x2xf16, strides = [7, 4294967295], dram>
    return
  }
  func.func @main() {
    %0 = accel.declare value = [1, 2, 3, 0, 0] : !accel.tensor<4x8xf32, strides = [8, 1], sram>
    accel.launch @describe(%0) : !accel.tensor<4x8xf32, strides = [8, 1], sram>
    %1 = accel.declare value = [255, 65535, 4294967295, 128, 9] : !accel.tensor<65535x2xf16, strides = [7, 4294967295], dram>
    call @forward(%1) : (!accel.tensor<65535x2xf16, strides = [7, 4294967295], dram>) -> ()
    return
  }
}
