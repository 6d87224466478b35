// RUN: opt --split-input-file --verify-diagnostics

llvm.func @mask(%p: !llvm.ptr, %mask: vector<3xi1>) {
  // expected-error @below {{needs the same number of lanes throughout}}
  %0 = llvm.intr.masked.load %p, %mask {alignment = 4 : i32} : (!llvm.ptr, vector<3xi1>) -> vector<4xf32>
  llvm.return
}

// -----

llvm.func @compare(%a: vector<2xi8>) {
  // expected-error @below {{needs the same number of lanes throughout}}
  %0 = llvm.intr.scmp(%a, %a) : (vector<2xi8>, vector<2xi8>) -> i8
  llvm.return
}

// -----

llvm.func @matrix(%a: vector<6xf32>) {
  // expected-error @below {{has a matrix of 2 by 2, which is not the size of `vector<6xf32>`}}
  %0 = llvm.intr.matrix.transpose %a {rows = 2 : i32, columns = 2 : i32} : vector<6xf32> into vector<6xf32>
  llvm.return
}

// -----

llvm.func @part(%a: vector<8xi32>) {
  // expected-error @below {{cannot have a scalable vector as part of a fixed one}}
  %0 = llvm.intr.vector.extract %a[0] : vector<[2]xi32> from vector<8xi32>
  llvm.return
}

// -----

llvm.func @exponent(%x: f32) {
  // expected-error @below {{must give a struct of `f32` and its integer exponent}}
  %0 = llvm.intr.frexp(%x) : (f32) -> !llvm.struct<(f32, f32)>
  llvm.return
}
