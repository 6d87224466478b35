// RUN: opt --inline=default-pipeline= --mlir-print-local-scope

func.func private @at(%a: memref<?xindex>, %i: index) -> index {
  %0 = affine.load %a[%i] : memref<?xindex>
  return %0 : index
}

func.func private @clear_first(%a: memref<?xindex>, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %i, %a[%i] : memref<?xindex>
  }
  return
}

// The loaded value is a symbol only because it is at the top of the function.
func.func private @indirect(%a: memref<?xindex>) -> index {
  %0 = affine.load %a[0] : memref<?xindex>
  %1 = affine.load %a[symbol(%0)] : memref<?xindex>
  return %1 : index
}

func.func @all_inlined(%a: memref<?xindex>) {
  %n = call @indirect(%a) : (memref<?xindex>) -> index
  affine.for %i = 0 to 8 {
    %0 = func.call @at(%a, %i) : (memref<?xindex>, index) -> index
    func.call @clear_first(%a, %n) : (memref<?xindex>, index) -> ()
    affine.store %0, %a[0] : memref<?xindex>
  }
  return
}

func.func @none_inlined(%a: memref<?xindex>) {
  affine.for %i = 0 to 8 {
    %0 = func.call @indirect(%a) : (memref<?xindex>) -> index
    %1 = func.call @at(%a, %0) : (memref<?xindex>, index) -> index
    func.call @clear_first(%a, %i) : (memref<?xindex>, index) -> ()
    affine.store %1, %a[0] : memref<?xindex>
  }
  return
}
