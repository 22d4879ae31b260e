// RUN: default --vf 4 --uf 2
// A folded tail needs no remainder, reads nothing past the end, and keeps the last value that is really there.
// CHECK-LABEL: @folded
// CHECK: llvm.intr.masked.load
// CHECK-NOT: "remainder"
// EXEC: @folded(iota(0)) == 7, 7
// EXEC: @folded(iota(1)) == 7, 0
// EXEC: @folded(iota(6)) == 22, 5
// EXEC: @folded(iota(8)) == 35, 7
// EXEC: @folded(iota(11)) == 62, 10
func.func @folded(%a: memref<?xi32>) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %n = memref.dim %a, %c0 : memref<?xi32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%s = %seven, %last = %seven) -> (i32, i32) {
    %x = memref.load %a[%i] : memref<?xi32>
    %next = arith.addi %s, %x : i32
    scf.yield %next, %x : i32, i32
  } {loop_annotation = #llvm.loop_annotation<vectorize = <predicateEnable = true>>}
  return %r#0, %r#1 : i32, i32
}

// CHECK-LABEL: @guarded_division
// CHECK: arith.select {{.*}} : vector<4xi1>, vector<4xi32>
// CHECK: arith.divf {{.*}} : vector<4xf64>
// EXEC: @guarded_division([1, 0, 2, 0, 0, 3, 4, 0, 6]); $0 == [12, 0, 6, 0, 0, 4, 3, 0, 2]
func.func @guarded_division(%a: memref<9xi32>) {
  %zero = arith.constant 0 : i32
  %twelve = arith.constant 12 : i32
  affine.for %i = 0 to 9 {
    %x = affine.load %a[%i] : memref<9xi32>
    %usable = arith.cmpi ne, %x, %zero : i32
    scf.if %usable {
      %q = arith.divsi %twelve, %x : i32
      affine.store %q, %a[%i] : memref<9xi32>
    }
  }
  return
}

// The indices that the guard rules out are far outside the table.
// CHECK-LABEL: @guarded_lookup
// CHECK: vector.from_elements
// EXEC: @guarded_lookup([2, 900000000, 0, 1, 900000000, 2, 2, 0, 1], [10, 20, 30]) == 150
func.func @guarded_lookup(%keys: memref<9xindex>, %table: memref<3xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %c3 = arith.constant 3 : index
  %r = affine.for %i = 0 to 9 iter_args(%s = %zero) -> i32 {
    %key = affine.load %keys[%i] : memref<9xindex>
    %inside = arith.cmpi ult, %key, %c3 : index
    %x = scf.if %inside -> i32 {
      %found = memref.load %table[%key] : memref<3xi32>
      scf.yield %found : i32
    } else {
      scf.yield %zero : i32
    }
    %next = arith.addi %s, %x : i32
    affine.yield %next : i32
  }
  return %r : i32
}
