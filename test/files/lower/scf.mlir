// RUN: widen-counters,lower-scf
// CHECK-NOT: scf.

// CHECK-LABEL: @triangle
// CHECK: cf.cond_br
// CHECK: cf.br ^for_header{{.*}}lanebook.simd
// CHECK-NOT: scf.
// EXEC: @triangle(0) == 0
// EXEC: @triangle(7) == 12
func.func @triangle(%n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%partial = %c0) -> i32 : i32 {
    %odd = arith.trunci %i : i32 to i1
    %next = scf.if %odd -> i32 {
      scf.yield %partial : i32
    } else {
      %more = arith.addi %partial, %i : i32
      scf.yield %more : i32
    }
    scf.yield %next : i32
  } {lanebook.simd}
  return %sum : i32
}

// The step after 100 would wrap around to a value below the bound.
// CHECK-LABEL: @near_the_top
// CHECK-NOT: scf.
// EXEC: @near_the_top(127) == 3
func.func @near_the_top(%n: i8) -> i8 {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c50 = arith.constant 50 : i8
  %trips = scf.for %i = %c0 to %n step %c50 iter_args(%count = %c0) -> i8 : i8 {
    %next = arith.addi %count, %c1 : i8
    scf.yield %next : i8
  }
  return %trips : i8
}

// EXEC: @halvings(1) == 10
// EXEC: @halvings(9) == 30
// EXEC: @halvings(4) == 2
func.func @halvings(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last, %steps = scf.while (%x = %n, %count = %c0) : (index, index) -> (index, index) {
    %more = arith.cmpi ugt, %x, %c1 : index
    scf.condition(%more) %x, %count : index, index
  } do {
  ^bb0(%x: index, %count: index):
    %half = arith.shrui %x, %c1 : index
    %next = arith.addi %count, %c1 : index
    scf.yield %half, %next : index, index
  }
  %r = scf.index_switch %steps -> index
  case 0 {
    %c10 = arith.constant 10 : index
    scf.yield %c10 : index
  }
  case 3 {
    %inner = scf.execute_region -> index {
      cf.br ^next
    ^next:
      %c30 = arith.constant 30 : index
      scf.yield %c30 : index
    }
    scf.yield %inner : index
  }
  default {
    scf.yield %steps : index
  }
  return %r : index
}
