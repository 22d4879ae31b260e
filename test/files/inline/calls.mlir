// RUN: inline

// CHECK-NOT: func.func private @magnitude
func.func private @magnitude(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %negative, ^flip, ^keep
^flip:
  %y = arith.subi %zero, %x : i32
  return %y : i32
^keep:
  return %x : i32
}

// CHECK-LABEL: func.func private @kept
func.func private @kept(%x: i32) -> i32 attributes {no_inline} {
  return %x : i32
}

// CHECK-LABEL: func.func @countdown
func.func @countdown(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %more = arith.cmpi sgt, %x, %zero : i32
  %r = scf.if %more -> i32 {
    %y = arith.subi %x, %one : i32
    %z = func.call @countdown(%y) : (i32) -> i32
    scf.yield %z : i32
  } else {
    scf.yield %one : i32
  }
  return %r : i32
}

// CHECK-LABEL: func.func @caller
// CHECK-NOT: @magnitude
// CHECK: scf.execute_region
// CHECK-NOT: @magnitude
// CHECK: call @kept
// CHECK-NEXT: call @countdown
// EXEC: @caller(-3) == 7
func.func @caller(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = call @magnitude(%x) : (i32) -> i32
  %sum = scf.for %i = %zero to %n step %one iter_args(%acc = %zero) -> i32 : i32 {
    %shifted = arith.addi %i, %x : i32
    %m = func.call @magnitude(%shifted) : (i32) -> i32
    %next = arith.addi %acc, %m : i32
    scf.yield %next : i32
  }
  %a = call @kept(%sum) : (i32) -> i32
  %b = call @countdown(%n) : (i32) -> i32
  %r = arith.addi %a, %b : i32
  return %r : i32
}
