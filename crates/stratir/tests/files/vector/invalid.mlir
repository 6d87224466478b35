// RUN: opt --split-input-file --verify-diagnostics

func.func @f(%m: memref<8xf32, strided<[2]>>, %i: index) {
  // expected-error @below {{needs stride 1}}
  %0 = vector.load %m[%i] : memref<8xf32, strided<[2]>>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // expected-error @below {{has more dimensions}}
  %0 = vector.load %m[%i] : memref<8xf32>, vector<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %v: vector<2xi32>) {
  // expected-error @below {{does not match the elements}}
  vector.store %v, %m[%i] : memref<8xf32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>, %i: index) {
  // expected-error @below {{needs an index for each dimension}}
  %0 = vector.load %m[%i] : memref<8x8xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // expected-error @below {{a power of two}}
  %0 = vector.load %m[%i] {alignment = 12} : memref<8xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{has the index 2, outside}}
  %0 = vector.extract %v[2] : f32 from vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{has more indices}}
  %0 = vector.extract %v[0, 0] : f32 from vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2x3xf32>, %x: f32) {
  // expected-error @below {{points at a `vector<3xf32>`}}
  %0 = vector.insert %x, %v [0] : f32 into vector<2x3xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{takes no value or punctuation}}
  vector.print str "a" punctuation <comma>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @below {{cannot repeat}}
  %0 = vector.broadcast %v : vector<3xf32> to vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{cannot combine `f32` by `xor`}}
  %0 = vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{takes 3 lanes from offset 2}}
  %0 = vector.extract_strided_slice %v {offsets = [2], sizes = [3], strides = [1]} : vector<4xf32> to vector<3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %m: memref<8xf32>, %i: index) {
  // expected-error @below {{a dimension that repeats}}
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(i) -> (0)>} : vector<4xf32>, memref<8xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %m: vector<2xi1>) {
  // expected-error @below {{needs a mask of type `vector<4xi1>`}}
  %0 = vector.mask %m { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<2xi1> -> f32
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error @below {{different dimensions below 2}}
  %0 = vector.multi_reduction <add>, %v, %v [2] : vector<2x4xf32> to vector<2x4xf32>
  return
}
