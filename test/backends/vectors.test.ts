/** The ops that move lanes, and the groups of ops that have an instruction of their own, against the interpreter. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { f32, f64, i8, i16, i32, i64 } from "../../src/ir/types.js";
import { createArray, readElements } from "../../src/runtime/arrays.js";
import { targets } from "../../src/targets/index.js";
import { testOnAvx2 } from "../support/tools.js";
import { compile, seededRandom, testCompiled } from "./support.js";

const random = seededRandom(2);
const types = { i8, i16, i32, i64, f32, f64 };
const list = (count, at) => Array.from({ length: count }, (_, position) => at(position));
const vector = (lanes, lane) => `vector<${lanes}x${lane}>`;

/**
 * A function of the vectors %a and %b, the mask %m, the array %memory and a lane number %k. The body defines %r, of
 * type `result`, which is stored to %out.
 */
function caseOf(title, lanes, lane, body, result = vector(lanes, lane)) {
  const type = vector(lanes, lane);
  const text = `(%first: !llvm.ptr, %second: !llvm.ptr, %bits: !llvm.ptr, %memory: !llvm.ptr, %out: !llvm.ptr, %k: index) {
    %a = llvm.load %first {alignment = 1} : !llvm.ptr -> ${type}
    %b = llvm.load %second {alignment = 1} : !llvm.ptr -> ${type}
    %flags = llvm.load %bits {alignment = 1} : !llvm.ptr -> ${vector(lanes, "i32")}
    %m = arith.trunci %flags : ${vector(lanes, "i32")} to ${vector(lanes, "i1")}
    ${body.replaceAll("$V", type).replaceAll("$M", vector(lanes, "i1")).replaceAll("$T", lane)}
    ${result ? `llvm.store %r, %out {alignment = 1} : ${result}, !llvm.ptr` : ""}
    return
  }`;
  return { title: `${title} of ${type}`, lanes, element: types[lane], text };
}

function shuffles(lanes, lane) {
  const masks = [
    list(lanes, (at) => lanes - 1 - at),
    list(lanes, (at) => at + lanes - 1),
    list(2 * lanes, (at) => (at >> 1) + (at & 1) * lanes),
    list(lanes, (at) => 2 * at + 1),
    list(Math.ceil(lanes / 2), (at) => 3 * at),
    list(lanes + 1, () => random(2 * lanes)),
  ];
  return masks.map((mask) =>
    caseOf(`shuffle ${mask}`, lanes, lane, `%r = vector.shuffle %a, %b [${mask}] : $V, $V`, vector(mask.length, lane)),
  );
}

function maskedAccesses(lanes, lane) {
  const [pointers, indices] = [vector(lanes, "!llvm.ptr"), vector(lanes, "i32")];
  const spread = `%at = arith.constant dense<[${list(lanes, () => random(lanes))}]> : ${indices}
    %wide = arith.extsi %at : ${indices} to ${vector(lanes, "i64")}
    %p = llvm.getelementptr %memory[%wide] : (!llvm.ptr, ${vector(lanes, "i64")}) -> ${pointers}, $T`;
  const loads = {
    "masked load": `%r = "llvm.intr.masked.load"(%memory, %m, %a) {alignment = 1 : i32} : (!llvm.ptr, $M, $V) -> $V`,
    gather: `${spread}\n%r = "llvm.intr.masked.gather"(%p, %m, %a) {alignment = 1 : i32} : (${pointers}, $M, $V) -> $V`,
    expand: `%r = "llvm.intr.masked.expandload"(%memory, %m, %a) : (!llvm.ptr, $M, $V) -> $V`,
  };
  const stores = {
    "masked store": `"llvm.intr.masked.store"(%a, %memory, %m) {alignment = 1 : i32} : ($V, !llvm.ptr, $M) -> ()`,
    scatter: `${spread}\n"llvm.intr.masked.scatter"(%a, %p, %m) {alignment = 1 : i32} : ($V, ${pointers}, $M) -> ()`,
    compress: `"llvm.intr.masked.compressstore"(%a, %memory, %m) : ($V, !llvm.ptr, $M) -> ()`,
  };
  return [
    ...Object.entries(loads).map(([title, body]) => caseOf(title, lanes, lane, body)),
    ...Object.entries(stores).map(([title, body]) => caseOf(title, lanes, lane, body, null)),
  ];
}

