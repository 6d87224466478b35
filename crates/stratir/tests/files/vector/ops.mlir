// ROUND-TRIP
module {
  func.func @all(%arg0: memref<4x?xf32>, %arg1: memref<4xvector<8xf32>>, %arg2: index, %arg3: vector<f32>) {
    %0 = vector.load %arg0[%arg2, %arg2] : memref<4x?xf32>, vector<2x8xf32>
    %1 = vector.load %arg1[%arg2] {alignment = 32 : i64, nontemporal = true} : memref<4xvector<8xf32>>, vector<8xf32>
    vector.store %1, %arg0[%arg2, %arg2] : memref<4x?xf32>, vector<8xf32>
    %2 = vector.extract %0[1, %arg2] : f32 from vector<2x8xf32>
    %3 = vector.insert %1, %0 [0] : vector<8xf32> into vector<2x8xf32>
    %4 = vector.extract %arg3[] : f32 from vector<f32>
    vector.print %2 : f32
    vector.print %arg2 : index punctuation <no_punctuation>
    vector.print punctuation <open>
    vector.print str "gr\C3\BC\C3\9F\0A"
    return
  }
}

