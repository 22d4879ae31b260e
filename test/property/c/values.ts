/**
 * C expressions that are defined for every input, because each knows what it may evaluate to.
 *
 * A domain is `{ type, low, high }` for an integer. For a float it is `{ type, bound }`, the largest magnitude, and a
 * bound of Infinity also admits NaN. A value is a domain with a `text`.
 *
 *   i32 in [-100, 100] times i32 in [0, 9]   =>   (a * b), an i32 in [-900, 900]
 *   any i32 times i32 in [0, 9]              =>   ((u32)a * (u32)b), any u32
 */

function integerType(bits, isSigned) {
  const low = isSigned ? -(1n << BigInt(bits - 1)) : 0n;
  return { name: `${isSigned ? "i" : "u"}${bits}`, bits, isSigned, low, high: low + (1n << BigInt(bits)) - 1n };
}

export const integerTypes = [8, 16, 32, 64].flatMap((bits) => [integerType(bits, true), integerType(bits, false)]);
export const [i8, u8, i16, u16, i32, u32, i64, u64] = integerTypes;
export const f32 = { name: "f32", bits: 32, isFloat: true, suffix: "f" };
export const f64 = { name: "f64", bits: 64, isFloat: true, suffix: "" };
export const allTypes = [...integerTypes, f32, f64];

export const unsignedOf = ({ bits }) => integerTypes.find((type) => type.bits === bits && !type.isSigned);
const ascending = (bigints) => bigints.sort((a, b) => Number(a - b));
export const least = (...bigints) => ascending(bigints)[0];
export const most = (...bigints) => ascending(bigints).at(-1);

export const anyOf = (type) => (type.isFloat ? { type, bound: Infinity } : { type, low: type.low, high: type.high });
export const between = (type, low, high) => ({
  type,
  low: most(BigInt(low), type.low),
  high: least(BigInt(high), type.high),
});
export const upTo = (type, size) => (type.isFloat ? { type, bound: Number(size) } : between(type, -size, size));
export const valueIn = ({ type, low, high, bound }, text) => ({ type, low, high, bound, text });
export const truth = (text) => valueIn(between(i32, 0, 1), text);
export const magnitude = (value) => value.bound ?? Number(most(-value.low, value.high));

const isWithin = (inner, outer) => inner.low >= outer.low && inner.high <= outer.high;
export const isWhole = (domain) => (domain.type.isFloat ? domain.bound === Infinity : isWithin(domain.type, domain));

/** The margin covers rounding. */
export const floatValue = (type, bound, text) => ({ type, text, bound: bound < 1e30 ? bound * 1.001 : Infinity });

export function constant(number, type = i32) {
  if (type.isFloat) return floatValue(type, Math.abs(number), `(${number.toFixed(3)}${type.suffix})`);
  const exact = BigInt(number);
  const suffix = `${type.isSigned || type.bits < 32 ? "" : "u"}${type.bits === 64 ? "l" : ""}`;
  const isSmallest = type.bits >= 32 && type.isSigned && exact === type.low;
  const digits = isSmallest ? `${exact + 1n}${suffix} - 1` : `${exact}${suffix}`;
  return { type: promoted(type), low: exact, high: exact, text: exact < 0n ? `(${digits})` : digits };
}

export const promoted = (type) => (type.bits < 32 ? i32 : type);

/** C's usual arithmetic conversions. */
export function commonType(first, second) {
  const [a, b] = [promoted(first), promoted(second)];
  if (a.isFloat || b.isFloat) return a === f64 || b === f64 ? f64 : f32;
  if (a.bits !== b.bits) return a.bits > b.bits ? a : b;
  return a.isSigned ? b : a;
}

/** What a value becomes when C converts it unasked. Floats become integers only through `fit`. */
export function converted(value, type) {
  if (value.type === type) return value;
  if (type.isFloat) return floatValue(type, magnitude(value), value.text);
  return valueIn(isWithin(value, type) ? { ...value, type } : anyOf(type), value.text);
}

export const cast = (value, type) =>
  value.type === type ? value : { ...converted(value, type), text: `((${type.name})${value.text})` };

function integerRange(operator, a, b, type) {
  const corners = (apply) => [a.low, a.high].flatMap((x) => [b.low, b.high].map((y) => apply(x, y)));
  const allOnes = (1n << BigInt(most(a.high, b.high, -a.low, -b.low).toString(2).length)) - 1n;
  const naturals = [a, b].filter(({ low }) => low >= 0n);
  if (operator === "+") return corners((x, y) => x + y);
  if (operator === "-") return corners((x, y) => x - y);
  if (operator === "*") return corners((x, y) => x * y);
  if (operator === "&" && naturals.length > 0) return [0n, least(...naturals.map(({ high }) => high))];
  return [naturals.length === 2 ? 0n : most(-allOnes - 1n, type.low), least(allOnes, type.high)];
}

