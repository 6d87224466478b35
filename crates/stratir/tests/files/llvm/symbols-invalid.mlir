// RUN: opt --split-input-file --verify-diagnostics

// expected-error @below {{cannot have `llvm.noalias` on a value of type `i32`}}
func.func private @f(memref<f32> {llvm.noalias}, i32 {llvm.noalias})

// -----
// expected-error @below {{needs an integer for `llvm.align`}}
func.func private @f(memref<f32> {llvm.align = "wide"})

// -----
// expected-error @below {{cannot have `llvm.readonly` on its result}}
func.func private @f() -> (!llvm.ptr {llvm.readonly})

// -----
// expected-error @below {{`!llvm.token` cannot be a field of a struct}}
func.func private @f(!llvm.struct<"ring", (tuple<!llvm.struct<"ring">>, token)>)

// -----
// expected-error @below {{an integer, since the types come first}}
func.func private @f(!llvm.target<"t", 1, f32>)

// -----
// expected-error @below {{cannot be of type `!llvm.target<"t">`}}
llvm.mlir.global @g() : !llvm.target<"t">

// -----
llvm.comdat @groups {}
// expected-error @below {{needs its comdat @groups::@g to be a `llvm.comdat_selector`}}
llvm.mlir.global @g(0 : i8) comdat(@groups::@g) : i8

// -----
// expected-error @below {{to end in a `llvm.return` of a pointer}}
llvm.mlir.alias @a : i8 {
  %0 = llvm.mlir.zero : i8
  llvm.return %0 : i8
}

// -----
llvm.func @choose() -> !llvm.ptr
// expected-error @below {{needs its resolver @choose to be a `llvm.func` that is defined here}}
llvm.mlir.ifunc @f : !llvm.func<void ()>, !llvm.ptr @choose

// -----
llvm.func extern_weak @maybe()
llvm.func @f() {
  // expected-error @below {{may be missing}}
  %0 = llvm.dso_local_equivalent @maybe : !llvm.ptr
  llvm.return
}

// -----
// expected-error @below {{the value of the flag "k" must be an integer or a string}}
llvm.module_flags [#llvm.mlir.module_flag<max, "k", 1.0>]

// -----
// expected-error @below {{cannot take or give `!llvm.array<2 x index>`}}
llvm.func @f(!llvm.array<2 x index>)
