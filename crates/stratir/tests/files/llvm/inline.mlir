// RUN: opt --inline --split-input-file
llvm.func @use(!llvm.ptr)
llvm.func @frame(%n: i32, %copy: !llvm.ptr {llvm.byval = i64, llvm.align = 16}) attributes {sym_visibility = "private"} {
  %four = llvm.mlir.constant(4 : i32) : i32
  %fixed = llvm.alloca %four x f32 : (i32) -> !llvm.ptr
  %sized = llvm.alloca %n x f32 : (i32) -> !llvm.ptr
  llvm.call @use(%fixed) : (!llvm.ptr) -> ()
  llvm.call @use(%sized) : (!llvm.ptr) -> ()
  llvm.call tail @use(%copy) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @in_a_cycle(%n: i32, %p: !llvm.ptr) {
  llvm.br ^again
^again:
  llvm.call @frame(%n, %p) : (i32, !llvm.ptr) -> ()
  llvm.br ^again
}
llvm.func @in_a_loop(%n: i32, %m: i32, %p: !llvm.ptr) {
  scf.for %i = %n to %m step %n : i32 {
    llvm.call @frame(%i, %p) : (i32, !llvm.ptr) -> ()
  }
  llvm.return
}
// -----
// Only a callee that cannot write the memory under any name does without a copy.
llvm.func @use(!llvm.ptr)
llvm.func @reader(%p: !llvm.ptr {llvm.byval = i16, llvm.align = 16}) attributes {sym_visibility = "private",
    memory_effects = #llvm.memory_effects<other = read, argMem = read, inaccessibleMem = read, errnoMem = none, targetMem0 = none, targetMem1 = none>} {
  llvm.call @use(%p) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @aligned(%known: !llvm.ptr {llvm.align = 16}, %unknown: !llvm.ptr, %n: i32) {
  %own = llvm.alloca %n x i16 : (i32) -> !llvm.ptr
  llvm.call @reader(%known) : (!llvm.ptr) -> ()
  llvm.call @reader(%own) : (!llvm.ptr) -> ()
  llvm.call @reader(%unknown) : (!llvm.ptr) -> ()
  llvm.return
}
// -----
#domain = #llvm.alias_scope_domain<id = distinct[0]<>>
#inner = #llvm.alias_scope<id = distinct[1]<>, domain = #domain, description = "inner">
#outer = #llvm.alias_scope<id = distinct[2]<>, domain = #domain, description = "outer">
#group = #llvm.access_group<id = distinct[3]<>>
llvm.func @opaque()
llvm.func @scoped(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr) attributes {sym_visibility = "private"} {
  %0 = llvm.load %a {alias_scopes = [#inner]} : !llvm.ptr -> i32
  llvm.call @opaque() : () -> ()
  llvm.store %a, %b : !llvm.ptr, !llvm.ptr
  // From here on, a callee can find %a.
  llvm.call @opaque() : () -> ()
  llvm.store %0, %a : i32, !llvm.ptr
  llvm.return
}
llvm.func @twice(%p: !llvm.ptr, %q: !llvm.ptr) {
  llvm.call @scoped(%p, %q) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @scoped(%q, %p) {access_groups = [#group], noalias_scopes = [#outer]} : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
// -----
llvm.func weak @replaceable() { llvm.return }
llvm.func @strict() attributes {passthrough = ["strictfp"]} { llvm.return }
llvm.func @variadic(...) { llvm.return }
llvm.func @plain() { llvm.return }
llvm.func @never() { llvm.unreachable }
llvm.func @barred() {
  llvm.call @replaceable() : () -> ()
  llvm.call @strict() : () -> ()
  llvm.call @variadic() vararg(!llvm.func<void (...)>) : () -> ()
  llvm.call @plain() ["deopt"()] : () -> ()
  llvm.call @plain() {no_inline} : () -> ()
  llvm.call @never() : () -> ()
  llvm.return
}
