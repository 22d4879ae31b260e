// RUN: cse

// CHECK-LABEL: @flags
// CHECK-NEXT: arith.addi %x, %y overflow<nuw>
// CHECK-NEXT: return
func.func @flags(%x: i32, %y: i32) -> (i32, i32) {
  %a = arith.addi %x, %y overflow<nsw, nuw> : i32
  %b = arith.addi %y, %x overflow<nuw> : i32
  return %a, %b : i32, i32
}

// CHECK-LABEL: @forwarded
// CHECK-NEXT: memref.store
// CHECK-NEXT: return %x
// EXEC: @forwarded([0], 0, 4) == 4; $0 == [4]
func.func @forwarded(%a: memref<?xi32>, %i: index, %x: i32) -> i32 {
  memref.store %x, %a[%i] : memref<?xi32>
  %y = memref.load %a[%i] : memref<?xi32>
  memref.store %y, %a[%i] : memref<?xi32>
  return %y : i32
}

// EXEC: @may_alias([1], $0, 0, 4) == 5
func.func @may_alias(%a: memref<?xi32>, %b: memref<?xi32>, %i: index, %x: i32) -> i32 {
  %before = memref.load %a[%i] : memref<?xi32>
  memref.store %x, %b[%i] : memref<?xi32>
  %after = memref.load %a[%i] : memref<?xi32>
  %sum = arith.addi %before, %after : i32
  return %sum : i32
}

// The store of one iteration reaches the load of the next.
// EXEC: @around_the_loop([1], 3) == 4
func.func @around_the_loop(%a: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.load %a[%c0] : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%c0] : memref<?xi32>
    %y = arith.addi %x, %first : i32
    memref.store %y, %a[%c0] : memref<?xi32>
  }
  %last = memref.load %a[%c0] : memref<?xi32>
  return %last : i32
}
