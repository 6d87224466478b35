// RUN: opt --allow-unregistered-dialect --canonicalize --mlir-print-local-scope

func.func @nested_ifs(%a: i1, %b: i1, %x: i32, %y: i32) -> (i32, i32) {
  %r:2 = scf.if %a -> (i32, i32) {
    %q = scf.if %b -> i32 {
      %z = "a.u"() : () -> i32
      scf.yield %z : i32
    } else {
      scf.yield %x : i32
    }
    scf.yield %q, %x : i32, i32
  } else {
    scf.yield %x, %y : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @repeated_results(%n: index) -> (i32, i32) {
  %r:2 = scf.index_switch %n -> i32, i32
  case 1 {
    %x = "a.u"() : () -> i32
    scf.yield %x, %x : i32, i32
  }
  default {
    %x = "a.v"() : () -> i32
    scf.yield %x, %x : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @same_yield(%x: i32, %c: i1) -> (i32) {
  %r = scf.execute_region -> i32 no_inline {
    cf.cond_br %c, ^a, ^b
  ^a:
    "a.u"() : () -> ()
    scf.yield %x : i32
  ^b:
    scf.yield %x : i32
  }
  return %r : i32
}

func.func @repeated_iter_args(%x: i32, %n: index) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x) -> (i32, i32) {
    %y = "a.u"(%a, %b) : (i32, i32) -> i32
    scf.yield %y, %y : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @repeated_while_arguments(%x: i32) -> (i32, i32) {
  %r:2 = scf.while (%a = %x, %b = %x) : (i32, i32) -> (i32, i32) {
    %c = "a.c"(%a, %b) : (i32, i32) -> i1
    scf.condition(%c) %a, %b : i32, i32
  } do {
  ^b(%p: i32, %q: i32):
    %n = "a.u"(%p, %q) : (i32, i32) -> i32
    scf.yield %n, %n : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

func.func @permuted(%x: i32, %y: i64) -> (i32) {
  %s, %r = scf.while (%a = %x, %b = %y) : (i32, i64) -> (i64, i32) {
    %c = "a.c"(%a, %b) : (i32, i64) -> i1
    scf.condition(%c) %b, %a : i64, i32
  } do {
  ^b(%p: i64, %q: i32):
    %n:2 = "a.u"(%p, %q) : (i64, i32) -> (i32, i64)
    scf.yield %n#0, %n#1 : i32, i64
  }
  return %r : i32
}

func.func @if_moves_down(%x: i32) -> (i32) {
  %r = scf.while (%a = %x) : (i32) -> i32 {
    %k = "a.k"() : () -> i32
    %c = "a.c"(%a) : (i32) -> i1
    %v = scf.if %c -> i32 {
      %t = "a.t"(%k, %c) : (i32, i1) -> i32
      scf.yield %k : i32
    } else {
      scf.yield %a : i32
    }
    scf.condition(%c) %v : i32
  } do {
  ^b(%q: i32):
    %n = "a.u"(%q) : (i32) -> i32
    scf.yield %n : i32
  }
  return %r : i32
}

func.func @known_in_body(%x: i32) -> (i1) {
  %r, %s = scf.while : () -> (i1, i32) {
    %v = "a.v"() : () -> i32
    %c = arith.cmpi slt, %v, %x : i32
    scf.condition(%c) %c, %v : i1, i32
  } do {
  ^b(%p: i1, %q: i32):
    %no = arith.cmpi sge, %q, %x : i32
    %open = arith.cmpi slt, %x, %q : i32
    "a.u"(%p, %no, %open) : (i1, i1, i1) -> ()
    scf.yield
  }
  return %r : i1
}

func.func @one_trip(%n: i32) {
  %c = arith.constant 4 : i32
  %u = arith.addi %n, %c overflow<nsw> : i32
  scf.for %i = %n to %u step %c : i32 {
    "a.u"(%i) : (i32) -> ()
  }
  return
}

func.func @bound_may_wrap(%n: i32) {
  %c = arith.constant 4 : i32
  %u = arith.addi %n, %c : i32
  scf.for %i = %n to %u step %c : i32 {
    "a.u"(%i) : (i32) -> ()
  }
  return
}

func.func @no_trip(%n: i32) {
  %c = arith.constant -4 : i32
  %s = arith.constant 4 : i32
  %u = arith.addi %n, %c overflow<nsw> : i32
  scf.for %i = %n to %u step %s : i32 {
    "a.u"(%i) : (i32) -> ()
  }
  return
}

func.func @nested_parallels(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c1) to (%m) step (%c2) {
      "a.u"(%i, %j) : (index, index) -> ()
    }
  }
  return
}

func.func @triangle(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%i) step (%c1) {
      "a.u"(%j) : (index) -> ()
    }
  }
  return
}
