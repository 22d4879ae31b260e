func.func @saxpy(%k: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %y, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %a = affine.load %x[%i] : memref<?xf32>
    %b = affine.load %y[%i] : memref<?xf32>
    %p = arith.mulf %k, %a : f32
    %s = arith.addf %p, %b : f32
    affine.store %s, %y[%i] : memref<?xf32>
  }
  return
}
