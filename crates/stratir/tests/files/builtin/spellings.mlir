// RUN: opt --allow-unregistered-dialect

// Other ways to write a number or a string.
"my.op"() {a = 0x10, b = 255 : i8, c = 1 : i1, d = -0x80 : i8, e = 2., f = 1.0e2 : f16, g = 0x3F800000 : f32} : () -> ()
"my.op"() {rounded = 0.1 : bf16, huge = 1.0e99 : f32, text = "new\nline\t\"é\41", untyped = "x" : none} : () -> ()

// Dictionaries are sorted, and names lose their quotes where they can.
"my.op"() {z = unit, "m" = @"f", a = {y, b}} : () -> ()

// Equal elements become a splat, hexadecimal ones become numbers, and more than a hundred become hexadecimal.
"my.op"() {a = dense<[[3, 3], [3, 3]]> : tensor<2x2xi8>, b = dense<"0x01000200"> : tensor<2xi16>} : () -> ()
"my.op"() {a = dense<"0x05"> : tensor<3xi1>, b = dense<[]> : tensor<0xi8>, c = dense<"0x0000803F"> : tensor<8xf32>} : () -> ()
"my.op"() {a = dense<"0x0102030405060708090a0b0c0d"> : tensor<104xi1>} : () -> ()

// Defaults are left out.
"my.op"() {a = memref<4xf32, affine_map<(i) -> (i)>, 0>, b = strided<[1], offset: 0>, c = (i1) -> (i1)} : () -> ()
"my.op"() {a = tensor< 2 x ? x f32 >, b = !my<plain>, c = #my<pair<1>>} : () -> ()

// Affine expressions are simplified as they are read.
"my.op"() {a = affine_map<(i, j)[n] -> (2 * i + 0, j - n - 1, (i * 4) floordiv 2, j mod 1, -i ceildiv 3)>} : () -> ()
"my.op"() {a = affine_set<(i)[n] : (i >= 1, i <= n, i * 2 == n)>, b = affine_set<() : ()>} : () -> ()

// Distinct attributes are numbered afresh.
"my.op"() {a = distinct[9]<1 : i8>, b = distinct[4]<1 : i8>, c = distinct[9]<1 : i8>, d = distinct[5]<>} : () -> ()
