// RUN: opt --lower-vector-mask --convert-vector-to-llvm=reassociate-fp-reductions

func.func @masked(%m: memref<?xf32>, %i: index, %mask: vector<2xi1>, %at: vector<2xi32>, %x: f32) {
  %read = vector.mask %mask { vector.transfer_read %m[%i], %x {in_bounds = [true]} : memref<?xf32>, vector<2xf32> } : vector<2xi1> -> vector<2xf32>
  vector.scatter %m[%i][%at], %mask, %read {alignment = 16} : memref<?xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32>
  return
}

func.func @reductions(%v: vector<4xf32>, %n: vector<4xi8>, %mask: vector<4xi1>, %x: f32) -> (f32, f32, i8) {
  %sum = vector.reduction <add>, %v, %x : vector<4xf32> into f32
  %greatest = vector.mask %mask { vector.reduction <maximumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %least = vector.mask %mask { vector.reduction <minsi>, %n : vector<4xi8> into i8 } : vector<4xi1> -> i8
  return %sum, %greatest, %least : f32, f32, i8
}

func.func @scalable(%v: vector<2x[2]xf32>) -> vector<[4]xf32> {
  %flat = vector.shape_cast %v : vector<2x[2]xf32> to vector<[4]xf32>
  return %flat : vector<[4]xf32>
}
