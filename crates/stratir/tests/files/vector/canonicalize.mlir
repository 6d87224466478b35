// RUN: opt --canonicalize
func.func @through_a_chain(%row: vector<3xf32>, %x: f32, %v: vector<2x3xf32>) -> (f32, f32) {
  %0 = vector.insert %row, %v[0] : vector<3xf32> into vector<2x3xf32>
  %1 = vector.insert %x, %0[1, 2] : f32 into vector<2x3xf32>
  %2 = vector.transpose %1, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %3 = vector.shape_cast %2 : vector<3x2xf32> to vector<6xf32>
  %4 = vector.extract %3[2] : f32 from vector<6xf32>
  %5 = vector.extract %3[5] : f32 from vector<6xf32>
  return %4, %5 : f32, f32
}

func.func @constants() -> vector<2x2xi8> {
  %all = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi8>
  %nine = arith.constant 9 : i8
  %0 = vector.insert %nine, %all[1, 1] : i8 into vector<2x3xi8>
  %1 = vector.extract_strided_slice %0 {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x3xi8> to vector<2x2xi8>
  return %1 : vector<2x2xi8>
}

// The source would broadcast to the last type too, but with its lanes elsewhere.
func.func @lanes_move(%v: vector<2x1xf32>) -> vector<4x2x2xf32> {
  %0 = vector.broadcast %v : vector<2x1xf32> to vector<2x2x4xf32>
  %1 = vector.shape_cast %0 : vector<2x2x4xf32> to vector<4x2x2xf32>
  return %1 : vector<4x2x2xf32>
}

func.func @accumulator_counts(%v: vector<2x1xf32>, %w: vector<2xf32>, %acc: vector<2xf32>, %mask: vector<2x1xi1>) -> (vector<2xf32>, vector<2xf32>) {
  %0 = vector.mask %mask {
    %y = vector.multi_reduction <add>, %v, %acc [1] : vector<2x1xf32> to vector<2xf32>
    vector.yield %y : vector<2xf32>
  } : vector<2x1xi1> -> vector<2xf32>
  %1 = vector.multi_reduction <add>, %w, %acc [] : vector<2xf32> to vector<2xf32>
  return %0, %1 : vector<2xf32>, vector<2xf32>
}

// The write at 0 is hidden and the one at 4 is apart; a masked read is no copy of either.
func.func @transfers(%t: tensor<8xf32>, %a: vector<4xf32>, %b: vector<4xf32>, %pad: f32, %mask: vector<4xi1>) -> (vector<4xf32>, vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %0 = vector.transfer_write %a, %t[%c0] : vector<4xf32>, tensor<8xf32>
  %1 = vector.transfer_write %a, %0[%c4] : vector<4xf32>, tensor<8xf32>
  %2 = vector.transfer_write %b, %1[%c0] : vector<4xf32>, tensor<8xf32>
  %3 = vector.transfer_read %2[%c4], %pad : tensor<8xf32>, vector<4xf32>
  %4 = vector.mask %mask {
    %y = vector.transfer_read %2[%c0], %pad : tensor<8xf32>, vector<4xf32>
    vector.yield %y : vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  return %3, %4 : vector<4xf32>, vector<4xf32>
}

func.func @plain_gather(%m: memref<?xf32>, %i: index, %other: vector<4xf32>) -> vector<4xf32> {
  %c9 = arith.constant 9 : index
  %mask = vector.create_mask %c9 : vector<4xi1>
  %step = vector.step : vector<4xindex>
  %0 = vector.gather %m[%i][%step], %mask, %other {alignment = 16} : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return %0 : vector<4xf32>
}
