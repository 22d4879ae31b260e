/**
 * The memory of a function. A pool is one object, exactly as long as its accesses need, and all its elements stay in one
 * domain. An array is a pointer into a pool; the arrays of one pool overlap on some inputs, and lie apart on others.
 *
 * No sanitizer sees these rules broken, so they hold by construction:
 * - a `restrict` array is alone in its pool, unless the pool is never written;
 * - a pool is seen as another type only through `char`, `may_alias`, `memcpy` or a union, and only if it is raw:
 *   if any bits are a valid element.
 */
import { Random } from "../../../src/check/random.js";
import { allTypes, anyOf, between, f32, f64, i8, i16, i32, isWhole, u8, u16, u32, u64, upTo } from "./values.js";

const GAPS = [0, 0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64];
const FLOAT_STEPS = 7;

const members = (types) => Object.entries(types).map(([path, type]) => ({ path: `.${path}`, ...anyOf(type) }));
const bitField = (path, low, high) => ({ path: `.${path}`, ...between(i32, low, high) });

/** The records of `runtime.h`. An element is `{ name, bytes, members }`, and a member is a domain with a path. */
export const unions = [
  { name: "Word", bytes: 4, members: members({ w: u32, s: i32, f: f32, "h[0]": u16, "h[1]": u16, "b[2]": i8 }) },
  { name: "Long", bytes: 8, members: members({ w: u64, d: f64, "s[0]": i32, "s[1]": i32, "f[1]": f32 }) },
];
const rawRecords = [
  ...unions,
  { name: "Tagged", bytes: 16, members: members({ "as.w": u64, "as.d": f64, "as.s[1]": i32, tag: i32, scale: u32 }) },
  { name: "Mixed", bytes: 16, members: members({ d: f64, w: i32, h: u16, b: i8, c: u8 }) },
  {
    name: "Nested",
    bytes: 12,
    members: members({ "at.x": i16, "at.y": i16, weight: f32, "tag[0]": u8, "tag[3]": u8 }),
  },
  { name: "Packed", bytes: 7, members: members({ tag: u8, w: u32, h: i16 }) },
  {
    name: "Bits",
    bytes: 4,
    members: [bitField("a", 0, 7), bitField("b", -64, 63), bitField("c", 0, 4095), bitField("d", -512, 511)],
  },
  { name: "Flags", bytes: 2, members: [bitField("low", 0, 31), bitField("high", 0, 7), ...members({ rest: i8 })] },
];

export function scalarElement(domain, name = domain.type.name) {
  return { name, bytes: domain.type.bits / 8, members: [{ ...domain, path: "" }], isScalar: true };
}

export function randomDomain(random, type) {
  if (random.chance(type.bits < 32 ? 0.8 : 0.5)) return anyOf(type);
  return upTo(type, random.pick(type.isFloat ? [8, 100, 30000] : [7, 100, 1000, 32767]));
}

/** The first arguments of `fill`, and its last. */
export function fillArguments(domain) {
  const { type, low, high, bound } = domain;
  if (!type.isFloat)
    return [
      `INTEGER, ${type.bits / 8}`,
      [low, high].map((end) => `0x${BigInt.asUintN(64, end).toString(16)}`).join(", "),
    ];
  const steps = FLOAT_STEPS * (isWhole(domain) ? 100 : Math.floor(bound));
  return [`${isWhole(domain) ? "ANY_FLOAT" : "FLOAT"}, ${type.bits / 8}`, `-${steps}, ${steps}`];
}

export class Pool {
  arrays = [];

  /** `traits` may hold `isReadOnly`, `isClosed` to further arrays, and `isAligned` for arrays that start together. */
  constructor(fn, domain, traits = {}) {
    Object.assign(this, { fn, domain, ...traits });
    this.name = fn.freshGlobal("pool");
    this.isRaw = !domain.type.isFloat && isWhole(domain);
    fn.pools.push(this);
  }

  /** `lengths` gathers functions of the input. */
  add(element, { mayRestrict = true } = {}) {
    const { fn } = this;
    const array = { pool: this, element, lengths: [] };
    const isFirst = this.arrays.push(array) === 1;
    if (isFirst && mayRestrict && fn.random.chance(fn.fixedShare)) {
      this.isClosed = this.isGlobal = true;
      if (fn.random.chance(0.25)) this.local = fn.fresh("a");
      return Object.assign(array, { text: this.local ?? this.name });
    }
    const isRestrict = mayRestrict && (isFirst || this.isReadOnly) && fn.random.chance(fn.restrictShare);
    this.isClosed ||= isRestrict && !this.isReadOnly;
    const type = `${this.isReadOnly ? "const " : ""}${element.name} *${isRestrict ? "restrict" : ""}`;
    const offset = () => (this.arrays.length > 1 ? ` + ${fn.column((input) => this.offsetOf(array, input))}` : "");
    return Object.assign(array, {
      text: fn.receive(type, fn.fresh("a"), () => `(${element.name} *)${this.name}${offset()}`),
    });
  }

