// Types, attributes, aliases, locations and unknown ops.
#tile = affine_map<(i, j)[n] -> (i floordiv 4 - j * 2, 3 * (i + n) mod 8, -i, n ceildiv 2 - 1, -(i + j), i * n)>
#band = affine_set<(i)[n] : (i >= 0, i <= n - 1, i mod 2 == 1)>
#here = loc("kernel.c":3:7)
!row = vector<2x[4]xf16>
!pair = !llvm.struct<"pair", (i32, ptr<1>, array<2 x struct<packed (i8, f64)>>)>

module @outer attributes {demo.note = "caf\C3\A9 \"quoted\"\n", demo.unit} {
  func.func private @scalars(i0, i1, si7, ui128, index, bf16, tf32, f80, f128, f8E4M3FN, none, complex<f32>)
  func.func private @shapes(!row, vector<f32>, tensor<?x0x3xi8, "sparse">, tensor<*xf32>, memref<*xf32, 1>,
    memref<4x?xvector<2xi1>, strided<[?, -1], offset: ?>, #gpu.address_space<workgroup>>,
    memref<8xf32, affine_map<(i) -> (i * 2)>>, memref<8xf32, affine_map<(i) -> (i)>, 0>) -> tuple<i1, tuple<>>
  func.func private @"odd name"(!pair, !llvm.func<void (i32, ...)>, !llvm.struct<"hidden", opaque>, !llvm.token,
    vector<2x!llvm.ptr>, !demo.box<"a>b", [1]>) -> ((i32) -> i32)

  func.func nested @attributes(%a: i32 {demo.tag = 1 : i8} loc(#here)) -> (i32 {demo.tag}) attributes {
    integers = [1, -1 : i8, 255 : i8, 255 : ui8, 0x10 : index, true, 170141183460469231731687303715884105727 : i128],
    floats = [0.1, 0.1 : f32, -0.0 : f16, 1.0e21, 5.0e-324, 0x7FC00001 : f32, 0xFFF0000000000000 : f64, 1.5 : f80,
      0x7FFF0000000000000000000000000001 : f128, 1.5 : f8E4M3FN, 3.14159 : bf16],
    dense = [dense<[[1, 2, 3], [4, 5, -6]]> : tensor<2x3xi16>, dense<0.5> : !row, dense<> : tensor<0xi32>,
      dense<"0x0000803F000000C0"> : vector<2xf32>, dense<"0x0501"> : vector<9xi1>, dense<"0xFF"> : vector<9xi1>,
      dense<"0x0102"> : tensor<3xi16>, dense<[true, false]> : vector<2xi1>, dense<(1.0, 2.0)> : tensor<complex<f32>>,
      sparse<[[0], [2]], [1.0, 2.0]> : tensor<4xf32>, dense_resource<blob> : tensor<2xi32>],
    arrays = [array<i8>, array<i1: true, false>, array<f32: 1.5, -2.0>, array<i64: -9223372036854775808>],
    others = [unit, @outer::@scalars, "typed" : i32, (i32) -> (), {"a key" = {}}, #tile, #band, distinct[0]<"x">,
      #demo.thing<1 -> [2]> : i32, #demo<other "}">, loc(callsite(#here at "main.c":1:1))]
  } {
    %p:2, %q = "demo.source"() <{level = 3}> : () -> (i32, f32, i64) loc(#later)
    "demo.region"(%p#1) ({
    ^entry(%x: f32 loc(unknown)):
      "demo.jump"(%x)[^exit] : (f32) -> ()
    ^exit:
      "demo.end"() : () -> ()
    }, {}) {demo.flag} : (f32) -> ()
    %wide = builtin.unrealized_conversion_cast %p#0, %q : i32, i64 to i128
    %made = builtin.unrealized_conversion_cast to i32
    return %a : i32
  }

  module {
  }
}
#later = loc(fused[#here, "other.c":1:2])

{-#
  dialect_resources: {
    builtin: {
      blob: "0x040000000100000002000000"
    }
  }
#-}
