// RUN: run

// 27 takes 111 steps to reach 1.
func.func @collatz(%start: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %r:2 = scf.while (%n = %start, %steps = %zero) : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ne, %n, %one : i64
    scf.condition(%more) %n, %steps : i64, i64
  } do {
  ^bb0(%n: i64, %steps: i64):
    %odd = arith.trunci %n : i64 to i1
    %next = scf.if %odd -> i64 {
      %triple = arith.muli %n, %three : i64
      %sum = arith.addi %triple, %one : i64
      scf.yield %sum : i64
    } else {
      %half = arith.shrui %n, %one : i64
      scf.yield %half : i64
    }
    %count = arith.addi %steps, %one : i64
    scf.yield %next, %count : i64, i64
  }
  return %r#1 : i64
}

// Unsigned, the bounds are 100 and 200, so this runs 10 times; signed, it would not run.
func.func @unsigned_trips() -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %ten = arith.constant 10 : i8
  %from = arith.constant 100 : i8
  %to = arith.constant 200 : i8
  %trips = scf.for unsigned %i = %from to %to step %ten iter_args(%n = %zero) -> i8 : i8 {
    %next = arith.addi %n, %one : i8
    scf.yield %next : i8
  }
  return %trips : i8
}

// The sum of i * j for i and j below 5 is 100.
func.func @grid() -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  %total = scf.parallel (%i, %j) = (%zero, %zero) to (%five, %five) step (%one, %one) init (%zero) -> index {
    %product = arith.muli %i, %j : index
    scf.reduce(%product : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  return %total : index
}

func.func @is_one(%n: index) -> i32 {
  %no = arith.constant 0 : i32
  %yes = arith.constant 1 : i32
  %r = scf.index_switch %n -> i32
  case 1 { scf.yield %yes : i32 }
  default { scf.yield %no : i32 }
  return %r : i32
}

func.func private @printI64(i64)
func.func private @printNewline()

func.func @show(%x: i64) {
  call @printI64(%x) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @main() {
  %start = arith.constant 27 : i64
  %steps = call @collatz(%start) : (i64) -> i64
  call @show(%steps) : (i64) -> ()
  %trips = call @unsigned_trips() : () -> i8
  %wide_trips = arith.extui %trips : i8 to i64
  call @show(%wide_trips) : (i64) -> ()
  %total = call @grid() : () -> index
  %wide_total = arith.index_cast %total : index to i64
  call @show(%wide_total) : (i64) -> ()
  // 1, and then 2^32 + 1, which is not 1.
  scf.forall (%n) = (1) to (4294967298) step (4294967296) {
    %answer = func.call @is_one(%n) : (index) -> i32
    %wide = arith.extui %answer : i32 to i64
    func.call @show(%wide) : (i64) -> ()
  }
  return
}
