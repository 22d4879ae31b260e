llvm.func @triangle(%n: i64) -> i32 {
  %zero = llvm.mlir.constant(0 : index) : i64
  %one = llvm.mlir.constant(1 : index) : i64
  %none = llvm.mlir.constant(0 : i32) : i32
  llvm.br ^test(%zero, %none : i64, i32)
^test(%i: i64, %sum: i32):
  %more = llvm.icmp "slt" %i, %n : i64
  llvm.cond_br %more, ^body, ^done
^body:
  %narrow = llvm.trunc %i overflow<nsw> : i64 to i32
  %total = llvm.add %sum, %narrow : i32
  %next = llvm.add %i, %one overflow<nsw, nuw> : i64
  llvm.br ^test(%next, %total : i64, i32)
^done:
  llvm.return %sum : i32
}

llvm.func @choose(%k: i32, %x: f32) -> f32 {
  %root = llvm.intr.sqrt(%x) {fastmathFlags = #llvm.fastmath<nnan>} : (f32) -> f32
  %first = llvm.mlir.constant(0 : i32) : i32
  %two = llvm.mlir.constant(2 : i32) : i32
  %blank = llvm.mlir.poison : vector<4xf32>
  %lane = llvm.insertelement %root, %blank[%first : i32] : vector<4xf32>
  %all = llvm.shufflevector %lane, %blank [0, 0, 0, 0] : vector<4xf32>
  %start = llvm.mlir.constant(0.0 : f32) : f32
  %sum = "llvm.intr.vector.reduce.fadd"(%start, %all) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
  llvm.switch %k : i32, ^other [
    4: ^done(%sum : f32),
    -8: ^half
  ]
^half:
  %half = llvm.sdiv exact %k, %two : i32
  %float = llvm.sitofp %half : i32 to f32
  llvm.br ^done(%float : f32)
^other:
  %last = llvm.extractelement %all[%two : i32] : vector<4xf32>
  %negated = llvm.fneg %last : f32
  %isLess = llvm.fcmp "olt" %negated, %x : f32
  %least = llvm.select %isLess, %negated, %x : i1, f32
  llvm.br ^done(%least : f32)
^done(%result: f32):
  llvm.return %result : f32
}
