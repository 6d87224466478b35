// RUN: opt --allow-unregistered-dialect --mem2reg --canonicalize=region-simplify=aggressive

// Edges of one switch gain a slot's value, lose dead and constant ones, and skip a block, each by another amount.
func.func @every_change(%flag: i32, %a: i32, %b: i32, %c: i32) {
  %slot = memref.alloca() : memref<i32>
  memref.store %c, %slot[] : memref<i32>
  cf.switch %flag : i32, [
    default: ^dead(%a, %b : i32, i32),
    0: ^join,
    1: ^dead(%b, %a : i32, i32),
    2: ^through(%b : i32),
    3: ^same(%c, %a : i32, i32),
    4: ^same(%c, %b : i32, i32)
  ]
^through(%t: i32):
  cf.br ^dead(%t, %c : i32, i32)
^dead(%unused: i32, %d: i32):
  memref.store %d, %slot[] : memref<i32>
  "my.dead"() : () -> ()
  cf.br ^join
^same(%s: i32, %v: i32):
  "my.same"(%s, %v) : (i32, i32) -> ()
  return
^join:
  %held = memref.load %slot[] : memref<i32>
  "my.join"(%held) : (i32) -> ()
  return
}

llvm.func @indirect(%to: !llvm.ptr, %a: i32, %b: i32) -> i32 {
  llvm.indirectbr %to : !llvm.ptr, [^one(%a, %b : i32, i32), ^none, ^one(%b, %a : i32, i32)]
^one(%unused: i32, %x: i32):
  "my.one"() : () -> ()
  llvm.return %x : i32
^none:
  llvm.return %a : i32
}
