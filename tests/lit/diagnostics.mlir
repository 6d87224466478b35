// RUN: mlir-opt %s -split-input-file -verify-diagnostics | FileCheck %s
// RUN: not mlir-opt %s -split-input-file

func.func @undefined() -> i32 {
  // expected-error @below {{}}
  return %nothing : i32
}

// -----

func.func @wrong_type(%a: i32) -> f32 {
  // expected-error-re @+1 {{{{.*}}f32}}
  return %a : i32
}

// -----

// CHECK-LABEL: func.func @right
func.func @right() {
  return
}
