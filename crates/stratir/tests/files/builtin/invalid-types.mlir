// RUN: opt --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @below {{an integer type has at most 16777215 bits}}
!t = i16777216
// -----
// expected-error @below {{expected a type, found `flaot32`}}
!t = flaot32
// -----
// expected-error @below {{a complex cannot have elements of type `index`}}
!t = complex<index>
// -----
// expected-error @below {{expected `>`, found `i32`}}
!t = tuple<i32 i32>
// -----
// expected-error @below {{expected `->`, found `i32`}}
!t = (i32) i32
// -----
// expected-error @below {{the sizes of a vector must be positive}}
!t = vector<0xf32>
// -----
// expected-error @below {{expected a type, found `?`}}
!t = vector<?xf32>
// -----
// expected-error @below {{expected `]`, found `xf32`}}
!t = vector<[4xf32>
// -----
// expected-error @below {{a vector cannot have elements of type `vector<2xf32>`}}
!t = vector<2xvector<2xf32>>
// -----
// expected-error @below {{expected `x` after the size, found `f32`}}
!t = tensor<4f32>
// -----
// expected-error @below {{expected a type, found `-`}}
!t = tensor<-1xf32>
// -----
// expected-error @below {{this integer does not fit in `i64`}}
!t = tensor<9223372036854775808xf32>
// -----
// expected-error @below {{a tensor cannot have elements of type `tensor<f32>`}}
!t = tensor<2xtensor<f32>>
// -----
// expected-error @below {{expected `>`, found `,`}}
!t = tensor<*xf32, "encoding">
// -----
// expected-error @below {{a memref cannot have elements of type `tuple<>`}}
!t = memref<2xtuple<>>
// -----
// expected-error @below {{the layout has 2 dimensions, but the memref has 1}}
!t = memref<2xf32, affine_map<(i, j) -> (i)>>
// -----
// expected-error @below {{the layout has 2 dimensions, but the memref has 1}}
!t = memref<2xf32, strided<[1, 1]>>
// -----
// expected-error @below {{an unranked memref cannot have a layout}}
!t = memref<*xf32, strided<[1]>>
// -----
// expected-error @below {{nothing may follow the memory space of a memref}}
!t = memref<2xf32, 1, strided<[1]>>
// -----
// expected-error @below {{a memory space is an integer, string, dictionary or dialect attribute}}
!t = memref<2xf32, 1.5>
// -----
// expected-error @below {{the type alias `!missing` is not defined before this}}
!t = !missing
// -----
// expected-error @below {{this `[` is not closed}}
!t = !my.open<[1>
// -----
// expected-error @below {{the dialect `func` has no type `none`}}
!t = !func.none
// -----
!t = i32
// expected-error @below {{the alias `!t` is defined twice}}
!t = i64
// -----
// expected-error @below {{an alias cannot have a `.` in its name; that is how dialects' names look}}
!my.t = i32
