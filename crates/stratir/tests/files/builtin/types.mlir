// ROUND-TRIP
module {
  // Integers, of the least and the greatest width too.
  "my.op"() {types = [i0, i1, i7, i64, i128, i16777215, si1, si32, ui8, ui129, index]} : () -> ()
  // Floats.
  "my.op"() {types = [f16, bf16, tf32, f32, f64, f80, f128]} : () -> ()
  "my.op"() {types = [f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E3M4, f8E4M3, f8E4M3FN, f8E4M3FNUZ]} : () -> ()
  "my.op"() {types = [f8E4M3B11FNUZ, f8E5M2, f8E5M2FNUZ, f8E8M0FNU]} : () -> ()
  // Types made of others.
  "my.op"() {types = [none, complex<f32>, complex<i16>, tuple<>, tuple<i1, tuple<f32, none>>]} : () -> ()
  "my.op"() {types = [() -> (), (i32) -> i32, (i32, f32) -> (i1, i1), (() -> i1) -> (() -> ())]} : () -> ()
  // Vectors.
  "my.op"() {types = [vector<f32>, vector<4xi1>, vector<2x3xindex>, vector<[4]xf16>, vector<2x[4]x[8]xbf16>]} : () -> ()
  // Tensors. `0x4` and `0xf32` are no hexadecimal numbers here.
  "my.op"() {types = [tensor<f32>, tensor<0xf32>, tensor<0x4xi8>, tensor<?x3x?xf64>, tensor<*xcomplex<f32>>]} : () -> ()
  "my.op"() {types = [tensor<4xvector<2xf32>>, tensor<2x!my.thing>, tensor<4xf32, "sparse">, tensor<?xi1, #my.encoding<a>>]} : () -> ()
  // Memrefs.
  "my.op"() {types = [memref<f32>, memref<0x?xi8>, memref<*xf32>, memref<*xf32, 3>, memref<2xmemref<?xf32>>]} : () -> ()
  "my.op"() {types = [memref<4xf32, 1>, memref<4xf32, 2 : i8>, memref<4xf32, "shared">, memref<4xf32, {bank = 2 : i64}>]} : () -> ()
  "my.op"() {types = [memref<f32, strided<[], offset: 7>>, memref<?x4xf32, strided<[?, -1], offset: ?>, 5>]} : () -> ()
  // Types of unknown dialects are kept as text.
  "my.op"() {types = [!my.plain, !my.pair<i32, "a>b", [->]>, !my<"not a word">, !my<1 + 2>]} : () -> ()
}
