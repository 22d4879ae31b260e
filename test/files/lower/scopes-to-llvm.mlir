// RUN: none --emit llvm
// CHECK: store i32 {{.*}} !llvm.access.group
// CHECK: !"llvm.licm.disable"
func.func @fill(%a: memref<?xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %x, %a[%i] {lanebook.ivdep} : memref<?xi32>
  } {lanebook.simd, loop_annotation = #llvm.loop_annotation<licm = <disable = true>>}
  return
}
