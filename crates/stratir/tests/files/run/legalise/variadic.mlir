// RUN: run
// RUN: run -O2 --backend=cranelift
// A variadic function reads its own arguments, and hands them on to C.

llvm.mlir.global internal constant @format("%ld %.1f %ld %ld %ld %ld %.1f %ld\0A\00")

llvm.func @vprintf(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @printF64(f64)
llvm.func @printNewline()

// Prints its arguments by `format`, and sums some of them.
llvm.func @report(%format: !llvm.ptr, %start: f64, ...) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %list = llvm.alloca %one x !llvm.array<4 x i64> : (i64) -> !llvm.ptr
  %copy = llvm.alloca %one x !llvm.array<4 x i64> : (i64) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  llvm.intr.vacopy %list to %copy : !llvm.ptr, !llvm.ptr
  %printed = llvm.call @vprintf(%format, %copy) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.intr.vaend %copy : !llvm.ptr

  %a = llvm.va_arg %list : (!llvm.ptr) -> i64
  %x = llvm.va_arg %list : (!llvm.ptr) -> f64
  %b = llvm.va_arg %list : (!llvm.ptr) -> i64
  %c = llvm.va_arg %list : (!llvm.ptr) -> i64
  %d = llvm.va_arg %list : (!llvm.ptr) -> i64
  %e = llvm.va_arg %list : (!llvm.ptr) -> i64
  %y = llvm.va_arg %list : (!llvm.ptr) -> f64
  %last = llvm.va_arg %list : (!llvm.ptr) -> i64
  llvm.intr.vaend %list : !llvm.ptr
  %ends = llvm.add %a, %last : i64
  %integers = llvm.sitofp %ends : i64 to f64
  %floats = llvm.fadd %x, %y : f64
  %both = llvm.fadd %integers, %floats : f64
  %sum = llvm.fadd %both, %start : f64
  llvm.return %sum : f64
}

llvm.func @main() {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %two = llvm.mlir.constant(2 : i64) : i64
  %last = llvm.mlir.constant(600 : i64) : i64
  %start = llvm.mlir.constant(70.0 : f64) : f64
  %x = llvm.mlir.constant(0.5 : f64) : f64
  %y = llvm.mlir.constant(3.0 : f64) : f64
  %sum = llvm.call @report(%format, %start, %one, %x, %two, %two, %two, %two, %y, %last)
    vararg(!llvm.func<f64 (ptr, f64, ...)>) : (!llvm.ptr, f64, i64, f64, i64, i64, i64, i64, f64, i64) -> f64
  llvm.call @printF64(%sum) : (f64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}
