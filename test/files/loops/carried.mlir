// RUN: default --vf 4 --uf 2 --remarks
// CHECK-NOT: scalar
// CHECK: remark applied ordered
// CHECK: remark applied selection: %best is a minimum, and %at follows it
// CHECK: remark applied stops-at-nan
// CHECK: remark applied scan
// CHECK: remark applied cursor
// CHECK: remark applied recurrence

// In any other order, the ones would add up to something that 2 ** 24 does not swallow.
// EXEC: @strict_sum([16777216, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]) == 16777216
func.func @strict_sum(%a: memref<17xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = affine.for %i = 0 to 17 iter_args(%s = %zero) -> f32 {
    %x = affine.load %a[%i] : memref<17xf32>
    %next = arith.addf %s, %x : f32
    affine.yield %next : f32
  }
  return %sum : f32
}

// The first of equal keys wins, also where they lie in a later lane, and -0 equals 0.
// EXEC: @argmin([5, 5, 5, -0, 0, nan, 5, 5, 0, 5, 5, 5, 5, 5, 5, 5, 5]) == -0, 3
// EXEC: @argmin([5, 5, 5, 0, -0, nan, 5, 5, -0, 5, 5, 5, 5, 5, 5, 5, 5]) == 0, 3
// EXEC: @argmin([9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, nan]) == 9, -1
func.func @argmin(%a: memref<17xf32>) -> (f32, index) {
  %nine = arith.constant 9.0 : f32
  %none = arith.constant -1 : index
  %r:2 = affine.for %i = 0 to 17 iter_args(%best = %nine, %at = %none) -> (f32, index) {
    %x = affine.load %a[%i] : memref<17xf32>
    %less = arith.cmpf olt, %x, %best : f32
    %key = arith.select %less, %x, %best : f32
    %place = arith.select %less, %i, %at : index
    affine.yield %key, %place : f32, index
  }
  return %r#0, %r#1 : f32, index
}

// `m > x ? m : x` forgets everything in front of a NaN.
// EXEC: @macro_max([1, 99, 1, 1, 1, 1, 1, 1, 1, 1, nan, 2, 7, 3, 1, 1, 1]) == 7
// EXEC: @macro_max([1, 99, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 7, 3, 1, 1, 1]) == 99
func.func @macro_max(%a: memref<17xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = affine.for %i = 0 to 17 iter_args(%m = %zero) -> f32 {
    %x = affine.load %a[%i] : memref<17xf32>
    %keeps = arith.cmpf ogt, %m, %x : f32
    %next = arith.select %keeps, %m, %x : f32
    affine.yield %next : f32
  }
  return %r : f32
}

// EXEC: @exclusive_scan(iota(11)) == 155; $0 == [100, 100, 101, 103, 106, 110, 115, 121, 128, 136, 145]
func.func @exclusive_scan(%a: memref<11xi32>) -> i32 {
  %start = arith.constant 100 : i32
  %r = affine.for %i = 0 to 11 iter_args(%s = %start) -> i32 {
    %x = affine.load %a[%i] : memref<11xi32>
    affine.store %s, %a[%i] : memref<11xi32>
    %next = arith.addi %s, %x : i32
    affine.yield %next : i32
  }
  return %r : i32
}

// The output is exactly as long as what is kept, so one store too many would be out of bounds.
// EXEC: @positions([0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 1], zeros(5)) == 5; $1 == [1, 2, 7, 8, 10]
func.func @positions(%a: memref<11xi32> {llvm.noalias}, %out: memref<5xindex>) -> index {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = affine.for %i = 0 to 11 iter_args(%k = %c0) -> index {
    %x = affine.load %a[%i] : memref<11xi32>
    %set = arith.cmpi ne, %x, %zero : i32
    %next = scf.if %set -> index {
      memref.store %i, %out[%k] : memref<5xindex>
      %moved = arith.addi %k, %c1 : index
      scf.yield %moved : index
    } else {
      scf.yield %k : index
    }
    affine.yield %next : index
  }
  return %r : index
}

// EXEC: @differences([1, 4, 9, 16, 25, 36, 49, 64, 81]) == 81; $0 == [1, 3, 5, 7, 9, 11, 13, 15, 17]
func.func @differences(%a: memref<9xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %r = affine.for %i = 0 to 9 iter_args(%previous = %zero) -> i32 {
    %x = affine.load %a[%i] : memref<9xi32>
    %d = arith.subi %x, %previous : i32
    affine.store %d, %a[%i] : memref<9xi32>
    affine.yield %x : i32
  }
  return %r : i32
}

// NaNs are passed over, and of two zeros the first stays.
// EXEC: @running_max([-3, nan, -0, 0, -1, 2, nan, 1, 5, -0]); $0 == [-3, -3, -0, -0, -0, 2, 2, 2, 5, 5]
func.func @running_max(%a: memref<10xf32>) {
  %low = arith.constant -9.0 : f32
  %r = affine.for %i = 0 to 10 iter_args(%m = %low) -> f32 {
    %x = affine.load %a[%i] : memref<10xf32>
    %greater = arith.cmpf ogt, %x, %m : f32
    %next = arith.select %greater, %x, %m : f32
    affine.store %next, %a[%i] : memref<10xf32>
    affine.yield %next : f32
  }
  return
}

// In the second call the sum lies within the array, and is added to itself on the way.
// EXEC: @sum_in_memory(iota(12), [100]); $1 == [166]
// EXEC: @sum_in_memory(iota(12), $0[11:]); $0 == [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 132]
func.func @sum_in_memory(%a: memref<12xi32>, %sum: memref<1xi32>) {
  affine.for %i = 0 to 12 {
    %x = affine.load %a[%i] : memref<12xi32>
    %s = affine.load %sum[0] : memref<1xi32>
    %next = arith.addi %s, %x : i32
    affine.store %next, %sum[0] : memref<1xi32>
  }
  return
}
