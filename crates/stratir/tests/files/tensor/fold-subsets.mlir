// RUN: opt --fold-tensor-subset-ops

// The second read may reach past the slice, where it must give the padding.
func.func @read(%t: tensor<9x9x9xf32>, %i: index, %x: f32) -> (vector<4xf32>, vector<4xf32>) {
  %c1 = arith.constant 1 : index
  %part = tensor.extract_slice %t[2, %i, 3] [5, 5, 1] [1, 1, 1] : tensor<9x9x9xf32> to tensor<5x5xf32>
  %0 = vector.transfer_read %part[%c1, %c1], %x {in_bounds = [true]} : tensor<5x5xf32>, vector<4xf32>
  %1 = vector.transfer_read %part[%c1, %i], %x : tensor<5x5xf32>, vector<4xf32>
  return %0, %1 : vector<4xf32>, vector<4xf32>
}

func.func @write(%t: tensor<9x9xf32>, %part: tensor<4xf32>, %v: vector<4xf32>, %i: index) -> tensor<9x9xf32> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_write %v, %part[%c0] {in_bounds = [true]} : vector<4xf32>, tensor<4xf32>
  %1 = tensor.insert_slice %0 into %t[%i, 2] [4, 1] [1, 1] : tensor<4xf32> into tensor<9x9xf32>
  return %1 : tensor<9x9xf32>
}

func.func @nested(%t: tensor<9x9xf32>, %row: tensor<?xf32>, %x: tensor<?xf32>, %n: index) -> tensor<9x9xf32> {
  %0 = tensor.insert_slice %x into %row[0] [%n] [1] : tensor<?xf32> into tensor<?xf32>
  %1 = tensor.insert_slice %0 into %t[3, 2] [1, %n] [1, 1] : tensor<?xf32> into tensor<9x9xf32>
  return %1 : tensor<9x9xf32>
}
