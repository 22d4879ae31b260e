// RUN: default --remarks

// A short loop that could settle is unrolled instead, so that the loop around it is vectorized.
// CHECK: loop @rows:{{\d+}} vectorized
// CHECK: loop @rows:{{\d+}} scalar unrolled
// EXEC: @rows(iota(4, 8), zeros(8), 27); $1 == [1, 1, 1, 0, 0, 0, 0, 0]
func.func @rows(%a: memref<4x8xi32>, %out: memref<8xi32>, %limit: i32) {
  %true = arith.constant true
  affine.for %j = 0 to 8 {
    %all = affine.for %i = 0 to 4 iter_args(%ok = %true) -> i1 {
      %next = scf.if %ok -> i1 {
        %x = affine.load %a[%i, %j] : memref<4x8xi32>
        %below = arith.cmpi slt, %x, %limit : i32
        scf.yield %below : i1
      } else {
        scf.yield %ok : i1
      }
      affine.yield %next : i1
    }
    %wide = arith.extui %all : i1 to i32
    affine.store %wide, %out[%j] : memref<8xi32>
  }
  return
}
