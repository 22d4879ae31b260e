/**
 * Whole nests at sizes that reach their tiles: products, solves by columns, serial rows, transpositions, loops that
 * overwrite an element which they load, sums down columns, and neighbours that share a matrix. About one in three has a twist that makes the transform illegal, and arrays
 * without `restrict` overlap in some inputs. Each array ends with the last element that the nest may touch.
 */
import { Random } from "../../../src/check/random.js";

const TYPES = { f32: 4, f64: 8, u32: 4, u64: 8, u16: 2, u8: 1 };
const SIZES = ["n", "m", "p"];
const INPUT = ["seed", "flavor", ...SIZES, "w", "overlap"];

function drawInputs(random, areSquare) {
  const draw = (low, high) => random.between(low, high);
  const shapes = [
    [draw(0, 2), draw(0, 2), draw(0, 2)],
    [draw(3, 20), draw(3, 20), draw(3, 20)],
    [draw(16, 24), draw(64, 75), draw(16, 30)],
    [draw(17, 45), draw(32, 45), draw(17, 45)],
    [draw(64, 70), draw(16, 20), draw(16, 20)],
    [draw(17, 24), draw(33, 40), draw(17, 24)],
  ];
  return shapes.map(([n, m, p], position) => {
    const sizes = areSquare ? { n: m, m, p: m } : { n, m, p };
    const w = random.chance(0.15) ? draw(0, m) : Math.max(n, m, p) + draw(0, 5);
    return { ...sizes, w, seed: random.bits() >>> 1, flavor: draw(0, 3), overlap: position === 5 ? draw(1, 40) : 0 };
  });
}

class NestWriter {
  arrays = [];

  constructor(seed) {
    const random = new Random(seed);
    this.random = random;
    this.type = random.pick(["f32", "f32", "f64", "f64", "u32", "u32", "u64", "u16", "u8"]);
    this.sizeType = random.pick(["i32", "i32", "i32", "i64", "u64"]);
    this.isRestrict = random.chance(0.4);
    this.areSquare = random.chance(0.4);
    this.inputs = drawInputs(random, this.areSquare);
  }

  /** Makes the larger inputs outgrow a small second cache, and gives one of them rows of 64 elements. */
  growInputs() {
    for (const [position, input] of this.inputs.entries()) {
      if (position < 2) continue;
      input.m = position === 2 ? 64 : this.random.between(46, 110);
      input.n = this.areSquare ? input.m : this.random.between(30, 130);
      if (input.w >= input.p) input.w = Math.max(input.n, input.m) + this.random.between(0, 5);
    }
  }

  get isFloat() {
    return this.type[0] === "f";
  }

  /** A counter has a name, and a size that it stays below. */
  counter(name, size) {
    return { name, size: this.areSquare ? "m" : size };
  }

  /** Whether to break the pattern here, which happens once in `odds` times. */
  twist(odds = 12) {
    return this.random.chance(1 / odds);
  }

  loop({ name, size }, body, { from = 0, to = size, isDownwards = false } = {}) {
    const head = isDownwards
      ? `for (i32 ${name} = (i32)(${to}) - 1; ${name} >= (i32)(${from}); ${name}--)`
      : `for (${this.sizeType} ${name} = ${from}; ${name} < ${to}; ${name}++)`;
    return `${head} {\n${[body].flat().join("\n").replace(/^/gm, "  ")}\n}`;
  }

  /** Gives the element at a row and a column, either of which may be absent, moved down and right. */
  matrix(width, pitches = [width, width, `${width} + 2`, "w", "42"]) {
    const array = { name: `a${this.arrays.length}`, lengths: [] };
    this.arrays.push(array);
    const pitch = this.random.pick(pitches);
    const pitchIn = (input) => input[pitch] ?? (Number(pitch) || input[width] + 2);
    return (row, column, down = 0, right = 0) => {
      const last = (counter, input) => (counter ? Math.max(0, input[counter.size] - 1) : 0);
      array.lengths.push((input) => (last(row, input) + down) * pitchIn(input) + last(column, input) + right + 1);
      const moved = (counter, by) => (by === 0 ? (counter?.name ?? 0) : `(${counter?.name ?? 0} + ${by})`);
      return `${array.name}[${moved(row, down)} * (${pitch}) + ${moved(column, right)}]`;
    };
  }

