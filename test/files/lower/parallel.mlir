// RUN: identify-loops,lower-parallel

// Each loop lists a group of its own, and only the inner one is the source loop.
// CHECK-LABEL: @scale_and_sum
// CHECK: scf.for
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.load {{.*}}lanebook.groups = array<i64: 0, 1>
// CHECK: memref.store {{.*}}lanebook.groups = array<i64: 0, 1>
// CHECK-NEXT: arith.addi
// CHECK: } {lanebook.loop = 0 : i64, lanebook.simd, lanebook.parallel_groups = array<i64: 1>}
// CHECK: } {lanebook.simd, lanebook.parallel_groups = array<i64: 0>}
// EXEC: @scale_and_sum(iota(2, 3), 2) == 115; $0 == [0, 2, 4, 6, 8, 10]
// EXEC: @scale_and_sum(iota(2, 3), 0) == 100
func.func @scale_and_sum(%a: memref<?x3xi32>, %rows: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %start = arith.constant 100 : i32
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %c3) step (%c1, %c1) init (%start) -> i32 {
    %x = memref.load %a[%i, %j] : memref<?x3xi32>
    %twice = arith.addi %x, %x : i32
    memref.store %twice, %a[%i, %j] : memref<?x3xi32>
    scf.reduce(%x : i32) {
    ^bb0(%lhs: i32, %rhs: i32):
      %both = arith.addi %lhs, %rhs : i32
      scf.reduce.return %both : i32
    }
  }
  return %sum : i32
}

// Iterations do meet in an atomic update, and may share the bytes of their own buffers.
// CHECK-LABEL: @histogram
// CHECK: scf.for
// CHECK: memref.load %keys{{.*}}lanebook.groups = array<i64: 2>
// CHECK-NOT: lanebook.groups
// CHECK: lanebook.parallel_groups = array<i64: 2>
// EXEC: @histogram([1, 0, 1, 1, 2, 1], zeros(3)); $1 == [1, 4, 1]
func.func @histogram(%keys: memref<6xindex>, %counts: memref<3xi32>) {
  %one = arith.constant 1 : i32
  scf.forall (%i) in (6) {
    %own = memref.alloca() : memref<index>
    %key = memref.load %keys[%i] : memref<6xindex>
    memref.store %key, %own[] : memref<index>
    %again = memref.load %own[] : memref<index>
    %old = memref.atomic_rmw addi %one, %counts[%again] : (i32, memref<3xi32>) -> i32
  }
  return
}
