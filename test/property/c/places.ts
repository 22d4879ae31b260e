/**
 * Where a statement loads and stores. An index is `{ text, length }`, where `length` gives, for an input, a bound that it
 * stays below. A place is a value that can be written: an element, a member of one, or some of its bytes as another type.
 */
import { newArray, randomArray } from "./memory.js";
import { allTypes, anyOf, between, fit, i32, i64, u8, u16, valueIn, withoutNaN } from "./values.js";

export const plus = ({ text, length }, offset) =>
  offset === 0 ? { text, length } : { text: `${text} + ${offset}`, length: (input) => length(input) + offset };

export const times = ({ text, length }, factor) => ({
  text: `${factor} * (${text})`,
  length: (input) => Math.max(0, factor * (length(input) - 1) + 1),
});

/** Row-major in the order of `counters`, so no two iterations share it. */
export function rowMajor(counters) {
  if (counters.length === 0) return { text: "0", length: () => 1 };
  const { text, extent } = counters.at(-1);
  if (counters.length === 1) return { text, length: extent.measure };
  const outer = rowMajor(counters.slice(0, -1));
  const row = counters.length > 2 ? `(${outer.text})` : outer.text;
  return { text: `${row} * ${extent.text} + ${text}`, length: (input) => outer.length(input) * extent.measure(input) };
}

const reversed = (counter) => ({ ...counter, text: `(${counter.extent.text} - 1 - ${counter.text})` });

function spread({ fn, random }, index) {
  if (random.chance(fn.isPlain ? 0.95 : 0.65)) return index;
  if (random.chance(0.5)) return plus(index, random.pick([1, 1, 2, 3, 4, 8, 17]));
  if (random.chance(0.4)) return plus(times(index, random.pick([2, 2, 3, 4, 5, 8, 9])), random.between(0, 2));
  if (random.chance(0.5))
    return { text: `${index.text} + ${fn.size("k").text}`, length: (input) => index.length(input) + input.k };
  const length = (input) => Math.max(0, (index.length(input) - 1) * input.s + 1);
  return { text: `(${index.text}) * ${fn.size("s").text}`, length };
}

/** Differs from one iteration to any other. */
export function ownIndex(scope) {
  const { random } = scope;
  const counters = scope.counters.map((counter) => (random.chance(0.08) ? reversed(counter) : counter));
  return spread(scope, rowMajor(random.chance(0.2) ? counters.reverse() : counters));
}

export function gatherIndex(scope) {
  const { fn, random } = scope;
  const size = random.pick([2, 16, 200]);
  const indices = newArray(fn, between(random.pick([i32, i32, u8, u16, i64]), 0, size - 1), { isReadOnly: true });
  return { text: elementAt(indices, ownIndex(scope)), length: () => size };
}

function irregularIndex(scope) {
  const { fn, random } = scope;
  const counter = scope.counters.at(-1);
  const { text, length } = rowMajor([counter]);
  return random.pick([
    () => gatherIndex(scope),
    () => gatherIndex(scope),
    () => ({ text: `${text} / 2`, length: (input) => Math.ceil(length(input) / 2) }),
    () => ({ text: `${text} & 7`, length: (input) => Math.min(8, length(input)) }),
    () => ({ text: `(u8)(${text} + ${fn.size("k").text} * 7)`, length: () => 256 }),
    () => ({ text: `${text} > 0 ? ${text} - 1 : 0`, length }),
    () => ({ text: `${text} + 1 < ${counter.extent.text} ? ${text} + 1 : ${text}`, length }),
    () => ({ text: `${text} * (${fn.size("s").text} - 1)`, length: (input) => length(input) * input.s }),
  ])();
}

/** May repeat. */
export function randomIndex(scope) {
  const { random, counters } = scope;
  if (counters.length > 0 && !scope.fn.isPlain && random.chance(0.07)) return irregularIndex(scope);
  if (random.chance(counters.length > 1 ? 0.45 : 0.95)) return ownIndex(scope);
  if (counters.length > 1 && random.chance(0.2)) {
    const length = (input) => counters.reduce((sum, { extent }) => sum + extent.measure(input), 0);
    return { text: counters.map(({ text }) => text).join(" + "), length };
  }
  const dropped = random.pick(counters);
  return spread(scope, rowMajor(counters.filter((counter) => counter !== dropped)));
}

export function elementAt(array, { text, length }) {
  array.lengths.push(length);
  return `${array.text}[${text}]`;
}

/** Some of the bytes of an lvalue, as a type that is no larger. */
export function punned(random, lvalue, bytes) {
  const type = random.pick(allTypes.filter(({ bits }) => bits <= 8 * bytes && (8 * bytes) % bits === 0));
  const part = random.between(0, (8 * bytes) / type.bits - 1);
  const place = { ...anyOf(type), isRaw: true };
  if (random.chance(0.5))
    return { ...place, text: `((${type.bits === 8 ? "" : "any_"}${type.name} *)&${lvalue})[${part}]` };
  const address = `(u8 *)&${lvalue} + ${random.between(0, bytes - type.bits / 8)}`;
  return {
    ...place,
    text: `load_${type.name}(${address})`,
    store: (text) => `store_${type.name}(${address}, ${text});`,
  };
}

export const memberOf = (lvalue, member, isRaw) => ({ ...valueIn(member, lvalue + member.path), isRaw });

export function placeAt({ random }, array, index) {
  const { element, pool } = array;
  const lvalue = elementAt(array, index);
  if (pool.isRaw && element.isScalar && random.chance(0.04)) return punned(random, lvalue, element.bytes);
  return memberOf(lvalue, random.pick(element.members), pool.isRaw);
}

export const randomLoad = (scope) => placeAt(scope, randomArray(scope, false), randomIndex(scope));

/** Under a pragma, an element that iterations share would break its promise, or be a sum that may be reordered. */
export function randomTarget(scope) {
  const index = scope.isParallel || scope.mayReorder ? ownIndex(scope) : randomIndex(scope);
  return placeAt(scope, randomArray(scope, true), index);
}

export function write(scope, place, value) {
  const fitted = fit(scope, value, place);
  const { text } = place.isRaw ? withoutNaN(scope, fitted) : fitted;
  scope.line(place.store?.(text) ?? `${place.text} = ${text};`);
}
