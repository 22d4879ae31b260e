import { test } from "uvu";
import * as assert from "uvu/assert";
import { Interpreter } from "../../src/backends/interpreter/index.js";
import { OutOfSteps } from "../../src/backends/interpreter/machine.js";
import { i32 } from "../../src/ir/types.js";
import { createArray, readElements } from "../../src/runtime/arrays.js";
import { Trap } from "../../src/runtime/program.js";
import { parseLlvm } from "../../src/syntax/llvm/index.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";

const numbers = [0, 1, 2, 3, 4].map((number) => `%c${number} = arith.constant ${number} : index`).join(" ");

/** The body starts on line 2, and may use the indices `%c0` to `%c4`. */
function mlir(signature, body, options) {
  return new Interpreter(parseMlir({ name: "t", text: `func.func @f${signature} { ${numbers}\n${body}\n}` }), options);
}

const llvm = (text, options) => new Interpreter(parseLlvm({ name: "t", text }), options);
const iota = (...shape) => createArray(i32, shape, (position) => BigInt(position));
const integers = (array) => readElements(array).map(Number);

function traps(program, args, ...patterns) {
  try {
    program.call("f", args);
  } catch (error) {
    assert.instance(error, Trap, error.stack);
    for (const pattern of patterns) assert.match(error.message, pattern);
    return error;
  }
  assert.unreachable("it should have trapped");
}

test("an access out of bounds names the op and the iteration of each loop", () => {
  const program = mlir(
    "(%m: memref<?x?xi32>)",
    `scf.for %i = %c1 to %c3 step %c1 {
    affine.for %j = 0 to 9 step 2 {
      %v = memref.load %m[%i, %j] : memref<?x?xi32>
    }
  }
  return`,
  );
  traps(
    program,
    [iota(3, 3)],
    "t:4:12: error: 'memref.load' in iteration 2: index 4 is out of bounds for dimension 1, of size 3",
    /t:3:5: note: in iteration 2 of this loop \(%j = 4\)/,
    /t:2:1: note: in iteration 0 of this loop \(%i = 1\)/,
  );
});

test("poison stays in its lane, and is traced to its source when it is used", () => {
  const lane = (position) =>
    mlir(
      "(%v: vector<2xi32>) -> i32",
      `%sum = arith.addi %v, %v overflow<nsw> : vector<2xi32>
    %r = vector.extract %sum[${position}] : i32 from vector<2xi32>
    %nonzero = arith.cmpi ne, %r, %r : i32
    scf.if %nonzero { }
    return %r : i32`,
    );
  assert.equal(lane(0).call("f", [[21n, 2n ** 30n]]), [42n]);
  traps(
    lane(1),
    [[21n, 2n ** 30n]],
    "'scf.if': the condition is poison",
    "t:2:8: note: the poison comes from this 'arith.addi'",
  );
});

test("poison may not reach the host", () => {
  traps(mlir("() -> i32", "%p = ub.poison : i32 return %p : i32"), [], "a result of @f is poison");
  const store = "%p = ub.poison : i32 memref.store %p, %m[%c1] : memref<2xi32> return";
  traps(mlir("(%m: memref<2xi32>)", store), [iota(2)], "leaves poison in argument 1, at byte 4");
  const print = "%m = memref.alloc() : memref<i32> %v = memref.load %m[] : memref<i32> vector.print %v : i32 return";
  traps(mlir("()", print), [], "the printed value is poison");
});

test("poison in memory is per byte, and memcpy carries it", () => {
  const byte = (offset) =>
    llvm(`define i8 @f() {
    %a = alloca i32
    %b = alloca i32
    store <2 x i16> <i16 7, i16 poison>, ptr %a
    call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 4, i1 false)
    %p = getelementptr i8, ptr %b, i64 ${offset}
    %v = load i8, ptr %p
    ret i8 %v
  }`);
  assert.equal(byte(0).call("f", []), [7n]);
  traps(byte(2), [], "poison");
});

