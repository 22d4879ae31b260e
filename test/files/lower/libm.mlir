// RUN: raise-libm
func.func private @sqrtf(f32) -> f32
func.func private @fmin(f64, f64) -> f64
func.func private @cos(f32) -> f32

func.func private @floor(%x: f64) -> f64 {
  return %x : f64
}

// A function that the module defines is not the library's.
// CHECK-LABEL: @calls
// CHECK-NEXT: math.sqrt
// CHECK-NEXT: arith.minnumf
// CHECK-NEXT: call @floor
// EXEC: @calls(9, nan, 2.5) == 3, 2.5
func.func @calls(%x: f32, %a: f64, %b: f64) -> (f32, f64) {
  %root = call @sqrtf(%x) : (f32) -> f32
  %least = call @fmin(%a, %b) : (f64, f64) -> f64
  %same = call @floor(%least) : (f64) -> f64
  return %root, %same : f32, f64
}

// CHECK-LABEL: @other_signature
// CHECK-NEXT: call @cos
func.func @other_signature(%x: f32) -> f32 {
  %y = call @cos(%x) : (f32) -> f32
  return %y : f32
}
