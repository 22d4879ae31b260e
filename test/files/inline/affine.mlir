// RUN: inline, raise-cfg
// MLIR takes only top-level values as affine symbols, so code that comes to be nested is lowered.
func.func private @fill(%m: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %m[%i] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @at_the_top
// CHECK: affine.for
func.func @at_the_top(%m: memref<?xi32>, %n: index, %x: i32) {
  call @fill(%m, %n, %x) : (memref<?xi32>, index, i32) -> ()
  return
}

// CHECK-LABEL: @in_a_loop
// CHECK-NOT: affine
func.func @in_a_loop(%m: memref<?xi32>, %sizes: memref<4xindex>, %x: i32) {
  affine.for %j = 0 to 4 {
    %n = affine.load %sizes[%j] : memref<4xindex>
    func.call @fill(%m, %n, %x) : (memref<?xi32>, index, i32) -> ()
  }
  return
}

// CHECK-LABEL: @in_a_branch
// CHECK-NOT: affine
func.func @in_a_branch(%m: memref<?xi32>, %size: memref<index>, %wanted: i1, %x: i32) {
  cf.cond_br %wanted, ^fill, ^done
^fill:
  %n = memref.load %size[] : memref<index>
  call @fill(%m, %n, %x) : (memref<?xi32>, index, i32) -> ()
  cf.br ^done
^done:
  return
}
