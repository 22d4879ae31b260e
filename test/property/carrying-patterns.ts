/** Statements that carry values between iterations. Each writes itself into a `Body`. */
import { floatTypes, integerTypes } from "./body.js";
import { isFloat } from "./writer.js";

/** Carries `step(value)`, under a condition now and then. */
function accumulate(b, init, step) {
  const carried = b.carry(init);
  const next = () => step(carried.value);
  carried.next = b.random.chance(0.25) ? b.choose(b.condition(), next, carried.value) : next();
  return carried;
}

function sum(b, type) {
  const { w, random } = b;
  const flags = isFloat(type) && random.chance(0.6) ? " fastmath<reassoc>" : "";
  const isExact = isFloat(type) && (flags !== "" || b.reorders);
  const term = () => (isExact ? b.exactFloat(type) : b.expression(type));
  const add = (total) => w.op(`${random.chance(0.85) ? "add" : "sub"}${type[0]}`, [total, term()], flags);
  const init = isExact ? w.constant(random.pick([0, 1]), type) : b.invariant(type);
  return accumulate(b, init, (total) => (random.chance(0.8) ? add(total) : add(add(total))));
}

function extremum(b, type) {
  const { w, random } = b;
  const [best, value] = [b.carry(b.invariant(type)), b.expression(type, b.depth - 1)];
  const order = random.pick(isFloat(type) ? ["o", "o", "o", "u"] : ["s", "u"]);
  const pair = random.chance(0.7) ? [value, best.value] : [best.value, value];
  const holds = w.compare(order + random.pick(["lt", "gt", "le", "ge"]), ...pair);
  const takesNew = random.chance(0.7);
  const compared = (fresh, old) => (takesNew ? w.select(holds, fresh, old) : w.select(holds, old, fresh));
  const style = random.pick(["plain", "plain", "plain", "outside", "inside", "joined"]);
  const ofValue = () => w.compare(`${order}gt`, value, random.pick([0, 1]));
  const guard = style === "plain" ? undefined : random.chance(0.5) ? ofValue() : b.condition();
  const update = {
    plain: compared,
    outside: (fresh, old) => b.choose(guard, () => compared(fresh, old), old),
    inside: (fresh, old) => compared(w.select(guard, fresh, old), old),
    joined: (fresh, old) => w.select(w.op("andi", [holds, guard]), fresh, old),
  }[style];
  best.next = update(value, best.value);
  return update;
}

