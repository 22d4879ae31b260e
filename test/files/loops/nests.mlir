// RUN: default --remarks
// CHECK: remark applied interchange
// CHECK-NEXT: remark applied interchange
// CHECK-NOT: remark applied interchange
// CHECK: remark applied register-tiling
// CHECK: remark applied outer-loop

// EXEC: @by_columns(iota(12, 12))
func.func @by_columns(%m: memref<12x12xi32>) {
  affine.for %j = 0 to 12 {
    affine.for %r = 0 to 12 {
      %x = affine.load %m[%r, %j] : memref<12x12xi32>
      %y = arith.muli %x, %x : i32
      affine.store %y, %m[%r, %j] : memref<12x12xi32>
    }
  }
  return
}

// Swapped, this would read each element before it is written.
// EXEC: @diagonal(iota(12, 12))
func.func @diagonal(%m: memref<12x12xi32>) {
  affine.for %j = 1 to 12 {
    affine.for %r = 0 to 11 {
      %x = affine.load %m[%r + 1, %j - 1] : memref<12x12xi32>
      affine.store %x, %m[%r, %j] : memref<12x12xi32>
    }
  }
  return
}

// EXEC: @product(iota(6, 10), iota(10, 18), zeros(6, 18))
func.func @product(%a: memref<6x10xf32>, %b: memref<10x18xf32>, %c: memref<6x18xf32> {llvm.noalias}) {
  %zero = arith.constant 0.0 : f32
  affine.for %r = 0 to 6 {
    affine.for %j = 0 to 18 {
      %sum = affine.for %k = 0 to 10 iter_args(%s = %zero) -> f32 {
        %x = affine.load %a[%r, %k] : memref<6x10xf32>
        %y = affine.load %b[%k, %j] : memref<10x18xf32>
        %p = arith.mulf %x, %y : f32
        %next = arith.addf %s, %p : f32
        affine.yield %next : f32
      }
      affine.store %sum, %c[%r, %j] : memref<6x18xf32>
    }
  }
  return
}

// Each column is a recurrence of its own.
// EXEC: @column_sums(iota(12, 12))
func.func @column_sums(%m: memref<12x12xi32>) {
  affine.for %j = 0 to 12 {
    affine.for %r = 1 to 12 {
      %above = affine.load %m[%r - 1, %j] : memref<12x12xi32>
      %x = affine.load %m[%r, %j] : memref<12x12xi32>
      %y = arith.addi %x, %above : i32
      affine.store %y, %m[%r, %j] : memref<12x12xi32>
    }
  }
  return
}
