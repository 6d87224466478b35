// RUN: opt --allow-unregistered-dialect --mlir-print-debuginfo
// RUN: opt --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope
// RUN: opt --allow-unregistered-dialect

#early = loc("early.c":1:2)
module {
  func.func @f(%x: i32 loc("f.c":3:4), %y: i32 {my.tag} loc(#late)) {
    "my.parsed"() : () -> ()
    "my.unknown"() : () -> () loc(unknown)
    "my.line"() : () -> () loc("f.c":5)
    "my.columns"() : () -> () loc("f.c":5:6 to :9)
    "my.range"() : () -> () loc("f.c":5:6 to 7:8)
    "my.name"() : () -> () loc("just a name")
    "my.named"() : () -> () loc("name"(#early))
    "my.call"() : () -> () loc(callsite("callee" at callsite(#early at "main.c":9:1)))
    "my.fused"() : () -> () loc(fused["a", unknown, fused["b", "a"]])
    "my.fused_to_one"() : () -> () loc(fused[#early, #early])
    "my.fused_to_none"() : () -> () loc(fused[])
    "my.fused_with_metadata"() : () -> () loc(fused<"cse">["a"])
    "my.attribute"() {where = loc("attribute.c":1:1)} : () -> () loc(#late)
    cf.br ^next(%x : i32) loc(#early)
  ^next(%z: i32 loc("z")):
    return loc(#late)
  } loc("f.c":3:1)
} loc(unknown)
#late = loc("late.c":10:20)
