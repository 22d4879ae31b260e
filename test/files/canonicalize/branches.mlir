// RUN: canonicalize

// CHECK-LABEL: @division_stays_guarded
// CHECK: scf.if
// CHECK-NEXT: arith.divsi
// EXEC: @division_stays_guarded(7, 0) == 7
func.func @division_stays_guarded(%x: i32, %d: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %safe = arith.cmpi ne, %d, %c0 : i32
  %r = scf.if %safe -> i32 {
    %q = arith.divsi %x, %d : i32
    scf.yield %q : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

// CHECK-LABEL: @both_arms
// CHECK-NOT: scf.if
// CHECK: memref.load
// CHECK-NOT: memref.load
// CHECK: arith.select
// CHECK-NEXT: memref.store
// CHECK-NEXT: return
// EXEC: @both_arms(true, [3, 4], 1); $1 == [3, 16]
// EXEC: @both_arms(false, [3, 4], 0); $1 == [6, 4]
func.func @both_arms(%c: i1, %a: memref<?xi32>, %i: index) {
  scf.if %c {
    %x = memref.load %a[%i] : memref<?xi32>
    %square = arith.muli %x, %x : i32
    memref.store %square, %a[%i] : memref<?xi32>
  } else {
    %x = memref.load %a[%i] : memref<?xi32>
    %twice = arith.addi %x, %x : i32
    memref.store %twice, %a[%i] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @one_arm
// CHECK: scf.if
// CHECK-NEXT: memref.store
// EXEC: @one_arm(false, [3], 9, 1); $1 == [3]
func.func @one_arm(%c: i1, %a: memref<?xi32>, %i: index, %x: i32) {
  scf.if %c {
    memref.store %x, %a[%i] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @small_switch
// CHECK-NOT: scf.index_switch
// CHECK: return
// EXEC: @small_switch(2, 5) == 25
// EXEC: @small_switch(7, 5) == 10
// EXEC: @small_switch(0, 5) == 5
func.func @small_switch(%k: index, %x: i32) -> i32 {
  %r = scf.index_switch %k -> i32
  case 2 {
    %square = arith.muli %x, %x : i32
    scf.yield %square : i32
  }
  case 7 {
    %twice = arith.addi %x, %x : i32
    scf.yield %twice : i32
  }
  default {
    scf.yield %x : i32
  }
  return %r : i32
}

// The first carried value never changes, and the third repeats the second.
// CHECK-LABEL: @carried
// CHECK: scf.for {{.*}} -> (i32)
// CHECK-NOT: scf.for
// EXEC: @carried(3, 2) == 18
func.func @carried(%n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:3 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x, %c = %x) -> (i32, i32, i32) {
    %next = arith.addi %c, %a : i32
    scf.yield %a, %next, %next : i32, i32, i32
  }
  %sum = arith.addi %r#1, %r#2 : i32
  %never = scf.for %i = %n to %n step %c1 iter_args(%a = %r#0) -> i32 {
    scf.yield %sum : i32
  }
  %total = arith.addi %sum, %never : i32
  return %total : i32
}
