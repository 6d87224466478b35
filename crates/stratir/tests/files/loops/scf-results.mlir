// RUN: run
// KEEPS: --scf-for-loop-peeling --canonicalize
// KEEPS: --scf-for-loop-peeling=peel-front
// KEEPS: --scf-for-loop-canonicalization --scf-for-to-while

func.func @carried(%from: index, %to: index, %step: index) {
  %r:5 = scf.for %i = %from to %to step %step iter_args(%a = %from, %b = %to, %c = %to, %d = %to, %sum = %to)
      -> (index, index, index, index, index) {
    %size = affine.min affine_map<(d0)[s0, s1] -> (s0, s1 - d0)>(%i)[%step, %to]
    %more = arith.addi %sum, %size : index
    scf.yield %b, %a, %a, %i, %more : index, index, index, index, index
  }
  %v = vector.from_elements %r#0, %r#1, %r#2, %r#3, %r#4 : vector<5xindex>
  vector.print %v : vector<5xindex>
  return
}

// The signed loop is longer than the largest `i8`, and the unsigned one crosses it.
func.func @narrow(%from: i8, %to: i8) {
  %step = arith.constant 70 : i8
  scf.for %i = %from to %to step %step : i8 {
    vector.print %i : i8
  }
  scf.for unsigned %i = %to to %from step %step : i8 {
    vector.print %i : i8
  }
  return
}

func.func @main() {
  %low = arith.constant -7 : index
  %high = arith.constant 6 : index
  %step = arith.constant 4 : index
  call @carried(%low, %high, %step) : (index, index, index) -> ()
  call @carried(%high, %low, %step) : (index, index, index) -> ()
  call @carried(%low, %low, %step) : (index, index, index) -> ()
  %a = arith.constant -100 : i8
  %b = arith.constant 60 : i8
  call @narrow(%a, %b) : (i8, i8) -> ()
  call @narrow(%b, %a) : (i8, i8) -> ()
  %far_below = arith.constant -4611686018427387909 : index
  %far_above = arith.constant 4611686018427387909 : index
  %stride = arith.constant 3458764513820540928 : index
  scf.for %i = %far_below to %far_above step %stride {
    vector.print %i : index
  }
  return
}