export const carryingPatterns = {
  sum: (b) => sum(b, b.anyType()),

  product(b) {
    const { w, random } = b;
    const type = b.anyType();
    if (!isFloat(type))
      return accumulate(b, b.invariant(type), (total) => w.op("muli", [total, w.op("ori", [b.expression(type), 1])]));
    const sign = () => w.select(b.condition(), w.constant(-1, type), w.constant(1, type));
    accumulate(b, w.constant(3, type), (total) =>
      w.op("mulf", [total, sign()], random.pick(["", " fastmath<reassoc>"])),
    );
  },

  bitwise(b) {
    const [type, name] = [b.random.pick(integerTypes), b.random.pick(["andi", "ori", "xori"])];
    accumulate(b, b.invariant(type), (total) => b.w.op(name, [b.expression(type), total]));
  },

  minMax(b) {
    const type = b.anyType();
    const name = b.random.pick(
      isFloat(type) ? ["maximumf", "minimumf", "maxnumf", "minnumf"] : ["maxsi", "minsi", "maxui", "minui"],
    );
    const best = accumulate(b, b.invariant(type), (total) => b.w.op(name, [total, b.expression(type)]));
    if (name.includes("num")) best.finish = (value) => b.withoutNegativeZero(value);
  },

  compareAndSelect: (b) => extremum(b, b.random.chance(0.7) ? b.random.pick(floatTypes) : b.anyType()),

  argmin(b) {
    const type = b.random.pick(["i32", b.position.type]);
    const place = b.carry(b.w.constant(-1, type));
    place.next = extremum(b, b.anyType())(b.w.resize(b.position, type), place.value);
  },

  wideningSum(b) {
    const { w, random } = b;
    const [narrow, wide, isSigned] = [
      random.pick(["i8", "i16"]),
      random.pick(["i32", "i32", "i64"]),
      random.chance(0.5),
    ];
    const widened = () => w.resize(b.load(narrow), wide, random.chance(0.85) ? isSigned : !isSigned);
    const term = random.pick([
      widened,
      () => w.op("muli", [widened(), widened()]),
      () => w.op("math.absi", [w.op("subi", [widened(), widened()])]),
      () => w.resize(b.condition(), wide, false),
    ]);
    accumulate(b, b.invariant(wide), (total) => w.op("addi", [total, term()]));
  },

  anyOf(b) {
    const type = b.random.pick(["i1", "i32", "f32"]);
    const found = b.carry(b.w.constant(0, type));
    found.next = b.choose(b.condition(), () => b.w.constant(1, type), found.value);
  },

  findLast(b) {
    const type = b.anyType();
    const last = b.carry(b.invariant(type));
    const value = () => (b.random.chance(0.6) && !isFloat(type) ? b.w.resize(b.position, type) : b.leaf(type));
    last.next = b.choose(b.condition(), value, last.value);
  },

  induction(b) {
    const type = b.random.pick([...integerTypes, "f32"]);
    const counter = b.carry(isFloat(type) ? b.w.constant(1, type) : b.invariant(type));
    const step = isFloat(type) ? 0.5 : b.invariant(type);
    counter.next = b.w.op(b.random.pick(["add", "add", "sub"]) + type[0], [counter.value, step]);
    b.store(b.random.pick([counter.value, counter.next]));
  },

  /** `*p++`, where the loop has pointers. What lives on is how far it went. */
  pointerInduction(b) {
    const { w, random } = b;
    if (!w.style.pointers) return carryingPatterns.induction(b);
    const [array, stride] = [b.array(b.anyType()), random.pick([1, 1, 1, 2, 3])];
    array.lengths.push((sizes) => stride * b.end(sizes));
    const cursor = b.carry(array);
    const here = { ...array, name: cursor.value.name };
    if (random.chance(0.5)) b.store(w.load(here, w.constant(0)));
    else w.store(b.expression(array.element), here, w.constant(0));
    cursor.next = w.address(here, w.constant(stride));
    const addressOf = ({ name }) => w.value("i64", `llvm.ptrtoint ${name} : !llvm.ptr to i64`);
    cursor.finish = (last) => w.op("subi", [addressOf(last), addressOf(array)]);
  },

  /** An index that wraps at 256. */
  narrowIndex(b) {
    const { w, random } = b;
    const counter = b.carry(w.constant(random.pick([0, -3, -20, 120]), "i8"));
    counter.next = w.op("addi", [counter.value, 1]);
    const array = b.array(b.anyType());
    array.lengths.push(() => 256);
    const index = w.resize(counter.value, b.position.type, false);
    if (random.chance(0.5)) b.store(w.load(array, index));
    else w.store(b.expression(array.element), array, index);
  },

  recurrence(b) {
    const { w, random } = b;
    const type = b.anyType();
    const chain = Array.from({ length: random.pick([1, 1, 2, 3]) }, () => b.carry(b.invariant(type)));
    const usedEarly = random.chance(0.3) ? w.op(`mul${type[0]}`, [chain.at(-1).value, 3]) : chain.at(-1).value;
    const current = b.expression(type);
    chain.forEach((link, position) => {
      link.next = position === 0 ? current : chain[position - 1].value;
    });
    b.store(w.op(`sub${type[0]}`, [current, usedEarly]));
  },

  liveOut(b) {
    const type = b.anyType();
    b.carry(b.invariant(type)).next = b.expression(type);
  },

  scan(b) {
    const type = b.anyType();
    const name = b.random.pick(["xori", "maxsi", "minui"]);
    const isSum = isFloat(type) || b.random.chance(0.7);
    const total = isSum
      ? sum(b, type)
      : accumulate(b, b.invariant(type), (value) => b.w.op(name, [value, b.leaf(type)]));
    b.store(b.random.pick([total.value, total.next]));
  },

  compress(b) {
    const { w, random } = b;
    const array = b.array(b.anyType());
    array.lengths.push(b.end);
    const count = b.carry(w.constant(0));
    const advance = () => {
      if (random.chance(0.75)) w.store(b.expression(array.element, b.depth - 1), array, count.value);
      else b.store(w.load(array, count.value));
      return [w.indexOp("addi", count.value, 1)];
    };
    [count.next] = w.branch(b.condition(), advance, () => [count.value]);
  },

  /** The last few samples, kept in a wider type. */
  window(b) {
    const { w, random } = b;
    const [narrow, isSigned] = [random.pick(["i8", "i16"]), random.chance(0.5)];
    const start = () => w.constant(random.pick([0, 0, 100, -1, 200, 40000]), "i32");
    const [older, newer] = [b.carry(start()), b.carry(start())];
    [older.next, newer.next] = [newer.value, w.resize(b.load(narrow), "i32", isSigned)];
    b.store(w.op("addi", [w.op("subi", [older.value, newer.value]), newer.next]));
  },

  hold(b) {
    const type = b.anyType();
    const held = b.carry(b.invariant(type));
    held.next = b.random.chance(0.8)
      ? b.choose(b.condition(), () => b.leaf(type), held.value)
      : b.w.select(b.condition(), held.value, b.leaf(type));
    b.store(b.random.pick([held.value, held.next]));
  },

  /** `if (a[i] > a[at]) at = i` */
  bestIndex(b) {
    const { w, random } = b;
    const array = b.array(b.anyType());
    const at = b.carry(w.constant(0));
    const order = random.pick(isFloat(array.element) ? ["o", "o", "u"] : ["s", "u"]);
    const pair = [w.load(array, b.at(array)), w.load(array, at.value)];
    at.next = w.select(w.compare(order + random.pick(["lt", "gt", "le", "ge"]), ...pair), b.position, at.value);
  },

  laggingIndex(b) {
    const { w } = b;
    const array = b.array(b.anyType());
    const first = b.size(9);
    array.lengths.push(b.end, (sizes) => sizes[first.name] + 1);
    const previous = b.carry(first);
    previous.next = b.position;
    b.store(w.load(array, previous.value));
  },

  /** `out[k] = x; k += keeps` */
  branchlessCompress(b) {
    const { w } = b;
    const array = b.array(b.anyType());
    array.lengths.push(b.end);
    const count = b.carry(w.constant(0));
    w.store(b.expression(array.element, b.depth - 1), array, count.value);
    count.next = w.indexOp("addi", count.value, w.resize(b.condition(), count.value.type, false));
  },

  /** It fits no pattern, so it takes slow work beside it to make a vector loop pay. */
  serial(b) {
    const { w, random } = b;
    const type = random.pick([...integerTypes, ...(b.reorders ? [] : floatTypes)]);
    const mix = (state) =>
      isFloat(type)
        ? w.op("subf", [b.leaf(type), state])
        : w.op("xori", [w.op(random.pick(["muli", "shli", "addi"]), [state, 5]), b.leaf(type)]);
    const state = accumulate(b, b.invariant(type), mix);
    if (random.chance(0.3)) return;
    const value = b.convert(random.pick([state.value, state.next]), "f32");
    const root = (operand) => w.op("math.sqrt", [operand]);
    b.store(w.op("divf", [root(root(b.leaf("f32"))), root(value)]));
  },
};