/** `+ - * & | ^`. What could overflow is computed without a sign. */
export function arithmetic(operator, first, second) {
  const type = commonType(first.type, second.type);
  const [a, b] = [converted(first, type), converted(second, type)];
  const text = `(${a.text} ${operator} ${b.text})`;
  if (type.isFloat) return floatValue(type, operator === "*" ? a.bound * b.bound : a.bound + b.bound, text);
  const ends = integerRange(operator, a, b, type);
  const result = { type, text, low: least(...ends), high: most(...ends) };
  if (isWithin(result, type)) return result;
  if (!type.isSigned) return valueIn(anyOf(type), text);
  return arithmetic(operator, cast(first, unsignedOf(type)), cast(second, unsignedOf(type)));
}

/** `count` is within the width of the promoted value. */
export function shift(operator, value, count) {
  const type = promoted(value.type);
  const text = `(${value.text} ${operator} ${count.text})`;
  const apply = (x, y) => (operator === "<<" ? x << y : x >> y);
  const ends = [value.low, value.high].flatMap((x) => [apply(x, count.low), apply(x, count.high)]);
  const result = { type, text, low: least(...ends), high: most(...ends) };
  if (operator === ">>" || (value.low >= 0n && isWithin(result, type))) return result;
  return type.isSigned ? shift(operator, cast(value, unsignedOf(type)), count) : valueIn(anyOf(type), text);
}

/** The caller sees to it that the divisor is not 0, nor -1 under the smallest dividend. */
export function divide(operator, first, second) {
  const type = commonType(first.type, second.type);
  const [a, b] = [converted(first, type), converted(second, type)];
  const size = least(most(-a.low, a.high), operator === "%" ? most(-b.low, b.high, 1n) - 1n : type.high + 1n);
  const isNatural = a.low >= 0n && (operator === "%" || b.low >= 0n);
  return valueIn(between(type, isNatural ? 0n : -size, size), `(${a.text} ${operator} ${b.text})`);
}

export function choose(condition, first, second) {
  const type = commonType(first.type, second.type);
  const [a, b] = [converted(first, type), converted(second, type)];
  const text = `(${condition} ? ${a.text} : ${b.text})`;
  if (type.isFloat) return { type, text, bound: Math.max(a.bound, b.bound) };
  return { type, text, low: least(a.low, b.low), high: most(a.high, b.high) };
}

/** The sign and payload of a NaN are not defined, so none may show its bits. */
export function withoutNaN(scope, value) {
  if (!value.type.isFloat || value.bound < Infinity) return value;
  const { text } = scope.once(value);
  return valueIn(value, `(${text} == ${text} ? ${text} : 1)`);
}

function truncate(scope, value, type) {
  if (value.bound < 2 ** 30) {
    const size = Math.ceil(value.bound);
    const through = type.isSigned && size < type.high ? type : i32;
    return valueIn(upTo(through, size), `((${through.name})${value.text})`);
  }
  const { text } = scope.once(value);
  const size = 2n ** BigInt(type.bits - Number(type.isSigned));
  const inRange = `${text} > ${type.isSigned ? -size : -1}.0f && ${text} < ${size}.0f`;
  return valueIn({ ...anyOf(type), type: promoted(type) }, `(${inRange} ? (${type.name})${text} : 0)`);
}

export function clamp(scope, value, { low, high }) {
  const { text, type } = scope.once(value);
  const [floor, ceiling] = [most(low, type.low), least(high, type.high)];
  const [from, to] = [floor, ceiling].map((end) => constant(end, type).text);
  const capped = value.high > ceiling ? `${text} > ${to} ? ${to} : ${text}` : text;
  return valueIn(
    between(promoted(type), floor, ceiling),
    `(${value.low < floor ? `${text} < ${from} ? ${from} : ` : ""}${capped})`,
  );
}

function fitInteger(scope, value, domain) {
  if (isWithin(value, domain) || isWhole(domain)) return value;
  if (scope.random.chance(0.35)) return clamp(scope, value, domain);
  const mask = (1n << BigInt((domain.high + 1n).toString(2).length - 1)) - 1n;
  return arithmetic("&", value, constant(mask, domain.type));
}

function fitFloat(scope, value, { type, bound }) {
  if (magnitude(value) <= bound) return value;
  if (!value.type.isFloat) return fitInteger(scope, value, upTo(i64, Math.floor(bound)));
  const { text } = scope.once(value);
  const end = constant(bound, type).text;
  return valueIn(value, `(${text} > -${end} ? ${text} < ${end} ? ${text} : ${end} : -${end})`);
}

/** Masks, clamps or converts a value until it lies in a domain, which must hold 0. */
export function fit(scope, value, domain) {
  const { type } = domain;
  if (type.isFloat) {
    const result = cast(fitFloat(scope, value, domain), type);
    return { ...result, bound: Math.min(result.bound, domain.bound) };
  }
  return cast(fitInteger(scope, value.type.isFloat ? truncate(scope, value, type) : value, domain), type);
}
