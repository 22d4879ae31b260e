/** Dependences of small nests, against running every iteration and comparing the bytes. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findDependences } from "../../src/analysis/dependences.js";
import { directionVectors } from "../../src/analysis/directions.js";
import { Random } from "../../src/check/random.js";
import { analyzed } from "./support.js";

const COUNTERS = ["i", "j", "k"];
const SIZES = [1, 2, 3, 5, 7];

/** A sum is a list of products, and a product a list of numbers and names. */
function evaluate(sum, values) {
  const product = (factors) => factors.reduce((result, factor) => result * (values[factor] ?? factor), 1);
  return sum.reduce((total, factors) => total + product(factors), 0);
}

/** `bounds` are the loops' trip counts. Each access is in the innermost loop, at an `index` of 4-byte elements. */
function write({ bounds, accesses }) {
  const lines = [];
  const op = (text) => `%t${lines.push(`%t${lines.length + 1} = ${text} : i64`)}`;
  const factor = (item) => (typeof item === "string" ? `%${item}` : op(`arith.constant ${item}`));
  const fold = (name, values) => values.reduce((a, b) => op(`arith.${name} ${a}, ${b}`));
  const emit = (sum) =>
    fold(
      "addi",
      sum.map((factors) => fold("muli", factors.map(factor))),
    );
  for (const [depth, bound] of bounds.entries()) {
    const [zero, end, one] = [[[0]], bound, [[1]]].map(emit);
    lines.push(`scf.for %${COUNTERS[depth]} = ${zero} to ${end} step ${one} : i64 {`);
  }
  for (const [position, { index, size }] of accesses.entries()) {
    const at = emit(index);
    lines.push(`%p${position} = llvm.getelementptr %a[${at}] : (!llvm.ptr, i64) -> !llvm.ptr, i32`);
    lines.push(`llvm.store %v${size}, %p${position} : i${8 * size}, !llvm.ptr`);
  }
  const signature = "%a: !llvm.ptr, %n: i64, %m: i64, %v4: i32, %v8: i64";
  return `func.func @f(${signature}) {\n${lines.join("\n")}\n${"}".repeat(bounds.length)}\nreturn\n}`;
}

function iterations(bounds, values, depth = 0) {
  if (depth === bounds.length) return [values];
  const trips = Array.from({ length: Math.max(0, evaluate(bounds[depth], values)) }, (_, trip) => trip);
  return trips.flatMap((trip) => iterations(bounds, { ...values, [COUNTERS[depth]]: trip }, depth + 1));
}

/** The direction vectors in which the two accesses meet for some sizes, and the lags in the outermost loop. */
function enumerate({ bounds, accesses: [first, second] }) {
  const [vectors, lags] = [new Set(), new Set()];
  for (const [n, m] of SIZES.flatMap((one) => SIZES.map((other) => [one, other]))) {
    const points = iterations(bounds, { n, m });
    const touching = new Map();
    for (const point of points) {
      for (let word = 0; word < first.size / 4; word++) {
        const at = evaluate(first.index, point) + word;
        touching.set(at, [...(touching.get(at) ?? []), point]);
      }
    }
    for (const theirs of points) {
      for (let word = 0; word < second.size / 4; word++) {
        for (const ours of touching.get(evaluate(second.index, theirs) + word) ?? []) {
          vectors.add(
            bounds.map((_, depth) => "<=>"[Math.sign(ours[COUNTERS[depth]] - theirs[COUNTERS[depth]]) + 1]).join(""),
          );
          lags.add(theirs.i - ours.i);
        }
      }
    }
  }
  return { vectors: [...vectors].sort(), lags: [...lags] };
}

function examine(nest) {
  const { loop, evolution, accesses } = analyzed(write(nest));
  const [first, second] = accesses;
  const vectors = directionVectors(first, second, evolution).map((vector) => vector.join(""));
  const pair = findDependences(accesses, { loop, evolution }).find(
    (each) => each.first === first && each.second === second,
  );
  return { vectors: vectors.sort(), pair };
}