  /** A new operand that is read along both counters, in either layout. */
  operand(first, second) {
    const [row, column] = this.random.chance(0.35) ? [second, first] : [first, second];
    return this.matrix(column.size)(row, column);
  }

  times(a, b) {
    return this.isFloat ? `${a} * ${b}` : `(${TYPES[this.type] > 4 ? "u64" : "u32"})(${a}) * (${b})`;
  }

  combine(a, b) {
    return this.random.pick([`${a} + ${b}`, `${a} - ${b}`, `${b} - ${a}`, `(${b} < ${a} ? ${b} : ${a})`]);
  }

  /** The bounds of a triangle or a band, within `0` to `inner.size`. */
  shapeOf(_inner, outer) {
    if (!this.areSquare) return this.random.pick([{}, {}, { from: 1 }, { from: outer.name }]);
    const { name } = outer;
    return this.random.pick([
      {},
      {},
      { from: name },
      { from: `${name} + 1` },
      { to: `${name} + 1` },
      { to: name },
      { to: `m - ${name}` },
    ]);
  }

  finish(seed, body) {
    const { type, arrays, inputs } = this;
    const lengthOf = (array, input) => Math.max(1, ...array.lengths.map((length) => length(input)));
    const rows = inputs.map((input) => [
      ...INPUT.map((key) => input[key]),
      ...arrays.map((array) => lengthOf(array, input)),
    ]);
    const column = (position) => `in[${position}]`;
    const allocate = (length) =>
      `array(${this.isFloat ? "FLOAT, " : "INTEGER, "}${TYPES[type]}, ${length}, ${this.isFloat ? -9 : 0}, 9)`;
    const [shift, ...lengths] = [-1, ...arrays.keys()].map((position) => column(INPUT.length + position));
    const overlaps = !this.isRestrict && arrays.length > 1;
    const [first, second] = [0, this.random.between(1, Math.max(1, arrays.length - 1))];
    const setup = arrays.map(({ name }, at) => {
      const length =
        overlaps && at === first ? `${lengths[at]} + (${shift} ? ${lengths[second]} + ${shift} : 0)` : lengths[at];
      const own = allocate(length);
      return `  ${type} *${name} = ${overlaps && at === second ? `${shift} ? a0 + ${shift} - 1 : ` : ""}${own};`;
    });
    const sizes = [...SIZES, "w"];
    const parameters = [
      ...sizes.map((name) => `${this.sizeType} ${name}`),
      ...arrays.map(({ name }) => `${type} *${this.isRestrict ? "restrict " : ""}${name}`),
    ];
    const given = [...sizes.map((name) => column(INPUT.indexOf(name))), ...arrays.map(({ name }) => name)];
    return [
      `NOINLINE void fn${seed}(${parameters.join(", ")}) {\n${body.replace(/^/gm, "  ")}\n}`,
      `static void run${seed}(const int *in) {\n${setup.join("\n")}\n  fn${seed}(${given.join(", ")});\n}`,
      `static const int inputs${seed}[] = {${rows.map((row) => row.join(", ")).join(",  ")}};`,
      `NOINLINE void check${seed}(void) { check(${seed}, run${seed}, inputs${seed}, ${rows.length}, ${rows[0].length}); }`,
    ].join("\n");
  }
}