test("memory faults are told apart", () => {
  const faults = [
    ["call void @free(ptr %p)\n%v = load i8, ptr %p", "use after free of a heap block from line 4"],
    ["call void @free(ptr %p)\ncall void @free(ptr %p)", "twice"],
    ["call void @free(ptr %s)", "frees a stack slot"],
    [
      "%q = getelementptr i8, ptr %p, i64 6\nstore i32 0, ptr %q, align 1",
      "writes 4 bytes at offset 6 of a heap block",
    ],
    [
      "%q = getelementptr inbounds i8, ptr %p, i64 9\n%r = getelementptr i8, ptr %q, i64 -9\nstore i8 0, ptr %r",
      "the address is poison",
    ],
    ["%q = getelementptr i8, ptr %p, i64 1\n%v = load i16, ptr %q", "not aligned to 2 bytes"],
    ["%v = load i8, ptr null", "null pointer"],
    ["store i8 1, ptr @k", "writes to @k, which is constant"],
    // The address is that of the stack slot, but the pointer belongs to the heap block.
    [
      "%x = ptrtoint ptr %p to i64\n%y = ptrtoint ptr %s to i64\n%d = sub i64 %y, %x\n%q = getelementptr i8, ptr %p, i64 %d\nstore i8 0, ptr %q",
      "out of bounds",
    ],
    ["%z = ptrtoint ptr null to i64\n%v = sdiv i64 1, %z", "division by zero"],
  ];
  for (const [body, message] of faults) {
    const declarations = "declare ptr @malloc(i64) declare void @free(ptr)\n@k = constant i8 0";
    traps(
      llvm(`${declarations}\ndefine void @f() {\n%p = call ptr @malloc(i64 8)\n%s = alloca i64\n${body}\nret void\n}`),
      [],
      message,
    );
  }
});

test("pointers survive memory, integers and initializers", () => {
  const program = llvm(`@cells = global [2 x i32] [i32 5, i32 6]
    @table = constant { ptr, ptr } { ptr @twice, ptr getelementptr (i32, ptr @cells, i64 1) }
    define i32 @twice(i32 %x) {
      %r = shl i32 %x, 1
      ret i32 %r
    }
    define i32 @f() {
      %pair = load { ptr, ptr }, ptr @table
      %fn = extractvalue { ptr, ptr } %pair, 0
      %cell = extractvalue { ptr, ptr } %pair, 1
      %address = ptrtoint ptr %cell to i64
      %again = inttoptr i64 %address to ptr
      %v = load i32, ptr %again
      %r = call i32 %fn(i32 %v)
      ret i32 %r
    }`);
  assert.equal(program.call("f", []), [12n]);
});

test("a lane that is masked off touches nothing", () => {
  const program = llvm(`define <4 x i32> @f(ptr %p, <4 x i1> %mask) {
    %v = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %mask, <4 x i32> splat (i32 9))
    call void @llvm.masked.compressstore.v4i32(<4 x i32> %v, ptr %p, <4 x i1> %mask)
    ret <4 x i32> %v
  }`);
  const array = iota(3);
  assert.equal(program.call("f", [array, [0n, 1n, 1n, 0n]]), [[9n, 1n, 2n, 9n]]);
  assert.equal(integers(array), [1, 2, 2]);
  traps(program, [array, [0n, 0n, 0n, 1n]], "reads 4 bytes at offset 12");
});

test("a structured GEP has no end pointer, and does not run into the next row", () => {
  const program = llvm(`declare ptr @llvm.structured.gep.p0(ptr, ...)
    define i32 @f(ptr %p, i32 %j) {
      %q = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([2 x [3 x i32]]) %p, i32 0, i32 %j)
      %v = load i32, ptr %q
      ret i32 %v
    }`);
  assert.equal(program.call("f", [iota(6), 2n]), [2n]);
  traps(program, [iota(6), 3n], "the address is poison");
});

test("views share memory, and a memref result is copied out", () => {
  const strided = "memref<2xi32, strided<[8], offset: 1>>";
  const program = mlir(
    `(%m: memref<12xi32>) -> ${strided}`,
    `
    %rows = memref.expand_shape %m [[0, 1]] output_shape [3, 4] : memref<12xi32> into memref<3x4xi32>
    %column = memref.subview %rows[0, 1] [2, 1] [2, 1] : memref<3x4xi32> to ${strided}
    %ten = arith.constant 10 : i32
    %old = memref.atomic_rmw muli %ten, %column[%c1] : (i32, ${strided}) -> i32
    return %column : ${strided}`,
  );
  const array = iota(12);
  assert.equal(integers(program.call("f", [array])[0]), [1, 90]);
  assert.is(integers(array)[9], 90);
});

test("parallel loops reduce, and forall fills its shared outputs", () => {
  const program = mlir(
    "(%t: tensor<4xi32>) -> (index, i64, tensor<4xi32>)",
    `
    %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %c4) step (%c1, %c2) init (%c4) -> index {
      %p = arith.muli %i, %j : index
      scf.reduce(%p : index) { ^bb0(%x: index, %y: index): %s = arith.addi %x, %y : index scf.reduce.return %s : index }
    }
    %total = affine.parallel (%i) = (0) to (7) reduce ("addi") -> i64 {
      %v = affine.apply affine_map<(d0) -> ((d0 - 9) mod 4 + (d0 - 9) floordiv 4)>(%i)
      %w = arith.index_cast %v : index to i64
      affine.yield %w : i64
    }
    %out = scf.forall (%i) in (3) shared_outs(%o = %t) -> tensor<4xi32> {
      %from = arith.subi %c3, %i : index
      %s = tensor.extract_slice %t[%from] [1] [1] : tensor<4xi32> to tensor<1xi32>
      scf.forall.in_parallel { tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into tensor<4xi32> }
    }
    return %sum, %total, %out : index, i64, tensor<4xi32>`,
  );
  const [sum, total, out] = program.call("f", [iota(4)]);
  assert.equal([sum, total, integers(out)], [16n, -3n, [3, 2, 1, 3]]);
});

