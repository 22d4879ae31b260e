// RUN: lower-affine
// CHECK-NOT: affine.

// CHECK-LABEL: @strided_sum
// CHECK: arith.minsi
// CHECK: scf.for
// CHECK: memref.load {{.*}}lanebook.ivdep
// CHECK: lanebook.simd
// EXEC: @strided_sum(iota(20), 100) == 45
// EXEC: @strided_sum(iota(20), 3) == 6
// EXEC: @strided_sum(iota(20), -1) == 0
func.func @strided_sum(%a: memref<20xi32>, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to min affine_map<()[n] -> (n, 9)>()[%n] step 2 iter_args(%partial = %zero) -> i32 {
    %x = affine.load %a[%i * 2 + 1] {lanebook.ivdep} : memref<20xi32>
    %next = arith.addi %partial, %x : i32
    affine.yield %next : i32
  } {lanebook.simd}
  return %sum : i32
}

// Divisions round toward an infinity, and a remainder is never negative.
// CHECK-LABEL: @divisions
// CHECK-NOT: affine.
// EXEC: @divisions(-7) == -3, -2, 2, -2, 1
// EXEC: @divisions(7) == 2, 3, 1, 1, 3
func.func @divisions(%x: index) -> (index, index, index, index, index) {
  %floor = affine.apply affine_map<(x) -> (x floordiv 3)>(%x)
  %ceil = affine.apply affine_map<(x) -> (x ceildiv 3)>(%x)
  %mod = affine.apply affine_map<(x) -> (x mod 3)>(%x)
  %shift = affine.apply affine_map<(x) -> (x floordiv 4)>(%x)
  %mask = affine.apply affine_map<(x) -> (x mod 4)>(%x)
  return %floor, %ceil, %mod, %shift, %mask : index, index, index, index, index
}

// EXEC: @in_set(4, 9) == 1
// EXEC: @in_set(5, 9) == 0
// EXEC: @in_set(4, 3) == 0
func.func @in_set(%i: index, %n: index) -> i32 {
  %r = affine.if affine_set<(i)[n] : (i mod 2 == 0, n - i >= 0)>(%i)[%n] -> i32 {
    %yes = arith.constant 1 : i32
    affine.yield %yes : i32
  } else {
    %no = arith.constant 0 : i32
    affine.yield %no : i32
  }
  return %r : i32
}

// EXEC: @round_trip(59, 4) == 2, 3, 4, 59
// EXEC: @round_trip(-1, 4) == -1, 3, 4, -1
func.func @round_trip(%x: index, %n: index) -> (index, index, index, index) {
  %p:3 = affine.delinearize_index %x into (%n, 5) : index, index, index
  %back = affine.linearize_index [%p#0, %p#1, %p#2] by (7, %n, 5) : index
  return %p#0, %p#1, %p#2, %back : index, index, index, index
}

// CHECK-LABEL: @parallel_reductions
// CHECK: scf.parallel
// CHECK: scf.reduce
// CHECK-NOT: affine.
// EXEC: @parallel_reductions([[1, -8, 3], [4, 5, -6]], 3) == -1, 5
// EXEC: @parallel_reductions([[1, -8, 3], [4, 5, -6]], 0) == 0, -inf
func.func @parallel_reductions(%a: memref<2x3xf32>, %n: index) -> (f32, f32) {
  %sum, %most = affine.parallel (%i, %j) = (0, 0) to (2, min(symbol(%n), 3)) reduce ("addf", "maximumf") -> (f32, f32) {
    %x = affine.load %a[%i, %j] : memref<2x3xf32>
    affine.yield %x, %x : f32, f32
  }
  return %sum, %most : f32, f32
}
