// ROUND-TRIP
module @outer attributes {my.note = "x"} {
  module {
  }
  module @inner attributes {sym_visibility = "private"} {
    // A module's body is a graph, so a use may come before its definition.
    "my.use"(%3) : (i8) -> ()
    %3 = "my.def"() : () -> i8
  }
  %0:2 = unrealized_conversion_cast to i32, f32
  %1 = unrealized_conversion_cast %0#0, %0#1 : i32, f32 to tuple<i32, f32> {my.tag}
  %2 = "my.generic"(%1) <{property = 1 : i64}> ({
  }, {
  ^bb0(%arg0: i1):
    "my.branch"(%arg0)[^bb1, ^bb1] : (i1) -> ()
  ^bb1:  // 2 preds: ^bb0, ^bb0
    "my.end"() : () -> ()
  ^bb2(%3: index):  // no predecessors
    "my.end"() <"any attribute"> : () -> ()
  }) {discardable} : (tuple<i32, f32>) -> (() -> ())
}
