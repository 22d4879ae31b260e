// RUN: lower-indirect-calls
func.func private @first(%a: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %x = memref.load %a[%c0] : memref<?xi32>
  return %x : i32
}

func.func private @seven(%a: memref<?xi32>) -> i32 {
  %x = arith.constant 7 : i32
  return %x : i32
}

// CHECK-LABEL: @apply(%f: i32,
// CHECK: scf.index_switch
// CHECK: call @first
// CHECK: call @seven
func.func private @apply(%f: (memref<?xi32>) -> i32, %a: memref<?xi32>) -> i32 {
  %x = func.call_indirect %f(%a) : (memref<?xi32>) -> i32
  return %x : i32
}

// EXEC: @choose(true, [3]) == 3
// EXEC: @choose(false, [3]) == 7
func.func @choose(%which: i1, %a: memref<?xi32>) -> i32 {
  %first = func.constant @first : (memref<?xi32>) -> i32
  %seven = func.constant @seven : (memref<?xi32>) -> i32
  %f = arith.select %which, %first, %seven : (memref<?xi32>) -> i32
  %x = call @apply(%f, %a) : ((memref<?xi32>) -> i32, memref<?xi32>) -> i32
  return %x : i32
}
