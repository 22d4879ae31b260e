// RUN: default --vf 4 --uf 1

// CHECK: func.func @split
// CHECK-NOT: masked.store
// EXEC: @split([1, -2, -3, 4, 5, -6, 7, 8, -9]) == 25, -20
func.func @split(%a: memref<9xi32>) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %high = memref.alloc() : memref<9xi32>
  %low = memref.alloc() : memref<9xi32>
  affine.for %i = 0 to 9 {
    affine.store %zero, %high[%i] : memref<9xi32>
    affine.store %zero, %low[%i] : memref<9xi32>
  }
  affine.for %i = 0 to 9 {
    %x = affine.load %a[%i] : memref<9xi32>
    %is_high = arith.cmpi sgt, %x, %zero : i32
    scf.if %is_high {
      memref.store %x, %high[%i] : memref<9xi32>
    } else {
      memref.store %x, %low[%i] : memref<9xi32>
    }
  }
  %sums:2 = affine.for %i = 0 to 9 iter_args(%h = %zero, %l = %zero) -> (i32, i32) {
    %x = affine.load %high[%i] : memref<9xi32>
    %y = affine.load %low[%i] : memref<9xi32>
    %next_h = arith.addi %h, %x : i32
    %next_l = arith.addi %l, %y : i32
    affine.yield %next_h, %next_l : i32, i32
  }
  return %sums#0, %sums#1 : i32, i32
}

// The second arm reads what the first stored one iteration earlier, so that store may not move past it.
// CHECK: func.func @reads_between
// CHECK: masked.store
// EXEC: @reads_between([1, -2, 3, -4, 5, -6, 7, -8]) == 16
func.func @reads_between(%a: memref<8xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : index
  %high = memref.alloc() : memref<9xi32>
  %low = memref.alloc() : memref<9xi32>
  affine.for %i = 0 to 9 {
    affine.store %zero, %high[%i] : memref<9xi32>
    affine.store %zero, %low[%i] : memref<9xi32>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %is_high = arith.cmpi sgt, %x, %zero : i32
    scf.if %is_high {
      %next = arith.addi %i, %one : index
      memref.store %x, %high[%next] : memref<9xi32>
    } else {
      %earlier = memref.load %high[%i] : memref<9xi32>
      memref.store %earlier, %low[%i] : memref<9xi32>
    }
  }
  %sum = affine.for %i = 0 to 9 iter_args(%s = %zero) -> i32 {
    %x = affine.load %low[%i] : memref<9xi32>
    %next = arith.addi %s, %x : i32
    affine.yield %next : i32
  }
  return %sum : i32
}
