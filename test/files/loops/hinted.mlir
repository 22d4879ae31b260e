// RUN: default --vf 1 --remarks
// CHECK: remark warning hint-refused: loop not unroll-and-jammed: {{.*}} across outer iterations
// CHECK: remark applied pipeline: an iteration starts every 2 cycles, and passes through {{[3-9]}} stages
// CHECK: remark warning hint-refused: loop not pipelined: a recurrence takes longer; the smallest possible initiation interval is 8

// CHECK-LABEL: func.func @jammed
// CHECK: scf.for {{.*}} -> (i32, i32)
// EXEC: @jammed(iota(5, 12), zeros(5)); $1 == [66, 210, 354, 498, 642]
func.func @jammed(%m: memref<5x12xi32>, %sums: memref<5xi32> {llvm.noalias}) {
  %zero = arith.constant 0 : i32
  affine.for %r = 0 to 5 {
    %sum = affine.for %j = 0 to 12 iter_args(%s = %zero) -> i32 {
      %x = affine.load %m[%r, %j] : memref<5x12xi32>
      %next = arith.addi %s, %x : i32
      affine.yield %next : i32
    }
    affine.store %sum, %sums[%r] : memref<5xi32>
  } {loop_annotation = #llvm.loop_annotation<unrollAndJam = <count = 2 : i32>>}
  return
}

// EXEC: @not_jammed(iota(5, 12))
func.func @not_jammed(%m: memref<5x12xi32>) {
  affine.for %r = 1 to 5 {
    affine.for %j = 0 to 11 {
      %x = affine.load %m[%r - 1, %j + 1] : memref<5x12xi32>
      affine.store %x, %m[%r, %j] : memref<5x12xi32>
    }
  } {loop_annotation = #llvm.loop_annotation<unrollAndJam = <count = 2 : i32>>}
  return
}

// Shorter than the pipeline, as long, and longer.
// EXEC: @cubes(iota(0)) == 0
// EXEC: @cubes(iota(3)) == 9; $0 == [0, 1, 8]
// EXEC: @cubes(iota(5)) == 100
// EXEC: @cubes(iota(6)) == 225
// EXEC: @cubes(iota(7)) == 441
// EXEC: @cubes(iota(20)) == 36100
func.func @cubes(%a: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %a, %c0 : memref<?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> i32 {
    %x = memref.load %a[%i] : memref<?xi32>
    %square = arith.muli %x, %x : i32
    %cube = arith.muli %square, %x : i32
    memref.store %cube, %a[%i] : memref<?xi32>
    %next = arith.addi %s, %cube : i32
    scf.yield %next : i32
  } {loop_annotation = #llvm.loop_annotation<pipeline = <initiationinterval = 2 : i32>>}
  return %r : i32
}

// A load of 4 cycles, a multiply of 3, and a cycle from the store to the next load.
// EXEC: @squares([2, 0, 0, 0]); $0 == [2, 4, 16, 256]
func.func @squares(%a: memref<4xi32>) {
  affine.for %i = 1 to 4 {
    %x = affine.load %a[%i - 1] : memref<4xi32>
    %square = arith.muli %x, %x : i32
    affine.store %square, %a[%i] : memref<4xi32>
  } {loop_annotation = #llvm.loop_annotation<pipeline = <initiationinterval = 2 : i32>>}
  return
}
