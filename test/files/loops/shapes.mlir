// RUN: default --vf 8 --uf 1
// The array ends with the last element that is read, so the wide load must stop short of the last gap.
// CHECK-LABEL: @every_third
// CHECK: vector.shuffle
// EXEC: @every_third(iota(22)) == 84
func.func @every_third(%a: memref<22xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %r = affine.for %i = 0 to 8 iter_args(%s = %zero) -> i32 {
    %x = affine.load %a[%i * 3] : memref<22xi32>
    %next = arith.addi %s, %x : i32
    affine.yield %next : i32
  }
  return %r : i32
}

// CHECK-LABEL: @brighten
// CHECK: llvm.intr.uadd.sat{{.*}}vector<8xi8>
// EXEC: @brighten([0, 1, 154, 155, 156, 255, 100, 200, 250]); $0 == [100, 101, 254, 255, 255, 255, 200, 255, 255]
func.func @brighten(%a: memref<9xi8>) {
  %gain = arith.constant 100 : i32
  %top = arith.constant 255 : i32
  affine.for %i = 0 to 9 {
    %x = affine.load %a[%i] : memref<9xi8>
    %wide = arith.extui %x : i8 to i32
    %sum = arith.addi %wide, %gain : i32
    %clamped = arith.minsi %sum, %top : i32
    %narrow = arith.trunci %clamped : i32 to i8
    affine.store %narrow, %a[%i] : memref<9xi8>
  }
  return
}

// The product needs 16 bits, without a sign.
// CHECK-LABEL: @scale
// CHECK: arith.muli {{.*}} : vector<8xi16>
// EXEC: @scale([0, 1, 2, 128, 200, 255, 64, 32, 255]); $0 == [0, 0, 1, 100, 156, 199, 50, 25, 199]
func.func @scale(%a: memref<9xi8>) {
  %gain = arith.constant 200 : i32
  %eight = arith.constant 8 : i32
  affine.for %i = 0 to 9 {
    %x = affine.load %a[%i] : memref<9xi8>
    %wide = arith.extui %x : i8 to i32
    %product = arith.muli %wide, %gain : i32
    %scaled = arith.shrsi %product, %eight : i32
    %narrow = arith.trunci %scaled : i32 to i8
    affine.store %narrow, %a[%i] : memref<9xi8>
  }
  return
}

// CHECK-LABEL: @find
// CHECK: vector.reduction <or>
// EXEC: @find(iota(30), 0) == 0
// EXEC: @find(iota(30), 17) == 17
// EXEC: @find(iota(30), 29) == 29
// EXEC: @find(iota(30), 99) == 30
func.func @find(%a: memref<?xi32>, %key: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %n = memref.dim %a, %c0 : memref<?xi32>
  %r = scf.while (%i = %c0) : (index) -> index {
    %inside = arith.cmpi slt, %i, %n : index
    %goes = scf.if %inside -> i1 {
      %x = memref.load %a[%i] : memref<?xi32>
      %differs = arith.cmpi ne, %x, %key : i32
      scf.yield %differs : i1
    } else {
      scf.yield %false : i1
    }
    scf.condition(%goes) %i : index
  } do {
  ^bb0(%i: index):
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  return %r : index
}

// One step past the last iteration does not fit in i8.
// EXEC: @near_the_top(127) == 480
func.func @near_the_top(%end: i8) -> i32 {
  %start = arith.constant 4 : i8
  %step = arith.constant 16 : i8
  %zero = arith.constant 0 : i32
  %r = scf.for %i = %start to %end step %step iter_args(%s = %zero) -> i32 : i8 {
    %x = arith.extsi %i : i8 to i32
    %next = arith.addi %s, %x : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// Neighbouring bytes are summed in place, without a sign and with one.
// CHECK-LABEL: @byte_sums
// CHECK: vector.bitcast {{.*}} : vector<8xi8> to vector<4xi16>
// EXEC: @byte_sums([255, 255, 255, 255, 128, 127, 1, 0, 200]) == 1476, -60, 6
func.func @byte_sums(%a: memref<9xi8>) -> (i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %none = arith.constant 0 : i8
  %r:3 = affine.for %i = 0 to 9 iter_args(%u = %zero, %s = %zero, %n = %zero) -> (i32, i32, i32) {
    %x = affine.load %a[%i] : memref<9xi8>
    %unsigned = arith.extui %x : i8 to i32
    %signed = arith.extsi %x : i8 to i32
    %u1 = arith.addi %u, %unsigned : i32
    %s1 = arith.addi %s, %signed : i32
    %negative = arith.cmpi slt, %x, %none : i8
    %more = arith.addi %n, %one : i32
    %n1 = arith.select %negative, %more, %n : i32
    affine.yield %u1, %s1, %n1 : i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}

// A loop that stays scalar keeps the last element in a register, and loads nothing when it does not run.
// CHECK-LABEL: @doubling
// CHECK: scf.for
// CHECK-NOT: llvm.load
// EXEC: @doubling(iota(0))
// EXEC: @doubling([3, 0, 0, 0]); $0 == [3, 6, 12, 24]
func.func @doubling(%a: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xi32>
  affine.for %i = 1 to %n {
    %x = affine.load %a[%i - 1] : memref<?xi32>
    %twice = arith.addi %x, %x : i32
    affine.store %twice, %a[%i] : memref<?xi32>
  }
  return
}
