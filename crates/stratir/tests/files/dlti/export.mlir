// RUN: translate --mlir-to-llvmir
module attributes {dlti.dl_spec = #dlti.dl_spec<
  index = 32, i64 = dense<[32, 64]> : vector<2xi64>, !llvm.ptr<3> = dense<[32, 32, 32, 16]> : vector<4xi64>,
  !llvm.struct<()> = dense<16> : vector<1xi64>, "dlti.endianness" = "big", "dlti.alloca_memory_space" = 3,
  "dlti.global_memory_space" = 0, "dlti.legal_int_widths" = array<i32: 16, 32>>} {
}
