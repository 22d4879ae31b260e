/** Random expressions without effects. Each form takes a scope and `next`, which gives an operand. */
import { newArray, newScalar, randomDomain } from "./memory.js";
import { elementAt, randomLoad } from "./places.js";
import { Scope } from "./scope.js";
import {
  anyOf,
  arithmetic,
  between,
  cast,
  choose,
  clamp,
  constant,
  divide,
  f32,
  f64,
  fit,
  floatValue,
  i32,
  integerTypes,
  least,
  most,
  promoted,
  shift,
  truth,
  u32,
  u64,
  unsignedOf,
  valueIn,
  withoutNaN,
} from "./values.js";

export function randomConstant({ random }, type) {
  if (type.isFloat) return constant(random.pick([0, 1, -1, 0.5, 2, 0.1, -3.7, 255, random.between(-80, 80) / 8]), type);
  const edges = [type.low, type.high, type.high >> 1n, 127n, 128n, 255n, 256n, 32767n, 65535n];
  const number = random.chance(0.25) ? random.pick(edges) : BigInt(random.between(-4, 17));
  return constant(least(most(number, promoted(type).low), promoted(type).high), type);
}

/** An element that exists only where the test in front of it holds. */
function guardedLoad(scope) {
  const { fn, random } = scope;
  const { text, extent } = scope.counters.at(-1);
  const domain = randomDomain(random, random.pick(fn.palette));
  const array = newArray(fn, domain, { isReadOnly: true });
  const k = fn.size("k");
  const [test, index] = random.pick([
    [`${text} < ${k.text}`, { text, length: k.measure }],
    [`${text} >= ${k.text}`, { text: `${text} - ${k.text}`, length: (input) => extent.measure(input) - input.k }],
    [`${text} + 1 < ${extent.text}`, { text: `${text} + 1`, length: extent.measure }],
  ]);
  return choose(test, valueIn(domain, elementAt(array, index)), constant(0));
}

function leaf(scope) {
  const { fn, random, values } = scope;
  if (scope.isHelper) return random.pick(values);
  if (values.length > 0 && random.chance(0.2)) return random.chance(0.5) ? values.at(-1) : random.pick(values);
  if (random.chance(0.1)) return newScalar(fn, randomDomain(random, random.pick(fn.palette)));
  return scope.counters.length > 0 && random.chance(0.02) ? guardedLoad(scope) : randomLoad(scope);
}

export function asInteger(scope, value) {
  return value.type.isFloat ? fit(scope, value, anyOf(scope.random.pick([i32, i32, ...integerTypes]))) : value;
}

export function randomCondition(scope, next = () => randomValue(scope, 0)) {
  const { random } = scope;
  if (random.chance(0.12))
    return `(${randomCondition(scope, next)} ${random.pick(["&&", "||", "&", "!="])} ${randomCondition(scope, next)})`;
  const a = next();
  if (!a.type.isFloat && random.chance(0.2)) return `((${a.text} & ${random.pick([1, 3, 4])}) != 0)`;
  const b = random.chance(0.5) ? next() : randomConstant(scope, a.type);
  return `${random.chance(0.1) ? "!" : ""}(${a.text} ${random.pick(["<", "<", ">", ">", "<=", ">=", "==", "!="])} ${b.text})`;
}

function extremum(scope, first, second) {
  const [a, b] = [scope.once(first), scope.once(second)];
  return choose(`${a.text} ${scope.random.pick(["<", ">", "<=", ">="])} ${b.text}`, a, b);
}

function absolute(scope, value) {
  const a = scope.once(value);
  return choose(`${a.text} < 0`, arithmetic("-", constant(0), a), a);
}

function division(scope, a, other) {
  const { random } = scope;
  const operator = random.pick(["/", "%"]);
  if (random.chance(0.5)) return divide(operator, a, constant(random.pick([2, 3, 4, 7, 10, 16, 255, 1000, -3, -8])));
  const b = scope.once(other());
  const mayOverflow = b.low < 0n && a.low === promoted(a.type).low && a.type.isSigned;
  return choose(`${b.text} ${mayOverflow ? ">" : "!="} 0`, divide(operator, a, b), constant(1));
}

function randomShift(scope, a, other) {
  const { random } = scope;
  const amounts = between(i32, 0, random.pick([7, a.type.bits - 1, promoted(a.type).bits - 1]));
  const count = random.chance(0.7) ? constant(random.between(0, Number(amounts.high))) : fit(scope, other(), amounts);
  return shift(random.pick(["<<", ">>", ">>"]), a, count);
}

function bitTrick(scope, value, other) {
  const { random } = scope;
  const type = unsignedOf(value.type);
  const { text } = scope.once(cast(value, type));
  const [bits, long] = [type.bits, type === u64 ? "l" : ""];
  const count = (spelled) => valueIn(between(i32, 0, 64), spelled);
  return random.pick([
    () => valueIn(anyOf(u64), `(u64)((unsigned __int128)${text} * (u64)${other().text} >> ${random.pick([32, 64])})`),
    () => count(`__builtin_popcount${long}(${text})`),
    () => count(`(${text} ? __builtin_${random.pick(["clz", "ctz"])}${long}(${text}) : ${bits})`),
    () => valueIn(anyOf(type), `__builtin_rotate${random.pick(["left", "right"])}${bits}(${text}, ${other().text})`),
    () => valueIn(anyOf(type), `__builtin_${bits === 8 ? "bitreverse" : "bswap"}${bits}(${text})`),
    () =>
      truth(
        `__builtin_${random.pick(["add", "sub", "mul"])}_overflow(${value.text}, ${cast(other(), value.type).text}, &(${value.type.name}){0})`,
      ),
  ])();
}

