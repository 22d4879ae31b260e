// RUN: canonicalize, cse, licm, sccp, dce
// An op under a mask is not the same op without it, and cannot leave its region.
// CHECK-LABEL: @masked_twice
// CHECK: scf.for
// CHECK: vector.mask
// CHECK-NEXT: vector.reduction
// EXEC: @masked_twice(3) == 14
func.func @masked_twice(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ones = arith.constant dense<1> : vector<4xi32>
  %more = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
  %v = arith.addi %ones, %more : vector<4xi32>
  %all = vector.reduction <add>, %v : vector<4xi32> into i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %all) -> i32 {
    %mask = vector.create_mask %i : vector<4xi1>
    %some = vector.mask %mask { vector.reduction <add>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
    %next = arith.addi %sum, %some : i32
    scf.yield %next : i32
  }
  return %r : i32
}
