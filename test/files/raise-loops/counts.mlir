// RUN: raise-loops

// CHECK-LABEL: @simple
// CHECK: scf.for %i = %low to %high
// CHECK-NOT: scf.while
// EXEC: @simple(2, 5) == 9
// EXEC: @simple(5, 2) == 0
func.func @simple(%low: i32, %high: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:2 = scf.while (%i = %low, %sum = %zero) : (i32, i32) -> (i32, i32) {
    %again = arith.cmpi slt, %i, %high : i32
    scf.condition(%again) %i, %sum : i32, i32
  } do {
  ^bb0(%j: i32, %sum: i32):
    %next = arith.addi %j, %one : i32
    %total = arith.addi %sum, %j : i32
    scf.yield %next, %total : i32, i32
  }
  return %r#1 : i32
}

// Nothing says that the step meets the limit before it wraps.
// CHECK-LABEL: @may_miss
// CHECK: scf.if
// CHECK: scf.for
// CHECK: scf.while
// CHECK: lanebook.version = "fallback"
// EXEC: @may_miss(9) == 3
// EXEC: @may_miss(2) == 86
func.func @may_miss(%limit: i8) -> i32 {
  %start = arith.constant 0 : i8
  %step = arith.constant 3 : i8
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:2 = scf.while (%i = %start, %trips = %zero) : (i8, i32) -> (i8, i32) {
    %next = arith.addi %i, %step : i8
    %more = arith.addi %trips, %one : i32
    %again = arith.cmpi ne, %next, %limit : i8
    scf.condition(%again) %next, %more : i8, i32
  } do {
  ^bb0(%i: i8, %trips: i32):
    scf.yield %i, %trips : i8, i32
  }
  return %r#1 : i32
}

// CHECK-LABEL: @search
// CHECK-NOT: scf.for
// CHECK: scf.while
// EXEC: @search([4, 5, 6], 5) == 1
func.func @search(%a: memref<3xi32>, %key: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.while (%i = %c0) : (index) -> index {
    %x = memref.load %a[%i] : memref<3xi32>
    %differs = arith.cmpi ne, %x, %key : i32
    %inside = arith.cmpi ult, %i, %c2 : index
    %again = arith.andi %inside, %differs : i1
    scf.condition(%again) %i : index
  } do {
  ^bb0(%i: index):
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  return %r : index
}
