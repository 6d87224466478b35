// RUN: run
// RUN: run -O3

!floats = vector<7xf32>
!mask = vector<7xi1>
!pointers = vector<7x!llvm.ptr>

llvm.mlir.global internal @data(dense<[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0]> : tensor<7xf32>) : !llvm.array<7 x f32>

func.func @show(%p: !llvm.ptr) {
  %all = llvm.load %p {alignment = 4} : !llvm.ptr -> !floats
  vector.print %all : !floats
  return
}

func.func @access(%p: !llvm.ptr, %mask: !mask) {
  %other = arith.constant dense<[10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0]> : !floats
  %backwards = arith.constant dense<[6, 5, 4, 3, 2, 1, 0]> : vector<7xi32>
  %each = llvm.getelementptr %p[%backwards] : (!llvm.ptr, vector<7xi32>) -> !pointers, f32
  %0 = llvm.intr.masked.load %p, %mask, %other {alignment = 4 : i32} : (!llvm.ptr, !mask, !floats) -> !floats
  vector.print %0 : !floats
  %1 = llvm.intr.masked.gather %each, %mask, %other {alignment = 4 : i32} : (!pointers, !mask, !floats) -> !floats
  vector.print %1 : !floats
  %2 = "llvm.intr.masked.expandload"(%p, %mask, %other) : (!llvm.ptr, !mask, !floats) -> !floats
  vector.print %2 : !floats
  llvm.intr.masked.store %other, %p, %mask {alignment = 4 : i32} : !floats, !mask into !llvm.ptr
  call @show(%p) : (!llvm.ptr) -> ()
  llvm.intr.masked.scatter %other, %each, %mask {alignment = 4 : i32} : !floats, !mask into !pointers
  call @show(%p) : (!llvm.ptr) -> ()
  "llvm.intr.masked.compressstore"(%other, %p, %mask) : (!floats, !llvm.ptr, !mask) -> ()
  call @show(%p) : (!llvm.ptr) -> ()
  return
}

// No lane is picked, so the null pointer is never followed.
func.func @nothing(%p: !llvm.ptr, %n: i32) {
  %mask = llvm.intr.get.active.lane.mask %n, %n : i32, i32 to !mask
  %other = arith.constant dense<9.0> : !floats
  %0 = llvm.intr.masked.load %p, %mask, %other {alignment = 4 : i32} : (!llvm.ptr, !mask, !floats) -> !floats
  llvm.intr.masked.store %other, %p, %mask {alignment = 4 : i32} : !floats, !mask into !llvm.ptr
  vector.print %0 : !floats
  return
}

func.func @active(%base: i8, %end: i8) {
  %0 = llvm.intr.get.active.lane.mask %base, %end : i8, i8 to !mask
  vector.print %0 : !mask
  return
}

func.func @main() {
  %p = llvm.mlir.addressof @data : !llvm.ptr
  %mask = arith.constant dense<[false, true, true, false, false, false, true]> : !mask
  call @access(%p, %mask) : (!llvm.ptr, !mask) -> ()
  %null = llvm.mlir.zero : !llvm.ptr
  %three = arith.constant 3 : i32
  call @nothing(%null, %three) : (!llvm.ptr, i32) -> ()
  %base = arith.constant 252 : i8
  %end = arith.constant 255 : i8
  call @active(%base, %end) : (i8, i8) -> ()
  call @active(%end, %base) : (i8, i8) -> ()
  return
}
