/** Statements that carry a value from one iteration to the next. Each needs a loop around it. */
import { asInteger, randomCondition, randomConstant, randomValue } from "./expressions.js";
import { newScalar, randomArray, randomDomain } from "./memory.js";
import { elementAt, placeAt, randomLoad, randomTarget, rowMajor, write } from "./places.js";
import {
  anyOf,
  arithmetic,
  cast,
  constant,
  fit,
  i8,
  i32,
  i64,
  isWhole,
  magnitude,
  u8,
  u32,
  u64,
  unsignedOf,
  upTo,
  valueIn,
} from "./values.js";
import { carry, keep, startOf } from "./variables.js";

function sometimes(scope, share, writeBody) {
  if (scope.random.chance(share)) scope.block(`if (${randomCondition(scope)})`, writeBody);
  else writeBody(scope);
}

/** A term that may be added in every iteration, and in any order where that is permitted, with no overflow or rounding. */
function term(scope, type, value, mayReorder = scope.mayReorder) {
  const room = (size) => upTo(i64, size / BigInt(2 * scope.trips));
  if (type.isFloat) return mayReorder ? cast(fit(scope, asInteger(scope, value), room(1n << 23n)), type) : value;
  const integer = asInteger(scope, value);
  if (!type.isSigned || type.bits < 32) return type.bits < 32 ? cast(integer, type) : integer;
  const limit = room(type.high);
  return magnitude(integer) <= limit.high && integer.type.bits < 32 ? integer : fit(scope, integer, { ...limit, type });
}

function sumType({ fn, random }) {
  const type = random.pick(fn.palette);
  return type.isFloat || random.chance(0.4) ? type : random.pick([i32, i32, u32, i64, u64]);
}

/** The start of a sum that must be exact is whole too. */
const sumStart = (scope, type) => cast(startOf(scope, type.isFloat && scope.mayReorder ? i32 : type), type);
const reductionClause = (operator) => (name) => `reduction(${operator} : ${name})`;

function sum(scope) {
  const { random } = scope;
  const type = sumType(scope);
  const { text } = carry(scope, sumStart(scope, type), { clause: reductionClause("+") });
  const product = () => arithmetic("*", randomLoad(scope), randomLoad(scope));
  for (let count = random.pick([1, 1, 2]); count > 0; count--)
    sometimes(scope, 0.25, (inner) => {
      const added = term(inner, type, random.chance(0.3) ? product() : randomValue(inner));
      inner.line(`${text} ${random.pick(["+=", "+=", "-="])} ${added.text};`);
    });
}

function bitwiseReduction(scope) {
  const { random } = scope;
  const operator = random.pick(["^", "|", "&", "*", "&&", "||"]);
  const type = operator === "*" ? random.pick([u32, u64]) : unsignedOf(sumType(scope));
  const { text } = carry(scope, constant(operator.startsWith("|") ? 0 : 1, type), {
    clause: reductionClause(operator),
  });
  const operand =
    operator.length === 2 ? randomCondition(scope) : cast(asInteger(scope, randomValue(scope)), type).text;
  sometimes(scope, 0.2, (inner) =>
    inner.line(`${text} = ${text} ${operator} ${operator === "*" ? `(${operand} | 1)` : operand};`),
  );
}

/** Without NaN and -0 where their order would matter and is not fixed. */
function candidate(scope) {
  const value = randomValue(scope);
  return scope.declare(value.type.isFloat && scope.mayReorder ? term(scope, value.type, value) : value);
}

function extremum(scope) {
  const { random } = scope;
  const x = candidate(scope);
  const [name, operator] = random.pick([
    ["min", "<"],
    ["max", ">"],
    ["min", "<="],
    ["max", ">="],
  ]);
  const best = carry(scope, sumStart(scope, x.type), { clause: reductionClause(name) });
  const [a, b] = random.chance(0.5) ? [x.text, best.text] : [best.text, x.text];
  const spellings = [
    `${best.text} = ${a} ${operator} ${b} ? ${a} : ${b};`,
    `if (${x.text} ${operator} ${best.text}) ${best.text} = ${x.text};`,
  ];
  sometimes(scope, 0.2, (inner) => inner.line(random.pick(spellings)));
}

