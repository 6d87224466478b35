// ROUND-TRIP
module {
  func.func @f() {
    %0 = ub.poison : i32
    %1 = ub.poison {note = #ub.poison} : tensor<?xf32>
    ub.unreachable
  }
}