/** The shapes that narrow lanes have instructions for, and near misses of them. */
function narrowIdiom(scope, a, other) {
  const { random } = scope;
  const b = random.chance(0.8) ? cast(other(), a.type) : other();
  const range = random.chance(0.8) ? a.type : random.pick(integerTypes.slice(0, 4));
  const nudged = { low: range.low + BigInt(random.chance(0.1)), high: range.high - BigInt(random.chance(0.1)) };
  const sum = arithmetic("+", a, b);
  return random.pick([
    () => clamp(scope, arithmetic(random.pick(["+", "-", "*"]), a, b), nudged),
    () => shift(">>", arithmetic("+", sum, constant(random.pick([0, 1, 1, 2]))), constant(1)),
    () => absolute(scope, arithmetic("-", a, b)),
    () => shift(">>", arithmetic("*", a, b), constant(random.pick([7, 8, 15, 16]))),
    () => shift(">>", arithmetic("+", arithmetic("*", a, b), constant(1 << 14)), constant(15)),
  ])();
}

function integerForm(scope, a, next) {
  const { random } = scope;
  const other = () => asInteger(scope, next());
  const operand = () => (random.chance(0.3) ? randomConstant(scope, a.type) : other());
  if (random.chance(0.5)) return arithmetic(random.pick(["+", "+", "-", "*", "*", "&", "|", "^"]), a, operand());
  if (random.chance(0.1)) return absolute(scope, a);
  return random.pick([randomShift, randomShift, narrowIdiom, narrowIdiom, division, bitTrick])(scope, a, other);
}

/** Only what IEEE 754 defines to the bit. Adding 0 leaves no -0 and no signalling NaN, on which `fmin` may differ. */
function floatForm(scope, a, next) {
  const { random } = scope;
  const { type } = a;
  const other = () => (random.chance(0.3) ? randomConstant(scope, type) : cast(next(), type));
  const call = (name, bound, ...texts) => floatValue(type, bound, `${name}${type.suffix}(${texts.join(", ")})`);
  if (random.chance(0.7)) return arithmetic(random.pick(["+", "-", "*"]), a, random.chance(0.7) ? next() : other());
  return random.pick([
    () => valueIn(anyOf(type), `(${a.text} / ${other().text})`),
    () => valueIn(a, `(-${a.text})`),
    () => call("sqrt", Infinity, a.text),
    () => call(random.pick(["fabs", "floor", "ceil", "trunc", "rint", "round"]), a.bound + 1, a.text),
    () => call("copysign", a.bound, a.text, withoutNaN(scope, other()).text),
    () => call(random.pick(["fmin", "fmax"]), Infinity, `${a.text} + 0`, `${other().text} + 0`),
    () => call("fma", Infinity, a.text, other().text, other().text),
  ])();
}

/** The same bits as an integer if they are a float, and the reverse. */
function reinterpret(scope, value) {
  const from = promoted(value.type);
  const [integer, float] = from.bits === 32 ? [u32, f32] : [u64, f64];
  const to = from.isFloat ? integer : float;
  const { text } = withoutNaN(scope, value);
  const spellings = [
    `load_${to.name}(&(${from.name}){${text}})`,
    `((union { ${from.name} from; ${to.name} to; }){${text}}).to`,
  ];
  return valueIn(anyOf(to), scope.random.pick(spellings));
}

function helperCall(scope, a, next) {
  const { fn, random } = scope;
  const operands = [a, next()];
  const body = Object.assign(new Scope(fn), {
    isHelper: true,
    values: operands.map((value, at) => valueIn(value, "xy"[at])),
  });
  const early = randomValue(body, 1);
  const test = randomCondition(body);
  const result = randomValue(body, 2);
  const returned = choose(test, early, result);
  const name = fn.freshGlobal("helper");
  const linkage = random.pick([
    "static",
    "static inline",
    "static",
    "",
    "NOINLINE static",
    "NOINLINE __attribute__((const))",
  ]);
  fn.preamble.push(
    `${linkage} ${returned.type.name} ${name}(${operands[0].type.name} x, ${operands[1].type.name} y) {`,
    ...[...body.lines, `if (${test}) return ${early.text};`, `return ${result.text};`].map((line) => `  ${line}`),
    "}",
  );
  return valueIn(returned, `${name}(${operands.map(({ text }) => text).join(", ")})`);
}

const anyTypeForms = [
  (scope, a, next) => choose(randomCondition(scope, next), a, next()),
  (scope, a, next) => choose(randomCondition(scope, next), randomConstant(scope, a.type), a),
  (scope, a, next) => extremum(scope, a, next()),
  (scope, a) => extremum(scope, a, randomConstant(scope, a.type)),
  (scope, a) => fit(scope, a, anyOf(scope.random.pick([...scope.fn.palette, ...integerTypes, f32, f64]))),
  (scope, a) => truth(randomCondition(scope, () => a)),
  reinterpret,
  helperCall,
];

export function randomValue(scope, depth = Math.min(scope.fn.maxDepth, scope.random.pick([0, 1, 1, 1, 2, 2]))) {
  if (depth === 0) return leaf(scope);
  const { random } = scope;
  const next = () => randomValue(scope, random.between(0, depth - 1));
  const a = randomValue(scope, depth - 1);
  if (random.chance(0.25)) return random.pick(anyTypeForms)(scope, a, next);
  return (a.type.isFloat ? floatForm : integerForm)(scope, a, next);
}
