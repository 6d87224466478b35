// RUN: opt --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @below {{this integer is out of range for `i8`}}
#a = 256 : i8
// -----
// expected-error @below {{this integer is out of range for `i8`}}
#a = -129 : i8
// -----
// expected-error @below {{this integer is out of range for `si8`}}
#a = 128 : si8
// -----
// expected-error @below {{this integer is out of range for `ui8`}}
#a = -1 : ui8
// -----
// expected-error @below {{expected an integer for the type `i32`}}
#a = 1.5 : i32
// -----
// expected-error @below {{a float needs a decimal point}}
#a = 1 : f32
// -----
// expected-error @below {{a hexadecimal float gives all the bits, so it takes no sign}}
#a = -0x3C00 : f16
// -----
// expected-error @below {{this has more bits than `f16`}}
#a = 0x10000 : f16
// -----
// expected-error @below {{a number cannot have the type `tensor<i32>`}}
#a = 1 : tensor<i32>
// -----
// expected-error @below {{this string is not closed on its line}}
#a = "open
// -----
// expected-error @below {{unknown escape; there are \\, \", \n, \t and two hex digits}}
#a = "\q"
// -----
// expected-error @below {{expected a symbol such as `@name`, found `b`}}
#a = @a::b
// -----
// expected-error @below {{expected `,` or `]`, found the end of the text}}
#a = [1, 2
// -----
// expected-error @below {{`a` is in this dictionary twice}}
#a = {a, a}
// -----
// expected-error @below {{expected an attribute's name, found `""`}}
#a = {"" = 1}
// -----
// expected-error @below {{expected `offset`, found `size`}}
#a = strided<[1], size: 2>
// -----
// expected-error @below {{a dense array holds `i1`, or integers or floats of whole bytes}}
#a = array<i7: 1>
// -----
// expected-error @below {{this integer is out of range for `i8`}}
#a = array<i8: 300>
// -----
// expected-error @below {{expected a float}}
#a = array<f32: true>
// -----
// expected-error @below {{elements need a type of static shape, below 2^63 elements, not `i32`}}
#a = dense<1> : i32
// -----
// expected-error @below {{elements need a type of static shape, below 2^63 elements, not `tensor<?xi32>`}}
#a = dense<1> : tensor<?xi32>
// -----
// expected-error @below {{the literal has the shape [2], but its type has [3]}}
#a = dense<[1, 2]> : tensor<3xi32>
// -----
// expected-error @below {{this item has another shape than the one before it}}
#a = dense<[[1], 2]> : tensor<2x1xi32>
// -----
// expected-error @below {{the literal has 0 numbers, but `tensor<1xi32>` needs 1}}
#a = dense<> : tensor<1xi32>
// -----
// expected-error @below {{expected an integer for the type `i32`}}
#a = dense<1.5> : tensor<2xi32>
// -----
// expected-error @below {{expected an integer for the type `i8`}}
#a = dense<true> : tensor<2xi8>
// -----
// expected-error @below {{the literal has 2 numbers, but `tensor<2xcomplex<i8>>` needs 4}}
#a = dense<[1, 2]> : tensor<2xcomplex<i8>>
// -----
// expected-error @below {{the literal has 4 numbers, but `tensor<3xcomplex<i8>>` needs 6}}
#a = dense<[(1, 2), 3, 4]> : tensor<3xcomplex<i8>>
// -----
// expected-error @below {{expected `0x` and pairs of hex digits in this string}}
#a = dense<"0x010"> : tensor<2xi8>
// -----
// expected-error @below {{`tensor<2xi8>` has 2 elements of 1 bytes, but the data has 3 bytes}}
#a = dense<"0x010203"> : tensor<2xi8>
// -----
// expected-error @below {{expected a string, found `1`}}
#a = dense<1> : tensor<2x!my.string>
// -----
// expected-error @below {{sparse elements need one row of 1 coordinates for each value in a flat list}}
#a = sparse<[[0, 1]], [1]> : tensor<2xi8>
// -----
// expected-error @below {{sparse index #0 is outside the shape [2]}}
#a = sparse<[[2]], [1]> : tensor<2xi8>
// -----
// expected-error @below {{a resource needs a shaped type, not `i32`}}
#a = dense_resource<blob> : i32
// -----
// expected-error @below {{`i` is declared twice}}
#a = affine_map<(i, i) -> (i)>
// -----
// expected-error @below {{`j` is not a dimension or symbol here}}
#a = affine_map<(i) -> (j)>
// -----
// expected-error @below {{this is not affine: one side of `*` must be free of dimensions}}
#a = affine_map<(i, j) -> (i * j)>
// -----
// expected-error @below {{this is not affine: the right side of `mod` must be free of dimensions}}
#a = affine_map<(i, j) -> (i mod j)>
// -----
// expected-error @below {{expected `=`, found `0`}}
#a = affine_set<(i) : (i > 0)>
// -----
// expected-error @below {{distinct[0] held `1 : i64` before}}
#a = [distinct[0]<1>, distinct[0]<2>]
// -----
// expected-error @below {{the attribute alias `#missing` is not defined before this}}
#a = #missing
// -----
// expected-error @below {{expected a location, found `7`}}
module {} loc(7)
// -----
// expected-error @below {{this integer does not fit in `u32`}}
module {} loc("f.c":-1:2)
// -----
// expected-error @below {{expected `:`, found `)`}}
module {} loc("f.c":1:2 to 3)
// -----
// expected-error @below {{expected `at`, found `"b"`}}
module {} loc(callsite("a" "b"))
// -----
// expected-error @below {{expected a location, found `1`}}
module {} loc(fused["a", 1])
// -----
// expected-error @below {{`#never` is never defined as a location}}
module {} loc(#never)
// -----
#number = 1
// expected-error @below {{this attribute is not a location}}
module {} loc(#number)
// -----
{-#
  // expected-error @below {{expected `dialect_resources` or `external_resources`, found `resources`}}
  resources: {}
#-}
// -----
{-#
  dialect_resources: {
    // expected-error @below {{only the builtin dialect has resources}}
    my: {key: "0x01000000"}
  }
#-}
// -----
{-#
  dialect_resources: {builtin: {
    // expected-error @below {{expected a string, found `1`}}
    key: 1
  }}
#-}
// -----
// expected-error @below {{a resource starts with its alignment: a power of two, in four bytes}}
{-# dialect_resources: {builtin: {key: "0x0300000000"}} #-}
// -----
// expected-error @below {{a resource starts with its alignment: a power of two, in four bytes}}
{-# external_resources: {tool: {key: "0x01"}} #-}
// -----
// expected-error @below {{expected a string, `true` or `false`, found `1`}}
{-# external_resources: {tool: {key: 1}} #-}
// -----
// expected-error @below {{expected `true` or `false`, found `1`}}
#a = array<i1: true, 1>
// -----
// expected-error @below {{`my-own` cannot be the name of a dialect}}
#a = #my-own<thing>
// -----
// expected-error @below {{`$` cannot be the name of a dialect}}
#a = !$<thing>
