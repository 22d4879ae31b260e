// RUN: lower-print,lower-memref
// CHECK-NOT: {{vector.print|cf.assert}}
func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI64(memref<*xi64>)
func.func private @printMemref1dF32(memref<?xf32>) attributes {llvm.emit_c_interface}
memref.global "private" @cube : memref<2x2x2xf32> = dense<[[[0.0, 1.0], [2.0, 3.5]], [[4.0, 5.0], [6.0, 1.0e9]]]>
memref.global "private" @answer : memref<i64> = dense<-42>

// EXEC: @numbers(); prints "1\n-1, 18446744073709551615\n0.0999756\nrows: ( ( 255, 2 ), ( 3, 4 ) )\n( 2.5 )\n"
func.func @numbers() {
  %true = arith.constant true
  %byte = arith.constant -1 : i8
  %index = arith.constant -1 : index
  %half = arith.constant 0.1 : f16
  %bytes = arith.constant dense<[[-1, 2], [3, 4]]> : vector<2x2xi8>
  %unsigned = vector.bitcast %bytes : vector<2x2xi8> to vector<2x2xui8>
  %point = arith.constant dense<2.5> : vector<f64>
  vector.print %true : i1
  vector.print %byte : i8 punctuation <comma>
  vector.print %index : index
  vector.print %half : f16
  vector.print str "rows: "
  vector.print %unsigned : vector<2x2xui8>
  vector.print %point : vector<f64>
  return
}

// EXEC: @arrays(); prints "Unranked Memref base@ = 0x0 rank = 3 offset = 0 sizes = [2, 2, 2] strides = [4, 2, 1] data = \n[[[0,    1], \n  [2,    3.5]], \n [[4,    5], \n  [6,    1e+09]]]\nUnranked Memref base@ = 0x0 rank = 2 offset = 1 sizes = [2, 1] strides = [4, 2] data = \n[[1], \n [5]]\nMemref base@ = 0x0 rank = 1 offset = 0 sizes = [3] strides = [1] data = \n[0,  1,  2]\nUnranked Memref base@ = 0x0 rank = 0 offset = 0 sizes = [] strides = [] data = \n[-42]\n"
func.func @arrays() {
  %cube = memref.get_global @cube : memref<2x2x2xf32>
  %whole = memref.cast %cube : memref<2x2x2xf32> to memref<*xf32>
  call @printMemrefF32(%whole) : (memref<*xf32>) -> ()
  %face = memref.subview %cube[0, 0, 1] [2, 1, 1] [1, 1, 1] : memref<2x2x2xf32> to memref<2x1xf32, strided<[4, 2], offset: 1>>
  %part = memref.cast %face : memref<2x1xf32, strided<[4, 2], offset: 1>> to memref<*xf32>
  call @printMemrefF32(%part) : (memref<*xf32>) -> ()
  %row = memref.reinterpret_cast %cube to offset: [0], sizes: [3], strides: [1] : memref<2x2x2xf32> to memref<3xf32>
  %ranked = memref.cast %row : memref<3xf32> to memref<?xf32>
  call @printMemref1dF32(%ranked) : (memref<?xf32>) -> ()
  %answer = memref.get_global @answer : memref<i64>
  %scalar = memref.cast %answer : memref<i64> to memref<*xi64>
  call @printMemrefI64(%scalar) : (memref<*xi64>) -> ()
  return
}

// EXEC: @checked(true)
// EXEC: @checked(false); traps "must hold"
func.func @checked(%ok: i1) {
  cf.assert %ok, "must hold"
  return
}
