// RUN: canonicalize

// CHECK-LABEL: @chain
// CHECK-NEXT: arith.constant 5
// CHECK-NEXT: arith.addi %x, {{%\w+}} overflow<nsw>
// CHECK-NEXT: return
// EXEC: @chain(4) == 9
func.func @chain(%x: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c7 = arith.constant 7 : i32
  %a = arith.addi %c7, %x overflow<nsw> : i32
  %b = arith.muli %a, %c1 : i32
  %c = arith.subi %b, %c2 overflow<nsw> : i32
  return %c : i32
}

// The constants wrap when they are added, so the sum may not claim that it does not.
// CHECK-LABEL: @wrapping_constants
// CHECK-NOT: overflow
// CHECK: return
// EXEC: @wrapping_constants(-100) == 100
func.func @wrapping_constants(%x: i8) -> i8 {
  %c100 = arith.constant 100 : i8
  %a = arith.addi %x, %c100 overflow<nsw> : i8
  %b = arith.addi %a, %c100 overflow<nsw> : i8
  return %b : i8
}

// CHECK-LABEL: @clamp
// CHECK: arith.maxsi
// CHECK-NEXT: arith.minsi
// CHECK-NEXT: return
// EXEC: @clamp(300) == 255
// EXEC: @clamp(-3) == 0
// EXEC: @clamp(17) == 17
func.func @clamp(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c255 = arith.constant 255 : i32
  %above = arith.cmpi sgt, %x, %c255 : i32
  %r = scf.if %above -> i32 {
    scf.yield %c255 : i32
  } else {
    %below = arith.cmpi slt, %x, %c0 : i32
    %raised = arith.select %below, %c0, %x : i32
    scf.yield %raised : i32
  }
  return %r : i32
}

// With its bounds crossed, this is no clamp.
// CHECK-LABEL: @crossed
// CHECK-NOT: arith.minsi
// CHECK: return
// EXEC: @crossed(3) == 9
func.func @crossed(%x: i32) -> i32 {
  %c5 = arith.constant 5 : i32
  %c9 = arith.constant 9 : i32
  %raised = arith.maxsi %x, %c9 : i32
  %above = arith.cmpi sgt, %x, %c5 : i32
  %r = arith.select %above, %c5, %raised : i32
  return %r : i32
}

// CHECK-LABEL: @floats_keep_their_meaning
// CHECK: arith.addf
// CHECK-NEXT: arith.cmpf
// CHECK-NEXT: arith.select
func.func @floats_keep_their_meaning(%x: f32, %y: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %a = arith.addf %x, %zero : f32
  %less = arith.cmpf olt, %a, %y : f32
  %r = arith.select %less, %a, %y : f32
  return %r : f32
}

// CHECK-LABEL: @promoted_byte
// CHECK-NEXT: arith.addi %x, %y : i8
// CHECK-NEXT: return
// EXEC: @promoted_byte(100, 100) == -56
func.func @promoted_byte(%x: i8, %y: i8) -> i8 {
  %a = arith.extsi %x : i8 to i32
  %b = arith.extui %y : i8 to i32
  %sum = arith.addi %a, %b overflow<nsw> : i32
  %r = arith.trunci %sum : i32 to i8
  return %r : i8
}
