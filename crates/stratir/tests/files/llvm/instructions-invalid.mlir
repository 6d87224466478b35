// RUN: opt --split-input-file --verify-diagnostics

llvm.func @f() {
  // expected-error @below {{must unwind to a block that starts with a `llvm.landingpad`}}
  llvm.invoke @f() to ^done unwind ^done : () -> ()
^done:
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{needs a function with a `personality`}}
  %0 = llvm.landingpad cleanup : i64
  llvm.return
}

// -----

llvm.func @f(%type: !llvm.ptr) attributes {personality = @f} {
  // expected-error @below {{as clause #0}}
  %0 = llvm.landingpad (catch %type : !llvm.ptr) : i64
  llvm.return
}

// -----

// expected-error @below {{has exceptions of two types, `i64` and `i8`}}
llvm.func @f(%other: i8) attributes {personality = @f} {
  %0 = llvm.landingpad cleanup : i64
  // expected-note @below {{this op has the second}}
  llvm.resume %other : i8
}

// -----

llvm.func @f() {
  // expected-note @below {{this is the other}}
  llvm.blocktag <id = 7>
  // expected-error @below {{has the id 7}}
  llvm.blocktag <id = 7>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{finds no `llvm.blocktag <id = 2>` in @f}}
  %0 = llvm.blockaddress <function = @f, tag = <id = 2>> : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{needs 1 sizes in `indbr_operand_segments`}}
  "llvm.indirectbr"(%p)[^next] <{indbr_operand_segments = array<i32>}> : (!llvm.ptr) -> ()
^next:
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{needs a name that starts with `llvm.`}}
  llvm.call_intrinsic "trap"() : () -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{cannot be a `musttail` call}}
  llvm.inline_asm tail_call_kind = <musttail> "nop", "" : () -> ()
  llvm.return
}

// -----

llvm.func @f(%c: i1) {
  // expected-error @below {{needs a branch weight that is not zero}}
  llvm.cond_br %c weights([0, 0]), ^next, ^next
^next:
  llvm.return
}

// -----

llvm.func @f(%n: i32) {
  // expected-error @below {{is never in memory}}
  %0 = llvm.alloca %n x !llvm.target<"handle"> : (i32) -> !llvm.ptr
  llvm.return
}