function argmin(scope) {
  const { random } = scope;
  const x = candidate(scope);
  const best = carry(scope, sumStart(scope, x.type));
  const companion = random.chance(0.7) ? scope.counters.at(-1) : scope.declare(randomValue(scope));
  const at = carry(scope, constant(-1), { domain: anyOf(companion.type) });
  const test = `${x.text} ${random.pick(["<", ">", "<=", ">="])} ${best.text}`;
  sometimes(scope, 0.2, (inner) =>
    inner.line(`if (${test}) { ${best.text} = ${x.text}; ${at.text} = ${companion.text}; }`),
  );
}

function indexOfBest(scope) {
  const counter = scope.counters.at(-1);
  const array = randomArray(scope, false);
  const { path } = scope.random.pick(array.element.members);
  const at = carry(scope, constant(0), { domain: anyOf(counter.type) });
  const index = rowMajor([counter]);
  const [here, chosen] = [index, { ...index, text: at.text }].map((where) => elementAt(array, where) + path);
  scope.line(`if (${here} ${scope.random.pick(["<", ">", ">="])} ${chosen}) ${at.text} = ${counter.text};`);
}

function findLast(scope) {
  const { random } = scope;
  const chosen = random.pick([() => constant(1), () => scope.counters.at(-1), () => randomValue(scope)])();
  const last = carry(scope, startOf(scope, chosen.type));
  scope.line(`if (${randomCondition(scope)}) ${last.text} = ${chosen.text};`);
  if (random.chance(0.4)) write(scope, randomTarget(scope), last);
}

function lastValue(scope) {
  const value = randomValue(scope);
  // In a branch or an inner loop, the last iteration might not set it.
  if (scope.loops.some((loop) => loop.clauses) && !scope.loops.at(-1).clauses) return keep(scope, value);
  const last = carry(scope, startOf(scope, value.type), { clause: (name) => `lastprivate(${name})` });
  scope.line(`${last.text} = ${value.text};`);
  scope.values.push(valueIn(value, last.text));
}

function recurrence(scope) {
  const { random } = scope;
  const x = scope.declare(randomValue(scope));
  const history = Array.from({ length: random.pick([1, 1, 2, 3]) }, () => carry(scope, startOf(scope, x.type)));
  write(scope, randomTarget(scope), arithmetic("-", random.chance(0.5) ? x : randomValue(scope), random.pick(history)));
  history.forEach(({ text }, age) => {
    scope.line(`${text} = ${(history[age + 1] ?? x).text};`);
  });
}

function scan(scope) {
  const { random } = scope;
  const type = sumType(scope);
  const mayReorder = scope.mayReorder || random.chance(0.5);
  const total = carry(scope, cast(startOf(scope, mayReorder ? i32 : type), type));
  const x = scope.declare(cast(term(scope, type, randomValue(scope), mayReorder), type)).text;
  const permission = mayReorder && type.isFloat ? '_Pragma("clang fp reassociate(on)") ' : "";
  const updates = [
    `+= ${x}`,
    `+= ${x}`,
    `= ${x} > ${total.text} ? ${x} : ${total.text}`,
    `${type.isFloat ? "-" : "^"}= ${x}`,
  ];
  const steps = [
    () => sometimes(scope, 0.2, (inner) => inner.line(`{ ${permission}${total.text} ${random.pick(updates)}; }`)),
    () => write(scope, randomTarget(scope), total),
  ];
  for (const step of random.chance(0.5) ? steps : steps.reverse()) step();
}

