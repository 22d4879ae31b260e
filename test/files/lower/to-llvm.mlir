// RUN: none --emit llvm
// Printing as LLVM IR lowers only what LLVM cannot spell. A private function without a lowering is left out.
// CHECK-NOT: @unused
// CHECK-LABEL: define void @exponentials(ptr {{.*}}%a, i64 %a_extent0)
// CHECK: call float @llvm.exp.f32
// CHECK: br label {{.*}}!llvm.loop
// CHECK-NOT: @unused
// CHECK: llvm.loop.parallel_accesses
func.func @exponentials(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.forall (%i) in (%n) {
    %x = memref.load %a[%i] : memref<?xf32>
    %y = math.exp %x : f32
    memref.store %y, %a[%i] : memref<?xf32>
  }
  return
}

func.func private @unused(%t: tensor<4xf32>) -> tensor<4xf32> {
  return %t : tensor<4xf32>
}
