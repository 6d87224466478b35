; RUN: mlir-translate -import-llvm %s | FileCheck %s

; CHECK-LABEL: llvm.func @twice
; CHECK-NEXT: llvm.add %arg0, %arg0 overflow<nsw> : i32
define i32 @twice(i32 %a) {
  %b = add nsw i32 %a, %a
  ret i32 %b
}
