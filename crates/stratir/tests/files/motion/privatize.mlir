// RUN: opt --symbol-privatize=exclude=entry,inner

func.func @entry() { return }
func.func nested @helper()
memref.global @table : memref<2xi8> = dense<1>
module @inner {
  func.func @untouched() { return }
}
