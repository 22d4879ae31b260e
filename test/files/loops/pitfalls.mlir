// RUN: default --vf 4 --uf 2 --remarks

// Two sums in memory may be one sum.
// EXEC: @two_cells([1], $0, iota(19)); $0 == [343]
// EXEC: @two_cells([1], [2], iota(19)); $0 == [172]; $1 == [173]
// CHECK: loop @two_cells:{{.*}} vectorized vf=4
func.func @two_cells(%s: memref<1xi32>, %t: memref<1xi32>, %a: memref<?xi32>) {
  %first = arith.constant 0 : index
  %n = memref.dim %a, %first : memref<?xi32>
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xi32>
    %old_s = affine.load %s[0] : memref<1xi32>
    %new_s = arith.addi %old_s, %x : i32
    affine.store %new_s, %s[0] : memref<1xi32>
    %old_t = affine.load %t[0] : memref<1xi32>
    %new_t = arith.addi %old_t, %x : i32
    affine.store %new_t, %t[0] : memref<1xi32>
  }
  return
}

// The second inner loop reads the result of the first, and both are replaced.
// EXEC: @scale_rows(iota(38))
// CHECK: loop @scale_rows:{{.*}} vectorized vf=4
// CHECK: loop @scale_rows:{{.*}} vectorized vf=4
func.func @scale_rows(%a: memref<38xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 2 {
    %sum = affine.for %j = 0 to 19 iter_args(%s = %zero) -> i32 {
      %x = affine.load %a[%i * 19 + %j] : memref<38xi32>
      %next = arith.addi %s, %x : i32
      affine.yield %next : i32
    }
    affine.for %j = 0 to 19 {
      %x = affine.load %a[%i * 19 + %j] : memref<38xi32>
      %scaled = arith.muli %x, %sum : i32
      affine.store %scaled, %a[%i * 19 + %j] : memref<38xi32>
    }
  }
  return
}

// Each comparison is stored, so it must be with the least of all earlier elements, not with that of one lane.
// EXEC: @records([1, 5, 4, 3, 9, 2, 0, 7], zeros(8))
func.func @records(%a: memref<8xi32>, %is_record: memref<8xi1>) -> (i32, index) {
  %top = arith.constant 100 : i32
  %none = arith.constant -1 : index
  %r:2 = affine.for %i = 0 to 8 iter_args(%least = %top, %at = %none) -> (i32, index) {
    %x = affine.load %a[%i] : memref<8xi32>
    %is_less = arith.cmpi slt, %x, %least : i32
    affine.store %is_less, %is_record[%i] : memref<8xi1>
    %next = arith.minsi %least, %x : i32
    %next_at = arith.select %is_less, %i, %at : index
    affine.yield %next, %next_at : i32, index
  }
  return %r#0, %r#1 : i32, index
}

// The start keeps its high bits if the loop does not run.
// EXEC: @checksum(iota(40), 40, 1000) == 244
// EXEC: @checksum(iota(40), 0, 1000) == 1000
// CHECK: loop @checksum:{{.*}} vectorized vf=4
func.func @checksum(%a: memref<40xi32>, %n: index, %start: i32) -> i32 {
  %mask = arith.constant 255 : i32
  %r = affine.for %i = 0 to %n iter_args(%s = %start) -> i32 {
    %x = affine.load %a[%i] : memref<40xi32>
    %sum = arith.addi %s, %x : i32
    %low = arith.andi %sum, %mask : i32
    affine.yield %low : i32
  }
  return %r : i32
}

// `licm` puts the inner loop under a guard, in order to keep the column's value in a register.
// EXEC: @columns(iota(27), iota(9), 3)
// EXEC: @columns(iota(27), iota(9), 0)
// CHECK: loop @columns:{{.*}} vectorized vf=4
func.func @columns(%a: memref<27xi32> {llvm.noalias}, %hashes: memref<9xi32> {llvm.noalias}, %rows: index) {
  %factor = arith.constant 31 : i32
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to %rows {
      %x = affine.load %a[%j * 9 + %i] : memref<27xi32>
      %old = affine.load %hashes[%i] : memref<9xi32>
      %scaled = arith.muli %old, %factor : i32
      %new = arith.addi %scaled, %x : i32
      affine.store %new, %hashes[%i] : memref<9xi32>
    }
  }
  return
}

// Only the chosen array is written, and either may be the one that is read.
// EXEC: @sort_out(iota(19), zeros(19), zeros(19), 19)
// EXEC: @sort_out(iota(20), $0[1:], zeros(19), 19)
// CHECK: loop @sort_out:{{.*}} vectorized vf=4
func.func @sort_out(%in: memref<?xi32>, %odd: memref<?xi32>, %even: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = memref.load %in[%i] : memref<?xi32>
    %is_odd = arith.trunci %x : i32 to i1
    %out = arith.select %is_odd, %odd, %even : memref<?xi32>
    memref.store %x, %out[%i] : memref<?xi32>
  }
  return
}
