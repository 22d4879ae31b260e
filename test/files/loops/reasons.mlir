// RUN: default --remarks
// A strict float sum is named beside the blockers that legality finds.
// CHECK: loop @logged_sum:{{\d+}} scalar call float-order
// A followup may ask for full unrolling after the pass for it has run.
// CHECK-LABEL: func.func @late_unroll
// CHECK: vector<4xi32>
// CHECK-NOT: scf.for
// EXEC: @late_unroll(iota(12)); $0 == [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22]
func.func @late_unroll(%a: memref<12xi32>) {
  affine.for %i = 0 to 12 {
    %x = affine.load %a[%i] : memref<12xi32>
    %twice = arith.addi %x, %x : i32
    affine.store %twice, %a[%i] : memref<12xi32>
  } {loop_annotation = #llvm.loop_annotation<interleave = <count = 1 : i32>, vectorize = <width = 4 : i32, followupAll = <unroll = <full = true>>>>}
  return
}

// CHECK-LABEL: @log
func.func private @log(f32)

func.func private @logged_sum(%a: memref<64xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = affine.for %i = 0 to 64 iter_args(%s = %zero) -> f32 {
    %x = affine.load %a[%i] : memref<64xf32>
    func.call @log(%x) : (f32) -> ()
    %next = arith.addf %s, %x : f32
    affine.yield %next : f32
  }
  return %sum : f32
}

// The pipelined loop gives an address as its first result, and an index as a later one.
// EXEC: @mixed_results(20, iota(60), iota(21), zeros(20))
func.func @mixed_results(%n: index, %a: memref<?xf64>, %b: memref<?xf64>, %c: memref<?xf64>) {
  affine.for %i = 0 to %n {
    %x = affine.load %b[%i + 1] : memref<?xf64>
    affine.store %x, %a[%i * 2] : memref<?xf64>
    %y = affine.load %a[%i * 2 + 15] : memref<?xf64>
    affine.store %y, %c[%i] : memref<?xf64>
  } {loop_annotation = #llvm.loop_annotation<pipeline = <initiationinterval = 8 : i32>>}
  return
}