function randomNest(random) {
  const depth = random.pick([1, 2, 2, 2, 3]);
  const bounds = COUNTERS.slice(0, depth).map((_, level) => {
    const triangular = level > 0 ? [[[COUNTERS[level - 1]]], [["n"], [-1, COUNTERS[level - 1]]]] : [];
    return random.pick([
      [["n"]],
      [["n"]],
      [["m"]],
      [["n"], [-1]],
      [["m"], [1]],
      [[random.between(1, 4)]],
      ...triangular,
    ]);
  });
  const pitch = () =>
    random.pick([[1], [1], [-1], [0], [2], [3], [8], ["n"], ["n"], ["m"], [-1, "n"], ["n", "m"], [2, "m"]]);
  const moves = () => COUNTERS.slice(0, depth).map((counter) => [...pitch(), counter]);
  const start = () => [[random.between(-2, 2)], [random.pick([0, 0, 1, -1, 2]), random.pick(["n", "m"])]];
  const shared = moves();
  const access = (index) => ({ index: [...index, ...start()], size: random.pick([4, 4, 4, 8]) });
  return { bounds, accesses: [access(shared), access(random.chance(0.7) ? shared : moves())] };
}

test("no dependence of a random nest is missed, and most that are absent are ruled out", () => {
  let [absent, ruledOut, proved] = [0, 0, 0];
  for (let seed = 0; seed < Number(process.env.NESTS ?? 600); seed++) {
    const nest = randomNest(new Random(seed));
    const [real, { vectors, pair }] = [enumerate(nest), examine(nest)];
    const about = `seed ${seed}: ${JSON.stringify(nest)}`;
    assert.equal(
      real.vectors.filter((vector) => !vectors.includes(vector)),
      [],
      about,
    );
    absent += 3 ** nest.bounds.length - real.vectors.length;
    ruledOut += 3 ** nest.bounds.length - vectors.length;
    if (pair.status !== "safe") continue;
    proved++;
    assert.ok(
      real.lags.every((lag) => (lag >= 0 ? lag >= pair.forward : -lag >= pair.backward)),
      about,
    );
  }
  assert.ok(ruledOut > absent / 2, `${ruledOut} of ${absent}`);
  assert.ok(proved > 30, `${proved} pairs were proved`);
});

const [square, cube] = [2, 3].map((depth) => Array(depth).fill([["n"]]));
const element = [["n", "i"], ["j"]];
// biome-ignore format: a table
const exact = [
  ["an element and itself", square, element, element, ["=="]],
  ["an element and the one above it", square, element, [...element, [-1, "n"]], ["<="]],
  ["a column walked by the outer loop", square, [["i"], ["n", "j"]], [["i"], ["n", "j"], [7, "n"]], ["=>"]],
  ["one row, in every outer iteration", square, [["j"]], [["j"]], ["<=", "==", ">="]],
  ["a wavefront", [[["n"]], [["n"], [-1]]], element, [...element, [-1, "n"], [1]], ["<>"]],
  ["rows with padding", square, [...element, ["i"]], [...element, ["i"], [1]], ["=>"]],
  ["a triangle", [[["n"]], [["i"]]], element, element, ["=="]],
  ["even and odd", square, [[2, "i"], [4, "j"]], [[6, "i"], [2, "j"], [1]], []],
  ["the sum of a matrix product", cube, [["n", "i"], ["k"]], [["n", "i"], ["k"]], ["=<=", "===", "=>="]],
  ["three subscripts", cube, [["n", "n", "i"], ["n", "j"], ["k"]], [["n", "n", "i"], ["n", "j"], ["k"]], ["==="]],
];

for (const [name, bounds, first, second, expected] of exact) {
  test(`the directions of ${name} are exact`, () => {
    assert.equal(examine({ bounds, accesses: [first, second].map((index) => ({ index, size: 4 })) }).vectors, expected);
  });
}

test.run();
