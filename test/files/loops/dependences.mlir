// RUN: default --vf 4 --uf 2 --remarks
// CHECK: loop @add:{{\d+}} vectorized vf=4 uf=2 checks=1
// CHECK: loop @ripple:{{\d+}} scalar dependence
// CHECK: loop @lag_three:{{\d+}} vectorized vf=2 uf=2 checks=0
// CHECK: loop @store_first:{{\d+}} vectorized vf=4 uf=2 checks=0
// CHECK: loop @everything_wrong:{{\d+}} scalar call recurrence dependence

// A distance of 0 passes the check, 1 to 3 fail it, and 4 passes again.
// EXEC: @add(iota(21), $0)
// EXEC: @add(iota(21), $0[1:])
// EXEC: @add(iota(21), $0[3:])
// EXEC: @add(iota(21), $0[4:])
// EXEC: @add(iota(3), $0[1:]); $0 == [0, 1, 3]
func.func @add(%from: memref<?xi32>, %to: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %to, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %from[%i] : memref<?xi32>
    %y = memref.load %to[%i] : memref<?xi32>
    %s = arith.addi %x, %y : i32
    memref.store %s, %to[%i] : memref<?xi32>
  }
  return
}

// EXEC: @ripple(iota(20))
func.func @ripple(%a: memref<20xi32>) {
  affine.for %i = 1 to 20 {
    %x = affine.load %a[%i - 1] : memref<20xi32>
    %y = affine.load %a[%i] : memref<20xi32>
    %s = arith.muli %x, %y : i32
    affine.store %s, %a[%i] : memref<20xi32>
  }
  return
}

// EXEC: @lag_three(iota(24))
func.func @lag_three(%a: memref<24xi32>) {
  affine.for %i = 3 to 24 {
    %x = affine.load %a[%i - 3] : memref<24xi32>
    %s = arith.addi %x, %x : i32
    affine.store %s, %a[%i] : memref<24xi32>
  }
  return
}

// The second statement feeds the first one of the next iteration, so it must run first.
// EXEC: @store_first(zeros(2, 20))
func.func @store_first(%m: memref<2x20xi32>) {
  affine.for %i = 1 to 20 {
    %x = affine.load %m[1, %i - 1] : memref<2x20xi32>
    affine.store %x, %m[0, %i] : memref<2x20xi32>
    %k = arith.index_cast %i : index to i32
    affine.store %k, %m[1, %i] : memref<2x20xi32>
  }
  return
}

func.func private @log(i32)

func.func private @everything_wrong(%a: memref<20xi32>, %seed: i32) -> i32 {
  %h = affine.for %i = 1 to 20 iter_args(%hash = %seed) -> i32 {
    %x = affine.load %a[%i - 1] : memref<20xi32>
    affine.store %x, %a[%i] : memref<20xi32>
    func.call @log(%x) : (i32) -> ()
    %square = arith.muli %hash, %hash : i32
    %next = arith.addi %square, %x : i32
    affine.yield %next : i32
  }
  return %h : i32
}