function largeProduct(w) {
  const { random, type } = w;
  const [i, j, k] = [w.counter("i", "n"), w.counter("j", "m"), w.counter("k", "p")];
  const c = w.matrix(j.size);
  const centred = (counter) => (random.chance(0.2) ? ` - ${w.matrix("w")(undefined, counter)}` : "");
  const left = () => (w.twist(25) ? c(i, k) : `(${w.operand(i, k)}${centred(random.pick([i, k]))})`);
  const right = () => (w.twist(25) ? c(k, j) : `(${w.operand(k, j)}${centred(random.pick([j, k]))})`);
  const term = () => {
    const factor = random.pick([...Array(8).fill(""), ` + (${type})j`, " + (i == j)", ` + ${c(i, j, 0, 1)}`]);
    return `(${w.times(left(), right())}${factor})`;
  };
  const shape = w.shapeOf(j, i);
  const depth = w.twist(15) && w.areSquare ? { to: "i" } : random.pick([{}, {}, { from: 2 }]);
  const update = () => `${c(i, j)} = ${w.combine(c(i, j), term())};`;
  const beside = () => {
    if (random.chance(0.65)) return [];
    const [down, row] = [Number(w.twist(4)), w.matrix("w")];
    const scale = w.loop(j, `${c(i, j, down)} = ${w.times(c(i, j, down), 3)};`, shape);
    return random.pick([
      scale,
      scale,
      `${row(undefined, i)} += ${c(i, undefined, down)};`,
      w.loop(k, w.loop(j, update())),
    ]);
  };
  const inRegisters = () => {
    const hasTwo = random.chance(0.25);
    const start = random.pick(["0", "0", c(i, j), `(${type})(i + j)`]);
    const alsoInMemory = random.chance(0.2) ? `${c(i, j)} = ` : "";
    const sums = [
      `${alsoInMemory}s = ${w.combine("s", term())};`,
      ...(hasTwo ? [`t += ${random.pick(["s", term()])};`] : []),
    ];
    const result = random.pick(["s", `s + ${w.times(c(i, j, 0, Number(w.twist(5))), 2)}`]) + (hasTwo ? " - t" : "");
    const mirror = random.chance(0.2) ? [`${c(j, i)} = s;`] : [];
    const guard = random.chance(0.1) ? "if (s > 3) " : "";
    return [`${type} s = ${start}, t = 1;`, w.loop(k, sums, depth), `${guard}${c(i, j)} = ${result};`, ...mirror];
  };
  const inMemory = () => [...(random.chance(0.5) ? [`${c(i, j)} = 1;`] : []), w.loop(k, update(), depth)];
  const isRectangular = !String([shape.from, shape.to, depth.to]).includes("i");
  return random.pick([
    () => w.loop(i, [...[beside()].flat(), w.loop(j, inRegisters(), shape), ...[beside()].flat()]),
    () => w.loop(i, [...[beside()].flat(), w.loop(j, inMemory(), shape), ...[beside()].flat()]),
    () => w.loop(i, [...[beside()].flat(), w.loop(k, w.loop(j, update(), shape), depth), ...[beside()].flat()]),
    () => w.loop(k, w.loop(i, w.loop(j, update(), shape))),
    () => w.loop(i, [...[beside()].flat(), `if (w & 1) ${w.loop(j, inMemory(), shape)}`]),
    () => w.loop(j, w.loop(i, inRegisters()), isRectangular ? shape : {}),
  ])();
}

/** Each column is a problem of its own, whose rows depend on each other. */
function columnSolve(w) {
  const [j, i, k] = [w.counter("j", "m"), w.counter("i", "n"), w.counter("k", "n")];
  const b = w.matrix(j.size);
  const shift = () => Number(w.twist(8));
  const term = w.times(w.operand(i, k), b(k, j, 0, shift()));
  const depth = w.random.pick([{ to: "i" }, { to: "i" }, { from: "i + 1" }, {}]);
  const cell = b(i, j, 0, shift());
  const body = w.random.chance(0.5)
    ? [w.loop(k, `${cell} -= ${term};`, depth), `${cell} = ${w.times(cell, 3)};`]
    : [`${w.type} s = ${cell};`, w.loop(k, `s -= ${term};`, depth), `${cell} = s;`];
  return w.loop(j, w.loop(i, body, { isDownwards: w.random.chance(0.2) }));
}

/** Each row is walked forwards or backwards, with a recurrence, or is read or written as a column. */
function rowSweeps(w) {
  const { random } = w;
  const [i, j] = [w.counter("i", "n"), w.counter("j", "m")];
  if (TYPES[w.type] < 4) w.type = "f32";
  if (!w.twist(4)) w.sizeType = "i32";
  const roomy = ({ size }) => w.matrix(size, w.twist(6) ? undefined : [`${size} + 2`]);
  const [a, b, columns] = [j, j, i].map(roomy);
  const statement = (isDownwards) => {
    const [to, from] = random.chance(0.5) ? [a, b] : [b, a];
    const distance = random.pick([1, 1, 1, 2]);
    const [own, previous] = isDownwards ? [0, distance] : [distance, 0];
    return random.pick([
      () => `${to(i, j, 0, own)} = ${w.combine(w.times(to(i, j, Number(w.twist()), previous), 3), from(i, j))};`,
      () => `${to(i, j)} = s = ${w.combine("s", random.pick([to, from])(i, j))};`,
      () => `{ ${w.type} old = ${to(i, j)}; ${to(i, j)} = 2; s = ${w.combine("s", "old")}; ${from(i, j)} = s; }`,
      () => `${columns(j, i)} = ${w.combine(from(i, j), random.pick(["1", columns(j, i)]))};`,
      () => `${to(i, j)} = ${w.combine(w.twist() ? to(j, i) : columns(j, i), random.pick(["1", to(i, j)]))};`,
    ])();
  };
  const sweep = () => {
    const isDownwards = random.chance(0.3);
    const body = Array.from({ length: random.pick([1, 1, 1, 2]) }, () => statement(isDownwards));
    return w.loop(j, body, { isDownwards });
  };
  const pragma = random.chance(0.6) ? `#pragma clang loop vectorize_width(${random.pick([2, 4, 8, 16])})\n` : "";
  return pragma + w.loop(i, [`${w.type} s = 1;`, ...Array.from({ length: random.pick([1, 1, 2]) }, sweep)]);
}