function induction(scope) {
  const { fn, random } = scope;
  const type = sumType(scope);
  const steps = [constant(random.pick([1, 2, 3, -1, -5, 100])), fn.size("k")];
  const step = type.isFloat ? constant(scope.mayReorder ? 0.25 : 0.1, type) : cast(random.pick(steps), i32);
  const isExact = type.isFloat || (type.isSigned && type.bits >= 32);
  const variable = carry(scope, sumStart(scope, type), {
    domain: isExact ? upTo(type, 101 * scope.trips + 50) : anyOf(type),
  });
  scope.line(`${variable.text} += ${step.text};`);
  scope.values.push(variable);
  write(scope, randomTarget(scope), randomValue(scope));
}

/** A pointer that walks through an array of its own, forwards or backwards. */
function walkingPointer(scope) {
  const { fn, random } = scope;
  const { before, clauses, counters } = scope.loops.at(-1);
  const [{ extent }, ...collapsed] = counters;
  const isWritten = random.chance(0.5) && before.loops.every((loop) => !loop.isParallel);
  const array = randomArray(scope, isWritten);
  const step = collapsed.length > 0 ? 1 : random.pick([1, 1, 1, 2, 3, -1, -2]);
  const span = {
    text: step > 0 ? "0" : `${-step} * ${extent.text}`,
    length: (input) => Math.abs(step) * rowMajor(counters).length(input),
  };
  const pointer = fn.fresh("q");
  before.line(`${isWritten ? "" : "const "}${array.element.name} *${pointer} = &${elementAt(array, span)};`);
  clauses?.push(`linear(${pointer} : ${step})`);
  const place = placeAt(scope, { ...array, text: pointer }, { text: step > 0 ? "0" : "-1", length: () => 0 });
  if (isWritten) write(scope, place, randomValue(scope));
  else keep(scope, place);
  scope.line(`${pointer} += ${step};`);
}

/** Compress and expand. */
function cursor(scope) {
  const { random } = scope;
  const at = carry(scope, constant(random.pick([0, 0, 2])), { domain: anyOf(random.pick([i32, i32, i64, u32, u64])) });
  const { length } = rowMajor(scope.counters);
  const index = { text: at.text, length: (input) => length(input) + 2 };
  const isStore = random.chance(0.7) && !(scope.isParallel && scope.loops.length > 1);
  const move = (inner) => {
    const place = placeAt(inner, randomArray(inner, isStore), index);
    if (isStore) write(inner, place, randomValue(inner));
    else write(inner, randomTarget(inner), place);
  };
  if (scope.isParallel || random.chance(0.75))
    return scope.block(`if (${randomCondition(scope)})`, (inner) => {
      move(inner);
      inner.line(`${at.text}++;`);
    });
  if (scope.mayReorder) return;
  move(scope);
  scope.line(`${at.text} += ${randomCondition(scope)};`);
}

/** Anything at all of the last value: a hash, a masked sum, or a near miss of a reduction. */
function chain(scope) {
  const { random } = scope;
  const type = sumType(scope);
  const domain = randomDomain(random, type.isFloat && scope.mayReorder ? u32 : type);
  const state = carry(scope, constant(1), { domain });
  const operator = () => random.pick(domain.type.isFloat ? ["+", "-", "*"] : ["+", "+", "-", "*", "^", "|"]);
  const operand = () => fit(scope, randomValue(scope), domain);
  const scaled = random.chance(0.5) ? state : arithmetic(operator(), state, randomConstant(scope, domain.type));
  const operands = [scaled, operand()];
  write(scope, state, arithmetic(operator(), ...(random.chance(0.7) ? operands : operands.reverse())));
  if (random.chance(0.3)) write(scope, randomTarget(scope), state);
}

