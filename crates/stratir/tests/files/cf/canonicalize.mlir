// RUN: opt --allow-unregistered-dialect --canonicalize

func.func @assertions() {
  %true = arith.constant true
  %false = arith.constant false
  cf.assert %true, "goes"
  cf.assert %false, "stays"
  return
}

func.func @chain_with_constant_condition(%x: i32, %y: i32) -> i32 {
  %false = arith.constant false
  cf.br ^a(%x : i32)
^a(%p: i32):
  cf.cond_br %false, ^b(%y : i32), ^b(%p : i32)
^b(%q: i32):
  return %q : i32
}

// The edge keeps its weight, and its operands follow the swap.
func.func @pass_through(%c: i1, %d: i1, %x: i32, %y: i32) -> (i32, i32) {
  cf.cond_br %c weights([1, 2]), ^a(%x, %y : i32, i32), ^other
^other:
  "my.work"() : () -> ()
  cf.cond_br %d, ^a(%y, %y : i32, i32), ^b(%x, %x : i32, i32)
^a(%p: i32, %q: i32):
  cf.br ^b(%q, %p : i32, i32)
^b(%r: i32, %s: i32):
  cf.br ^end(%r, %s : i32, i32)
^end(%t: i32, %u: i32):
  return %t, %u : i32, i32
}

// The argument is used further on, so its block cannot be skipped.
func.func @argument_escapes(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^a(%x : i32), ^other
^other:
  "my.work"() : () -> ()
  cf.br ^a(%y : i32)
^a(%p: i32):
  cf.br ^loop
^loop:
  %again = "my.test"() : () -> i1
  cf.cond_br %again, ^loop, ^end
^end:
  return %p : i32
}

func.func @endless_circle(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.br ^a
}

func.func @same_successors(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  cf.cond_br %c, ^end(%x, %x : i32, i32), ^end(%x, %y : i32, i32)
^end(%p: i32, %q: i32):
  return %p, %q : i32, i32
}

func.func @known_condition(%c: i1) {
  cf.cond_br %c, ^yes, ^end
^yes:
  "my.use"(%c) : (i1) -> ()
  cf.cond_br %c, ^end, ^never
^never:
  "my.never"() : () -> ()
  return
^end:
  return
}

func.func @constant_switch(%x: i32, %y: i32) -> i32 {
  %flag = arith.constant -1 : i128
  cf.switch %flag : i128, [default: ^end(%x : i32), 18446744073709551615: ^end(%x : i32), -1: ^end(%y : i32)]
^end(%r: i32):
  return %r : i32
}

// The second case for 1 is hidden by the first, and must not take over when that is dropped.
func.func @redundant_cases(%flag: i8, %x: i32, %y: i32) -> i32 {
  cf.switch %flag : i8, [default: ^end(%x : i32), 1: ^end(%x : i32), 1: ^end(%y : i32), 2: ^via]
^via:
  cf.br ^end(%y : i32)
^end(%r: i32):
  return %r : i32
}
