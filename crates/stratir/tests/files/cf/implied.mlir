// RUN: opt --allow-unregistered-dialect --canonicalize --mlir-print-local-scope

func.func @switch_after_match(%f: i32) {
  cf.switch %f : i32, [default: ^b, 1: ^a]
^a:
  "a.u"() : () -> ()
  cf.switch %f : i32, [default: ^b, 1: ^c]
^b:
  "a.b"() : () -> ()
  return
^c:
  "a.c"() : () -> ()
  return
}

func.func @switch_after_default(%f: i32) {
  cf.switch %f : i32, [default: ^a, 1: ^b]
^a:
  "a.u"() : () -> ()
  cf.switch %f : i32, [default: ^c, 1: ^b, 2: ^d]
^b:
  "a.b"() : () -> ()
  return
^c:
  "a.c"() : () -> ()
  return
^d:
  "a.d"() : () -> ()
  return
}

func.func @unreachable(%c: i1) {
  cf.cond_br %c, ^b, ^a
^a:
  "a.u"() : () -> ()
  return
^b:
  ub.unreachable
}
