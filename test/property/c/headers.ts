/**
 * The ways to write a loop. In each, the counter takes values in `[0, extent)`, each at most once, and that is all that
 * indices rely on. A header is `{ head }`, and may have `setup` in front of it, a `top` line in its body, a `tail` after
 * its closing brace, and a value that is `left` when it ends.
 */
import { newArray } from "./memory.js";
import { elementAt } from "./places.js";
import { anyOf, constant, i16, i32, i64, u16, u32, u64, valueIn } from "./values.js";

const upwards = ({ text: i, type }, from, test, step = `${i}++`) => ({
  head: `for (${type.name} ${i} = ${from}; ${test}; ${step})`,
});

export const plainHeader = (counter) => upwards(counter, 0, `${counter.text} < ${counter.extent.text}`);

export function triangularHeader({ random }, counter, outer) {
  const [i, n] = [counter.text, counter.extent.text];
  return random.pick([
    upwards(counter, 0, `${i} < ${outer.text}`),
    upwards(counter, 0, `${i} <= ${outer.text}`),
    upwards(counter, outer.text, `${i} < ${n}`),
    upwards(counter, `${outer.text} + 1`, `${i} < ${n}`),
  ]);
}

/** The forms that OpenMP accepts. */
export function canonicalHeader({ fn, random }, counter) {
  const [i, n, { isSigned }] = [counter.text, counter.extent.text, counter.type];
  return random.pick([
    () => upwards(counter, 1, `${i} < ${n}`),
    () => upwards(counter, fn.size("k").text, `${i} < ${n}`),
    () => upwards(counter, 0, `${i} < ${n}`, `${i} += ${random.between(2, 4)}`),
    () => upwards(counter, 0, `${i} < ${n}`, `${i} += ${fn.size("s").text}`),
    () => (isSigned ? upwards(counter, `(i32)${n} - 1`, `${i} >= 0`, `${i}--`) : upwards(counter, 0, `${n} > ${i}`)),
    () => upwards(counter, 0, isSigned ? `${i} <= (i32)${n} - 1` : `${i} != ${n}`),
  ])();
}

/** Counts in another variable, which starts near an end of its type, and wraps around where it has no sign. */
function displacedHeader(scope, counter) {
  const { fn, random } = scope;
  const [i, n] = [counter.text, counter.extent.text];
  const type = random.pick([i16, u16, i32, u32, u32, i64, u64]);
  const step = random.pick([1, 1, 1, 2, 3]);
  const room = BigInt(step) * counter.extent.high;
  const wraps = !type.isSigned && random.chance(0.5);
  const starts = [type.high - (wraps ? 20n : room) - 33n, type.low, type.isSigned ? -40n : type.high / 2n - 40n];
  const start = `(${type.name})(${constant(random.pick(starts), type).text} + (i32)${fn.size("k").text})`;
  const [raw, from, to] = ["raw", "from", "to"].map((name) => `${name}_${i}`);
  return {
    setup: [`${type.name} ${from} = ${start}, ${to} = ${from} + ${step} * (i32)${n};`],
    head: `for (${type.name} ${raw} = ${from}; ${raw} ${wraps || random.chance(0.3) ? "!=" : "<"} ${to}; ${raw} += ${step})`,
    top: `${counter.type.name} ${i} = (${type.name})(${raw} - ${from}) / ${step};`,
  };
}

function pointerHeader({ fn, random }, counter) {
  const { text: i, type, extent } = counter;
  const array = newArray(fn, anyOf(random.pick(fn.palette)), { isReadOnly: true });
  const [begin, end] = ["0", extent.text].map((text) => `&${elementAt(array, { text, length: extent.measure })}`);
  const at = `at_${i}`;
  const steps = [`${begin}; ${at} ${random.pick(["<", "!="])} ${end}; ${at}++`, `${end}; ${at} > ${begin}; ${at}--`];
  const isBackwards = random.chance(0.3);
  return {
    head: `for (const ${array.element.name} *${at} = ${steps[Number(isBackwards)]})`,
    top: `${type.name} ${i} = ${at} - ${begin}${isBackwards ? " - 1" : ""};`,
  };
}

/** `limit` gives a value in memory, which the body may change. */
export function freeHeader(scope, counter, limit) {
  const { fn, random } = scope;
  const [i, n, type] = [counter.text, counter.extent.text, counter.type.name];
  const left = valueIn(anyOf(counter.type), i);
  return random.pick([
    () => upwards(counter, 0, `${i} != ${n}`),
    () => upwards(counter, 0, `${i} + 2 < ${n}`),
    () => upwards(counter, 0, `${i} < ${n} && ${i} < ${fn.size("k").text} * 9`),
    () => upwards(counter, 0, `${i} < ${n} && ${i} < ${limit().text}`),
    () => ({ head: `for (${type} ${i} = ${n}; ${i}-- > 0;)` }),
    () => ({ head: `for (${type} ${i} = 0, end_${i} = ${n}; ${i} < end_${i}; ${i}++, end_${i}--)` }),
    () => ({ head: `for (u8 byte_${i} = ${n}; byte_${i}; byte_${i}--)`, top: `${type} ${i} = byte_${i} - 1;` }),
    () => ({ setup: [`${type} ${i} = 0;`], head: `for (; ${i} < ${n}; ${i} += ${random.pick([1, 1, 3])})`, left }),
    () => ({ setup: [`${type} ${i} = 0;`, `if (${n} > 0)`], head: "do", tail: ` while (++${i} < ${n});`, left }),
    () => ({ setup: [`${type} ${i} = 0;`], head: `for (;; ${i}++)`, top: `if (${i} >= ${n}) break;`, left }),
    () => ({
      setup: [`${type} rest_${i} = ${n};`],
      head: `while (rest_${i}--)`,
      top: `${type} ${i} = ${n} - 1 - rest_${i};`,
    }),
    () => displacedHeader(scope, counter),
    () => displacedHeader(scope, counter),
    () => pointerHeader(scope, counter),
  ])();
}
