// ROUND-TRIP
module {
  func.func @branches(%arg0: i1, %arg1: f32) {
    cf.assert %arg0, "it must hold" {my.tag}
    cf.cond_br %arg0 weights([1, 99]), ^bb1(%arg1 : f32), ^bb2
  ^bb1(%0: f32):  // 2 preds: ^bb0, ^bb1
    cf.cond_br %arg0, ^bb2, ^bb1(%0 : f32) {my.tag}
  ^bb2:  // 2 preds: ^bb0, ^bb1
    cf.br ^bb3(%arg0, %arg1 : i1, f32)
  ^bb3(%1: i1, %2: f32):  // pred: ^bb2
    return
  }
  func.func @operands(%arg0: i8, %arg1: f32) {
    cf.switch %arg0 : i8, [
      default: ^bb1(%arg1 : f32),
      0: ^bb2(%arg0, %arg1 : i8, f32),
      1: ^bb3,
      255: ^bb1(%arg1 : f32)
    ] {my.tag}
  ^bb1(%0: f32):  // 2 preds: ^bb0, ^bb0
    cf.switch %arg0 : i8, [
      default: ^bb3]
  ^bb2(%1: i8, %2: f32):  // pred: ^bb0
    return
  ^bb3:  // 2 preds: ^bb0, ^bb1
    return
  }
  // Values of every width and sign print so that they can be read again.
  func.func @widths(%arg0: i1, %arg1: i64, %arg2: ui64, %arg3: i128) {
    cf.switch %arg0 : i1, [
      default: ^bb1,
      1: ^bb4
    ]
  ^bb1:  // pred: ^bb0
    cf.switch %arg1 : i64, [
      default: ^bb2,
      -22: ^bb4,
      -9223372036854775808: ^bb4
    ]
  ^bb2:  // pred: ^bb1
    cf.switch %arg2 : ui64, [
      default: ^bb3,
      18446744073709551615: ^bb4
    ]
  ^bb3:  // pred: ^bb2
    cf.switch %arg3 : i128, [
      default: ^bb4,
      1267650600228229401496703205376: ^bb4,
      -1: ^bb4
    ]
  ^bb4:  // 7 preds: ^bb0, ^bb1, ^bb1, ^bb2, ^bb3, ^bb3, ^bb3
    return
  }
}
