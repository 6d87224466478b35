// RUN: opt --split-input-file --verify-diagnostics

// expected-error @below {{cannot be the element of an array}}
llvm.func @f(!llvm.array<2 x void>)

// -----

// expected-error @below {{already defined}}
llvm.func @f(!llvm.struct<"s", (i8)>, !llvm.struct<"s", (i16)>)

// -----

// expected-error @below {{the fields of the struct}}
llvm.func @f(!llvm.struct<"alone">)

// -----

// expected-error @below {{cannot take or give `index`}}
llvm.func @f(index)

// -----

// expected-error @below {{has no body, so it cannot be `internal`}}
llvm.func internal @f()

// -----

// expected-error @below {{cannot have `llvm.noalias` on a value of type `i32`}}
llvm.func @f(i32 {llvm.noalias})

// -----

// expected-error @below {{cannot have `llvm.byval` on its result}}
llvm.func @f() -> (!llvm.ptr {llvm.byval = i8})

// -----

// expected-error @below {{must be a `!llvm.array<2 x i8>`}}
llvm.mlir.global @g("ab") : !llvm.array<3 x i8>

// -----

// expected-error @below {{must be zero to be `common`}}
llvm.mlir.global common @g(-0.0 : f32) : f32

// -----

// expected-error @below {{power of two}}
llvm.mlir.global @g(0 : i8) {alignment = 3} : i8

// -----

// expected-error @below {{`llvm.return` of `i8`}}
llvm.mlir.global @g() : i8 {
  llvm.return
}

// -----

// expected-error @below {{one priority}}
llvm.mlir.global_ctors ctors = [@f], priorities = [], data = []

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{its value is of `f64`}}
  %0 = llvm.mlir.constant(1.0) : f32
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{has 2 elements, not 3}}
  %0 = llvm.mlir.constant(dense<[1, 2]> : tensor<2xi8>) : !llvm.array<3 x i8>
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{must widen}}
  %0 = llvm.sext %i : i32 to i32
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{between pointers and numbers}}
  %0 = llvm.bitcast %p : !llvm.ptr to i64
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{needs a constant as index #1}}
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{finds no member}}
  %0 = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %s: !llvm.struct<(i8)>) {
  // expected-error @below {{has no member}}
  %0 = "llvm.extractvalue"(%s) <{position = array<i64: 1>}> : (!llvm.struct<(i8)>) -> i8
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{needs an `alignment`}}
  %0 = llvm.load %p atomic acquire : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{cannot have the ordering `acquire`}}
  llvm.store %i, %p atomic acquire {alignment = 4} : i32, !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{cannot do `add` on `f32`}}
  %0 = llvm.atomicrmw add %p, %x monotonic : !llvm.ptr, f32
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{at least `acquire`}}
  llvm.fence monotonic
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{passes 1 arguments, but the callee takes 3}}
  llvm.call @f(%i) : (i32) -> ()
  llvm.return
}

// -----

llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{passes `f32` as argument #0}}
  llvm.call %p(%x) vararg(!llvm.func<void (i32, ...)>) : !llvm.ptr, (f32) -> ()
  llvm.return
}

// -----

llvm.func @g(...)
llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{so it needs `vararg(}}
  llvm.call @g(%i) : (i32) -> ()
  llvm.return
}

// -----

llvm.mlir.global @g() {addr_space = 1 : i32} : i8
llvm.func @f(%i: i32, %x: f32, %p: !llvm.ptr) {
  // expected-error @below {{for the address space of @g}}
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f() -> i32 {
  // expected-error @below {{gives nothing, but @f returns `i32`}}
  llvm.return
}
