// ROUND-TRIP
module {
  // Integers. A signless one prints as signed, and in an array `i64` goes without saying.
  "my.op"() {values = [unit, true, false, 7, -9223372036854775808, 5 : index, -128 : i8, 255 : ui8, -1 : si1, 0 : i0]} : () -> ()
  "my.op"() {values = [170141183460469231731687303715884105727 : i128, 340282366920938463463374607431768211455 : ui128]} : () -> ()
  // Floats print in the short form if that reads back exactly, in full if not, and as bits if they are not finite.
  "my.op"() {values = [1.500000e+00, -0.000000e+00 : f32, 0.333333343 : f32, 3.1415926535897931, 4.940660e-324]} : () -> ()
  "my.op"() {values = [0x7F800000 : f32, 0xFFF8000000000001 : f64, 0x7E00 : f16, 0xFF80 : bf16, 0x4B800001 : f32]} : () -> ()
  "my.op"() {values = [2.500000e-01 : tf32, 2.000000e+00 : f80, 5.000000e-01 : f128, 4.480000e+02 : f8E4M3FN, 6.000000e+00 : f4E2M1FN]} : () -> ()
  // Strings and symbols.
  "my.op"() {values = ["", "plain", "tab\09quote\22slash\\", "\C3\A9", "typed" : i32]} : () -> ()
  "my.op"() {values = [@f, @"not a word", @outer::@"1st"::@inner]} : () -> ()
  // Containers.
  "my.op"() {values = [[], [[1], [2.000000e+00 : f32]], {}, {a, "b c" = {d = 1 : i64}}, i32]} : () -> ()
  // Layouts.
  "my.op"() {values = [strided<[]>, strided<[4, 1]>, strided<[?, -2], offset: ?>]} : () -> ()
  // Dense arrays.
  "my.op"() {values = [array<i1: true, false>, array<i8: -128>, array<i32>, array<i64: 1, -2>, array<ui16: 65535>]} : () -> ()
  "my.op"() {values = [array<f16: 1.000000e+00>, array<f32: 0x7FC00000>, array<f64: -2.500000e+00>]} : () -> ()
  // Dense elements.
  "my.op"() {values = [dense<7> : tensor<i32>, dense<-1> : vector<[4]xi8>, dense<> : tensor<2x0xf32>, dense<true> : tensor<9xi1>]} : () -> ()
  "my.op"() {values = [dense<[[1, 2], [3, 4]]> : tensor<2x2xindex>, dense<[true, false]> : vector<2xi1>, dense<[7, 0]> : memref<2xui3>]} : () -> ()
  "my.op"() {values = [dense<[1.000000e+00, 0x7F80]> : tensor<2xbf16>, dense<[-18446744073709551616, 1]> : tensor<2xi65>]} : () -> ()
  "my.op"() {values = [dense<(1.000000e+00,-2.000000e+00)> : tensor<3xcomplex<f32>>, dense<[(1,2), (3,4)]> : tensor<2xcomplex<i8>>]} : () -> ()
  "my.op"() {values = [dense<"same"> : tensor<2x!my.string>, dense<[["a"], ["b"]]> : tensor<2x1x!my.string>]} : () -> ()
  // Sparse elements.
  "my.op"() {values = [sparse<> : tensor<4xf32>, sparse<[[0, 1], [2, 0]], [5, 6]> : tensor<3x2xi32>, sparse<[[1], [2]], "x"> : tensor<3x!my.string>]} : () -> ()
  // Attributes of unknown dialects are kept as text.
  "my.op"() {values = [#my.flag, #my.pair<1, "a>b">, #my<"not a word">, #my.number<3> : i32]} : () -> ()
}
