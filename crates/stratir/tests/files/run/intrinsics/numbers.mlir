// RUN: run
// RUN: run -O3

!bytes = vector<4xi8>
!floats = vector<4xf32>
!split = !llvm.struct<(vector<4xf32>, vector<4xi32>)>

func.func @integers(%a: !bytes, %b: !bytes) {
  %0 = llvm.intr.scmp(%a, %b) : (!bytes, !bytes) -> vector<4xi32>
  vector.print %0 : vector<4xi32>
  %1 = llvm.intr.ucmp(%a, %b) : (!bytes, !bytes) -> !bytes
  vector.print %1 : !bytes
  %2 = llvm.intr.sshl.sat(%a, %b) : (!bytes, !bytes) -> !bytes
  vector.print %2 : !bytes
  %3 = llvm.intr.ushl.sat(%a, %b) : (!bytes, !bytes) -> !bytes
  vector.print %3 : !bytes
  return
}

func.func @floats(%x: !floats, %power: i32) {
  %split = llvm.intr.frexp(%x) : (!floats) -> !split
  %fraction = llvm.extractvalue %split[0] : !split
  %exponent = llvm.extractvalue %split[1] : !split
  vector.print %fraction : !floats
  vector.print %exponent : vector<4xi32>
  %joined = llvm.intr.ldexp(%fraction, %exponent) : (!floats, vector<4xi32>) -> !floats
  vector.print %joined : !floats
  %quadrupled = llvm.intr.ldexp(%x, %power) : (!floats, i32) -> !floats
  vector.print %quadrupled : !floats
  %first = llvm.extractelement %x[%power : i32] : !floats
  %scaled = llvm.intr.ldexp(%first, %power) : (f32, i32) -> f32
  vector.print %scaled : f32
  %wide = llvm.intr.experimental.constrained.fpext %first ignore : f32 to f64
  %away = llvm.intr.llround(%wide) : (f64) -> i64
  vector.print %away : i64
  %even = llvm.intr.lrint(%x) : (!floats) -> vector<4xi64>
  vector.print %even : vector<4xi64>
  %converted = llvm.intr.experimental.constrained.sitofp %away tonearest ignore : i64 to f32
  vector.print %converted : f32
  return
}

func.func @hints(%x: i64) {
  %one = arith.constant 1 : i32
  %p = llvm.alloca %one x !llvm.array<2 x i64> {alignment = 16} : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  %byte = arith.constant 1 : i8
  "llvm.intr.memset.inline"(%p, %byte) <{len = 16 : i64, isVolatile = false}> : (!llvm.ptr, i8) -> ()
  %copy = llvm.intr.ssa.copy %x : i64
  %likely = llvm.intr.expect.with.probability %copy, %x, 0.9 : i64
  llvm.store %likely, %p : i64, !llvm.ptr
  %second = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i64
  "llvm.intr.memcpy.inline"(%second, %p) <{len = 1 : i32, isVolatile = false}> : (!llvm.ptr, !llvm.ptr) -> ()
  %mark = llvm.intr.invariant.start 16, %p : !llvm.ptr
  %sixteens = arith.constant -16 : i64
  %masked = llvm.intr.ptrmask %second, %sixteens : (!llvm.ptr, i64) -> !llvm.ptr
  %laundered = llvm.intr.launder.invariant.group %masked : !llvm.ptr
  %both = llvm.load %laundered : !llvm.ptr -> vector<2xi64>
  vector.print %both : vector<2xi64>
  llvm.intr.invariant.end %mark, 16, %p : !llvm.ptr
  llvm.intr.lifetime.end %p : !llvm.ptr
  %known = "llvm.intr.is.constant"(%one) : (i32) -> i1
  vector.print %known : i1
  return
}

func.func @main() {
  %a = arith.constant dense<[-3, 3, 40, -100]> : !bytes
  %b = arith.constant dense<[2, 3, 2, 1]> : !bytes
  call @integers(%a, %b) : (!bytes, !bytes) -> ()
  %x = arith.constant dense<[0.0, 48.0, -2.5, 0.375]> : !floats
  %two = arith.constant 2 : i32
  call @floats(%x, %two) : (!floats, i32) -> ()
  %seven = arith.constant 7 : i64
  call @hints(%seven) : (i64) -> ()
  return
}
