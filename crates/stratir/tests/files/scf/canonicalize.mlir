// RUN: opt --allow-unregistered-dialect --canonicalize

func.func @constant_choices(%x: i32) -> i32 {
  %false = arith.constant false
  %two = arith.constant 2 : index
  scf.if %false { "my.never"() : () -> () }
  %r = scf.if %false -> i32 {
    scf.yield %x : i32
  } else {
    %s = scf.index_switch %two -> i32
    case 1 { scf.yield %x : i32 }
    case 2 {
      %y = "my.taken"() : () -> i32
      scf.yield %y : i32
    }
    default { scf.yield %x : i32 }
    scf.yield %s : i32
  }
  return %r : i32
}

func.func @results_of_if(%c: i1, %x: i32, %y: i32) -> (i32, i32, i1, i1, i32) {
  %true = arith.constant true
  %false = arith.constant false
  %r:6 = scf.if %c -> (i32, i32, i32, i1, i1, i32) {
    %z = "my.make"() : () -> i32
    scf.yield %z, %x, %x, %true, %false, %z : i32, i32, i32, i1, i1, i32
  } else {
    scf.yield %x, %x, %y, %false, %true, %y : i32, i32, i32, i1, i1, i32
  }
  return %r#1, %r#2, %r#3, %r#4, %r#5 : i32, i32, i1, i1, i32
}

func.func @negated_condition_and_empty_else(%c: i1) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not {} else { "my.work"() : () -> () }
  return
}

// Signed, 1 to -1 is empty; unsigned, it is 254 values. The distance from -128 to 127 does not fit in a signed i8.
func.func @trip_counts(%n: i8) {
  %one = arith.constant 1 : i8
  %minus_one = arith.constant -1 : i8
  %min = arith.constant -128 : i8
  %max = arith.constant 127 : i8
  scf.for %i = %n to %n step %one : i8 { "my.never"() : () -> () }
  scf.for %i = %one to %minus_one step %one : i8 { "my.never"() : () -> () }
  scf.for unsigned %i = %one to %minus_one step %one : i8 { "my.often"() : () -> () }
  scf.for unsigned %i = %one to %max step %min : i8 { "my.once"(%i) : (i8) -> () }
  scf.for %i = %min to %max step %max : i8 { "my.repeated"() : () -> () }
  return
}

func.func @iter_args(%lo: index, %hi: index, %x: i32, %y: i32) -> (i32, i32, i32) {
  %r:4 = scf.for %i = %lo to %hi step %hi iter_args(%same = %x, %reset = %y, %unused = %x, %live = %y)
      -> (i32, i32, i32, i32) {
    %next = "my.step"(%same, %reset, %live) : (i32, i32, i32) -> i32
    scf.yield %same, %y, %next, %next : i32, i32, i32, i32
  }
  return %r#0, %r#1, %r#3 : i32, i32, i32
}

// Only the loop that is known to run can be replaced by what it yields.
func.func @idle_loops(%n: index, %x: i32, %y: i32) -> (i32, i32) {
  %one = arith.constant 1 : index
  %nine = arith.constant 9 : index
  %r = scf.for %i = %one to %nine step %one iter_args(%a = %x) -> i32 { scf.yield %y : i32 }
  %s = scf.for %i = %one to %n step %one iter_args(%a = %x) -> i32 { scf.yield %y : i32 }
  return %r, %s : i32, i32
}

func.func @whiles(%x: i32, %y: i32) -> i32 {
  %false = arith.constant false
  %once = scf.while (%a = %x) : (i32) -> i32 {
    %b = "my.once"(%a) : (i32) -> i32
    scf.condition(%false) %b : i32
  } do {
  ^bb0(%a: i32):
    scf.yield %a : i32
  }
  %r:2 = scf.while (%fixed = %y, %live = %once, %unused = %x) : (i32, i32, i32) -> (i32, i32) {
    %more = "my.test"(%fixed, %live) : (i32, i32) -> i1
    scf.condition(%more) %fixed, %live : i32, i32
  } do {
  ^bb0(%a: i32, %b: i32):
    %next = "my.step"(%b) : (i32) -> i32
    scf.yield %a, %next, %next : i32, i32, i32
  }
  return %r#1 : i32
}

func.func @parallel(%n: index, %x: index) -> index {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.parallel (%i, %j) = (%one, %two) to (%n, %one) step (%one, %one) { "my.never"() : () -> () }
  scf.parallel (%i, %j) = (%one, %one) to (%two, %n) step (%one, %two) { "my.work"(%i, %j) : (index, index) -> () }
  %r = scf.parallel (%i) = (%one) to (%two) step (%one) init (%x) -> index {
    scf.reduce(%n : index) {
    ^bb0(%a: index, %b: index):
      %product = arith.muli %a, %b : index
      scf.reduce.return %product : index
    }
  }
  return %r : index
}

// Several blocks fit in a function, but not in an `scf.if`.
func.func @execute_regions(%c: i1, %d: i1, %x: i32, %y: i32) -> i32 {
  scf.execute_region no_inline {
    "my.kept"() : () -> ()
    scf.yield
  }
  scf.if %c {
    scf.execute_region {
      cf.cond_br %d, ^work, ^end
    ^work:
      scf.execute_region {
        "my.work"() : () -> ()
        scf.yield
      }
      scf.yield
    ^end:
      scf.yield
    }
  }
  %r = scf.execute_region -> i32 {
    cf.cond_br %d, ^yes, ^no
  ^yes:
    scf.yield %x : i32
  ^no:
    scf.yield %y : i32
  }
  return %r : i32
}
