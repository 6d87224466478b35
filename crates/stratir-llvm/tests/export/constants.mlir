llvm.mlir.global @signalling(0x7FA00001 : f32) : f32
llvm.mlir.global @tenth(0.1 : f32) : f32
llvm.mlir.global @negative_zero(dense<-0.0> : tensor<2xf64>) : !llvm.array<2 x f64>
llvm.mlir.global @formats([1.5 : f16, 1.5 : bf16, 1.5 : f80, 1.5 : f128]) : !llvm.struct<(f16, bf16, f80, f128)>
llvm.mlir.global @bits(1.5 : f8E4M3FN) : i8
llvm.mlir.global @wide(-18446744073709551617 : i128) : i128
llvm.mlir.global @resized([true, 200 : ui8, -1 : i8, 257 : index]) : !llvm.struct<(i32, i32, i32, i8)>
llvm.mlir.global @"two words\0A\22"("\22\5C\0Aя")
llvm.mlir.global @"0"(dense<0> : tensor<1000000000xi64>) : !llvm.array<1000000000 x i64>
llvm.mlir.global @rows(dense<[[1, 2], [3, 4]]> : tensor<2x2xi16>) : !llvm.array<2 x vector<2xi16>>
llvm.mlir.global @bytes(dense<[[65, 0], [-1, 66]]> : tensor<2x2xi8>) : !llvm.array<2 x array<2 x i8>>
llvm.mlir.global @flags(dense<[true, false]> : tensor<2xi1>) : !llvm.array<2 x i1>
llvm.mlir.global @complex(dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i8>>) : !llvm.array<2 x struct<(i8, i8)>>
llvm.mlir.global @sparse(sparse<[[1, 0]], [7]> : tensor<2x2xi32>) : !llvm.array<2 x array<2 x i32>>
llvm.mlir.global @resource(dense_resource<blob> : tensor<2xi32>) : !llvm.array<2 x i32>
llvm.mlir.global @splat(dense<3> : vector<4xi32>) : vector<4xi32>
llvm.mlir.global @empty([]) : !llvm.array<0 x i32>
llvm.mlir.global internal @unset() : i32
llvm.mlir.global common @shared() : i32

!entry = !llvm.struct<"entry", (ptr, i64, array<3 x i32>)>
llvm.mlir.global @folded() : !entry {
  %six = llvm.mlir.constant(6 : i32) : i32
  %product = llvm.mul %six, %six : i32
  %base = llvm.mlir.addressof @resource : !llvm.ptr
  %second = llvm.getelementptr inbounds %base[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %address = llvm.ptrtoint %second : !llvm.ptr to i64
  %ones = llvm.mlir.constant(dense<1> : tensor<3xi32>) : !llvm.array<3 x i32>
  %0 = llvm.mlir.zero : !entry
  %1 = llvm.insertvalue %second, %0[0] : !entry
  %2 = llvm.insertvalue %address, %1[1] : !entry
  %3 = llvm.insertvalue %ones, %2[2] : !entry
  %4 = llvm.insertvalue %product, %3[2, 1] : !entry
  llvm.return %4 : !entry
}

{-# dialect_resources: { builtin: { blob: "0x040000000500000006000000" } } #-}
