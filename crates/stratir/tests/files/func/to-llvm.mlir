// RUN: opt --convert-func-to-llvm --convert-cf-to-llvm --reconcile-unrealized-casts
func.func private @host(memref<f32>, i8 {llvm.signext}) -> (i32, index) attributes {llvm.emit_c_interface}
func.func @wrapped(%m: memref<f32>) -> memref<f32> attributes {llvm.emit_c_interface} {
  return %m : memref<f32>
}
func.func @bare(%m: memref<f32> {llvm.noalias}) attributes {llvm.bareptr} {
  call @bare(%m) : (memref<f32>) -> ()
  return
}
func.func @unranked(%m: memref<*xf32>) -> memref<*xf32> {
  return %m : memref<*xf32>
}
func.func private @types(complex<f32>, vector<2x3xindex>, () -> (), f8E5M2, ui8, !llvm.struct<"list", (index, ptr)>)
func.func @branches(%c: i1, %i: index, %k: i32) -> index {
  cf.assert %c, "say \"why\""
  cf.switch %k : i32, [
    default: ^end(%i : index),
    -1: ^end(%i : index)
  ]
^end(%j: index):
  return %j : index
}
