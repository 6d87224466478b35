// RUN: run
// RUN: run -O2 --backend=cranelift
// Wide and odd integers, 16-bit floats, library functions, and results that are poison but harmless.

llvm.func @printI64(i64)
llvm.func @printF64(f64)
llvm.func @printNewline()

llvm.func @line(%n: i64) {
  llvm.call @printI64(%n) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @real(%x: f64) {
  llvm.call @printF64(%x) : (f64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @wide(%a: i128, %b: i128) {
  %product = llvm.mul %a, %a : i128
  %quotient = llvm.sdiv %product, %b : i128
  %float = llvm.sitofp %quotient : i128 to f64
  llvm.call @real(%float) : (f64) -> ()
  %back = llvm.fptosi %float : f64 to i100
  %narrow = llvm.trunc %a : i128 to i100
  %rest = llvm.srem %back, %narrow : i100
  %low = llvm.trunc %rest : i100 to i64
  llvm.call @line(%low) : (i64) -> ()
  llvm.return
}

// Each sum is rounded to 16 bits, so the small term is lost twice.
llvm.func @halves(%large: f16, %small: f16, %brain: bf16) {
  %once = llvm.fadd %large, %small : f16
  %twice = llvm.fadd %once, %small : f16
  %sum = llvm.fpext %twice : f16 to f64
  llvm.call @real(%sum) : (f64) -> ()
  %root = llvm.intr.sqrt(%brain) : (bf16) -> bf16
  %wide = llvm.fpext %root : bf16 to f64
  llvm.call @real(%wide) : (f64) -> ()
  llvm.return
}

llvm.func @library(%x: f64, %n: i32) {
  %power = llvm.intr.powi(%x, %n) : (f64, i32) -> f64
  %rest = llvm.frem %power, %x : f64
  llvm.call @real(%rest) : (f64) -> ()
  %rounded = llvm.intr.round(%x) : (f64) -> f64
  llvm.call @real(%rounded) : (f64) -> ()
  %single = llvm.fptrunc %x : f64 to f32
  %tanh = llvm.intr.tanh(%single) : (f32) -> f32
  %wide = llvm.fpext %tanh : f32 to f64
  llvm.call @real(%wide) : (f64) -> ()
  %both = llvm.intr.sincos(%x) : (f64) -> !llvm.struct<(f64, f64)>
  %cosine = llvm.extractvalue %both[1] : !llvm.struct<(f64, f64)>
  llvm.call @real(%cosine) : (f64) -> ()
  llvm.return
}

llvm.func @poison(%n: i64, %zero: i64, %huge: f64, %never: i1) {
  %unused = llvm.sdiv %n, %zero : i64
  %also_unused = llvm.add %unused, %n : i64
  %byte = llvm.fptosi %huge : f64 to i8
  %word = llvm.fptoui %huge : f64 to i64
  %wide = llvm.sext %byte : i8 to i64
  %sum = llvm.add %wide, %word : i64
  %chosen = llvm.select %never, %sum, %n : i1, i64
  llvm.call @line(%chosen) : (i64) -> ()
  llvm.return
}

llvm.func @main() {
  %a = llvm.mlir.constant(9000000000000000007 : i128) : i128
  %b = llvm.mlir.constant(-1000000007 : i128) : i128
  llvm.call @wide(%a, %b) : (i128, i128) -> ()
  %large = llvm.mlir.constant(2048.0 : f16) : f16
  %small = llvm.mlir.constant(1.0 : f16) : f16
  %brain = llvm.mlir.constant(2.0 : bf16) : bf16
  llvm.call @halves(%large, %small, %brain) : (f16, f16, bf16) -> ()
  %x = llvm.mlir.constant(2.5 : f64) : f64
  %three = llvm.mlir.constant(3 : i32) : i32
  llvm.call @library(%x, %three) : (f64, i32) -> ()
  %n = llvm.mlir.constant(7 : i64) : i64
  %zero = llvm.mlir.zero : i64
  %huge = llvm.mlir.constant(-1.0e300 : f64) : f64
  %never = llvm.mlir.constant(false) : i1
  llvm.call @poison(%n, %zero, %huge, %never) : (i64, i64, f64, i1) -> ()
  llvm.return
}