test("a promise is broken only between two scoped accesses of different iterations", () => {
  const shift = (onLoad, onStore, onLoop) =>
    mlir(
      "(%d: memref<?xi32>, %a: memref<?xi32>)",
      `scf.for %i = %c0 to %c3 step %c1 {
      %v = memref.load %a[%i] ${onLoad} : memref<?xi32>
      memref.store %v, %d[%i] ${onStore} : memref<?xi32>
    } ${onLoop}
    return`,
    );
  const array = iota(4);
  const ahead = { ...array, byteOffset: 4, shape: [3] };
  const scoped = "{lanebook.ivdep}";
  const message =
    "t:3:12: error: 'memref.load' in iteration 1: broken ivdep promise: iteration 1 reads memory that iteration 0 writes";
  traps(
    shift(scoped, scoped, "{lanebook.simd}"),
    [ahead, array],
    message,
    "t:4:7: note: this 'memref.store' writes it in iteration 0",
  );
  traps(shift("", "", scoped), [ahead, array], message);
  assert.equal(shift("", "", scoped).call("f", [array, array]), []);
  assert.equal(shift("", scoped, "{lanebook.simd}").call("f", [ahead, array]), []);
});

test("a loop in a CFG keeps its promise through a scoped call", () => {
  const program = llvm(`define void @set(ptr %p) {
      store i32 1, ptr %p
      ret void
    }
    define void @f(ptr %p, i64 %stride) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 0, %entry ], [ %next, %loop ]
      %at = mul i64 %i, %stride
      %q = getelementptr i32, ptr %p, i64 %at
      call void @set(ptr %q), !llvm.access.group !2
      %next = add i64 %i, 1
      %more = icmp ult i64 %next, 3
      br i1 %more, label %loop, label %done, !llvm.loop !0
    done:
      ret void
    }
    !0 = distinct !{!0, !1}
    !1 = !{!"llvm.loop.parallel_accesses", !2}
    !2 = distinct !{}`);
  assert.equal(program.call("f", [iota(3), 1n]), []);
  traps(
    program,
    [iota(3), 0n],
    "iteration 1 writes memory that iteration 0 writes",
    /t:12:\d+: note: called from here/,
  );
});

test("iterations of a parallel loop may not race", () => {
  const body = "scf.forall (%i) in (2) { memref.store %x, %m[%c0] : memref<1xi32> } return";
  traps(mlir("(%m: memref<1xi32>, %x: i32)", body), [iota(1), 0n], "data race");
});

test("endless recursion and endless loops are traps, and the program can run again", () => {
  const recursive = mlir("(%go: i1)", "scf.if %go { func.call @f(%go) : (i1) -> () } return");
  traps(recursive, [1n], /t:2:\d+: error: 'func.call': the stack is exhausted/);
  assert.equal(recursive.call("f", [0n]), []);
  assert.instance(
    traps(mlir("()", "cf.br ^spin ^spin: cf.br ^spin", { maxSteps: 1000 }), [], "after 1000 steps"),
    OutOfSteps,
  );
});

test("what cannot be run is an error only when it is reached", () => {
  const program = mlir("(%go: i1)", 'scf.if %go { "gpu.barrier"() : () -> () } return');
  assert.equal(program.call("f", [0n]), []);
  assert.throws(
    () => program.call("f", [1n]),
    (error) => !(error instanceof Trap) && /t:2:14.*cannot run 'gpu.barrier'/.test(error.message),
  );
});

test("observers see each block and each result", () => {
  const [counts, seen] = [new Map(), []];
  mlir("()", "scf.for %i = %c1 to %c4 step %c1 { %square = arith.muli %i, %i : index } return", {
    onBlock: (block) => counts.set(block, (counts.get(block) ?? 0) + 1),
    onResult: (op, [value], stack) => op.name === "arith.muli" && seen.push([stack[0].iteration, value]),
  }).call("f", []);
  assert.equal([...counts.values()], [1, 3]);
  assert.equal(seen, [
    [0, 1n],
    [1, 4n],
    [2, 9n],
  ]);
});

test.run();
