// RUN: opt --convert-func-to-llvm --finalize-memref-to-llvm --reconcile-unrealized-casts
// RUN: opt --convert-to-llvm=allow-pattern-rollback=0

// The load and the return share one descriptor.
func.func @bare(%m: memref<f32>, %unused: memref<f32>) -> (f32, memref<f32>) attributes {llvm.bareptr} {
  %0 = memref.load %m[] : memref<f32>
  return %0, %m : f32, memref<f32>
}

// In a function that stays, a return is lowered only if its types stay too.
func.func @same_result(%t: tensor<f32>, %x: f32) -> f32 { return %x : f32 }
func.func @other_result(%t: tensor<f32>, %x: index) -> index { return %x : index }

// A global stays with its uses.
memref.global @gaps : memref<2xi8, strided<[2]>> = dense<1>
func.func @global() {
  %0 = memref.get_global @gaps : memref<2xi8, strided<[2]>>
  return
}
