// ROUND-TRIP
module {
  func.func private @declared(i32 {my.tag}, f32) -> (i1 {my.note = "x"})
  func.func nested @higher(((i32) -> i32) -> ()) -> ((i32) -> i32)
  func.func @"not a word"(%arg0: i32) -> i32 attributes {no_inline} {
    return %arg0 : i32
  }
  func.func @calls(%arg0: i32) -> (i32, i32) {
    %f = constant @"not a word" : (i32) -> i32
    %0 = call_indirect %f(%arg0) : (i32) -> i32
    %1 = call @"not a word"(%0) {no_inline} : (i32) -> i32
    return %0, %1 : i32, i32
  }
}
