memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]> {alignment = 16}
memref.global @scratch : memref<8xf32> = uninitialized
memref.global "private" @elsewhere : memref<f64>

func.func @memory(%n: index, %x: f32, %tag: memref<1xi32>) -> f32 {
  %heap = memref.alloc(%n) {alignment = 64} : memref<?xf32>
  %skewed = memref.alloc()[%n] : memref<4xf32, strided<[2], offset: ?>>
  %grown = memref.realloc %heap(%n) : memref<?xf32> to memref<?xf32>
  %fixed = memref.realloc %grown : memref<?xf32> to memref<8xf32>
  %global = memref.get_global @scratch : memref<8xf32>
  memref.copy %fixed, %global : memref<8xf32> to memref<8xf32>
  memref.prefetch %global[%n], read, locality<3>, data : memref<8xf32>
  %loaded = memref.alloca_scope -> f32 {
    %cell = memref.alloca() : memref<f32>
    memref.store %x, %cell[] {nontemporal = true} : memref<f32>
    %v = memref.load %cell[] {alignment = 4} : memref<f32>
    memref.alloca_scope.return %v : f32
  }
  %old = memref.atomic_rmw minnumf %loaded, %global[%n] : (f32, memref<8xf32>) -> f32
  %older = memref.generic_atomic_rmw %global[%n] : memref<8xf32> {
  ^bb0(%current: f32):
    memref.atomic_yield %old : f32
  }
  %near = memref.memory_space_cast %fixed : memref<8xf32> to memref<8xf32, 3>
  memref.dma_start %global[%n], %near[%n], %n, %tag[%n], %n, %n : memref<8xf32>, memref<8xf32, 3>, memref<1xi32>
  memref.dma_wait %tag[%n], %n : memref<1xi32>
  memref.dealloc %fixed : memref<8xf32>
  return %older : f32
}

func.func @views(%m: memref<8x16xf32>, %bytes: memref<?xi8>, %shape: memref<2xindex>, %n: index) {
  %any = memref.cast %m : memref<8x16xf32> to memref<*xf32>
  %rank = memref.rank %any : memref<*xf32>
  %size = memref.dim %any, %rank : memref<*xf32>
  %column = memref.subview %m[2, %n] [3, 1] [2, 1] : memref<8x16xf32> to memref<3xf32, strided<[32], offset: ?>>
  %base, %offset, %rows, %stride = memref.extract_strided_metadata %column
    : memref<3xf32, strided<[32], offset: ?>> -> memref<f32>, index, index, index
  %again = memref.reinterpret_cast %base to offset: [%offset], sizes: [3], strides: [%stride]
    : memref<f32> to memref<3xf32, strided<[?], offset: ?>>
  %typed = memref.view %bytes[%n][%size] : memref<?xi8> to memref<?x2xf64>
  %reshaped = memref.reshape %m(%shape) : (memref<8x16xf32>, memref<2xindex>) -> memref<?x?xf32>
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<8x16xf32> to memref<16x8xf32, strided<[1, 16]>>
  %flat = memref.collapse_shape %reshaped [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %split = memref.expand_shape %flat [[0, 1]] output_shape [%n, 4] : memref<?xf32> into memref<?x4xf32>
  %aligned = memref.assume_alignment %m, 32 : memref<8x16xf32>
  %apart:2 = memref.distinct_objects %aligned, %typed : memref<8x16xf32>, memref<?x2xf64>
  %address = memref.extract_aligned_pointer_as_index %apart#1 : memref<?x2xf64> -> index
  return
}
