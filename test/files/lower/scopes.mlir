// RUN: inline,resolve-scopes
// CHECK-NOT: {{lanebook.ivdep|execute_region}}
func.func private @lanebook.ivdep.begin()
func.func private @lanebook.ivdep.end()
func.func private @opaque(memref<?xf32>)

// Only the tagged access joins, and the group goes to the innermost loop that honours scopes.
// CHECK-LABEL: @on_access
// CHECK: memref.load %a[%j] : memref
// CHECK-NEXT: memref.store {{.*}}{lanebook.groups = array<i64: 0>}
// CHECK-NEXT: }{{$}}
// CHECK-NEXT: } {{.*}}lanebook.parallel_groups = array<i64: 0>
// CHECK-NEXT: } {lanebook.simd}
// EXEC: @on_access(iota(2), zeros(2)); $1 == [1, 1]
func.func @on_access(%a: memref<?xf32>, %d: memref<?xf32>) {
  affine.for %once = 0 to 1 {
    affine.for %i = 0 to 2 {
      affine.for %j = 0 to 2 {
        %x = memref.load %a[%j] : memref<?xf32>
        memref.store %x, %d[%i] {lanebook.ivdep} : memref<?xf32>
      }
    } {lanebook.simd}
  } {lanebook.simd}
  return
}

// CHECK-LABEL: @on_region_and_call
// CHECK: memref.load {{.*}}{lanebook.groups = array<i64: 1>}
// CHECK-NEXT: memref.store %x, %d[%i] : memref
// CHECK-NEXT: call @opaque{{.*}}{lanebook.groups = array<i64: 1>}
// CHECK-NEXT: lanebook.parallel_groups = array<i64: 1>
// CHECK-NOT: {{lanebook.ivdep|execute_region}}
func.func @on_region_and_call(%a: memref<?xf32>, %d: memref<?xf32>) {
  affine.for %i = 0 to 4 {
    %x = scf.execute_region -> f32 {
      %x = memref.load %a[%i] : memref<?xf32>
      scf.yield %x : f32
    } {lanebook.ivdep}
    memref.store %x, %d[%i] : memref<?xf32>
    func.call @opaque(%d) {lanebook.ivdep} : (memref<?xf32>) -> ()
  } {lanebook.simd}
  return
}

// A scope on the loop covers all of it but an iteration's own buffer, and permits no reordering of floats.
// CHECK-LABEL: @on_loop
// CHECK: memref.load %a{{.*}}{lanebook.groups = array<i64: 2>}
// CHECK-NEXT: memref.store %x, %own[] : memref
// CHECK-NEXT: } {lanebook.parallel_groups = array<i64: 2>}
func.func @on_loop(%a: memref<?xf32>) {
  affine.for %i = 0 to 4 {
    %own = memref.alloca() : memref<f32>
    %x = memref.load %a[%i] : memref<?xf32>
    memref.store %x, %own[] : memref<f32>
  } {lanebook.ivdep}
  return
}

// CHECK-LABEL: @nested_markers
// CHECK: memref.load {{.*}}{lanebook.groups = array<i64: 3>}
// CHECK-NEXT: memref.store {{.*}}{lanebook.groups = array<i64: 3>}
// CHECK-NEXT: memref.store %x, %a[%i] : memref
// CHECK-NOT: lanebook.ivdep
// EXEC: @nested_markers(iota(4), zeros(4)); $1 == iota(4)
func.func @nested_markers(%a: memref<?xf32>, %d: memref<?xf32>) {
  affine.for %i = 0 to 4 {
    func.call @lanebook.ivdep.begin() : () -> ()
    %x = func.call @scoped_read(%a, %i) : (memref<?xf32>, index) -> f32
    memref.store %x, %d[%i] : memref<?xf32>
    func.call @lanebook.ivdep.end() : () -> ()
    memref.store %x, %a[%i] : memref<?xf32>
  } {lanebook.simd}
  return
}

// It makes sense only once it is inlined, so only running it by itself is an error.
// REFUSE: @scoped_read scopes.mlir:79:3: error: this ivdep scope is not in a loop that honours scopes
func.func @scoped_read(%a: memref<?xf32>, %i: index) -> f32 {
  func.call @lanebook.ivdep.begin() : () -> ()
  %x = memref.load %a[%i] : memref<?xf32>
  func.call @lanebook.ivdep.end() : () -> ()
  return %x : f32
}

// REFUSE: @plain_loop scopes.mlir:88:10: error: this ivdep scope is not in a loop that honours scopes
func.func @plain_loop(%a: memref<?xf32>) {
  affine.for %i = 0 to 4 {
    %x = memref.load %a[%i] {lanebook.ivdep} : memref<?xf32>
  }
  return
}

// REFUSE: @never_ended scopes.mlir:96:5: error: this ivdep marker is unbalanced
func.func @never_ended() {
  affine.for %i = 0 to 4 {
    func.call @lanebook.ivdep.begin() : () -> ()
  } {lanebook.simd}
  return
}

// REFUSE: @ended_on_one_path scopes.mlir:104:5: error: this ivdep marker is unbalanced
func.func @ended_on_one_path(%c: i1) {
  affine.for %i = 0 to 4 {
    func.call @lanebook.ivdep.begin() : () -> ()
    scf.if %c {
      func.call @lanebook.ivdep.end() : () -> ()
    }
  } {lanebook.simd}
  return
}

// REFUSE: @never_begun scopes.mlir:115:5: error: this ivdep end marker has no begin marker
func.func @never_begun() {
  affine.for %i = 0 to 4 {
    func.call @lanebook.ivdep.end() : () -> ()
  } {lanebook.simd}
  return
}
