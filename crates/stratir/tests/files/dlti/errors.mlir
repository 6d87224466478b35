// RUN: opt --split-input-file --verify-diagnostics

// expected-error @below {{is there twice}}
module attributes {dlti.map = #dlti.map<i8 = 1, #dlti.dl_entry<i8, 2>>} {}

// -----
// expected-error @below {{needs a `#dlti.target_device_spec`}}
module attributes {dlti.target_system_spec = #dlti.target_system_spec<"host" = 1>} {}

// -----
// expected-error @below {{unknown key `dlti.endian`}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endian" = "big">} {}

// -----
// expected-error @below {{3 or 4 dense elements}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<2xi64>>} {}

// -----
// expected-error @below {{cannot state a data layout for `tensor<f32>`}}
module attributes {dlti.dl_spec = #dlti.dl_spec<tensor<f32> = 8>} {}

// -----
// expected-error @below {{`i32:24` in the data layout has an alignment}}
module attributes {llvm.data_layout = "e-i32:24"} {}

// -----
// expected-note @below {{stated here}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<3xi64>>} {
  // expected-error @below {{contradicts the data layout around it}}
  module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<1> = dense<64> : vector<3xi64>>} {}
}
