func.func @loops(%m: memref<?x?xf32>, %cell: memref<f32>, %n: index, %x: f32) -> f32 {
  %sum = affine.for %i = max affine_map<()[n] -> (0, n - 8)>()[%n] to %n step 2 iter_args(%acc = %x) -> f32 {
    %half = affine.apply affine_map<(i)[n] -> ((i + n) floordiv 2)>(%i)[%n]
    affine.for %j = affine_map<(i) -> (i)>(%i) to min affine_map<(i) -> (i + 4, 100)>(%i) {
      %v = affine.load %m[%j - %i * 3, symbol(%n) - 1] : memref<?x?xf32>
      affine.store %v, %cell[] {demo.tag} : memref<f32>
      %lanes = affine.vector_load %m[%half, %j mod 4] : memref<?x?xf32>, vector<4xf32>
      affine.vector_store %lanes, %m[0, %j] : memref<?x?xf32>, vector<4xf32>
      affine.prefetch %m[%i + 1, %j], write, locality<2>, instr : memref<?x?xf32>
    }
    %kept = affine.if affine_set<(i)[n] : (n - i >= 1, i == 2)>(%i)[%n] -> f32 {
      affine.yield %acc : f32
    } else {
      affine.yield %x : f32
    }
    affine.yield %kept : f32
  }
  affine.for %i = -4 to 4 {
    affine.if affine_set<(i) : (i >= 0)>(%i) {
    }
  }
  %top = affine.parallel (%i, %j) = (0, max(symbol(%n), 1)) to (min(%n, 8), 16) step (1, 4) reduce ("maximumf") -> f32 {
    affine.yield %sum : f32
  }
  affine.parallel () = () to () {
  }
  return %top : f32
}

func.func @indices(%m: memref<?x?xf32>, %fast: memref<64xf32, 1>, %tag: memref<1xi32>, %n: index) -> index {
  %least = affine.min affine_map<(i) -> (i, 4)>(%n)
  %most = affine.max affine_map<()[n] -> (n, 4)>()[%least]
  %row, %column = affine.delinearize_index %most into (%n, 8) : index, index
  %v = affine.load %m[%row, %column] : memref<?x?xf32>
  %swapped = "affine.load"(%m, %row, %column) <{map = affine_map<(i, j) -> (j, i)>}> : (memref<?x?xf32>, index, index) -> f32
  %flat = affine.linearize_index disjoint [%row, %column] by (8) : index
  %again = affine.linearize_index [%row, %flat] by (%n, 8) : index
  affine.dma_start %m[%n, 0], %fast[%n + 1], %tag[0], %n, %least, %most : memref<?x?xf32>, memref<64xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return %again : index
}
