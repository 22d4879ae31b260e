/** Statements whose lanes do not keep in step: inner loops of uneven length, collisions, and stores around an exit. */

import { asInteger, randomCondition, randomValue } from "./expressions.js";
import { newArray, randomArray } from "./memory.js";
import { gatherIndex, ownIndex, placeAt, plus, randomTarget, rowMajor, write } from "./places.js";
import { anyOf, arithmetic, between, cast, constant, f32, fit, i32, i64, u8, u32, valueIn } from "./values.js";
import { keep } from "./variables.js";

const MOST_INNER_TRIPS = 7;

/** Enough arithmetic that vectors pay, even beside work that runs lane by lane. */
function slowValue(scope) {
  const x = scope.declare(cast(fit(scope, randomValue(scope, 0), between(i32, 0, 1000)), f32));
  const root = `(i32)sqrtf(sqrtf(${x.text} / 3 + 1) / (${x.text} + 2) * 9000)`;
  return scope.declare(valueIn(between(i32, 0, 200), root));
}

/** An inner loop that each iteration runs a different number of times. */
function unevenLoop(scope) {
  const { fn, random } = scope;
  const limit = scope.declare(fit(scope, randomValue(scope, 0), between(i32, 0, MOST_INNER_TRIPS)));
  const type = random.pick([i32, i32, u32, i64, u8]);
  const extent = { ...constant(MOST_INNER_TRIPS + 1), measure: () => MOST_INNER_TRIPS + 1, isSmall: true };
  const counter = { ...valueIn(between(type, 0, MOST_INNER_TRIPS), fn.fresh("j")), extent };
  const state = Array.from({ length: random.between(1, 2) }, () => {
    const domain = anyOf(random.pick([u32, ...fn.palette]));
    return valueIn(domain, scope.declare(fit(scope, randomValue(scope, 0), domain), "c").text);
  });
  const j = counter.text;
  const [start, head, tail = ""] = random.pick([
    [0, `for (; ${j} < ${limit.text}; ${j}++)`],
    [limit.text, `for (; ${j} < ${MOST_INNER_TRIPS}; ${j} += ${random.between(1, 3)})`],
    [limit.text, `for (; ${j} > 0; ${j}--)`],
    [limit.text, `for (; ${j}; ${j} /= 2)`],
    [0, "do", ` while (++${j} < ${limit.text});`],
  ]);
  const writeBody = (inner) => {
    inner.values.push(...state);
    const operand = () => (random.chance(0.5) ? random.pick([...state, counter]) : randomValue(inner, 0));
    const step = (block) => {
      const variable = random.pick(state);
      if (random.chance(0.15)) write(block, placeAt(block, randomArray(block, true), ownIndex(block)), operand());
      else write(block, variable, arithmetic(random.pick(["+", "-", "*"]), variable, operand()));
    };
    for (let count = random.between(1, 3); count > 0; count--) {
      if (random.chance(0.25)) inner.line(`if (${randomCondition(inner, operand)}) break;`);
      if (random.chance(0.25)) inner.block(`if (${randomCondition(inner, operand)})`, step);
      else step(inner);
    }
  };
  const writeLoop = (outer) => {
    const body = outer.capture(writeBody, { counters: [counter], before: outer, after: [] });
    outer.lines.push(`${head} {`, ...body, `}${tail}`);
  };
  scope.line(`${type.name} ${j} = ${start};`);
  if (random.chance(0.2)) scope.block(`if (${randomCondition(scope)})`, writeLoop);
  else writeLoop(scope);
  for (const value of [...state, ...(random.chance(0.4) ? [valueIn(anyOf(type), j)] : [])]) keep(scope, value);
}

