// RUN: opt --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{must be directly inside `scf.execute_region` or `scf.for` or `scf.if` or}}
  scf.yield
  ^next:
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{needs `lower_bound` to be a signless integer or index, not `f32`}}
  scf.for %i = %x to %x step %x : f32 {}
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{`scf.for` carries 2 values, but gives 1 types for them}}
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %x) -> f32 {}
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{has the results (f32), but a region gives (index)}}
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 {
    scf.yield %i : index
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{`scf.for` counts and carries (index), but its body takes ()}}
  "scf.for"(%n, %n, %n) ({
    scf.yield
  }) : (index, index, index) -> ()
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{`scf.for` starts with the values (f32), but has the results ()}}
  "scf.for"(%n, %n, %n, %x) ({
  ^bb0(%i: index, %a: f32):
    scf.yield %a : f32
  }) : (index, index, index, f32) -> ()
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{has results, so it needs an `else`}}
  %r = scf.if %c -> f32 {
    scf.yield %x : f32
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{has the results (f32), but a region gives ()}}
  %r = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{needs exactly one block in its region `then_region`}}
  scf.if %c {
    cf.br ^next
  ^next:
    scf.yield
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{must end its first region with `scf.condition`}}
  scf.while : () -> () {
    scf.yield
  } do {
    scf.yield
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{has the results (), but a region gives (f32)}}
  scf.while : () -> () {
    scf.condition(%c) %x : f32
  } do {
    scf.yield
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{has the results (f32), but its `do` region takes ()}}
  %r = scf.while : () -> f32 {
    scf.condition(%c) %x : f32
  } do {
    scf.yield
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{`scf.while` starts with the values (f32), but a region gives ()}}
  scf.while (%a = %x) : (f32) -> () {
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{needs at least one block}}
  scf.execute_region {}
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{has the results (f32), but a region gives ()}}
  %r = scf.execute_region -> f32 {
    cf.cond_br %c, ^good, ^bad
  ^good:
    scf.yield %x : f32
  ^bad:
    scf.yield
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{has two cases for 1}}
  scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default {}
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{has the results (f32), but a region gives ()}}
  %r = scf.index_switch %n -> f32 case 1 { scf.yield } default { scf.yield %x : f32 }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{needs at least one induction variable}}
  scf.parallel () = () to () step () {}
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{expected as many values as there are induction variables: 1}}
  scf.parallel (%i) = (%n) to (%n, %n) step (%n) {}
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  %zero = arith.constant 0 : index
  // expected-error @below {{needs positive steps, but has a step of 0}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {}
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{has 1 results, but 0 reductions}}
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {}
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{must end its body with `scf.reduce`}}
  scf.parallel (%i) = (%n) to (%n) step (%n) { scf.yield }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below {{`scf.reduce` reduces (index), but the loop has the results (f32)}}
    scf.reduce(%n : index) {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %a : index
    }
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below {{`scf.reduce` combines (f32, f32), but the region for that takes (f32)}}
    scf.reduce(%x : f32) {
    ^bb0(%a: f32):
      scf.reduce.return %a : f32
    }
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      // expected-error @below {{`scf.reduce.return` gives (index), but the reduction is of (f32)}}
      scf.reduce.return %n : index
    }
  }
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{has 2 dimensions, but 1 upper bounds}}
  scf.forall (%i, %j) in (4) {}
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  // expected-error @below {{has 1 dimensions, but a mapping for 2}}
  scf.forall (%i) in (4) {} {mapping = [#my.x, #my.y]}
  return
}
// -----
func.func @f(%c: i1, %n: index, %x: f32) {
  scf.forall (%i) in (4) {
    // expected-error @below {{may hold only ops that write a part of a shared tensor}}
    scf.forall.in_parallel {
      %y = arith.negf %x : f32
    }
  }
  return
}
// -----
func.func @leaves_early(%i: index) {
  // expected-error @below {{must end each region with `scf.yield`}}
  scf.index_switch %i default {
    // expected-note @below {{it ends with `func.return`}}
    func.return
  }
  return
}
// -----
// expected-error @below {{attributes of a device's dialect}}
scf.forall (%i) in (4) {} {mapping = [0]}
