// RUN: licm

// With no iteration, the load would be out of bounds and the division by zero.
// CHECK-LABEL: @guarded
// CHECK: arith.muli
// CHECK: scf.if
// CHECK-NEXT: memref.load
// CHECK-NEXT: arith.divsi
// CHECK-NEXT: scf.for
// EXEC: @guarded([12], 5, 0, 0) == 0
// EXEC: @guarded([12], 0, 3, 2) == 9
func.func @guarded(%a: memref<?xi32>, %at: index, %n: index, %d: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i32 {
    %square = arith.muli %d, %d : i32
    %x = memref.load %a[%at] : memref<?xi32>
    %q = arith.divsi %x, %square : i32
    %next = arith.addi %sum, %q : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// CHECK-LABEL: @conditional
// CHECK: scf.for
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.load
// EXEC: @conditional([1], 5, 2, false); $0 == [1]
func.func @conditional(%a: memref<?xi32>, %at: index, %n: index, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.if %c {
      %x = memref.load %a[%at] : memref<?xi32>
      %y = arith.addi %x, %x : i32
      memref.store %y, %a[%at] : memref<?xi32>
    }
  }
  return
}

// CHECK-LABEL: @carried
// CHECK: scf.if
// CHECK-NEXT: memref.load
// CHECK-NEXT: scf.for {{.*}} iter_args
// CHECK-NOT: memref.
// CHECK: scf.yield
// CHECK: memref.store
// EXEC: @carried([1], 0, 3); $0 == [8]
// EXEC: @carried([1], 5, 0); $0 == [1]
func.func @carried(%a: memref<?xi32>, %at: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%at] : memref<?xi32>
    %y = arith.addi %x, %x : i32
    memref.store %y, %a[%at] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @may_alias
// CHECK: scf.for
// CHECK-NEXT: memref.load
// CHECK-NEXT: memref.load
// EXEC: @may_alias([1, 2, 3], $0, 3); $0 == [1, 2, 12]
func.func @may_alias(%total: memref<?xi32>, %a: memref<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %n step %c1 {
    %sum = memref.load %total[%c2] : memref<?xi32>
    %x = memref.load %a[%i] : memref<?xi32>
    %next = arith.addi %sum, %x : i32
    memref.store %next, %total[%c2] : memref<?xi32>
  }
  return
}
