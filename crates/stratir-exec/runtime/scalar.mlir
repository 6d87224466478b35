// What `vector.print` lowers to. Nearly every program links from this file, so it stays small and needs no lowering.

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @putchar(i32) -> i32

llvm.mlir.global private constant @__stratir_signed("%lld\00")
llvm.func @printI64(%value: i64) {
  %format = llvm.mlir.addressof @__stratir_signed : !llvm.ptr
  llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.mlir.global private constant @__stratir_unsigned("%llu\00")
llvm.func @printU64(%value: i64) {
  %format = llvm.mlir.addressof @__stratir_unsigned : !llvm.ptr
  llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.mlir.global private constant @__stratir_float("%g\00")
llvm.func @printF64(%value: f64) {
  %format = llvm.mlir.addressof @__stratir_float : !llvm.ptr
  llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  llvm.return
}

llvm.func @printF32(%value: f32) {
  %format = llvm.mlir.addressof @__stratir_float : !llvm.ptr
  %wide = llvm.fpext %value : f32 to f64
  llvm.call @printf(%format, %wide) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  llvm.return
}

llvm.mlir.global private constant @__stratir_string("%s\00")
llvm.func @printString(%text: !llvm.ptr) {
  %format = llvm.mlir.addressof @__stratir_string : !llvm.ptr
  llvm.call @printf(%format, %text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.return
}

llvm.mlir.global private constant @__stratir_open("( \00")
llvm.func @printOpen() {
  %text = llvm.mlir.addressof @__stratir_open : !llvm.ptr
  llvm.call @printf(%text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.mlir.global private constant @__stratir_close(" )\00")
llvm.func @printClose() {
  %text = llvm.mlir.addressof @__stratir_close : !llvm.ptr
  llvm.call @printf(%text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.mlir.global private constant @__stratir_comma(", \00")
llvm.func @printComma() {
  %text = llvm.mlir.addressof @__stratir_comma : !llvm.ptr
  llvm.call @printf(%text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func @printNewline() {
  %newline = llvm.mlir.constant(10 : i32) : i32
  llvm.call @putchar(%newline) : (i32) -> i32
  llvm.return
}
