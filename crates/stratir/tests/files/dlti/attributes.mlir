// ROUND-TRIP
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64, !llvm.struct<()> = dense<64> : vector<1xi64>, "dlti.endianness" = "big", "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<16, function_dependent = true>>, dlti.map = #dlti.map<"L2" = #dlti.map<f32 = #dlti.dl_entry<"lanes", 8 : i32>>>} {
  module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.struct<()> = dense<32> : vector<1xi64>, "dlti.endianness" = "big">, dlti.target_system_spec = #dlti.target_system_spec<"host" = #dlti.target_device_spec<"cores" = 2 : ui32>>} {
  }
}