function laneMoves(lanes, lane) {
  const kinds =
    lane[0] === "f" ? "add mul minimumf maximumf minnumf maxnumf" : "add mul and or xor minsi minui maxsi maxui";
  const take = (position) => `%x = vector.extract %b[${position}] : $T from $V`;
  return [
    ...["%k", lanes - 1].map((at) =>
      caseOf(`insert at ${at}`, lanes, lane, `${take(at)}\n%r = vector.insert %x, %a[${at}] : $T into $V`),
    ),
    caseOf(
      "lane of a vector that is then overwritten",
      lanes,
      lane,
      `%old = llvm.load %memory {alignment = 1} : !llvm.ptr -> $V
      llvm.store %a, %memory {alignment = 1} : $V, !llvm.ptr
      %x = vector.extract %old[1] : $T from $V\n%r = vector.broadcast %x : $T to $V
      %y = vector.shuffle %r, %a [0, ${lanes}] : $V, $V
      llvm.store %y, %memory {alignment = 1} : ${vector(2, lane)}, !llvm.ptr`,
    ),
    caseOf("broadcast", lanes, lane, `${take(0)}\n%r = vector.broadcast %x : $T to $V`),
    ...kinds
      .split(" ")
      .map((kind) =>
        caseOf(
          `${kind} reduction`,
          lanes,
          lane,
          `${take(0)}\n%r = vector.reduction <${kind}>, %a, %x : $V into $T`,
          lane,
        ),
      ),
  ];
}

function maskUses(lanes, lane) {
  const compared = `%c = ${lane[0] === "f" ? "arith.cmpf olt" : "arith.cmpi slt"}, %a, %b : $V`;
  const choose = "%r = arith.select %n, %a, %b : $M, $V";
  const flag = (body) => `${compared}\n${body}\n%r = arith.extui %x : i1 to i8`;
  const masks = {
    "mixed masks": "%n = arith.xori %m, %c : $M",
    "mask shuffle": `%n = vector.shuffle %m, %c [${list(lanes, () => random(2 * lanes))}] : $M, $M`,
    "mask lane": "%x = vector.extract %c[%k] : i1 from $M\n%n = vector.insert %x, %m[0] : i1 into $M",
    "mask bits": `%x = llvm.bitcast %c : $M to i${lanes}\n%y = llvm.intr.bitreverse(%x) : (i${lanes}) -> i${lanes}\n%n = llvm.bitcast %y : i${lanes} to $M`,
    "carried mask": `%zero = arith.constant 0 : index\n%one = arith.constant 1 : index
      %n = scf.for %i = %zero to %k step %one iter_args(%s = %c) -> ($M) { %t = arith.xori %s, %m : $M\nscf.yield %t : $M }`,
  };
  const testBits = (predicate, bits) =>
    `%y = llvm.bitcast %m : $M to i${lanes}\n%z = arith.constant ${bits} : i${lanes}\n%x = arith.cmpi ${predicate}, %y, %z : i${lanes}`;
  return [
    ...Object.entries(masks).map(([title, body]) => caseOf(title, lanes, lane, `${compared}\n${body}\n${choose}`)),
    ...["or", "and", "xor"].map((kind) =>
      caseOf(`mask ${kind}`, lanes, lane, flag(`%x = vector.reduction <${kind}>, %m : $M into i1`), "i8"),
    ),
    ...[testBits("ne", 0), testBits("eq", 0), testBits("eq", -1)].map((body) =>
      caseOf("mask test", lanes, lane, flag(body), "i8"),
    ),
  ];
}

/** Each step is an op and its second operand: a constant, or `y`. It starts from `x`; both are extended to i32. */
function narrowing(lanes, lane, extension, steps) {
  const wide = vector(lanes, "i32");
  const lines = steps.split(", ").map((step, at) => {
    const [name, operand] = step.split(" ");
    const constant = operand === "y" ? "" : `%c${at} = arith.constant dense<${operand}> : ${wide}\n`;
    return `${constant}%x${at + 1} = arith.${name} %x${at}, ${constant ? `%c${at}` : "%y"} : ${wide}`;
  });
  const body = `%x0 = arith.${extension} %a : $V to ${wide}\n%y = arith.${extension} %b : $V to ${wide}
    ${lines.join("\n")}\n%r = arith.trunci %x${lines.length} : ${wide} to $V`;
  return caseOf(`${extension}, ${steps}`, lanes, lane, body);
}

function pairSums(lanes, lane, extension, product) {
  const [wide, half] = [vector(lanes, "i32"), vector(lanes / 2, "i32")];
  const pick = (parity) => `vector.shuffle %p, %p [${list(lanes / 2, (at) => 2 * at + parity)}] : ${wide}, ${wide}`;
  const body = `%x = arith.${extension} %a : $V to ${wide}\n%${product ? "y" : "p"} = arith.${extension} %b : $V to ${wide}
    ${product ? `%p = arith.muli %x, %y : ${wide}` : ""}
    %even = ${pick(0)}\n%odd = ${pick(1)}\n%r = arith.addi %even, %odd : ${half}`;
  return caseOf(`sums of pairs, ${extension}`, lanes, lane, body, half);
}

function stridedField(lanes, lane, extension, stride, first) {
  const [narrow, wide] = [lane, "i32"].map((type) => vector(lanes / stride, type));
  const body = `%x = vector.shuffle %a, %b [${list(lanes / stride, (at) => first + stride * at)}] : $V, $V
    %r = arith.${extension} %x : ${narrow} to ${wide}`;
  return caseOf(`${extension} of field ${first} in ${stride}`, lanes, lane, body, wide);
}

