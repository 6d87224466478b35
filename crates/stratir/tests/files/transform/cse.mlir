// RUN: opt --cse --allow-unregistered-dialect
func.func @commuted_and_flagged(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.addi %a, %b overflow<nsw> : i32
  %3 = arith.subi %b, %a : i32
  %dead = arith.subi %a, %b : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}
func.func @loads_until_a_write(%m: memref<i32>, %c: i1) -> (i32, i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  scf.if %c {
    memref.store %0, %m[] : memref<i32>
  }
  %2 = memref.load %m[] : memref<i32>
  return %0, %1, %2 : i32, i32, i32
}
func.func @only_what_dominates(%a: i32, %c: i1) -> i32 {
  %0 = arith.muli %a, %a : i32
  cf.cond_br %c, ^left, ^right
^left:
  %1 = arith.muli %a, %a : i32
  %2 = arith.addi %1, %0 : i32
  return %2 : i32
^right:
  %3 = arith.addi %0, %0 : i32
  "unknown.region"() ({
    %4 = arith.muli %a, %a : i32
    "unknown.use"(%4) : (i32) -> ()
  }) : () -> ()
  return %3 : i32
}
