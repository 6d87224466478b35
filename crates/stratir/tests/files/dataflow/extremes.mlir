// RUN: run
// KEEPS: --sccp
// KEEPS: --int-range-optimizations
// KEEPS: --arith-unsigned-when-equivalent

// A carried value that wraps only after the analysis has stopped counting, and loops with bounds past the sign bit.
func.func @main() {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %from = arith.constant 100 : i8
  %to = arith.constant 250 : i8
  %last = scf.for unsigned %i = %from to %to step %one iter_args(%x = %zero) -> i8 : i8 {
    %next = arith.addi %x, %one : i8
    scf.yield %next : i8
  }
  %is_negative = arith.cmpi slt, %last, %zero : i8
  vector.print %is_negative : i1
  %min = arith.constant -128 : i8
  %max = arith.constant 127 : i8
  %least = scf.for %i = %min to %max step %one iter_args(%x = %zero) -> i8 : i8 {
    %half = arith.ceildivsi %i, %from : i8
    %next = arith.minsi %x, %half : i8
    scf.yield %next : i8
  }
  vector.print %least : i8
  return
}
