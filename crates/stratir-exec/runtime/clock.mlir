// Timing.

llvm.func @clock_gettime(i32, !llvm.ptr) -> i32
llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32

// Nanoseconds since 1970. Of the clocks, only CLOCK_REALTIME has the same number on every system.
llvm.func @_mlir_ciface_nanoTime() -> i64 {
  %realtime = arith.constant 0 : i32
  %c2 = arith.constant 2 : i64
  %billion = arith.constant 1000000000 : i64
  %timespec = llvm.alloca %c2 x i64 : (i64) -> !llvm.ptr
  llvm.call @clock_gettime(%realtime, %timespec) : (i32, !llvm.ptr) -> i32
  %seconds = llvm.load %timespec : !llvm.ptr -> i64
  %fraction_at = llvm.getelementptr %timespec[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %fraction = llvm.load %fraction_at : !llvm.ptr -> i64
  %whole = arith.muli %seconds, %billion : i64
  %now = arith.addi %whole, %fraction : i64
  llvm.return %now : i64
}

llvm.func @nanoTime() -> i64 {
  %now = llvm.call @_mlir_ciface_nanoTime() : () -> i64
  llvm.return %now : i64
}

// Seconds since 1970.
llvm.func @rtclock() -> f64 {
  %billion = arith.constant 1.0e9 : f64
  %now = llvm.call @_mlir_ciface_nanoTime() : () -> i64
  %nanoseconds = arith.sitofp %now : i64 to f64
  %seconds = arith.divf %nanoseconds, %billion : f64
  llvm.return %seconds : f64
}

llvm.mlir.global private constant @__stratir_gflops("%f GFLOPS\0A\00")
llvm.func @printFlops(%flops: f64) {
  %stderr = arith.constant 2 : i32
  %billion = arith.constant 1.0e9 : f64
  %format = llvm.mlir.addressof @__stratir_gflops : !llvm.ptr
  %gflops = arith.divf %flops, %billion : f64
  llvm.call @dprintf(%stderr, %format, %gflops) vararg(!llvm.func<i32 (i32, ptr, ...)>) : (i32, !llvm.ptr, f64) -> i32
  llvm.return
}
