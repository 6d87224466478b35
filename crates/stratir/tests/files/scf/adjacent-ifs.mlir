// RUN: opt --allow-unregistered-dialect --canonicalize

// The second `if` takes the first one's result from the branch that it joins, and knows the condition there.
func.func @opposite(%c: i1) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %0 = scf.if %c -> i32 {
    %a = "user.a"(%c) : (i1) -> i32
    scf.yield %a : i32
  } else {
    %b = "user.b"(%c) : (i1) -> i32
    scf.yield %b : i32
  }
  scf.if %not {
    "user.use"(%0) : (i32) -> ()
  }
  return %0 : i32
}
