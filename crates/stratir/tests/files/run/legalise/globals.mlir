// RUN: run
// RUN: run -O2 --backend=cranelift
// Every kind of initializer.

!entry = !llvm.struct<(i8, ptr, ptr, i64)>

llvm.mlir.global internal @scalar(-5 : i24) : i24
llvm.mlir.global internal constant @matrix(dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi64>) : !llvm.array<2 x array<3 x i64>>
llvm.mlir.global internal @splat(dense<7> : tensor<1000xi64>) {alignment = 1024} : !llvm.array<1000 x i64>
llvm.mlir.global internal @padded(dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi64>) : !llvm.array<2 x vector<3xi64>>
llvm.mlir.global internal @flags(dense<[true, false, true]> : tensor<3xi1>) : !llvm.array<3 x i1>
llvm.mlir.global internal @sparse(sparse<[[0, 1], [1, 0]], [8, 9]> : tensor<2x2xi64>) : !llvm.array<2 x array<2 x i64>>
llvm.mlir.global internal @resource(dense_resource<pair> : tensor<2xi64>) : !llvm.array<2 x i64>
llvm.mlir.global internal @empty() : !llvm.array<0 x i64>

llvm.mlir.global internal @zeros() : !llvm.array<100000 x i64> {
  %0 = llvm.mlir.zero : !llvm.array<100000 x i64>
  llvm.return %0 : !llvm.array<100000 x i64>
}

llvm.mlir.global internal constant @entry() : !entry {
  %function = llvm.mlir.addressof @show : !llvm.ptr
  %matrix = llvm.mlir.addressof @matrix : !llvm.ptr
  %inside = llvm.getelementptr %matrix[1, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i64>
  %null = llvm.mlir.zero : !llvm.ptr
  %after = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !entry
  %size = llvm.ptrtoint %after : !llvm.ptr to i64
  %twice = llvm.add %size, %size : i64
  %0 = llvm.mlir.undef : !entry
  %1 = llvm.insertvalue %matrix, %0[1] : !entry
  %2 = llvm.insertvalue %function, %1[1] : !entry
  %3 = llvm.insertvalue %inside, %2[2] : !entry
  %4 = llvm.insertvalue %twice, %3[3] : !entry
  llvm.return %4 : !entry
}

llvm.func @printI64(i64)
llvm.func @printNewline()

llvm.func @line(%n: i64) {
  llvm.call @printI64(%n) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @show(%base: !llvm.ptr, %index: i64) {
  %place = llvm.getelementptr %base[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %value = llvm.load %place : !llvm.ptr -> i64
  llvm.call @line(%value) : (i64) -> ()
  llvm.return
}

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %two = llvm.mlir.constant(2 : i64) : i64
  %four = llvm.mlir.constant(4 : i64) : i64
  %last = llvm.mlir.constant(999 : i64) : i64

  %scalar = llvm.mlir.addressof @scalar : !llvm.ptr
  %odd = llvm.load %scalar : !llvm.ptr -> i24
  %wide = llvm.sext %odd : i24 to i64
  llvm.call @line(%wide) : (i64) -> ()

  %splat = llvm.mlir.addressof @splat : !llvm.ptr
  llvm.call @show(%splat, %last) : (!llvm.ptr, i64) -> ()
  %address = llvm.ptrtoint %splat : !llvm.ptr to i10
  %low = llvm.zext %address : i10 to i64
  llvm.call @line(%low) : (i64) -> ()

  %padded = llvm.mlir.addressof @padded : !llvm.ptr
  llvm.call @show(%padded, %four) : (!llvm.ptr, i64) -> ()
  %sparse = llvm.mlir.addressof @sparse : !llvm.ptr
  llvm.call @show(%sparse, %two) : (!llvm.ptr, i64) -> ()
  %resource = llvm.mlir.addressof @resource : !llvm.ptr
  llvm.call @show(%resource, %one) : (!llvm.ptr, i64) -> ()
  %zeros = llvm.mlir.addressof @zeros : !llvm.ptr
  llvm.call @show(%zeros, %last) : (!llvm.ptr, i64) -> ()

  %flags = llvm.mlir.addressof @flags : !llvm.ptr
  %all = llvm.load %flags : !llvm.ptr -> !llvm.array<3 x i1>
  %flag = llvm.extractvalue %all[2] : !llvm.array<3 x i1>
  %set = llvm.zext %flag : i1 to i64
  llvm.call @line(%set) : (i64) -> ()

  %entry = llvm.mlir.addressof @entry : !llvm.ptr
  %fields = llvm.load %entry : !llvm.ptr -> !entry
  %function = llvm.extractvalue %fields[1] : !entry
  %inside = llvm.extractvalue %fields[2] : !entry
  %twice = llvm.extractvalue %fields[3] : !entry
  llvm.call %function(%inside, %one) : !llvm.ptr, (!llvm.ptr, i64) -> ()
  llvm.call @line(%twice) : (i64) -> ()
  llvm.return
}

{-# dialect_resources: { builtin: { pair: "0x080000000A000000000000000B00000000000000" } } #-}
