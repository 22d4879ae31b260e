// RUN: lower-index,expand-arith

// CHECK-LABEL: @casts(%x: i32) -> (i64, i64, i32)
// CHECK-NEXT: arith.extsi %x : i32 to i64
// CHECK-NEXT: arith.extui %x : i32 to i64
// CHECK: arith.trunci
// EXEC: @casts(-1) == -1, 4294967295, 64
func.func @casts(%x: i32) -> (index, index, i32) {
  %signed = index.casts %x : i32 to index
  %unsigned = arith.index_castui %x : i32 to index
  %bits = index.sizeof
  %narrow = index.castu %bits : index to i32
  return %signed, %unsigned, %narrow : index, index, i32
}

// CHECK-LABEL: @divisions
// CHECK-NOT: {{index\.|ceildiv|floordiv}}
// EXEC: @divisions(7, 2) == 4, 3, 4, false
// EXEC: @divisions(-7, 2) == -3, -4, 9223372036854775805, true
// EXEC: @divisions(7, -2) == -3, -4, 1, false
// EXEC: @divisions(-8, -2) == 4, 4, 1, true
// EXEC: @divisions(0, 5) == 0, 0, 0, true
func.func @divisions(%a: index, %b: index) -> (index, index, index, i1) {
  %ceil = index.ceildivs %a, %b
  %floor = index.floordivs %a, %b
  %unsigned = index.ceildivu %a, %b
  %less = index.cmp slt(%a, %b)
  return %ceil, %floor, %unsigned, %less : index, index, index, i1
}

// A lane's position must stay an index.
// CHECK-LABEL: @lane
// CHECK: arith.index_cast %at : i64 to index
// CHECK-NEXT: vector.extract {{.*}} : i64 from vector<4xi64>
// EXEC: @lane(3) == 3
func.func @lane(%at: index) -> index {
  %steps = vector.step : vector<4xindex>
  %x = vector.extract %steps[%at] : index from vector<4xindex>
  return %x : index
}

// EXEC: @extended(-1, 3) == 2, true, -1, 2
// EXEC: @extended(4294967296, 4294967296) == 8589934592, false, 1, 1
func.func @extended(%a: i64, %b: i64) -> (i64, i1, i64, i64) {
  %sum, %carry = arith.addui_extended %a, %b : i64, i1
  %signed:2 = arith.mulsi_extended %a, %b : i64
  %unsigned:2 = arith.mului_extended %a, %b : i64
  return %sum, %carry, %signed#1, %unsigned#1 : i64, i1, i64, i64
}

// EXEC: @classes([nan, -inf, 1e-40, 2]) == [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1]
func.func @classes(%x: vector<4xf32>) -> (vector<4xi1>, vector<4xi1>, vector<4xi1>, vector<4xi1>) {
  %nan = math.isnan %x : vector<4xf32>
  %inf = math.isinf %x : vector<4xf32>
  %finite = math.isfinite %x : vector<4xf32>
  %normal = math.isnormal %x : vector<4xf32>
  return %nan, %inf, %finite, %normal : vector<4xi1>, vector<4xi1>, vector<4xi1>, vector<4xi1>
}
