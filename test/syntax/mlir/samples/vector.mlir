func.func @lanes(%x: f32, %n: index, %wide: vector<[8]xf32>) {
  %v = vector.from_elements %x, %x, %x, %x : vector<4xf32>
  %parts:4 = vector.to_elements %v : vector<4xf32>
  %m = vector.broadcast %v : vector<4xf32> to vector<2x4xf32>
  %cell = vector.broadcast %parts#3 : f32 to vector<f32>
  %only = vector.extract %cell[] : f32 from vector<f32>
  %lane = vector.extract %m[1, %n] : f32 from vector<2x4xf32>
  %with = vector.insert %v, %m[-1] : vector<4xf32> into vector<2x4xf32>
  %picked = vector.shuffle %v, %v [7, -1, 0] : vector<4xf32>, vector<4xf32>
  %zipped = vector.interleave %v, %v : vector<4xf32> -> vector<8xf32>
  %even, %odd = vector.deinterleave %zipped : vector<8xf32> -> vector<4xf32>
  %flat = vector.shape_cast %with : vector<2x4xf32> to vector<8xf32>
  %bits = vector.bitcast %m : vector<2x4xf32> to vector<2x2xi64>
  %turned = vector.transpose %m, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %window = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  %patched = vector.insert_strided_slice %window, %m {offsets = [1, 2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
  %run = vector.scalable.extract %wide[4] : vector<4xf32> from vector<[8]xf32>
  %back = vector.scalable.insert %run, %wide[0] : vector<4xf32> into vector<[8]xf32>
  %scale = vector.vscale
  %steps = vector.step : vector<[4]xindex>
  vector.print %steps : vector<[4]xindex>
  vector.print %lane : f32 punctuation <comma>
  vector.print str "done\n"
  vector.print punctuation <newline>
  %last = vector.vscale
  return
}

#product = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
  iterator_types = ["parallel", "reduction"],
  kind = #vector.kind<maxnumf>
}

func.func @math(%v: vector<4xf32>, %x: f32, %mask: vector<4xi1>) {
  %fused = vector.fma %v, %v, %v : vector<4xf32>
  %sum = vector.reduction <add>, %v, %x fastmath<reassoc, nnan> : vector<4xf32> into f32
  %any = vector.reduction <or>, %mask : vector<4xi1> into i1
  %m = vector.outerproduct %v, %v : vector<4xf32>, vector<4xf32>
  %scaled = vector.outerproduct %v, %x, %v {kind = #vector.kind<mul>} : vector<4xf32>, f32
  %rows = vector.multi_reduction <mul>, %m, %v [1] : vector<4x4xf32> to vector<4xf32>
  %running:2 = vector.scan <add>, %m, %v {inclusive = false, reduction_dim = 1} : vector<4x4xf32>, vector<4xf32>
  %image = vector.contract #product %m, %v, %rows : vector<4x4xf32>, vector<4xf32> into vector<4xf32>
  %some = vector.mask %mask { vector.reduction <minimumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

func.func @memory(%m: memref<?x?xf32>, %block: memref<2x4xf32>, %t: tensor<8xf32>, %i: index, %x: f32, %at: vector<4xi32>) {
  %mask = vector.create_mask %i : vector<4xi1>
  %corner = vector.constant_mask [1, 2] : vector<2x4xi1>
  %v = vector.load %m[%i, %i] {alignment = 16} : memref<?x?xf32>, vector<4xf32>
  vector.store %v, %m[%i, %i] {nontemporal = true} : memref<?x?xf32>, vector<4xf32>
  %some = vector.maskedload %m[%i, %i], %mask, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i, %i], %mask, %some : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
  %spread = vector.expandload %m[%i, %i], %mask, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i, %i], %mask, %spread : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
  %found = vector.gather %t[%i] [%at], %mask, %v : tensor<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%i, %i] [%at], %mask, %found : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %new = vector.scatter %t[%i] [%at], %mask, %found : tensor<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<8xf32>
  %tile = vector.transfer_read %m[%i, %i], %x, %corner {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<?x?xf32>, vector<4x2xf32>
  %same = vector.transfer_read %m[%i, %i], %x {in_bounds = [true], permutation_map = affine_map<(i, j) -> (0)>}
    : memref<?x?xf32>, vector<4xf32>
  %newer = vector.transfer_write %same, %new[%i], %mask : vector<4xf32>, tensor<8xf32>
  vector.mask %mask { vector.transfer_write %v, %m[%i, %i] : vector<4xf32>, memref<?x?xf32> } : vector<4xi1>
  %rest = vector.mask %mask, %v {
    %read = vector.transfer_read %m[%i, %i], %x : memref<?x?xf32>, vector<4xf32>
    vector.yield %read : vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  %cell = memref.alloca() : memref<f32>
  %one = vector.transfer_read %cell[], %x {permutation_map = affine_map<() -> (0)>} : memref<f32>, vector<1xf32>
  %whole = vector.type_cast %block : memref<2x4xf32> to memref<vector<2x4xf32>>
  return
}
