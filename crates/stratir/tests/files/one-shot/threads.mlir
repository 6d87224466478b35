// RUN: run

func.func @print(%t: tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %all = vector.transfer_read %t[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}

func.func @main() {
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %nine = arith.constant 9 : i32

  // Each thread exchanges two elements of one output.
  %swapped = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xi32> {
    %j = affine.apply affine_map<(i) -> (i + 2)>(%i)
    %low = tensor.extract_slice %out[%i] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %high = tensor.extract_slice %out[%j] [1] [1] : tensor<4xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %high into %out[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
      tensor.parallel_insert_slice %low into %out[%j] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  call @print(%swapped) : (tensor<4xi32>) -> ()

  // What is written but not inserted does not show.
  %part = scf.forall (%i) in (1) shared_outs(%out = %t) -> tensor<4xi32> {
    %nines = linalg.fill ins(%nine : i32) outs(%out : tensor<4xi32>) -> tensor<4xi32>
    %one = tensor.extract_slice %nines[0] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %tile = tensor.extract_slice %out[2] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %square = linalg.mul ins(%tile, %tile : tensor<1xi32>, tensor<1xi32>) outs(%tile : tensor<1xi32>) -> tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %square into %out[2] [1] [1] : tensor<1xi32> into tensor<4xi32>
      tensor.parallel_insert_slice %one into %out[0] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  call @print(%part) : (tensor<4xi32>) -> ()
  return
}
