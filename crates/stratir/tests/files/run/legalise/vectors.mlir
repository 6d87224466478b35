// RUN: run
// RUN: run -O2 --backend=cranelift
// Vectors of any length, and those whose elements are not whole bytes.

llvm.func @printI64(i64)
llvm.func @printF64(f64)
llvm.func @printNewline()

llvm.func @line(%n: i64) {
  llvm.call @printI64(%n) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @real(%x: f64) {
  llvm.call @printF64(%x) : (f64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @scale(%v: vector<5xf64>, %index: i32) -> vector<5xf64> {
  %chosen = llvm.extractelement %v[%index : i32] : vector<5xf64>
  %zero = llvm.mlir.zero : vector<5xf64>
  %one = llvm.insertelement %chosen, %zero[%index : i32] : vector<5xf64>
  %all = llvm.shufflevector %zero, %one [8, 8, 8, 8, 0] : vector<5xf64>
  %scaled = llvm.intr.fma(%v, %all, %one) : (vector<5xf64>, vector<5xf64>, vector<5xf64>) -> vector<5xf64>
  llvm.return %scaled : vector<5xf64>
}

llvm.func @masks(%v: vector<11xi7>) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %zero = llvm.mlir.zero : vector<11xi7>
  %negative = llvm.icmp "slt" %v, %zero : vector<11xi7>
  %bits = llvm.bitcast %negative : vector<11xi1> to i11
  %wide = llvm.zext %bits : i11 to i64
  llvm.call @line(%wide) : (i64) -> ()

  %memory = llvm.alloca %one x vector<11xi7> : (i64) -> !llvm.ptr
  %kept = llvm.select %negative, %zero, %v : vector<11xi1>, vector<11xi7>
  llvm.store %kept, %memory : vector<11xi7>, !llvm.ptr
  %word = llvm.load %memory : !llvm.ptr -> i64
  llvm.call @line(%word) : (i64) -> ()
  %again = llvm.load %memory : !llvm.ptr -> vector<11xi7>
  %longs = llvm.sext %again : vector<11xi7> to vector<11xi64>
  %sum = "llvm.intr.vector.reduce.add"(%longs) : (vector<11xi64>) -> i64
  llvm.call @line(%sum) : (i64) -> ()
  %least = "llvm.intr.vector.reduce.smin"(%v) : (vector<11xi7>) -> i7
  %least_wide = llvm.sext %least : i7 to i64
  llvm.call @line(%least_wide) : (i64) -> ()
  llvm.return
}

llvm.func @recut(%floats: vector<3xf32>) {
  %triples = llvm.bitcast %floats : vector<3xf32> to vector<2xi48>
  %longs = llvm.zext %triples : vector<2xi48> to vector<2xi64>
  %mixed = "llvm.intr.vector.reduce.xor"(%longs) : (vector<2xi64>) -> i64
  llvm.call @line(%mixed) : (i64) -> ()
  llvm.return
}

llvm.func @main() {
  %three = llvm.mlir.constant(3 : i32) : i32
  %half = llvm.mlir.constant(0.5 : f64) : f64
  %reals = llvm.mlir.constant(dense<[1.0, 2.0, 3.0, 4.0, 5.0]> : vector<5xf64>) : vector<5xf64>
  %scaled = llvm.call @scale(%reals, %three) : (vector<5xf64>, i32) -> vector<5xf64>
  %sum = "llvm.intr.vector.reduce.fadd"(%half, %scaled) : (f64, vector<5xf64>) -> f64
  llvm.call @real(%sum) : (f64) -> ()
  %most = llvm.intr.vector.reduce.fmax(%scaled) : (vector<5xf64>) -> f64
  llvm.call @real(%most) : (f64) -> ()

  %odd = llvm.mlir.constant(dense<[1, -2, 3, 63, -64, 5, 6, -7, 8, 9, 10]> : vector<11xi7>) : vector<11xi7>
  llvm.call @masks(%odd) : (vector<11xi7>) -> ()

  %floats = llvm.mlir.constant(dense<[1.0, -2.0, 3.0]> : vector<3xf32>) : vector<3xf32>
  llvm.call @recut(%floats) : (vector<3xf32>) -> ()

  %null = llvm.mlir.zero : !llvm.ptr
  %indices = llvm.mlir.constant(dense<[-1, 5]> : vector<2xi8>) : vector<2xi8>
  %pointers = llvm.getelementptr %null[%indices, 1] : (!llvm.ptr, vector<2xi8>) -> vector<2x!llvm.ptr>, !llvm.array<3 x i32>
  %offsets = llvm.ptrtoint %pointers : vector<2x!llvm.ptr> to vector<2xi64>
  %product = "llvm.intr.vector.reduce.mul"(%offsets) : (vector<2xi64>) -> i64
  llvm.call @line(%product) : (i64) -> ()
  llvm.return
}
