// RUN: run

llvm.func @printI64(i64)
llvm.func @printNewline()
llvm.func @pthread_create(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_join(i64, !llvm.ptr) -> i32

llvm.module_flags [#llvm.mlir.module_flag<max, "PIE Level", 2 : i32>]
llvm.linker_options ["-lm"]
llvm.comdat @groups {
  llvm.comdat_selector @show any
  llvm.comdat_selector @table largest
}

llvm.func linkonce_odr @show(%x: i64) comdat(@groups::@show) {
  llvm.call @printI64(%x) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}
llvm.func @show_at(%p: !llvm.ptr) {
  %x = llvm.load %p : !llvm.ptr -> i64
  llvm.call @show(%x) : (i64) -> ()
  llvm.return
}

llvm.mlir.global weak @table(dense<[10, 11, 12]> : tensor<3xi64>) comdat(@groups::@table) : !llvm.array<3 x i64>
llvm.mlir.alias private @third : i64 {
  %p = llvm.mlir.addressof @second : !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.return %q : !llvm.ptr
}
llvm.mlir.alias weak @second : i64 {
  %p = llvm.mlir.addressof @table : !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.return %q : !llvm.ptr
}
llvm.mlir.global internal @last() : !llvm.ptr {
  %p = llvm.mlir.addressof @third : !llvm.ptr
  llvm.return %p : !llvm.ptr
}
llvm.mlir.alias @display : !llvm.func<void (ptr)> {
  %p = llvm.mlir.addressof @show_at : !llvm.ptr
  llvm.return %p : !llvm.ptr
}
llvm.func @aliases() {
  %f = llvm.dso_local_equivalent @display : !llvm.ptr
  %second = llvm.mlir.addressof @second : !llvm.ptr
  llvm.call %f(%second) : !llvm.ptr, (!llvm.ptr) -> ()
  %last = llvm.mlir.addressof @last : !llvm.ptr
  %third = llvm.load %last : !llvm.ptr -> !llvm.ptr
  llvm.call %f(%third) : !llvm.ptr, (!llvm.ptr) -> ()
  llvm.return
}

// The resolver prints 99, and must do so only once.
llvm.mlir.ifunc @twice : !llvm.func<i64 (i64)>, !llvm.ptr @choose
llvm.func @by_adding(%x: i64) -> i64 {
  %y = llvm.add %x, %x : i64
  llvm.return %y : i64
}
llvm.func @choose() -> !llvm.ptr {
  %mark = llvm.mlir.constant(99 : i64) : i64
  llvm.call @show(%mark) : (i64) -> ()
  %f = llvm.mlir.addressof @by_adding : !llvm.ptr
  llvm.return %f : !llvm.ptr
}
llvm.func @ifuncs() {
  %f = llvm.mlir.addressof @twice : !llvm.ptr
  %x = llvm.mlir.constant(5 : i64) : i64
  %y = llvm.call %f(%x) : !llvm.ptr, (i64) -> i64
  %z = llvm.call @twice(%y) : (i64) -> i64
  llvm.call @show(%z) : (i64) -> ()
  llvm.return
}

// Each thread counts from 40.
llvm.mlir.global internal thread_local @count(40 : i64) {alignment = 64} : i64
llvm.func @step(%unused: !llvm.ptr) -> !llvm.ptr {
  %global = llvm.mlir.addressof @count : !llvm.ptr
  %p = "llvm.intr.threadlocal.address"(%global) : (!llvm.ptr) -> !llvm.ptr
  %old = llvm.load %p : !llvm.ptr -> i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %new = llvm.add %old, %one : i64
  llvm.store %new, %p : i64, !llvm.ptr
  llvm.call @show_at(%global) : (!llvm.ptr) -> ()
  llvm.return %unused : !llvm.ptr
}
llvm.func @threads() {
  %null = llvm.mlir.zero : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %handle = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %step = llvm.mlir.addressof @step : !llvm.ptr
  %0 = llvm.call @step(%null) : (!llvm.ptr) -> !llvm.ptr
  %1 = llvm.call @pthread_create(%handle, %null, %step, %null) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  %thread = llvm.load %handle : !llvm.ptr -> i64
  %2 = llvm.call @pthread_join(%thread, %null) : (i64, !llvm.ptr) -> i32
  %3 = llvm.call @step(%null) : (!llvm.ptr) -> !llvm.ptr
  llvm.return
}

llvm.func @main() {
  llvm.call @aliases() : () -> ()
  llvm.call @ifuncs() : () -> ()
  llvm.call @threads() : () -> ()
  llvm.return
}
