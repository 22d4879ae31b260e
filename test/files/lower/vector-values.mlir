// RUN: lower-vector
// What each function prints is the output of mlir-runner 22.

// CHECK-LABEL: @turn(%m: vector<6xi32>) -> vector<6xi32>
// CHECK-NEXT: vector.shuffle %m, %m [0, 3, 1, 4, 2, 5]
// CHECK-NEXT: return
// CHECK-NOT: {{vector\.(contract|multi_reduction|scan|mask|outerproduct|.*slice|transpose)}}
// EXEC: @turn([[1, 2, 3], [4, 5, 6]]) == [[1, 4], [2, 5], [3, 6]]
func.func @turn(%m: vector<2x3xi32>) -> vector<3x2xi32> {
  %t = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  return %t : vector<3x2xi32>
}

// EXEC: @move_row([[1, 2], [3, 4], [5, 6]], 2, 0) == [[5, 6], [3, 4], [5, 6]], 5
func.func @move_row(%m: vector<3x2xi32>, %from: index, %to: index) -> (vector<3x2xi32>, i32) {
  %row = vector.extract %m[%from] : vector<2xi32> from vector<3x2xi32>
  %moved = vector.insert %row, %m[%to] : vector<2xi32> into vector<3x2xi32>
  %x = vector.extract %m[%from, %to] : i32 from vector<3x2xi32>
  return %moved, %x : vector<3x2xi32>, i32
}

// EXEC: @rearrangements(); prints "( ( 1, 2, 6, 7 ), ( 5, 6, 10, 11 ), ( 9, 10, 11, 12 ) )\n( ( 9, 10, 11, 12 ), ( 10, 10, 11, 11 ) )\n( ( 655369, 786443 ), ( 655370, 720907 ) )\n( ( ( 1, 2 ), ( 1, 2 ) ), ( ( 1, 2 ), ( 1, 2 ) ), ( ( 1, 2 ), ( 1, 2 ) ) )\n( 7 )\n"
func.func @rearrangements() {
  %m = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]> : vector<3x4xi16>
  %inner = vector.extract_strided_slice %m {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<3x4xi16> to vector<2x2xi16>
  %placed = vector.insert_strided_slice %inner, %m {offsets = [0, 2], strides = [1, 1]} : vector<2x2xi16> into vector<3x4xi16>
  vector.print %placed : vector<3x4xi16>
  %woven = vector.interleave %inner, %inner : vector<2x2xi16> -> vector<2x4xi16>
  %rows = vector.shuffle %woven, %m [4, 1] : vector<2x4xi16>, vector<3x4xi16>
  vector.print %rows : vector<2x4xi16>
  %pairs = vector.bitcast %rows : vector<2x4xi16> to vector<2x2xi32>
  vector.print %pairs : vector<2x2xi32>
  %column = arith.constant dense<[[1], [2]]> : vector<2x1xi16>
  %stretched = vector.broadcast %column : vector<2x1xi16> to vector<2x2x3xi16>
  %turned = vector.transpose %stretched, [2, 0, 1] : vector<2x2x3xi16> to vector<3x2x2xi16>
  vector.print %turned : vector<3x2x2xi16>
  %row = vector.extract %m[1] : vector<4xi16> from vector<3x4xi16>
  %lanes:4 = vector.to_elements %row : vector<4xi16>
  %point = vector.from_elements %lanes#2 : vector<i16>
  vector.print %point : vector<i16>
  return
}

// EXEC: @reductions(); prints "( 15, 13, 7 )\n( -2, -6 )\n360\n( ( -29, -28, -11 ), ( -86, -73, -48 ) )\n( 7.5, 6.5, 3.5 )\n"
func.func @reductions() {
  %m = arith.constant dense<[[1.0, -2.0, 3.0], [4.0, 5.0, -6.0]]> : vector<2x3xf32>
  %tens = arith.constant dense<10.0> : vector<3xf32>
  %ones = arith.constant dense<1.0> : vector<2xf32>
  %half = arith.constant 0.5 : f32
  %down = vector.multi_reduction <add>, %m, %tens [0] : vector<2x3xf32> to vector<3xf32>
  %across = vector.multi_reduction <minimumf>, %m, %ones [1] : vector<2x3xf32> to vector<2xf32>
  %all = vector.multi_reduction <mul>, %m, %half [0, 1] : vector<2x3xf32> to f32
  vector.print %down : vector<3xf32>
  vector.print %across : vector<2xf32>
  vector.print %all : f32
  %outer = vector.outerproduct %across, %down, %m : vector<2xf32>, vector<3xf32>
  %scaled = vector.outerproduct %down, %half : vector<3xf32>, f32
  vector.print %outer : vector<2x3xf32>
  vector.print %scaled : vector<3xf32>
  return
}

// EXEC: @scans([[1, 2, 3], [4, 5, 6]], [10, 20]) == [[1, 3, 6], [4, 9, 15]], [6, 15], [[10, 10, 20], [20, 80, 400]]
func.func @scans(%m: vector<2x3xi32>, %start: vector<2xi32>) -> (vector<2x3xi32>, vector<2xi32>, vector<2x3xi32>) {
  %sums:2 = vector.scan <add>, %m, %start {inclusive = true, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  %products:2 = vector.scan <mul>, %m, %start {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  return %sums#0, %sums#1, %products#0 : vector<2x3xi32>, vector<2xi32>, vector<2x3xi32>
}

// The factors are narrower than the sum, and only the first %depth terms count.
// EXEC: @product([[1, 2, 3], [-100, 5, 6]], [[100, 0], [1, 1], [0, 2]], 3) == [[103, 9], [-9994, 18]]
// EXEC: @product([[1, 2, 3], [-100, 5, 6]], [[100, 0], [1, 1], [0, 2]], 1) == [[101, 1], [-9999, 1]]
func.func @product(%a: vector<2x3xi8>, %b: vector<3x2xi8>, %depth: index) -> vector<2x2xi32> {
  %c2 = arith.constant 2 : index
  %ones = arith.constant dense<1> : vector<2x2xi32>
  %mask = vector.create_mask %c2, %c2, %depth : vector<2x2x3xi1>
  %c = vector.mask %mask {
    vector.contract {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]
    } %a, %b, %ones : vector<2x3xi8>, vector<3x2xi8> into vector<2x2xi32>
  } : vector<2x2x3xi1> -> vector<2x2xi32>
  return %c : vector<2x2xi32>
}

// EXEC: @masked_max([-5, -3, 9, 9], 2) == -3
// EXEC: @masked_max([-5, -3, 9, 9], 4294967296) == 9
func.func @masked_max(%v: vector<4xi32>, %n: index) -> i32 {
  %mask = vector.create_mask %n : vector<4xi1>
  %most = vector.mask %mask { vector.reduction <maxsi>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %most : i32
}