function idioms(lanes) {
  const chains = (low, high) => [
    `addi y, minsi ${high}`,
    `addi y, minui ${high}`,
    `addi y, minsi ${high}, maxsi ${low}`,
    `subi y, maxsi ${low}, minsi ${high}`,
    `subi y, maxsi ${low + 1}, minsi ${high}`,
    `subi y, maxsi ${low}`,
    "addi y, addi 1, shrui 1",
    "addi y, shrsi 1",
    `muli y, addi 16384, shrsi 15, minsi ${high}, maxsi ${low}`,
    "muli y, shrui 8",
    "muli 3, andi 127",
  ];
  const selects = ["olt", "ogt", "uge", "ule", "ole"].flatMap((predicate) =>
    ["%a, %b", "%b, %a"].map((arms) =>
      caseOf(
        `${predicate} select`,
        lanes,
        "f32",
        `%c = arith.cmpf ${predicate}, %a, %b : $V\n%r = arith.select %c, ${arms} : $M, $V`,
      ),
    ),
  );
  const wide = vector(lanes, "i64");
  const byExtension = ["extsi", "extui"].flatMap((extension) => [
    ...[i8, i16].flatMap(({ width }) => [
      ...[...chains(0, 2 ** width - 1), ...chains(-(2 ** (width - 1)), 2 ** (width - 1) - 1)].map((steps) =>
        narrowing(lanes, `i${width}`, extension, steps),
      ),
      ...[2, 4].flatMap((stride) =>
        list(stride, (first) => stridedField(lanes, `i${width}`, extension, stride, first)),
      ),
      ...[true, false].map((product) => pairSums(lanes, `i${width}`, extension, product)),
    ]),
    caseOf(
      "wide product",
      lanes,
      "i32",
      `%x = arith.${extension} %a : $V to ${wide}\n%y = arith.${extension} %b : $V to ${wide}\n%r = arith.muli %x, %y : ${wide}`,
      wide,
    ),
  ]);
  return [...selects, ...byExtension];
}

function randomArray(element, length) {
  if (element.kind === "float") return createArray(element, [length], () => (random(2000) - 1000) / 7);
  const extreme = () => (1n << BigInt(element.width - random(2))) - BigInt(random(2));
  return createArray(element, [length], () => (random(4) === 0 ? extreme() : BigInt(random(2 ** 32)) * 0x100000001n));
}

/** How many lanes in eight are on, round by round. */
const DENSITIES = [0, 8, 1, 4, 4, 7];

async function compareWithInterpreter(backend, cases, options = {}) {
  const text = cases.map((each, at) => `func.func @case${at}${each.text}`).join("\n");
  const programs = [await compile("interp", text), await compile(backend, text, options)];
  const faults = cases.filter(({ lanes, element }, at) =>
    DENSITIES.some((density) => {
      const [a, b, memory] = list(3, () => randomArray(element, lanes + 8));
      const mask = createArray(i32, [lanes], () => BigInt(random(8) < density));
      const lane = random(lanes);
      const [expected, actual] = programs.map((program) => {
        const written = [{ ...memory, buffer: memory.buffer.slice(0) }, createArray(i64, [2 * lanes + 2])];
        program.call(`case${at}`, [a, b, mask, ...written, lane]);
        return written.flatMap(readElements).join();
      });
      return expected !== actual;
    }),
  );
  programs[1].dispose();
  assert.equal(faults.map(({ title }) => title).slice(0, 20), []);
}

function forShapes(laneCounts, laneTypes, ...families) {
  return laneCounts.flatMap((lanes) => laneTypes.flatMap((lane) => families.flatMap((family) => family(lanes, lane))));
}

testCompiled("masked accesses touch only the lanes that are on", (backend) =>
  compareWithInterpreter(
    backend,
    forShapes(backend === "wasm" ? [1, 3, 4, 20] : [16], ["i8", "i16", "f32", "i64"], maskedAccesses),
  ),
);

testOnAvx2("so do the stores that stand in for them on AVX2", () => {
  const stores = forShapes([4, 8, 32], Object.keys(types), maskedAccesses).filter(({ title }) =>
    /store|compress/.test(title),
  );
  return compareWithInterpreter("native", stores, { target: targets.avx2 });
});

testCompiled("shuffles, reductions and masks agree with the interpreter", (backend) => {
  const [laneCounts, laneTypes] = backend === "wasm" ? [[2, 5, 24], Object.keys(types)] : [[8], ["i16"]];
  return compareWithInterpreter(backend, forShapes(laneCounts, laneTypes, shuffles, laneMoves, maskUses));
});

test("wasm: saturating, averaging and widening instructions stand only for what they compute", () =>
  compareWithInterpreter("wasm", [4, 20].flatMap(idioms)));

test.run();