/** One iteration of the inner loop stores to the element that all of them load. */
function crossing(w) {
  const { random } = w;
  const [via, i, j] = [w.counter("via", "p"), w.counter("i", "n"), w.counter("j", "m")];
  const d = w.matrix(j.size);
  const other = random.chance(0.5) ? d(via, j) : w.operand(via, j);
  const [cell, fixed] = [d(i, j, 0, random.pick([0, 0, 1])), d(i, via, Number(w.twist()), random.pick([0, 0, 2]))];
  const body = random.pick([
    `${cell} = ${w.combine(cell, `(${w.type})(${fixed} + ${other})`)};`,
    `{ ${w.type} x = ${fixed}; if (${other} > 4) ${cell} = x + 1; }`,
    `${cell} += 1; ${w.matrix(j.size)(i, j)} = ${fixed};`,
  ]);
  return w.loop(via, w.loop(i, w.loop(j, body, { ...w.shapeOf(j, i), isDownwards: random.chance(0.3) })), {
    to: random.pick([via.size, `(${via.size} + 7) / 8`]),
  });
}

/** Each column has sums, extrema or running values of its own, which its inner loops carry down the rows. */
function columnSums(w) {
  const { random, type } = w;
  w.growInputs();
  const [j, i] = [w.counter("j", "m"), w.counter("i", "n")];
  const [a, out, weights] = [w.matrix(j.size), w.matrix("w"), w.matrix("w")];
  const result = (right = 0) => out(undefined, j, 0, right);
  const shift = () => Number(w.twist(10));
  const sweep = () => {
    const term = random.pick([
      () => a(i, j),
      () => a(i, j, random.between(0, 1), shift()),
      () => w.times(a(i, j), weights(undefined, i)),
      () => w.times(`(${a(i, j)} - t)`, 3),
      () => `(${a(i, j)} + ${w.twist(3) ? out(undefined, i) : `(${type})(i + j)`})`,
    ])();
    const body = random.pick([
      () => `s = ${w.combine("s", term)};`,
      () => `s = ${w.combine("s", term)}; t += s;`,
      () => `${a(i, j, 0, shift())} = s = ${w.combine("s", term)};`,
      () => `if (${term} > s) { s = ${term}; at = i; }`,
      () => `${result(shift())} += ${term};`,
      () => `${a(i, j, 1, shift())} -= ${w.combine("s", a(i, j))};`,
      () => `{ ${type} old = t; t = s; s = old + ${term}; }`,
    ])();
    return w.loop(i, body, { ...w.shapeOf(i, j), isDownwards: random.chance(0.15) });
  };
  const walkByPointer = () => {
    a(i, j, 1);
    return `{ ${type} *q = &${a(undefined, j)}; ${w.loop(i, `s += *q; q += &${a(undefined, j, 1)} - &${a(undefined, j)};`)} }`;
  };
  const between = () =>
    random.pick([
      () => [],
      () => [],
      () => [`t = ${w.combine("s", 2)};`],
      () => [`${result(shift())} = s;`],
      () => [`if (s > 2) t = ${result(shift())};`],
    ])();
  const part = () => [...between(), random.chance(0.1) ? walkByPointer() : sweep()];
  const hasTotal = random.chance(0.2);
  const start = random.pick([() => 0, () => result(shift()), () => a(undefined, j), () => `(${type})j`])();
  const body = [
    `${type} s = ${hasTotal && w.twist(4) ? "total" : start}, t = 1; i32 at = -1;`,
    ...Array.from({ length: random.pick([1, 1, 1, 2, 3]) }, part).flat(),
    `${random.chance(0.15) ? "if (s > 3) " : ""}${result()} ${random.pick(["=", "+="])} s - t + (${type})at;`,
    ...(hasTotal ? [`total = ${w.combine("total", "s")};`] : []),
  ];
  const nest = w.loop(j, body, { from: random.pick([0, 0, 0, 2]), isDownwards: random.chance(0.1) });
  return hasTotal ? `${type} total = 0;\n${nest}\n${weights()} = total;` : nest;
}

