; RUN: translate --import-llvm
@first = ifunc void (), ptr @resolve
@second = ifunc void (), ptr @resolve

define ptr @resolve() {
  ret ptr dso_local_equivalent @resolve
}