/** A few variables that take each other's values under each other's conditions: what no recognizer should fall for. */
function tangle(scope) {
  const { random } = scope;
  const wanted = random.pick(scope.fn.palette);
  const domain = anyOf(wanted.isFloat && scope.mayReorder ? i32 : wanted);
  const variables = Array.from({ length: random.between(1, 3) }, () =>
    carry(scope, startOf(scope, domain.type), { domain }),
  );
  const fresh = [0, 1].map(() => scope.declare(fit(scope, randomValue(scope, 0), domain)));
  const operator = random.pick(domain.type.isFloat ? ["+", "*"] : ["+", "+", "^", "|", "&"]);
  const comparison = () =>
    `${random.pick(fresh).text} ${random.pick(["<", ">", "<=", ">="])} ${random.pick(variables).text}`;
  const test = (inner) =>
    random.pick([
      comparison,
      comparison,
      () => randomCondition(inner),
      () => `${randomCondition(inner)} ${random.pick(["&&", "||"])} ${comparison()}`,
    ])();
  const step = (inner, depth) => {
    const variable = random.pick(variables);
    const steps = (arm) => {
      for (let count = random.between(1, 2); count > 0; count--) step(arm, depth + 1);
    };
    if (random.chance(0.55 - 0.25 * depth)) {
      inner.block(`if (${test(inner)})`, steps);
      if (random.chance(0.25)) inner.block("else", steps);
    } else if (random.chance(0.12)) write(inner, randomTarget(inner), variable);
    else if (random.chance(0.4))
      write(inner, variable, arithmetic(random.chance(0.85) ? operator : "-", variable, random.pick(fresh)));
    else write(inner, variable, random.pick([...fresh, ...fresh, ...variables, scope.counters.at(-1), constant(0)]));
  };
  for (let count = random.between(1, 2); count > 0; count--) step(scope, 0);
}

/** An index in a narrow variable, which wraps around on some inputs. */
function wrappingIndex(scope) {
  const { fn, random } = scope;
  const k = fn.size("k");
  const isByte = random.chance(0.6);
  const start = isByte ? arithmetic("*", k, constant(7)) : arithmetic("-", constant(0, u32), cast(k, u32));
  const { text } = carry(scope, cast(start, isByte ? random.pick([u8, i8]) : u32));
  const index = isByte
    ? { text: `${text} + 128`, length: () => 384 }
    : { text: `${text} + (u32)${k.text}`, length: rowMajor(scope.counters).length };
  const isStore = !scope.isParallel && !scope.mayReorder && random.chance(0.5);
  const place = placeAt(scope, randomArray(scope, isStore), index);
  if (isStore) write(scope, place, randomValue(scope));
  else keep(scope, place);
  scope.line(`${text} += ${isByte ? random.pick([1, 1, 2, -1]) : 1};`);
}

/** Leaves the innermost loop, in one iteration of many. */
function earlyExit(scope) {
  const { fn, random } = scope;
  const counter = scope.counters.at(-1);
  const at = carry(scope, constant(-1), { domain: anyOf(counter.type) });
  const x = randomValue(scope, random.pick([0, 0, 1]));
  const tests = [
    () => `(${asInteger(scope, x).text} & 63) == ${random.between(0, 63)}`,
    () => `${x.text} == ${newScalar(fn, isWhole(x) || x.type.isFloat ? anyOf(x.type) : x).text}`,
    () => `${counter.text} > ${fn.size("k").text} * 5 && ${randomCondition(scope)}`,
  ];
  const leave = random.chance(0.8) || scope.loops.some((loop) => loop.clauses) ? "break" : "return";
  const result = leave === "return" ? `observe(${counter.text})` : `${at.text} = ${counter.text}`;
  scope.line(`if (${random.pick(tests)()}) { ${result}; ${leave}; }`);
}

/** These declare what they carry, so they may stand in the body of `omp simd`. */
export const declaringPatterns = { sum, bitwiseReduction, extremum, lastValue, walkingPointer };
export const carryingPatterns = {
  argmin,
  indexOfBest,
  findLast,
  recurrence,
  scan,
  induction,
  cursor,
  chain,
  earlyExit,
  tangle,
  wrappingIndex,
};