/** Updates of cells that other lanes may update too. */
function collision(scope) {
  const { fn, random } = scope;
  const table = random.chance(0.8) ? newArray(fn, anyOf(random.pick(fn.palette))) : randomArray(scope, true);
  const slow = slowValue(scope);
  const index = random.chance(0.6) ? { text: `(${slow.text} & 3)`, length: () => 4 } : gatherIndex(scope);
  const update = (inner) => {
    const cell = () => placeAt(inner, table, plus(index, random.pick([0, 0, 0, 1])));
    const weight = random.chance(0.6) ? slow : randomValue(inner, 0);
    random.pick([
      () => write(inner, cell(), arithmetic(random.pick(["+", "*", "-"]), cell(), weight)),
      () => inner.block(`if (${cell().text} < ${weight.text})`, (arm) => write(arm, cell(), weight)),
      () => write(inner, cell(), weight),
      () => keep(inner, arithmetic("+", cell(), weight)),
    ])();
  };
  for (let count = random.between(1, 3); count > 0; count--) {
    if (random.chance(0.3)) scope.block(`if (${randomCondition(scope)})`, update);
    else update(scope);
  }
}

/** Each element is computed from the one that was just stored. */
function ripple(scope) {
  const { fn, random } = scope;
  const array = random.chance(0.7) ? newArray(fn, anyOf(random.pick([u32, u8]))) : randomArray(scope, true);
  const at = (offset) => placeAt(scope, array, plus(rowMajor(scope.counters), offset));
  const term = random.pick([() => at(1), () => slowValue(scope), () => randomValue(scope, 0)])();
  write(scope, at(1), arithmetic(random.pick(["+", "+", "+", "-", "*"]), at(0), term));
}

/** Stores in front of an exit or behind it, perhaps to the array that it tests. */
function storingSearch(scope) {
  const { random } = scope;
  const tested = randomArray(scope, random.chance(0.4));
  const near = () => plus(rowMajor(scope.counters), random.pick([0, 0, 0, 1, 2, 5, 17]));
  const work = () => {
    const isSameArray = !tested.pool.isReadOnly && random.chance(0.4);
    const place = isSameArray ? placeAt(scope, tested, near()) : randomTarget(scope);
    write(scope, place, random.chance(0.5) ? arithmetic("+", place, randomValue(scope, 0)) : randomValue(scope));
  };
  if (random.chance(0.4)) work();
  const byte = asInteger(scope, placeAt(scope, tested, near()));
  scope.line(`if ((${byte.text} & 63) == ${random.between(0, 63)}) break;`);
  work();
}

/** A loop of its own, whose work stops for good once a carried value says so. */
function settlingLoop(scope) {
  const { fn, random } = scope;
  const trips = random.pick([3, 40, 90]);
  const extent = { ...constant(trips), measure: () => trips, isSmall: true };
  const counter = { ...valueIn(between(i32, 0, trips - 1), fn.fresh("j")), extent };
  const [j, state, count] = [counter.text, fn.fresh("s"), fn.fresh("c")];
  const isRare = (inner) => {
    const byte = asInteger(inner, placeAt(inner, randomArray(inner, false), rowMajor([counter])));
    const low = random.between(0, 60);
    return `((${byte.text} & 63) >= ${low} && (${byte.text} & 63) < ${low + random.between(0, 3)})`;
  };
  const [start, statement] = random.pick([
    [1, (inner) => `${state} = ${state} && !${isRare(inner)};`],
    [0, (inner) => `${state} = ${state} || ${isRare(inner)};`],
    [-1, (inner) => `if (${state} < 0 && ${isRare(inner)}) ${state} = ${j};`],
    [0, (inner) => `if (!${state}) { ${count}++; ${state} = ${isRare(inner)}; }`],
    [0, (inner) => `if (${state} < 2) ${state} += ${isRare(inner)}; else ${count}++;`],
    [0, (inner) => `if (${state} < ${j}) ${state} += 3 * ${isRare(inner)};`],
  ]);
  scope.line(
    `i32 ${state} = ${random.chance(0.7) ? start : `${randomCondition(scope)} ? 1 : ${start}`}, ${count} = 0;`,
  );
  const body = scope.capture((inner) => inner.line(statement(inner)), {
    counters: [counter],
    before: scope,
    after: [],
  });
  scope.lines.push(`for (i32 ${j} = 0; ${j} < ${trips}; ${j}++) {`, ...body, "}");
  for (const name of [state, count]) keep(scope, valueIn(between(i32, -1, 3 * trips), name));
}

export const irregularPatterns = { unevenLoop, collision, ripple, storingSearch, settlingLoop };
