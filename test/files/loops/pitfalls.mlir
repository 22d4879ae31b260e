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

// Nothing is stored unless an element is odd, so the cell may be empty.
// EXEC: @last_odd(iota(19), [0]); $1 == [17]
// EXEC: @last_odd(zeros(19), zeros(0))
// EXEC: @last_odd(iota(19), $0[18:])
// CHECK: loop @last_odd:{{.*}} vectorized vf=4
func.func @last_odd(%a: memref<19xi32>, %cell: memref<?xi32>) {
  affine.for %i = 0 to 19 {
    %x = affine.load %a[%i] : memref<19xi32>
    %is_odd = arith.trunci %x : i32 to i1
    scf.if %is_odd {
      affine.store %x, %cell[0] : memref<?xi32>
    }
  }
  return
}

// A flag as C keeps it: in a byte, and combined in an `int`.
// EXEC: @contains(iota(19), 13) == 1
// EXEC: @contains(iota(19), 19) == 0
// CHECK: loop @contains:{{.*}} vectorized vf=4
func.func @contains(%a: memref<19xi32>, %wanted: i32) -> i8 {
  %no = arith.constant 0 : i8
  %zero = arith.constant 0 : i32
  %r = affine.for %i = 0 to 19 iter_args(%found = %no) -> i8 {
    %x = affine.load %a[%i] : memref<19xi32>
    %is_it = arith.cmpi eq, %x, %wanted : i32
    %was = arith.trunci %found : i8 to i1
    %old = arith.extui %was : i1 to i32
    %new = arith.extui %is_it : i1 to i32
    %either = arith.ori %old, %new : i32
    %is_set = arith.cmpi ne, %either, %zero : i32
    %next = arith.extui %is_set : i1 to i8
    affine.yield %next : i8
  }
  return %r : i8
}

// The simd mark lets a sum be reordered, but neither its prefixes nor a product that lives in memory.
// CHECK: loop @prefixes:{{.*}}float-order
// CHECK: loop @decay:{{.*}}dependence
func.func @prefixes(%a: memref<19xf32>) {
  %zero = arith.constant 0.0 : f32
  %r = affine.for %i = 0 to 19 iter_args(%s = %zero) -> f32 {
    %x = affine.load %a[%i] : memref<19xf32>
    %next = arith.addf %s, %x : f32
    affine.store %next, %a[%i] : memref<19xf32>
    affine.yield %next : f32
  } {lanebook.simd}
  return
}

func.func @decay(%a: memref<19xf32>, %gain: memref<f32>) {
  affine.for %i = 0 to 19 {
    %x = affine.load %a[%i] : memref<19xf32>
    %old = affine.load %gain[] : memref<f32>
    %new = arith.mulf %old, %x : f32
    affine.store %new, %gain[] : memref<f32>
  } {lanebook.simd}
  return
}

// The output may be the input, or lie a little ahead of it.
// EXEC: @keep_odd(iota(19), zeros(19), 19, 0) == 9
// EXEC: @keep_odd(iota(19), $0, 19, 0) == 9
// EXEC: @keep_odd(iota(40), $0, 19, 3)
// CHECK: loop @keep_odd:{{.*}} vectorized vf=4
func.func @keep_odd(%in: memref<?xi32>, %out: memref<?xi32>, %n: index, %first: index) -> index {
  %one = arith.constant 1 : index
  %r = affine.for %i = 0 to %n iter_args(%k = %first) -> index {
    %x = memref.load %in[%i] : memref<?xi32>
    %is_odd = arith.trunci %x : i32 to i1
    %next = scf.if %is_odd -> index {
      memref.store %x, %out[%k] : memref<?xi32>
      %moved = arith.addi %k, %one : index
      scf.yield %moved : index
    } else {
      scf.yield %k : index
    }
    affine.yield %next : index
  }
  return %r : index
}

// One branch moves two cursors.
// EXEC: @partition(iota(19), zeros(9), zeros(10)); $1 == [1, 3, 5, 7, 9, 11, 13, 15, 17]
// EXEC: @partition(iota(19), zeros(12), $1[2:])
// CHECK: loop @partition:{{.*}} vectorized vf=4
func.func @partition(%in: memref<19xi32>, %odd: memref<?xi32>, %even: memref<?xi32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r:2 = affine.for %i = 0 to 19 iter_args(%k = %zero, %l = %zero) -> (index, index) {
    %x = affine.load %in[%i] : memref<19xi32>
    %is_odd = arith.trunci %x : i32 to i1
    %next:2 = scf.if %is_odd -> (index, index) {
      memref.store %x, %odd[%k] : memref<?xi32>
      %moved = arith.addi %k, %one : index
      scf.yield %moved, %l : index, index
    } else {
      memref.store %x, %even[%l] : memref<?xi32>
      %moved = arith.addi %l, %one : index
      scf.yield %k, %moved : index, index
    }
    affine.yield %next#0, %next#1 : index, index
  }
  return
}

// Nor may a global's sum be reordered, although nothing can alias it.
// CHECK: loop @tally:{{.*}}dependence
llvm.mlir.global internal @total(0.0 : f32) : f32
func.func @tally(%a: memref<19xf32> {llvm.noalias}) {
  %cell = llvm.mlir.addressof @total : !llvm.ptr
  affine.for %i = 0 to 19 {
    %x = affine.load %a[%i] : memref<19xf32>
    %old = llvm.load %cell : !llvm.ptr -> f32
    %new = arith.addf %old, %x : f32
    llvm.store %new, %cell : f32, !llvm.ptr
  } {lanebook.simd}
  return
}

// The comparison promises to see no infinity, so the scan may not give it its identity.
// CHECK: loop @finite_peaks:{{.*}} vectorized
// EXEC: @finite_peaks([1, 3, 2, 0, 5, 4, 4, 7, 6]) == 7; $0 == [1, 3, 3, 3, 5, 5, 5, 7, 7]
func.func @finite_peaks(%a: memref<9xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = affine.for %i = 0 to 9 iter_args(%peak = %zero) -> f32 {
    %x = affine.load %a[%i] : memref<9xf32>
    %is_higher = arith.cmpf ogt, %x, %peak fastmath<nnan,ninf> : f32
    %next = arith.select %is_higher, %x, %peak : f32
    affine.store %next, %a[%i] : memref<9xf32>
    affine.yield %next : f32
  }
  return %r : f32
}

// Lanes that no flag reaches would keep the first NaN, which the scalar loop gives up at its first flag.
// EXEC: @flagged_peak([1, 9, 2, 3, 4, 5, 6, 7, 8], [0, 1, 0, 0, 0, 1, 0, 0, 0]) == 9
func.func @flagged_peak(%a: memref<9xf32>, %flags: memref<9xi32>) -> f32 {
  %nan = arith.constant 0x7FC00000 : f32
  %zero = arith.constant 0 : i32
  %r = affine.for %i = 0 to 9 iter_args(%peak = %nan) -> f32 {
    %x = affine.load %a[%i] : memref<9xf32>
    %flag = affine.load %flags[%i] : memref<9xi32>
    %counts = arith.cmpi ne, %flag, %zero : i32
    %is_higher = arith.cmpf ugt, %x, %peak : f32
    %higher = arith.select %is_higher, %x, %peak : f32
    %next = arith.select %counts, %higher, %peak : f32
    affine.yield %next : f32
  }
  return %r : f32
}
