// RUN: default --vf 4 --remarks
// What the lowerings leave is what the vectorizer needs.
// CHECK: loop @rows:{{\d+}} vectorized vf=4 uf={{\d+}} checks=0
// CHECK: loop @roots:{{\d+}} vectorized vf=4 uf={{\d+}} checks=1
func.func private @sqrtf(f32) -> f32

// EXEC: @rows(iota(3, 11), zeros(3, 11)) == 528; $1 == iota(3, 11)
func.func @rows(%a: memref<3x?xf32>, %d: memref<3x?xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c1 : memref<3x?xf32>
  %sum = affine.parallel (%i, %j) = (0, 0) to (3, symbol(%n)) reduce ("addf") -> f32 {
    %x = affine.load %a[%i, %j] : memref<3x?xf32>
    affine.store %x, %d[%i, %j] : memref<3x?xf32>
    affine.yield %x : f32
  }
  return %sum : f32
}

// EXEC: @roots(iota(37), zeros(37), 37)
// EXEC: @roots(iota(37), $0[1:], 36)
func.func @roots(%a: memref<?xf32>, %d: memref<?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf32>
    %y = func.call @sqrtf(%x) : (f32) -> f32
    affine.store %y, %d[%i] : memref<?xf32>
  }
  return
}
