// RUN: default --remarks
// An op without a lowering stops only the functions that need it, and their loops still get verdicts.
// CHECK: loop @unknown_op:
// CHECK: loop @tensors:

// CHECK-LABEL: func.func @unknown_op(%a: !llvm.ptr
// CHECK: unrealized_conversion_cast {{.*}} to memref<?xf32>
// CHECK: "acme.launch"
// REFUSE: @unknown_op leftovers.mlir:14:5: error: 'acme.launch' in @unknown_op cannot be lowered for wasm
func.func @unknown_op(%a: memref<?xf32>, %n: index, %v: vector<2x2xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    "acme.launch"(%a, %i, %v) : (memref<?xf32>, index, vector<2x2xindex>) -> ()
  }
  return
}

// REFUSE: @tensors there is no lowering for it on tensor<8xindex>
func.func @tensors(%t: tensor<8xindex>) -> index {
  %c0 = arith.constant 0 : index
  %sum = affine.for %i = 0 to 8 iter_args(%partial = %c0) -> index {
    %x = tensor.extract %t[%i] : tensor<8xindex>
    %next = arith.addi %partial, %x : index
    affine.yield %next : index
  }
  return %sum : index
}

// EXEC: @scalable(iota(12), 1) == 36
func.func @scalable(%a: memref<?xf32>, %at: index) -> f32 {
  %v = vector.load %a[%at] : memref<?xf32>, vector<[4]xf32>
  %sum = vector.reduction <add>, %v : vector<[4]xf32> into f32
  return %sum : f32
}

// EXEC: @plain(2) == 4
func.func @plain(%x: index) -> index {
  %y = arith.addi %x, %x : index
  return %y : index
}

// REFUSE: @half_to_tiny 'arith.truncf' cannot be lowered for wasm: there is no lowering for it on f8E5M2
func.func @half_to_tiny(%x: f16) -> f8E5M2 {
  %y = arith.truncf %x : f16 to f8E5M2
  return %y : f8E5M2
}
