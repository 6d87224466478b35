// RUN: mlir-opt %s --print-op-stats -o %t 2>&1 | FileCheck %s --strict-whitespace
// RUN: mlir-opt %s --print-op-stats=json -o %t 2>&1 | FileCheck %s --check-prefix=JSON
// RUN: mlir-opt %s --view-op-graph -o %t 2>&1 | FileCheck %s --check-prefix=GRAPH
// RUN: mlir-opt --show-dialects | FileCheck %s --check-prefix=DIALECTS
// RUN: mlir-opt --list-passes | FileCheck %s --check-prefix=PASSES

//      CHECK:Operations encountered:
//      CHECK:    arith.muli   , 2
// CHECK-NEXT:  builtin.module , 1

// JSON: "arith.muli" : 2,

// GRAPH: digraph G {
// GRAPH: v[[ARGUMENT:[0-9]+]] [label = "<res_arg0> %arg0 i32", shape = Mrecord];
// GRAPH: v[[SQUARE:[0-9]+]] [fillcolor = {{.*}}|arith.muli\l
// GRAPH: v[[ARGUMENT]]:res_arg0:s -> v[[SQUARE]]:arg_arg0:n

// DIALECTS: Available Dialects: {{.*}}arith,
// PASSES: --canonicalize
// PASSES: --symbol-dce
func.func @cube(%a: i32) -> i32 {
  %square = arith.muli %a, %a : i32
  %cube = arith.muli %square, %a : i32
  return %cube : i32
}
