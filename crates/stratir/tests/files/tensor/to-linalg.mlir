// RUN: opt --convert-tensor-to-linalg --cse

func.func @uniform(%t: tensor<2x?xf32>, %n: index, %x: f32) -> tensor<5x?xf32> {
  %0 = tensor.pad %t low[1, %n] high[2, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<2x?xf32> to tensor<5x?xf32>
  return %0 : tensor<5x?xf32>
}

func.func @varying(%t: tensor<2xindex>) -> tensor<4xindex> {
  %0 = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<4xindex>
  return %0 : tensor<4xindex>
}
