// RUN: run
// RUN: run -O3

func.func @matrices(%stride: i32) {
  %one = arith.constant 1 : i64
  %p = llvm.alloca %one x vector<12xi32> : (i64) -> !llvm.ptr
  %steps = llvm.intr.stepvector : vector<12xi32>
  llvm.store %steps, %p : vector<12xi32>, !llvm.ptr
  %a = llvm.intr.matrix.column.major.load %p, <stride = %stride> {isVolatile = false, rows = 2 : i32, columns = 3 : i32}
    : vector<6xi32> from !llvm.ptr stride i32
  vector.print %a : vector<6xi32>
  %t = llvm.intr.matrix.transpose %a {rows = 2 : i32, columns = 3 : i32} : vector<6xi32> into vector<6xi32>
  vector.print %t : vector<6xi32>
  llvm.intr.matrix.column.major.store %t, %p, <stride = %stride> {isVolatile = true, rows = 3 : i32, columns = 2 : i32}
    : vector<6xi32> to !llvm.ptr stride i32
  %all = llvm.load %p : !llvm.ptr -> vector<12xi32>
  vector.print %all : vector<12xi32>
  %product = llvm.intr.matrix.multiply %a, %steps {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 4 : i32}
    : (vector<6xi32>, vector<12xi32>) -> vector<8xi32>
  vector.print %product : vector<8xi32>
  %f = arith.constant dense<[0.5, 1.0, 2.0, 4.0]> : vector<4xf64>
  %square = llvm.intr.matrix.multiply %f, %f {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32}
    : (vector<4xf64>, vector<4xf64>) -> vector<4xf64>
  vector.print %square : vector<4xf64>
  return
}

func.func @pieces(%a: vector<4xi16>) {
  %b = llvm.intr.stepvector : vector<4xi16>
  %both = "llvm.intr.vector.interleave2"(%a, %b) : (vector<4xi16>, vector<4xi16>) -> vector<8xi16>
  vector.print %both : vector<8xi16>
  %pair = llvm.intr.vector.extract %both[2] : vector<2xi16> from vector<8xi16>
  %moved = llvm.intr.vector.insert %pair, %both[6] : vector<2xi16> into vector<8xi16>
  %halves = "llvm.intr.vector.deinterleave2"(%moved) : (vector<8xi16>) -> !llvm.struct<(vector<4xi16>, vector<4xi16>)>
  %even = llvm.extractvalue %halves[0] : !llvm.struct<(vector<4xi16>, vector<4xi16>)>
  %odd = llvm.extractvalue %halves[1] : !llvm.struct<(vector<4xi16>, vector<4xi16>)>
  vector.print %even : vector<4xi16>
  vector.print %odd : vector<4xi16>
  return
}

llvm.func @triple(%x: vector<[4]xi32>) -> !llvm.array<2 x vector<[4]xi32>> {
  %threes = llvm.mlir.constant(dense<3> : vector<2x[4]xi32>) : !llvm.array<2 x vector<[4]xi32>>
  %three = llvm.mlir.constant(dense<3> : vector<[4]xi32>) : vector<[4]xi32>
  %0 = llvm.mul %x, %three : vector<[4]xi32>
  %1 = llvm.insertvalue %0, %threes[1] : !llvm.array<2 x vector<[4]xi32>>
  llvm.return %1 : !llvm.array<2 x vector<[4]xi32>>
}

func.func @scalable() {
  %scale = "llvm.intr.vscale"() : () -> i64
  vector.print %scale : i64
  %steps = llvm.intr.stepvector : vector<[4]xi32>
  %rows = llvm.call @triple(%steps) : (vector<[4]xi32>) -> !llvm.array<2 x vector<[4]xi32>>
  %row = llvm.extractvalue %rows[1] : !llvm.array<2 x vector<[4]xi32>>
  %p = llvm.alloca %scale x vector<[4]xi32> : (i64) -> !llvm.ptr
  llvm.store %row, %p : vector<[4]xi32>, !llvm.ptr
  %loaded = llvm.load %p : !llvm.ptr -> vector<[4]xi32>
  %fixed = llvm.intr.vector.extract %loaded[0] : vector<4xi32> from vector<[4]xi32>
  vector.print %fixed : vector<4xi32>
  return
}

func.func @main() {
  %four = arith.constant 4 : i32
  call @matrices(%four) : (i32) -> ()
  %a = arith.constant dense<[10, 20, 30, 40]> : vector<4xi16>
  call @pieces(%a) : (vector<4xi16>) -> ()
  call @scalable() : () -> ()
  return
}
