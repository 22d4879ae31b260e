// RUN: dce

// CHECK-LABEL: @dead_cycle
// CHECK-NOT: memref.alloca
// CHECK: scf.for {{.*}} -> (index)
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.yield
// EXEC: @dead_cycle(4) == 6
func.func @dead_cycle(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %unread = memref.alloca() : memref<index>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%dead = %c1, %sum = %c0) -> (index, index) {
    %product = arith.muli %dead, %i : index
    memref.store %product, %unread[] : memref<index>
    %next = arith.addi %sum, %i : index
    scf.yield %product, %next : index, index
  }
  return %r#1 : index
}

// CHECK-LABEL: @may_not_end
// CHECK-NEXT: scf.while
func.func @may_not_end(%c: i1) {
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}