/** Loops in a row over the same matrices: by rows, by columns, or as one long array. Some read ahead of the others. */
function neighbours(w) {
  const { random, type } = w;
  w.growInputs();
  const [i, j] = [w.counter("i", "n"), w.counter("j", "m")];
  const isFlat = random.chance(0.35);
  const matrices = [0, 1].map(() => w.matrix(j.size, isFlat ? [j.size] : undefined));
  const vectors = [0, 1, 2].map(() => w.matrix("w"));
  const shift = () => random.pick([0, 0, 0, 0, 0, 1, 1, 2, 6]);
  const vector = (counter) => random.pick(vectors)(undefined, counter, 0, Number(w.twist()));
  const inTurn = () => (random.chance(0.5) ? matrices : matrices.toReversed());
  const shape = () => ({ from: random.pick([0, 0, 0, 1]), isDownwards: w.twist(15) });

  const flat = () => {
    const [to, from] = inTurn();
    const element = (matrix, right) => matrix(i, j, 0, right).replace(/\[.*/, `[k + ${right}]`);
    const body = random.pick([
      () => `${element(to, shift())} = ${w.combine(element(from, shift()), element(to, shift()))};`,
      () => `${element(to, 0)} = ${w.times(element(from, shift()), 3)};`,
      () => `${element(to, 0)} += ${random.pick([vector(), vector(), from(i, undefined).replace(/\[.*/, "[0]")])};`,
      () => `total = ${w.combine("total", element(from, shift()))};`,
      () => `count += ${element(from, 0)} > 2;`,
      () => `${vector()} += ${element(from, 0)};`,
    ])();
    return w.loop({ name: "k", size: `${i.size} * ${j.size}` }, body, shape());
  };
  const nest = () => {
    const [to, from] = inTurn();
    const read = () => from(i, j, shift(), random.pick([0, 0, 1]));
    const byRows = (body) => w.loop(i, body, shape());
    return random.pick([
      () => byRows(w.loop(j, `${to(i, j, shift())} = ${w.combine(read(), read())};`)),
      () => byRows(w.loop(j, `${to(i, j)} += ${w.times(vector(i), read())};`, w.shapeOf(j, i))),
      () => byRows([`${type} s = 0;`, w.loop(j, `s += ${w.times(read(), vector(j))};`), `${vector(i)} = s;`]),
      () => byRows(w.loop(j, `${vector(random.pick([i, j]))} += ${read()};`)),
      () => byRows([`u32 s = 0;`, w.loop(j, `s += ${read()} > 2;`), "count ^= s;"]),
      () => w.loop(j, w.loop(i, `${vector(j)} -= ${w.times(read(), vector(i))};`, shape())),
      () => w.loop(j, [`${type} s = ${vector(j)};`, w.loop(i, `s += ${read()};`), `${vector(j)} = s;`]),
      () => w.loop(j, w.loop(i, `${to(i, j, 1, Number(w.twist(4)))} = ${w.combine(to(i, j), read())};`)),
    ])();
  };
  const member = () => `${w.twist(10) ? "if (w & 1) " : ""}${isFlat ? flat() : nest()}`;
  const members = Array.from({ length: random.pick([2, 2, 3, 4]) }, member);
  const all = random.chance(0.2) ? w.loop({ name: "step", size: 2 }, members) : members.join("\n");
  return `${type} total = 0; u32 count = 0;\n${all}\n${w.matrix("w")()} = total + (${type})(count & 127);`;
}

export const largeNests = { largeProduct, columnSolve, rowSweeps, crossing, columnSums, neighbours };

export function writeLargeNest(seed, pattern) {
  const writer = new NestWriter(seed);
  return writer.finish(seed, largeNests[pattern](writer));
}