  /** In the array's own elements. */
  offsetOf(array, input) {
    const position = this.arrays.indexOf(array);
    if (this.isAligned) return 0;
    if (input.seed % 2 === 0) return new Random(input.seed + position).pick(GAPS);
    return position === 0 ? 0 : Math.ceil(this.endOf(this.arrays[position - 1], input) / array.element.bytes);
  }

  endOf(array, input) {
    const length = Math.max(0, ...array.lengths.map((measure) => measure(input)));
    return (this.offsetOf(array, input) + length) * array.element.bytes;
  }

  countFor(input) {
    const bytes = Math.max(...this.arrays.map((array) => this.endOf(array, input)));
    return Math.ceil(bytes / (this.domain.type.bits / 8));
  }

  definitions() {
    const types = this.record?.definition ? [this.record.definition] : [];
    if (!this.isGlobal) return types;
    const [array] = this.arrays;
    const length = this.fn.largest((input) => this.endOf(array, input)) / array.element.bytes;
    return [...types, `${array.element.name} ${this.name}[${Math.max(1, length)}];`];
  }

  /** The function may work on a stack array, which it fills from the global and copies back. */
  localCopy() {
    const { local, name } = this;
    if (!local) return undefined;
    const first = `__typeof__(${name}) ${local}; memcpy(${local}, ${name}, sizeof ${name});`;
    return { first, last: `memcpy(${name}, ${local}, sizeof ${name});` };
  }

  allocate() {
    const [kind, range] = fillArguments(this.domain);
    const shape = `${kind}, ${this.fn.column((input) => this.countFor(input))}, ${range}`;
    return this.isGlobal ? `fill(${this.name}, ${shape});` : `void *${this.name} = array(${shape});`;
  }
}

/** A struct whose fields are all of the pool's domain, so that plain arrays may overlap it. */
function uniformRecord({ fn, domain }) {
  const name = fn.freshGlobal("Point");
  const fields = ["x", "y", "z", "w"].slice(0, fn.random.between(2, 4));
  return {
    name,
    bytes: (fields.length * domain.type.bits) / 8,
    members: fields.map((field) => ({ ...domain, path: `.${field}` })),
    definition: `typedef struct { ${domain.type.name} ${fields.join(", ")}; } ${name};`,
  };
}

/** Another pointer into a pool that has one already. */
function overlappingArray(pool) {
  const { random } = pool.fn;
  if (pool.isRaw && random.chance(0.25)) {
    const type = random.pick(allTypes);
    return pool.add(scalarElement(anyOf(type), type.bits === 8 ? type.name : `any_${type.name}`));
  }
  return pool.add(random.pick(pool.arrays).element);
}

export function newArray(fn, domain, traits) {
  return new Pool(fn, domain, traits).add(scalarElement(domain));
}

function newFlags(fn, traits) {
  const domain = between(u8, 0, 1);
  return new Pool(fn, domain, traits).add(scalarElement(domain, "_Bool"));
}

export function newRecords(fn, traits) {
  const { random } = fn;
  if (random.chance(0.4)) {
    const record = random.pick(rawRecords);
    return new Pool(fn, anyOf(record.bytes % 4 === 0 ? u32 : u8), { ...traits, record }).add(record);
  }
  const pool = new Pool(fn, randomDomain(random, random.pick(fn.palette)), traits);
  pool.record = uniformRecord(pool);
  return pool.add(pool.record);
}

/** An array to load from or to store to: a known one, one that may overlap a known one, or one with a pool of its own. */
export function randomArray(scope, isWritten) {
  const { fn, random, isParallel } = scope;
  const isUsable = (pool) =>
    !pool.isHidden && (isWritten ? !isParallel && !pool.isReadOnly : !isParallel || pool.isReadOnly);
  const pools = fn.pools.filter(isUsable);
  const inputs = pools.filter((pool) => pool.isReadOnly);
  const open = pools.filter((pool) => !pool.isClosed);
  if (!isWritten && inputs.length > 0 && random.chance(0.25 + 0.1 * inputs.length))
    return random.pick(random.pick(inputs).arrays);
  if (pools.length > 0 && random.chance(0.15)) return random.pick(random.pick(pools).arrays);
  if (open.length > 0 && random.chance(0.4)) return overlappingArray(random.pick(open));
  const traits = { isReadOnly: !isWritten && (isParallel || random.chance(0.5)) };
  if (random.chance(0.02)) return newFlags(fn, traits);
  return random.chance(0.12)
    ? newRecords(fn, traits)
    : newArray(fn, randomDomain(random, random.pick(fn.palette)), traits);
}

/** A value that no loop changes. */
export function newScalar(fn, domain) {
  const [kind, range] = fillArguments(domain);
  const { name } = domain.type;
  const local = fn.fresh("x");
  fn.setup.push(() => `${name} ${local} = load_${name}(array(${kind}, 1, ${range}));`);
  return { ...domain, text: fn.receive(name, local, () => local) };
}
