/**
 * One generated function, with the code that calls it on each of its inputs.
 *
 * Inputs are drawn first, as sizes: `n`, `m` and `p` bound loops, `s` is a stride and `k` an offset. Whatever follows from
 * them, such as the length of an array, is a function of the sizes, and becomes a column of the table of inputs.
 */
import { Random } from "../../../src/check/random.js";
import { allTypes, between, constant, f32, i32, i64, u8, u32, u64, valueIn } from "./values.js";

const FLAVORS = 4;

/** The longest runs pass 256, the most that one trip of a vector loop takes. */
function drawInputs(random, depth) {
  const draw = (low, high) => random.between(low, high);
  const flat = [0, 1, draw(2, 7), draw(8, 17), draw(15, 40), random.pick([16, 32, 64]), draw(65, 140), draw(257, 290)];
  const nested = [
    [0, 3],
    [3, 0],
    [1, draw(1, 9)],
    [draw(2, 5), draw(33, 70)],
    [draw(33, 41), draw(2, 5)],
    [draw(8, 19), draw(8, 19)],
  ];
  const extents = depth > 1 ? nested : flat.map((n) => [n, 1]);
  return extents.map(([n, m]) => {
    const [s, k] = [random.pick([1, 1, 1, 2, 3]), random.pick([0, 1, 2, 3, 4, 7, 8, 9, 16, 33])];
    return { n, m, p: draw(1, n * m > 100 ? 4 : 19), s, k, seed: random.bits() >>> 1, flavor: draw(0, FLAVORS - 1) };
  });
}

export class CFunction {
  /** Types, globals and helpers, which stand in front of the function. */
  preamble = [];
  /** Each is `{ declaration, argument }`. Fields are those of the struct that the parameter `o` points to. */
  parameters = [];
  fields = [];
  /** What the caller does first. */
  setup = [];
  pools = [];
  columns = [({ seed }) => seed, ({ flavor }) => flavor];
  sizes = new Map();
  count = 0;

  constructor(seed, depth) {
    this.seed = seed;
    this.name = `fn${seed}`;
    const random = new Random(~seed);
    this.random = random;
    this.inputs = drawInputs(random, depth);
    /** Few types, so that whole loops have narrow lanes. */
    this.palette = Array.from({ length: random.pick([1, 1, 2, 2, 4]) }, () => random.pick([...allTypes, i32, f32, u8]));
    this.sizeType = random.pick([i32, i32, i32, i64, u64, u32]);
    /** Textbook loops and indices, without which the transforms of nests would seldom apply. */
    this.isPlain = random.chance(depth > 1 ? 0.5 : 0.1);
    this.restrictShare = random.pick(this.isPlain ? [1, 1, 1, 0] : [0, 0, 0.5, 1]);
    this.objectShare = this.isPlain ? 0 : random.pick([0, 0, 0, 0, 0.5]);
    this.fixedShare = random.pick([0, 0, 0.1, 0.1, 0.9]);
    this.linkage = random.pick([
      "NOINLINE",
      "NOINLINE",
      "NOINLINE",
      "static",
      "static inline __attribute__((always_inline))",
    ]);
    this.constants = new Set(["n", "m", "p"].filter(() => random.chance(0.1)));
    for (const name of this.constants) {
      const { [name]: size } = random.pick(this.inputs.slice(3));
      this.inputs = this.inputs.map((input) => ({ ...input, [name]: size }));
    }
  }

  fresh(prefix) {
    return `${prefix}${this.count++}`;
  }

  /** For what stands outside the function. */
  freshGlobal(prefix) {
    return `${this.name}_${this.fresh(prefix)}`;
  }

  largest(measure) {
    return Math.max(...this.inputs.map(measure));
  }

  /** How the caller spells a number that depends on the input. */
  column(measure) {
    return `in[${this.columns.push(measure) - 1}]`;
  }

  /** Hands the function a value, as a parameter, a field or a global, and gives its spelling. `argument` is called last. */
  receive(type, name, argument) {
    if (!this.random.chance(this.objectShare) || type.includes("restrict")) {
      this.parameters.push({ declaration: `${type} ${name}`, argument });
      return name;
    }
    if (this.random.chance(0.8)) {
      this.fields.push({ declaration: `${type} ${name};`, argument });
      return `o->${name}`;
    }
    const global = `${this.name}_${name}`;
    this.preamble.push(`${type} ${global};`);
    this.setup.push(() => `${global} = ${argument()};`);
    return global;
  }

  /** A value, with `measure` to give it for an input. */
  size(name) {
    if (!this.sizes.has(name)) {
      const measure = (input) => input[name];
      const high = this.largest(measure);
      const receive = () => this.receive(this.sizeType.name, name, () => this.column(measure));
      const value = this.constants.has(name) ? constant(high) : valueIn(between(this.sizeType, 0, high), receive());
      this.sizes.set(name, { ...value, measure });
    }
    return this.sizes.get(name);
  }

  /** The function, its caller, and `checkSEED`, which runs them on the inputs that `isKept`. */
  finish(body, isKept) {
    const { name, fields } = this;
    const setup = [...this.pools.map((pool) => pool.allocate()), ...this.setup.map((write) => write())];
    const copies = this.pools.flatMap((pool) => pool.localCopy() ?? []);
    const parameters = [...this.parameters];
    if (fields.length > 0) {
      this.preamble.push(`struct ${name}_args { ${fields.map(({ declaration }) => declaration).join(" ")} };`);
      setup.push(`struct ${name}_args o = {${fields.map(({ argument }) => argument()).join(", ")}};`);
      parameters.push({ declaration: `struct ${name}_args *o`, argument: () => "&o" });
    }
    const call = `${name}(${parameters.map(({ argument }) => argument()).join(", ")});`;
    const rows = this.inputs.filter(isKept).map((input) => this.columns.map((measure) => measure(input)).join(", "));
    const text = [
      ...this.pools.flatMap((pool) => pool.definitions()),
      ...this.preamble,
      `${this.linkage} void ${name}(${parameters.map(({ declaration }) => declaration).join(", ") || "void"}) {`,
      ...copies.map(({ first }) => `  ${first}`),
      ...body,
      ...copies.map(({ last }) => `  ${last}`),
      "}",
      `static void run${this.seed}(const int *in) {`,
      ...[...setup, call].map((line) => `  ${line}`),
      "}",
      `static const int inputs${this.seed}[] = {${rows.join(",  ")}};`,
      `NOINLINE void check${this.seed}(void) { check(${this.seed}, run${this.seed}, inputs${this.seed}, ${rows.length}, ${this.columns.length}); }`,
    ];
    return text.join("\n");
  }
}
