// RUN: run
// The runtime uses all of these names, with other meanings.

memref.global "private" constant @__stratir_signed : memref<i64> = dense<3>

func.func @printf(%x: i64) -> i64 {
  %square = arith.muli %x, %x : i64
  return %square : i64
}

llvm.func @putchar(i64)

func.func @main() {
  %global = memref.get_global @__stratir_signed : memref<i64>
  %three = memref.load %global[] : memref<i64>
  %nine = call @printf(%three) : (i64) -> i64
  %letter = arith.constant 61 : i64
  llvm.call @putchar(%letter) : (i64) -> ()
  vector.print %nine : i64
  return
}
