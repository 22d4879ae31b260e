// RUN: lower-memref,lower-vector
// What each function prints is the output of mlir-runner 22.
memref.global "private" @grid : memref<3x4xf32> = dense<[[0., 1., 2., 3.], [10., 11., 12., 13.], [20., 21., 22., 23.]]>

// CHECK-LABEL: @tail
// CHECK: llvm.intr.masked.load
// CHECK-NOT: {{vector\.(transfer|gather|scatter|mask|load|store)}}
// EXEC: @tail(iota(6), 0) == [0, 1, 2, 3]
// EXEC: @tail(iota(6), 4) == [4, 5, -1, -1]
// EXEC: @tail(iota(6), 9) == [-1, -1, -1, -1]
func.func @tail(%a: memref<?xi32>, %at: index) -> vector<4xi32> {
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %a[%at], %pad : memref<?xi32>, vector<4xi32>
  return %v : vector<4xi32>
}

// EXEC: @reads(); prints "( ( 12, 13, -1 ), ( 22, 23, -1 ), ( -1, -1, -1 ) )\n( 12, 22, -1 )\n( ( 11, 21 ), ( -1, 22 ), ( 13, -1 ) )\n( ( 12, 12 ), ( 13, 13 ), ( -1, -1 ) )\n( 21 )\n"
func.func @reads() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1.0 : f32
  %grid = memref.get_global @grid : memref<3x4xf32>
  %corner = vector.transfer_read %grid[%c1, %c2], %pad : memref<3x4xf32>, vector<3x3xf32>
  vector.print %corner : vector<3x3xf32>
  %column = vector.transfer_read %grid[%c1, %c2], %pad {permutation_map = affine_map<(i, j) -> (i)>} : memref<3x4xf32>, vector<3xf32>
  vector.print %column : vector<3xf32>
  %mask = arith.constant dense<[[true, false, true], [true, true, false]]> : vector<2x3xi1>
  %turned = vector.transfer_read %grid[%c1, %c1], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<3x4xf32>, vector<3x2xf32>
  vector.print %turned : vector<3x2xf32>
  %stretched = vector.transfer_read %grid[%c1, %c2], %pad {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (j, 0)>}
    : memref<3x4xf32>, vector<3x2xf32>
  vector.print %stretched : vector<3x2xf32>
  %point = vector.transfer_read %grid[%c2, %c1], %pad {permutation_map = affine_map<(i, j) -> ()>} : memref<3x4xf32>, vector<f32>
  vector.print %point : vector<f32>
  return
}

// EXEC: @write_turned(zeros(3, 3), [[1, 2], [3, 4], [5, 6]], 2); $0 == [[0, 0, 0], [0, 1, 3], [0, 2, 4]]
// EXEC: @write_turned(zeros(3, 3), [[1, 2], [3, 4], [5, 6]], 1); $0 == [[0, 0, 0], [0, 1, 3], [0, 0, 0]]
func.func @write_turned(%a: memref<?x?xi16>, %v: vector<3x2xi16>, %rows: index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %mask = vector.create_mask %rows, %c3 : vector<2x3xi1>
  vector.mask %mask {
    vector.transfer_write %v, %a[%c1, %c1] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<3x2xi16>, memref<?x?xi16>
  } : vector<2x3xi1>
  return
}

// EXEC: @irregular(iota(8), [1, 0, 1, 1]) == [6, -1, 1, 4], [1, -1, 2, 3]; $0 == [6, 1, 4, 3, 3, 5, 1, 7]
func.func @irregular(%a: memref<8xi32>, %mask: vector<4xi1>) -> (vector<4xi32>, vector<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %offsets = arith.constant dense<[5, 100, 0, 3]> : vector<4xindex>
  %others = arith.constant dense<-1> : vector<4xi32>
  %gathered = vector.gather %a[%c1][%offsets], %mask, %others
    : memref<8xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %expanded = vector.expandload %a[%c1], %mask, %others : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.scatter %a[%c1][%offsets], %mask, %expanded : memref<8xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32>
  vector.compressstore %a[%c0], %mask, %gathered : memref<8xi32>, vector<4xi1>, vector<4xi32>
  return %gathered, %expanded : vector<4xi32>, vector<4xi32>
}

// In memory, each row of a vector is padded to a power of two.
// EXEC: @rows_as_matrix([1, 2, 3], [4, 5, 6]) == [[1, 2, 3], [4, 5, 6]]
func.func @rows_as_matrix(%first: vector<3xi32>, %second: vector<3xi32>) -> vector<2x3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.alloca() : memref<2xvector<3xi32>>
  memref.store %first, %rows[%c0] : memref<2xvector<3xi32>>
  memref.store %second, %rows[%c1] : memref<2xvector<3xi32>>
  %matrix = vector.type_cast %rows : memref<2xvector<3xi32>> to memref<vector<2x3xi32>>
  %m = memref.load %matrix[] : memref<vector<2x3xi32>>
  return %m : vector<2x3xi32>
}

// EXEC: @flags([1, 0, 0, 1, 1]) == [0, 0, 1, 1]
func.func @flags(%a: memref<5xi1>) -> vector<4xi1> {
  %c1 = arith.constant 1 : index
  %v = vector.load %a[%c1] : memref<5xi1>, vector<4xi1>
  return %v : vector<4xi1>
}
