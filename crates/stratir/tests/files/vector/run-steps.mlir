// RUN: run

memref.global @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
memref.global @flags : memref<4xi1> = dense<[true, false, true, true]>

func.func @shapes(%m: vector<3x4xi32>, %one: index) {
  %t = vector.transpose %m, [1, 0] : vector<3x4xi32> to vector<4x3xi32>
  vector.print %t : vector<4x3xi32>
  %c = vector.shape_cast %m : vector<3x4xi32> to vector<2x6xi32>
  vector.print %c : vector<2x6xi32>
  %s = vector.extract_strided_slice %m {offsets = [1, 1], sizes = [2, 1], strides = [1, 1]} : vector<3x4xi32> to vector<2x1xi32>
  %b = vector.broadcast %s : vector<2x1xi32> to vector<2x2xi32>
  %p = vector.insert_strided_slice %b, %m {offsets = [0, 2], strides = [1, 1]} : vector<2x2xi32> into vector<3x4xi32>
  vector.print %p : vector<3x4xi32>
  %even, %odd = vector.deinterleave %m : vector<3x4xi32> -> vector<3x2xi32>
  %swapped = vector.interleave %odd, %even : vector<3x2xi32> -> vector<3x4xi32>
  vector.print %swapped : vector<3x4xi32>
  %bits = vector.bitcast %s : vector<2x1xi32> to vector<2x2xi16>
  vector.print %bits : vector<2x2xi16>
  %e:2 = vector.to_elements %s : vector<2x1xi32>
  %f = vector.from_elements %e#1, %e#0, %e#0, %e#1 : vector<2x2xi32>
  vector.print %f : vector<2x2xi32>
  %x = vector.extract %m[%one, %one] : i32 from vector<3x4xi32>
  %y = vector.insert %x, %f[%one, %one] : i32 into vector<2x2xi32>
  %z = vector.insert %e#1, %y[0, %one] : i32 into vector<2x2xi32>
  vector.print %z : vector<2x2xi32>
  return
}

func.func @reductions(%m: vector<3x4xi32>, %two: index) {
  %mask = vector.create_mask %two, %two : vector<3x4xi1>
  %ones = arith.constant dense<1> : vector<3xi32>
  %sums = vector.mask %mask { vector.multi_reduction <add>, %m, %ones [1] : vector<3x4xi32> to vector<3xi32> } : vector<3x4xi1> -> vector<3xi32>
  vector.print %sums : vector<3xi32>
  %row = vector.extract %m[1] : vector<4xi32> from vector<3x4xi32>
  %least = vector.multi_reduction <minsi>, %m, %row [0] : vector<3x4xi32> to vector<4xi32>
  vector.print %least : vector<4xi32>
  %running, %last = vector.scan <add>, %m, %ones {inclusive = false, reduction_dim = 1} : vector<3x4xi32>, vector<3xi32>
  vector.print %running : vector<3x4xi32>
  vector.print %last : vector<3xi32>
  %f = arith.sitofp %m : vector<3x4xi32> to vector<3x4xf32>
  %zero = arith.constant dense<0.5> : vector<3x3xf64>
  %gram = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %f, %f, %zero : vector<3x4xf32>, vector<3x4xf32> into vector<3x3xf64>
  vector.print %gram : vector<3x3xf64>
  %squares = vector.mask %mask { vector.contract {
    indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"], kind = #vector.kind<maxsi>
  } %m, %m, %ones : vector<3x4xi32>, vector<3x4xi32> into vector<3xi32> } : vector<3x4xi1> -> vector<3xi32>
  vector.print %squares : vector<3xi32>
  // The lanes that are not picked must count for nothing, even against negative numbers.
  %negative = arith.constant dense<[-3.0, -2.0, -1.0]> : vector<3xf32>
  %some = vector.create_mask %two : vector<3xi1>
  %greatest = vector.mask %some { vector.reduction <maximumf>, %negative : vector<3xf32> into f32 } : vector<3xi1> -> f32
  vector.print %greatest : f32
  return
}

func.func @memory(%grid: memref<3x4xi32>, %one: index, %huge: index) {
  %zero = arith.constant 0 : index
  %all = vector.create_mask %huge : vector<3xi1>
  %none = arith.constant dense<-1> : vector<3xi32>
  %steps = vector.step : vector<3xindex>
  %column = memref.subview %grid[0, 1] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: 1>>
  %down = vector.gather %column[%zero][%steps], %all, %none : memref<3xi32, strided<[4], offset: 1>>, vector<3xindex>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %down : vector<3xi32>
  %mask = arith.constant dense<[[true, false], [true, true]]> : vector<2x2xi1>
  %blank = arith.constant dense<-1> : vector<2x2xi32>
  %block = vector.maskedload %grid[%one, %one], %mask, %blank : memref<3x4xi32>, vector<2x2xi1>, vector<2x2xi32> into vector<2x2xi32>
  vector.print %block : vector<2x2xi32>
  vector.compressstore %grid[%zero, %zero], %mask, %block : memref<3x4xi32>, vector<2x2xi1>, vector<2x2xi32>
  %places = arith.constant dense<[[3, 2], [1, 0]]> : vector<2x2xi8>
  vector.scatter %grid[%one, %zero][%places], %mask, %block : memref<3x4xi32>, vector<2x2xi8>, vector<2x2xi1>, vector<2x2xi32>
  %after = vector.load %grid[%zero, %zero] : memref<3x4xi32>, vector<2x4xi32>
  vector.print %after : vector<2x4xi32>
  %flags = memref.get_global @flags : memref<4xi1>
  %bits = vector.maskedload %flags[%one], %all, %all : memref<4xi1>, vector<3xi1>, vector<3xi1> into vector<3xi1>
  vector.print %bits : vector<3xi1>
  return
}

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %huge = arith.constant 0x100000000 : index
  %grid = memref.get_global @grid : memref<3x4xi32>
  %m = vector.load %grid[%zero, %zero] : memref<3x4xi32>, vector<3x4xi32>
  call @shapes(%m, %one) : (vector<3x4xi32>, index) -> ()
  call @reductions(%m, %two) : (vector<3x4xi32>, index) -> ()
  call @memory(%grid, %one, %huge) : (memref<3x4xi32>, index, index) -> ()
  return
}
