/** Float results that must be rounded once, from an exact value that a number cannot hold. */
import { floatFromBits, floatToBits, roundFloat } from "../../ir/floats.js";
import type { FloatType } from "../../ir/types.js";

const DOUBLE_PRECISION = 53;
const SMALLEST_EXPONENT = -1074;
const scratch = new DataView(new ArrayBuffer(8));

/** In the order of MLIR's numbering. */
export const roundingModes = ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"] as const;
export type RoundingMode = (typeof roundingModes)[number];

export function rounderOf(type: FloatType): (value: number) => number {
  if (type.name === "f32") return Math.fround;
  return type.name === "f64" ? (value) => value : (value) => roundFloat(value, type);
}

/** True for -0 and for a negative NaN too. */
export function hasSignBit(value: number): boolean {
  scratch.setFloat64(0, value);
  return scratch.getInt8(0) < 0;
}

export function withSignBit(value: number, isNegative: boolean): number {
  scratch.setFloat64(0, value);
  scratch.setUint8(0, (scratch.getUint8(0) & 0x7f) | (isNegative ? 0x80 : 0));
  return scratch.getFloat64(0);
}

/** The bits in two's complement range. A NaN keeps its sign, and in f32 and f64 its payload. */
export function bitsOfFloat(value: number, type: FloatType): bigint {
  if (type.name === "f64") {
    scratch.setFloat64(0, value);
    return scratch.getBigInt64(0);
  }
  if (type.name === "f32") {
    scratch.setFloat32(0, value);
    return BigInt(scratch.getInt32(0));
  }
  const sign = hasSignBit(value) ? 1n << BigInt(type.width - 1) : 0n;
  return BigInt.asIntN(type.width, floatToBits(value, type) | sign);
}

export function floatOfBits(bits: bigint, type: FloatType): number {
  scratch.setBigInt64(0, bits);
  if (type.name === "f64") return scratch.getFloat64(0);
  if (type.name === "f32") return scratch.getFloat32(4);
  return withSignBit(floatFromBits(BigInt.asUintN(type.width, bits), type), BigInt.asIntN(type.width, bits) < 0n);
}

/**
 * The value of `type` nearest to `significand * 2 ** exponent`. For a type narrower than a number, the first
 * rounding is to odd, which keeps the second from seeing a false tie.
 */
export function roundExact(significand: bigint, exponent: number, type: FloatType): number {
  const magnitude = significand < 0n ? -significand : significand;
  const excess = Math.max(0, magnitude.toString(2).length - DOUBLE_PRECISION, SMALLEST_EXPONENT - exponent);
  const unit = 1n << BigInt(excess);
  const dropped = magnitude % unit;
  let kept = magnitude / unit;
  if (type.name !== "f64") kept |= dropped === 0n ? 0n : 1n;
  else if (2n * dropped > unit || (2n * dropped === unit && kept % 2n === 1n)) kept++;
  const rounded = kept === 0n ? 0 : roundFloat(Number(kept) * 2 ** (exponent + excess), type);
  return significand < 0n ? -rounded : rounded;
}

function decompose(finite: number): [significand: bigint, exponent: number] {
  scratch.setFloat64(0, finite);
  const biased = (scratch.getUint16(0) >> 4) & 0x7ff;
  const fraction = BigInt.asUintN(52, scratch.getBigUint64(0));
  const significand = biased === 0 ? fraction : fraction | (1n << 52n);
  return [finite < 0 ? -significand : significand, Math.max(biased, 1) - 1 + SMALLEST_EXPONENT];
}

export function fusedMultiplyAdd(a: number, b: number, c: number, type: FloatType): number {
  if (!Number.isFinite(a) || !Number.isFinite(b) || a === 0 || b === 0) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const [[x, xExponent], [y, yExponent], [z, zExponent]] = [a, b, c].map(decompose);
  const productExponent = xExponent + yExponent;
  if (c === 0) return roundExact(x * y, productExponent, type);
  const exponent = Math.min(productExponent, zExponent);
  const sum = ((x * y) << BigInt(productExponent - exponent)) + (z << BigInt(zExponent - exponent));
  return roundExact(sum, exponent, type);
}

export function roundInMode(value: number, type: FloatType, mode: RoundingMode): number {
  const nearest = roundFloat(value, type);
  if (mode === "to_nearest_even" || nearest === value || Number.isNaN(value)) return nearest;
  const overshoots = Math.abs(nearest) > Math.abs(value);
  const other = floatOfBits(bitsOfFloat(nearest, type) + (overshoots ? -1n : 1n), type);
  const [inner, outer] = overshoots ? [other, nearest] : [nearest, other];
  if (mode === "to_nearest_away") return value - inner === outer - value ? outer : nearest;
  const goesOutward = mode === (value < 0 ? "downward" : "upward");
  return goesOutward ? outer : inner;
}
