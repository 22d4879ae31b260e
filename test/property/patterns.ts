/** The kinds of statement that a random loop is made of. Each writes itself into a `Body`. */
import { floatTypes, integerTypes } from "./body.js";
import { isFloat, widthOf } from "./writer.js";

/** A store, or branches with more statements in them. */
function statement(b, depth) {
  if (depth <= 0 || b.random.chance(0.3)) return b.store(b.expression(b.anyType(), b.depth - 1));
  const inner = () => void statement(b, depth - 1);
  b.w.branch(b.condition(), inner, b.random.chance(0.5) ? inner : undefined);
}

function clamp(b, value, low, high) {
  const { w, random } = b;
  if (random.chance(0.5)) return w.op("minsi", [w.op("maxsi", [value, low]), high]);
  const raised = w.select(w.compare("slt", value, low), w.constant(low, value.type), value);
  return w.select(w.compare("sgt", raised, high), w.constant(high, value.type), raised);
}

const stores = {
  elementwise: (b) => b.store(b.expression(b.anyType())),

  inPlace(b) {
    const type = b.anyType();
    const array = b.array(type);
    b.store(b.w.op(isFloat(type) ? "addf" : "addi", [b.w.load(array, b.at(array)), b.expression(type)]), array);
  },

  distance(b) {
    const { w, random } = b;
    const type = b.anyType();
    const array = b.array(type);
    const scale = random.pick([1, 1, 1, 2]);
    const offsets = [0, random.pick([1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 32])];
    const [read, written] = random.chance(0.5) ? offsets : offsets.reverse();
    const load = () => w.load(array, b.at(array, scale, read));
    const store = (value) => w.store(value, array, b.at(array, scale, written));
    if (random.chance(0.6)) return store(w.op(isFloat(type) ? "subf" : "subi", [load(), b.leaf(type)]));
    store(b.expression(type));
    b.store(load());
  },

  symbolicDistance(b) {
    const array = b.array(b.anyType());
    const distance = b.size(20);
    array.lengths.push((sizes) => b.end(sizes) + sizes[distance.name]);
    const indices = [b.position, b.w.indexOp("addi", b.position, distance)];
    const [read, written] = b.random.chance(0.5) ? indices : indices.reverse();
    b.w.store(b.w.op(isFloat(array.element) ? "addf" : "addi", [b.w.load(array, read), 1]), array, written);
  },

  conditions: (b) => void b.w.branch(b.condition(), () => void statement(b, b.depth - 1)),

  blend(b) {
    const type = b.anyType();
    const tree = (depth) =>
      depth <= 0
        ? [b.expression(type, b.depth - 1)]
        : b.w.branch(
            b.condition(),
            () => tree(depth - 1),
            () => tree(0),
          );
    b.store(tree(b.depth)[0]);
  },

  switch(b) {
    const type = b.anyType();
    const selector = b.w.op("andi", [b.load(b.random.pick(integerTypes)), 7]);
    const cases = b.random.pick([[0], [0, 1, 2], [1, 3, 6], [5, 2]]);
    if (b.random.chance(0.5)) b.w.switchOn(selector, cases, () => void statement(b, 0));
    else b.store(b.w.switchOn(selector, cases, () => [b.expression(type, b.depth - 1)])[0]);
  },

  guardedDivision(b) {
    const { w, random } = b;
    const type = random.pick(integerTypes);
    const divisor = random.chance(0.8) ? b.load(type) : w.parameter(type, "s", { role: "scalar" });
    const name = random.pick(["divsi", "remsi", "divui", "remui"]);
    const isSafe = w.compare(name.endsWith("si") ? "sgt" : "ne", divisor, 0);
    b.store(
      w.branch(
        isSafe,
        () => [w.op(name, [b.leaf(type), divisor])],
        () => [b.invariant(type)],
      )[0],
    );
  },

  /** The inner condition is poison where the outer one is false. */
  guardedPoison(b) {
    const { w, random } = b;
    const type = random.pick(integerTypes);
    const amount = b.load(type);
    w.branch(w.compare("ult", amount, widthOf(type)), () => {
      const shifted = w.op("shli", [b.leaf(type), amount]);
      w.branch(w.compare("sgt", shifted, 3), () => void b.store(shifted));
    });
  },

  /** The array ends where the guard says. */
  guardedLoad(b) {
    const type = b.anyType();
    const [array, length] = [b.w.array(type), b.size(40)];
    array.lengths.push((sizes) => sizes[length.name]);
    const index = b.random.chance(0.7) ? b.position : b.w.resize(b.load("i8"), length.type);
    b.store(
      b.w.branch(
        b.w.compare("ult", index, length),
        () => [b.w.load(array, index)],
        () => [b.invariant(type)],
      )[0],
    );
  },

  strided(b) {
    const { w, random } = b;
    const array = b.array(b.anyType());
    const index = b.at(array, random.pick([2, 3, 4, 5, 8]), random.between(0, 2));
    if (random.chance(0.5)) b.store(w.load(array, index));
    else w.store(b.expression(array.element), array, index);
  },

  symbolicStride(b) {
    const array = b.array(b.anyType());
    const stride = b.size(2);
    array.lengths.push((sizes) => (b.end(sizes) - 1) * sizes[stride.name] + 1);
    const index = b.w.indexOp("muli", b.position, stride);
    if (b.random.chance(0.5)) b.store(b.w.load(array, index));
    else b.w.store(b.expression(array.element), array, index);
  },

  interleaved(b) {
    const { w, random } = b;
    const type = b.anyType();
    const factor = random.pick([2, 2, 3, 4]);
    const [source, target] = [b.array(type), b.array(type, 0.3)];
    const members = () => Array.from({ length: factor }, (_, member) => member).filter(() => random.chance(0.85));
    const loaded = [b.leaf(type), ...members().map((member) => w.load(source, b.at(source, factor, member)))];
    const mixed = () => w.op(isFloat(type) ? "subf" : "subi", [random.pick(loaded), loaded.at(-1)]);
    if (random.chance(0.4))
      return b.store(loaded.reduce((sum, value) => w.op(isFloat(type) ? "addf" : "addi", [sum, value])));
    for (const member of random.chance(0.8) ? members() : members().reverse()) {
      w.store(mixed(), target, b.at(target, factor, member));
    }
  },

  reverse(b) {
    const array = b.array(b.anyType());
    array.lengths.push(b.end);
    const index = b.w.indexOp("subi", b.w.indexOp("subi", b.upper, 1), b.position);
    const access = () =>
      b.random.chance(0.5) ? b.store(b.w.load(array, index)) : b.w.store(b.expression(array.element), array, index);
    if (b.random.chance(0.8)) access();
    else b.w.branch(b.condition(), access);
  },

  gather(b) {
    const table = b.array(b.anyType());
    const gather = () => b.w.load(table, b.anywhereIn(table));
    b.store(b.random.chance(0.7) ? gather() : b.choose(b.condition(), gather, b.invariant(table.element)));
  },

  scatter(b) {
    const { w, random } = b;
    const table = b.array(random.pick(integerTypes));
    const index = b.anywhereIn(table);
    const value = random.chance(0.25) ? w.op("addi", [w.load(table, index), 1]) : b.expression(table.element);
    if (random.chance(0.7)) w.store(value, table, index);
    else w.branch(b.condition(), () => w.store(value, table, index));
  },

  invariantAccess(b) {
    const { w, random } = b;
    const array = b.array(b.anyType());
    const place = random.between(0, 5);
    array.lengths.push((sizes) => (b.end(sizes) === 0 ? 0 : place + 1));
    const [index, type] = [w.constant(place), array.element];
    const access = random.pick([
      () => b.store(w.load(array, index)),
      () => w.store(b.expression(type), array, index),
      () => w.store(b.invariant(type), array, index),
      () => isFloat(type) || w.store(w.op("addi", [w.load(array, index), b.leaf(type)]), array, index),
    ]);
    if (random.chance(0.6)) access();
    else w.branch(b.condition(), () => void access());
  },

  /** Narrow values, computed on in i32 as C does. */
  promoted(b) {
    const { w, random } = b;
    const [type, isSigned] = [random.pick(["i8", "i16"]), random.chance(0.5)];
    const [x, y] = [0, 1].map(() => w.resize(b.load(type), "i32", random.chance(0.9) ? isSigned : !isSigned));
    const span = 2 ** widthOf(type);
    const [low, high] = isSigned ? [-span / 2, span / 2 - 1] : [0, span - 1];
    const exactly = (name, ...operands) => w.op(name, operands, " overflow<nsw>");
    const wide = random.pick([
      () => clamp(b, exactly(random.pick(["addi", "subi"]), x, y), low, high - random.pick([0, 0, 0, 1])),
      () => clamp(b, b.load("i32"), low, high),
      () => w.op("shrsi", [exactly("addi", exactly("addi", x, y), random.pick([1, 1, 0])), 1]),
      () => w.op("math.absi", [exactly("subi", x, y)]),
      () => w.op(random.pick(["shrsi", "shrui"]), [w.op("muli", [x, y]), random.pick([4, 8, 15, 16])]),
      () => w.op(random.pick(["maxsi", "minui", "xori"]), [exactly("muli", x, 3), y]),
    ])();
    b.store(w.resize(wide, type));
  },
};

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
  const update = (fresh, old) => (takesNew ? w.select(holds, fresh, old) : w.select(holds, old, fresh));
  best.next = update(value, best.value);
  return update;
}

const carried = {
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

  /** No vectorizer can take this one. */
  serial(b) {
    const type = b.random.pick(integerTypes);
    accumulate(b, b.invariant(type), (hash) => b.w.op("xori", [b.w.op("muli", [hash, 31]), b.leaf(type)]));
  },
};

export const patterns = { ...stores, ...carried };
