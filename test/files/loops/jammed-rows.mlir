// RUN: default --vf 4 --uf 1

// Rows of constant length are apart, also once the inner loop is vector code.
// CHECK-LABEL: @add_to_rows
// CHECK: llvm.store {{.*}} : vector<4xi32>
// CHECK-NOT: scf.for
// CHECK: llvm.store {{.*}} : vector<4xi32>
// EXEC: @add_to_rows(iota(48), iota(16), 3)
func.func @add_to_rows(%a: memref<48xi32> {llvm.noalias}, %b: memref<16xi32>, %rows: index) {
  affine.for %j = 0 to %rows {
    affine.for %i = 0 to 16 {
      %x = affine.load %a[%j * 16 + %i] : memref<48xi32>
      %y = affine.load %b[%i] : memref<16xi32>
      %sum = arith.addi %x, %y : i32
      affine.store %sum, %a[%j * 16 + %i] : memref<48xi32>
    }
  } {loop_annotation = #llvm.loop_annotation<unrollAndJam = <count = 2 : i32>>}
  return
}
