// RUN: opt --allow-unregistered-dialect --convert-scf-to-cf

func.func @for(%n: i32, %x: f32) -> f32 {
  %r = scf.for unsigned %i = %n to %n step %n iter_args(%a = %x) -> f32 : i32 {
    %b = "my.step"(%i, %a) : (i32, f32) -> f32
    scf.yield %b : f32
  }
  return %r : f32
}

func.func @nested_ifs(%c: i1, %x: f32, %y: f32) -> f32 {
  %r = scf.if %c -> f32 {
    scf.if %c { "my.work"() : () -> () }
    scf.yield %x : f32
  } else {
    scf.yield %y : f32
  }
  return %r : f32
}

func.func @while_and_do_while(%x: f32) -> f32 {
  %r = scf.while (%a = %x) : (f32) -> f32 {
    %more = "my.test"(%a) : (f32) -> i1
    scf.condition(%more) %a : f32
  } do {
  ^bb0(%a: f32):
    %b = arith.negf %a : f32
    scf.yield %b : f32
  }
  %s = scf.while (%a = %r) : (f32) -> f32 {
    %more, %b = "my.step"(%a) : (f32) -> (i1, f32)
    scf.condition(%more) %b : f32
  } do {
  ^bb0(%a: f32):
    scf.yield %a : f32
  }
  return %s : f32
}

func.func @execute_region(%c: i1, %x: f32, %y: f32) -> f32 {
  %r = scf.execute_region -> f32 {
    cf.cond_br %c, ^yes, ^no
  ^yes:
    scf.yield %x : f32
  ^no:
    scf.yield %y : f32
  }
  return %r : f32
}

func.func @reduction(%n: index, %x: index) -> index {
  %r = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%x) -> index {
    scf.reduce(%j : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  return %r : index
}

func.func @forall(%n: index) {
  scf.forall (%i) = (1) to (%n) step (2) {
    "my.work"(%i) : (index) -> ()
  }
  scf.forall () in () {
    "my.once"() : () -> ()
  }
  return
}
