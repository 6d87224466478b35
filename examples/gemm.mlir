// Multiplies two 512 x 512 matrices, then prints a checksum of the product and the rate that it reached.
//
//   stratir run examples/gemm.mlir        Cranelift, which compiles fastest
//   stratir run -O3 examples/gemm.mlir    LLVM, which vectorises the inner loop

!matrix = memref<512x512xf32>

// C += A * B. With j innermost, B and C are both read along their rows.
func.func @gemm(%A: !matrix, %B: !matrix, %C: !matrix) {
  affine.for %i = 0 to 512 {
    affine.for %k = 0 to 512 {
      %a = affine.load %A[%i, %k] : !matrix
      affine.for %j = 0 to 512 {
        %b = affine.load %B[%k, %j] : !matrix
        %c = affine.load %C[%i, %j] : !matrix
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : !matrix
      }
    }
  }
  return
}

// M[i, j] = (3 i + j) mod `period`. With such small whole numbers, every sum is exact.
func.func @fill(%M: !matrix, %period: i32) {
  affine.for %i = 0 to 512 {
    affine.for %j = 0 to 512 {
      %position = affine.apply affine_map<(i, j) -> (3 * i + j)>(%i, %j)
      %integer = arith.index_cast %position : index to i32
      %remainder = arith.remui %integer, %period : i32
      %value = arith.uitofp %remainder : i32 to f32
      affine.store %value, %M[%i, %j] : !matrix
    }
  }
  return
}

// The sum of all elements.
func.func @checksum(%M: !matrix) -> i64 {
  %zero = arith.constant 0 : i64
  %total = affine.for %i = 0 to 512 iter_args(%above = %zero) -> i64 {
    %through_row = affine.for %j = 0 to 512 iter_args(%so_far = %above) -> i64 {
      %element = affine.load %M[%i, %j] : !matrix
      %whole = arith.fptosi %element : f32 to i64
      %sum = arith.addi %so_far, %whole : i64
      affine.yield %sum : i64
    }
    affine.yield %through_row : i64
  }
  return %total : i64
}

func.func @main() {
  %A = memref.alloc() : !matrix
  %B = memref.alloc() : !matrix
  %C = memref.alloc() : !matrix
  %seven = arith.constant 7 : i32
  %five = arith.constant 5 : i32
  %one = arith.constant 1 : i32
  call @fill(%A, %seven) : (!matrix, i32) -> ()
  call @fill(%B, %five) : (!matrix, i32) -> ()
  call @fill(%C, %one) : (!matrix, i32) -> ()

  %start = call @rtclock() : () -> f64
  call @gemm(%A, %B, %C) : (!matrix, !matrix, !matrix) -> ()
  %end = call @rtclock() : () -> f64

  %checksum = call @checksum(%C) : (!matrix) -> i64
  vector.print str "checksum: "
  vector.print %checksum : i64

  // 2 * 512^3 operations, in billions.
  %work = arith.constant 0.268435456 : f64
  %seconds = arith.subf %end, %start : f64
  %rate = arith.divf %work, %seconds : f64
  vector.print str "GFLOP/s: "
  vector.print %rate : f64

  memref.dealloc %A : !matrix
  memref.dealloc %B : !matrix
  memref.dealloc %C : !matrix
  return
}

// Seconds on the clock, from the built-in runtime.
func.func private @rtclock() -> f64
