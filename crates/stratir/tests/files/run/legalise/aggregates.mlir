// RUN: run
// RUN: run -O2 --backend=cranelift
// Structs and arrays as values: in registers, through memory, across calls and across branches.

!small = !llvm.struct<(i32, i8, i64, f64, f32)>
!floats = !llvm.struct<(f32, f32, f32)>
!large = !llvm.struct<(i1, array<3 x struct<(i16, f64)>>, i128, struct<()>)>
!packed = !llvm.struct<packed (i8, i24, i64)>

llvm.func @printI64(i64)
llvm.func @printF64(f64)
llvm.func @printF32(f32)
llvm.func @printNewline()
llvm.func @ldiv(i64, i64) -> !llvm.struct<(i64, i64)>

llvm.func @line(%n: i64) {
  llvm.call @printI64(%n) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @small(%n: i64) -> !small {
  %0 = llvm.mlir.constant([1 : i32, 2 : i8, 3 : i64, 4.5 : f64, 5.5 : f32]) : !small
  %1 = llvm.insertvalue %n, %0[2] : !small
  llvm.return %1 : !small
}

llvm.func @rotate(%in: !floats) -> !floats {
  %first = llvm.extractvalue %in[0] : !floats
  %out = llvm.insertvalue %first, %in[2] : !floats
  llvm.return %out : !floats
}

// Doubles one field `times` times.
llvm.func @double(%start: !large, %times: i64) -> !large {
  %zero = llvm.mlir.zero : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%start, %times : !large, i64)
^loop(%value: !large, %left: i64):
  %field = llvm.extractvalue %value[1, 2, 0] : !large
  %twice = llvm.add %field, %field : i16
  %next = llvm.insertvalue %twice, %value[1, 2, 0] : !large
  %fewer = llvm.sub %left, %one : i64
  %more = llvm.icmp "sgt" %left, %zero : i64
  llvm.cond_br %more, ^loop(%next, %fewer : !large, i64), ^done
^done:
  llvm.return %value : !large
}

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %five = llvm.mlir.constant(5 : i64) : i64
  %n = llvm.mlir.constant(47 : i64) : i64

  %small = llvm.call @small(%n) : (i64) -> !small
  %third = llvm.extractvalue %small[2] : !small
  %last = llvm.extractvalue %small[4] : !small
  llvm.call @line(%third) : (i64) -> ()
  llvm.call @printF32(%last) : (f32) -> ()
  llvm.call @printNewline() : () -> ()

  %floats = llvm.mlir.constant([1.5 : f32, 2.5 : f32, 3.5 : f32]) : !floats
  %rotated = llvm.call @rotate(%floats) : (!floats) -> !floats
  %moved = llvm.extractvalue %rotated[2] : !floats
  llvm.call @printF32(%moved) : (f32) -> ()
  llvm.call @printNewline() : () -> ()

  %division = llvm.call @ldiv(%n, %five) : (i64, i64) -> !llvm.struct<(i64, i64)>
  %remainder = llvm.extractvalue %division[1] : !llvm.struct<(i64, i64)>
  llvm.call @line(%remainder) : (i64) -> ()

  %blank = llvm.mlir.zero : !large
  %three = llvm.mlir.constant(3 : i16) : i16
  %start = llvm.insertvalue %three, %blank[1, 2, 0] : !large
  %doubled = llvm.call @double(%start, %five) : (!large, i64) -> !large
  %differ = llvm.icmp "ne" %third, %remainder : i64
  %chosen = llvm.select %differ, %doubled, %blank : i1, !large
  %memory = llvm.alloca %one x !large : (i64) -> !llvm.ptr
  llvm.store %chosen, %memory : !large, !llvm.ptr
  %place = llvm.getelementptr %memory[0, 1, %remainder, 0] : (!llvm.ptr, i64) -> !llvm.ptr, !large
  %field = llvm.load %place : !llvm.ptr -> i16
  %wide = llvm.zext %field : i16 to i64
  llvm.call @line(%wide) : (i64) -> ()

  // A packed struct has fields at odd addresses.
  %ones = llvm.mlir.constant(-1 : i8) : i8
  %size = llvm.mlir.constant(16 : i64) : i64
  "llvm.intr.memset"(%memory, %ones, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %packed = llvm.mlir.constant([1 : i8, 2 : i24, 3 : i64]) : !packed
  llvm.store %packed, %memory : !packed, !llvm.ptr
  %again = llvm.load %memory : !llvm.ptr -> !packed
  %tail = llvm.extractvalue %again[2] : !packed
  llvm.call @line(%tail) : (i64) -> ()
  %head = llvm.load %memory : !llvm.ptr -> i32
  %head_wide = llvm.zext %head : i32 to i64
  llvm.call @line(%head_wide) : (i64) -> ()
  llvm.return
}
