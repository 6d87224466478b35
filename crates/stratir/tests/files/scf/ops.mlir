// ROUND-TRIP
module {
  func.func @loops(%arg0: index, %arg1: i32, %arg2: f32) {
    scf.for %arg3 = %arg0 to %arg0 step %arg0 {
    } {my.tag}
    %0:2 = scf.for unsigned %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %arg2, %arg5 = %arg0) -> (f32, index)  : i32 {
      scf.yield %arg4, %arg5 : f32, index
    }
    return
  }
  func.func @whiles(%arg0: i1, %arg1: f32) {
    scf.while : () -> () {
      scf.condition(%arg0)
    } do {
      scf.yield
    } attributes {my.tag}
    %0:2 = scf.while (%arg2 = %arg1) : (f32) -> (f32, i1) {
      scf.condition(%arg0) %arg2, %arg0 : f32, i1
    } do {
    ^bb0(%arg2: f32, %arg3: i1):
      scf.yield %arg2 : f32
    }
    return
  }
  func.func @choices(%arg0: i1, %arg1: index, %arg2: f32) {
    scf.if %arg0 {
    }
    scf.if %arg0 {
    } else {
    } {my.tag}
    %0 = scf.if %arg0 -> (f32) {
      scf.yield %arg2 : f32
    } else {
      scf.yield %arg2 : f32
    }
    scf.index_switch %arg1 
    case 1 {
      scf.yield
    }
    case -2 {
      scf.yield
    }
    default {
    }
    %1 = scf.index_switch %arg1 {my.tag} -> f32 
    default {
      scf.yield %arg2 : f32
    }
    scf.execute_region no_inline {
      scf.yield
    }
    %2 = scf.execute_region -> f32 {
      cf.br ^bb1
    ^bb1:  // pred: ^bb0
      scf.yield %arg2 : f32
    } {my.tag}
    return
  }
  func.func @grids(%arg0: index, %arg1: f32, %arg2: tensor<4xf32>) {
    scf.parallel (%arg3, %arg4) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) {
      scf.reduce 
    } {my.tag}
    %0:2 = scf.parallel (%arg3) = (%arg0) to (%arg0) step (%arg0) init (%arg1, %arg0) -> (f32, index) {
      scf.reduce(%arg1, %arg3 : f32, index) {
      ^bb0(%arg4: f32, %arg5: f32):
        scf.reduce.return %arg4 : f32
      }, {
      ^bb0(%arg4: index, %arg5: index):
        scf.reduce.return %arg5 : index
      }
    }
    scf.forall () in () {
    }
    scf.forall (%arg3, %arg4) in (4, %arg0) {
    } {mapping = []}
    %1 = scf.forall (%arg3, %arg4) = (0, 1) to (4, %arg0) step (%arg0, 1) shared_outs(%arg5 = %arg2) -> (tensor<4xf32>) {
      scf.forall.in_parallel {
      }
    }
    return
  }
}
