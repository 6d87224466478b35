// FAIL: run
func.func @wait(%tag: memref<1xi32>, %n: index) {
  memref.dma_wait %tag[%n], %n : memref<1xi32>
  return
}
func.func @main() { return }
