/** Statements that carry nothing from one iteration to the next but memory. Each writes itself into a `Body`. */
import { floatTypes, integerTypes } from "./body.js";
import { writeLoop } from "./loops.js";
import { isFloat, widthOf } from "./writer.js";

const divisions = ["divsi", "remsi", "divui", "remui"];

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

export const storingPatterns = {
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
    const offsets = [0, random.pick([1, 2, 3, 4, 5, 6, 7, 8, 12, 15, 16, 17, 32])];
    const [read, written] = random.chance(0.5) ? offsets : offsets.reverse();
    const load = () => w.load(array, b.at(array, scale, read));
    const store = (value) => w.store(value, array, b.at(array, scale, written));
    // Another store may come between the two.
    if (random.chance(0.3)) w.store(b.leaf(type), array, b.at(array, scale, random.pick([0, 1, 2, 4, 9, 16, 40])));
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
    const name = random.pick(divisions);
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

  /** Now and then one field differs, in its operand or in its work. */
  sameWorkOnFields(b) {
    const { w, random } = b;
    const type = b.anyType();
    const factor = random.pick([2, 2, 3, 4, 5]);
    const [first, second, target] = [b.array(type), b.array(type), b.array(type, 0.4)];
    const names = [0, 1].map(() => random.pick(["add", "sub", "mul"]) + type[0]);
    const shared = random.chance(0.3) ? b.invariant(type) : undefined;
    const values = Array.from({ length: factor }, (_, field) => {
      const load = (array) => w.load(array, b.at(array, factor, random.chance(0.97) ? field : 0));
      const scaled = w.op(random.chance(0.97) ? names[0] : names[1], [load(first), shared ?? b.invariant(type)]);
      return w.op(names[1], [scaled, load(second)]);
    });
    for (const [field, value] of values.entries()) w.store(value, target, b.at(target, factor, field));
  },

  /** Reads neighbours, and stays inside the array at its ends. */
  edges(b) {
    const { w, random, position } = b;
    const array = b.array(b.anyType());
    array.lengths.push(b.end);
    const reach = random.pick([1, 1, 2, 3]);
    const [before, after] = [-reach, reach].map((offset) => w.indexOp("addi", position, offset));
    const last = w.indexOp("addi", b.upper, -1);
    const guarded = (isInside, index) =>
      w.branch(
        isInside,
        () => [w.load(array, index)],
        () => [b.invariant(array.element)],
      )[0];
    const neighbour = () =>
      random.pick([
        () => w.load(array, w.op("maxsi", [before, 0])),
        () => w.load(array, w.op("minsi", [after, last])),
        () => w.load(array, w.select(w.compare("eq", position, last), w.constant(0), w.indexOp("addi", position, 1))),
        () => guarded(w.compare("sge", position, reach), before),
        () => guarded(w.compare("sgt", b.upper, after), after),
      ])();
    b.store(w.op(`sub${array.element[0]}`, [neighbour(), neighbour()]));
  },

  /** The C library takes large angles, and may round them differently from one backend to the next. */
  elementary(b) {
    const { w, random } = b;
    const value = b.expression(random.pick(floatTypes), b.depth - 1);
    const name = random.pick(["exp", "log", "tanh", "sin", "cos"]);
    const isSmall = () => w.compare("olt", w.op("math.absf", [value]), 1e6);
    const argument = ["sin", "cos"].includes(name) ? w.select(isSmall(), value, w.constant(1, value.type)) : value;
    const apply = () => w.op(`math.${name}`, [argument]);
    b.store(random.chance(0.8) ? apply() : b.choose(b.condition(), apply, argument));
  },

  neighbouringGathers(b) {
    const { w } = b;
    const table = b.array(b.anyType());
    table.lengths.push(() => 18);
    const index = w.op("andi", [b.load("i32"), 15]);
    const at = (offset) => w.load(table, w.resize(w.op("addi", [index, offset], " overflow<nsw>"), b.position.type));
    b.store(w.op(`sub${table.element[0]}`, [at(b.random.pick([1, 2])), at(0)]));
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

  /** A histogram beside enough work that vectors pay. */
  collision(b) {
    const { w, random } = b;
    const table = b.array(random.pick(integerTypes));
    const slow = w.op("math.sqrt", [w.op("divf", [w.op("math.sqrt", [b.load("f32")]), b.load("f32")])]);
    const index = b.anywhereIn(table, b.convert(slow, "i32"));
    const update = () => w.store(w.op("subi", [b.leaf(table.element), w.load(table, index)]), table, index);
    if (random.chance(0.7)) update();
    else w.branch(b.condition(), () => void update());
  },

  /** An inner loop that its data ends. */
  unevenLoop(b) {
    const { w, random } = b;
    const type = random.pick(integerTypes);
    const [start, mark] = [b.leaf(type), w.resize(w.op("andi", [b.load("i8"), 7]), w.style.indexType)];
    const exitIf = random.chance(0.6) ? (position) => w.compare("eq", position, mark) : undefined;
    const lasts = writeLoop(w, { upper: exitIf ? w.constant(6) : mark, exitIf }, (position, carry) => {
      const state = carry(start);
      state.next = w.op("addi", [w.op("muli", [state.value, 3]), w.resize(position, type)]);
    });
    b.store(lasts[0]);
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
      () => w.op(random.pick(["shrsi", "shrui"]), [exactly("addi", x, y), 1]),
      () => w.op(random.pick(divisions), [w.op("muli", [x, random.pick([y, 3])]), random.pick([3, 255, 1000, 70000])]),
      () => w.op(random.pick(divisions), [exactly("subi", x, y), w.op("ori", [w.op("andi", [y, 255]), 1])]),
      () => {
        const weight = w.resize(b.load("i8"), "i32", random.chance(0.1));
        const rest = w.op("subi", [random.pick([255, 255, 256, 257, 200]), weight]);
        const blend = w.op("addi", [w.op("muli", [x, weight]), w.op("muli", [rest, y])]);
        return random.chance(0.5) ? w.op("divsi", [blend, 255]) : w.op("shrsi", [blend, 8]);
      },
      () => w.op(random.pick(["shrsi", "shrui"]), [w.op("muli", [x, y]), random.pick([4, 8, 15, 16])]),
      () => w.op(random.pick(["maxsi", "minui", "xori"]), [exactly("muli", x, 3), y]),
    ])();
    b.store(w.resize(wide, type));
  },
};
