// RUN: lower-memref,lower-index
// CHECK: llvm.mlir.global private constant @table
memref.global "private" constant @table : memref<2x2xindex> = dense<[[3, 1], [4, 1]]>

// CHECK-LABEL: @element(%a: !llvm.ptr, %a_extent0: i64, %i: i64, %j: i64)
// CHECK: arith.constant 8 : i64
// CHECK-NEXT: arith.muli %i, {{.*}} overflow<nsw>
// CHECK-NEXT: arith.addi {{.*}}, %j overflow<nsw>
// CHECK-NEXT: llvm.getelementptr inbounds %a[
// CHECK-NEXT: llvm.load {{.*}}alignment = 4{{.*}}lanebook.groups = array<i64: 7>
// EXEC: @element(iota(3, 8), 2, 5) == 21
func.func @element(%a: memref<?x8xf32>, %i: index, %j: index) -> f32 {
  %x = memref.load %a[%i, %j] {lanebook.groups = array<i64: 7>} : memref<?x8xf32>
  return %x : f32
}

// CHECK-LABEL: @extents(%fixed: !llvm.ptr {llvm.dereferenceable = 48 : i64}, %row: !llvm.ptr {lanebook.count_argument = 2 : i64, lanebook.element_size = 2 : i64}, %row_extent0: i64,
// EXEC: @extents(zeros(2, 3), zeros(5), 1) == 3, 5
func.func @extents(%fixed: memref<2x3xf64>, %row: memref<?xi16>, %dim: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %columns = memref.dim %fixed, %dim : memref<2x3xf64>
  %length = memref.dim %row, %c0 : memref<?xi16>
  return %columns, %length : index, index
}

// Descriptors pass through loops, selects, branches and results.
// CHECK-LABEL: @swap
// CHECK-NOT: {{memref\.|unrealized}}
// EXEC: @swap([1, 2], [3, 4, 5], 3, true) == [3, 4, 5]
// EXEC: @swap([1, 2], [3, 4, 5], 3, false) == [1, 2]
// EXEC: @swap([1, 2], [3, 4, 5], 2, true) == [1, 2]
func.func @swap(%a: memref<?xi32>, %b: memref<?xi32>, %times: index, %first: i1) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %p, %q = scf.for %i = %c0 to %times step %c1 iter_args(%x = %a, %y = %b) -> (memref<?xi32>, memref<?xi32>) {
    scf.yield %y, %x : memref<?xi32>, memref<?xi32>
  }
  %chosen = arith.select %first, %p, %q : memref<?xi32>
  cf.br ^done(%chosen : memref<?xi32>)
^done(%result: memref<?xi32>):
  return %result : memref<?xi32>
}

// EXEC: @copy_column(iota(3, 4), zeros(3), 2); $1 == [2, 6, 10]
func.func @copy_column(%a: memref<?x4xi32>, %out: memref<3xi32>, %j: index) {
  %column = memref.subview %a[0, %j] [3, 1] [1, 1] : memref<?x4xi32> to memref<3xi32, strided<[4], offset: ?>>
  memref.copy %column, %out : memref<3xi32, strided<[4], offset: ?>> to memref<3xi32>
  return
}

// EXEC: @reshapes(iota(4, 6)) == 15, 8, 23
func.func @reshapes(%a: memref<?x6xi32>) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c23 = arith.constant 23 : index
  %rows = memref.dim %a, %c0 : memref<?x6xi32>
  %cube = memref.expand_shape %a [[0], [1, 2]] output_shape [%rows, 2, 3] : memref<?x6xi32> into memref<?x2x3xi32>
  %x = memref.load %cube[%c2, %c1, %c0] : memref<?x2x3xi32>
  %turned = memref.transpose %a (i, j) -> (j, i) : memref<?x6xi32> to memref<6x?xi32, strided<[1, 6]>>
  %y = memref.load %turned[%c2, %c1] : memref<6x?xi32, strided<[1, 6]>>
  %flat = memref.collapse_shape %cube [[0, 1, 2]] : memref<?x2x3xi32> into memref<?xi32>
  %z = memref.load %flat[%c23] : memref<?xi32>
  return %x, %y, %z : i32, i32, i32
}

// The offset is no part of a signature, yet a callee that looks at it sees the right one.
// EXEC: @offset_in_callee(iota(8), 3) == 3, 1
func.func @offset_in_callee(%a: memref<8xi32>, %at: index) -> (index, i32) {
  %tail = memref.subview %a[%at] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1], offset: ?>>
  %r:2 = call @look_behind(%tail) : (memref<2xi32, strided<[1], offset: ?>>) -> (index, i32)
  return %r#0, %r#1 : index, i32
}

func.func private @look_behind(%view: memref<2xi32, strided<[1], offset: ?>>) -> (index, i32) {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %view
    : memref<2xi32, strided<[1], offset: ?>> -> memref<i32>, index, index, index
  %second = memref.reinterpret_cast %base to offset: [1], sizes: [], strides: []
    : memref<i32> to memref<i32, strided<[], offset: 1>>
  %x = memref.load %second[] : memref<i32, strided<[], offset: 1>>
  return %offset, %x : index, i32
}

// EXEC: @grow(9) == 4, 9
func.func @grow(%n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %table = memref.get_global @table : memref<2x2xindex>
  %flat = memref.collapse_shape %table [[0, 1]] : memref<2x2xindex> into memref<4xindex>
  %small = memref.alloc() {alignment = 64} : memref<4xindex>
  memref.copy %flat, %small : memref<4xindex> to memref<4xindex>
  %large = memref.realloc %small(%n) : memref<4xindex> to memref<?xindex>
  %x = memref.load %large[%c2] : memref<?xindex>
  %size = memref.dim %large, %c0 : memref<?xindex>
  memref.dealloc %large : memref<?xindex>
  return %x, %size : index, index
}

// EXEC: @atomics([5, -2], 3) == 5, -2; $0 == [3, 4]
func.func @atomics(%a: memref<2xi32>, %x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.atomic_rmw minu %x, %a[%c0] : (i32, memref<2xi32>) -> i32
  %second = memref.generic_atomic_rmw %a[%c1] : memref<2xi32> {
  ^bb0(%old: i32):
    %square = arith.muli %old, %old : i32
    memref.atomic_yield %square : i32
  }
  return %first, %second : i32, i32
}

// Together, the buffers would be far larger than any stack.
// EXEC: @scoped_buffers(2000, 8192) == 1999
func.func @scoped_buffers(%n: index, %size: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%before = %c0) -> index {
    %x = memref.alloca_scope -> index {
      %bytes = memref.alloca(%size) {alignment = 8} : memref<?xi8>
      %words = memref.view %bytes[%c0][] : memref<?xi8> to memref<2xindex>
      memref.store %i, %words[%c1] : memref<2xindex>
      %y = memref.load %words[%c1] : memref<2xindex>
      memref.alloca_scope.return %y : index
    }
    scf.yield %x : index
  }
  return %last : index
}
