/** Conversion between numbers and the bit patterns of binary floats of any width. */
import type { FloatType } from "./types.js";

interface Format {
  readonly exponentBits: number;
  readonly fractionBits: number;
  /** x87 stores the leading 1 of the significand. */
  readonly explicitLeadingBit?: boolean;
}

const formats: Record<string, Format | undefined> = {
  f8E5M2: { exponentBits: 5, fractionBits: 2 },
  f8E4M3: { exponentBits: 4, fractionBits: 3 },
  f8E3M4: { exponentBits: 3, fractionBits: 4 },
  f16: { exponentBits: 5, fractionBits: 10 },
  bf16: { exponentBits: 8, fractionBits: 7 },
  tf32: { exponentBits: 8, fractionBits: 10 },
  f32: { exponentBits: 8, fractionBits: 23 },
  f64: { exponentBits: 11, fractionBits: 52 },
  f80: { exponentBits: 15, fractionBits: 63, explicitLeadingBit: true },
  f128: { exponentBits: 15, fractionBits: 112 },
};

/** Whether the type has IEEE infinities, NaNs and subnormals, which is what this file can convert. */
export function isIeeeFloat(type: FloatType): boolean {
  return formats[type.name] !== undefined;
}

function formatOf(type: FloatType): Format {
  const format = formats[type.name];
  if (!format) throw new Error(`internal error: ${type.name} is not an IEEE format`);
  return format;
}

const scratch = new DataView(new ArrayBuffer(8));

/** floor(log2(magnitude)), exactly. */
function exponentOf(magnitude: number): number {
  scratch.setFloat64(0, magnitude);
  const biased = scratch.getUint16(0) >> 4;
  return biased === 0 ? exponentOf(magnitude * 2 ** 64) - 64 : biased - 1023;
}

/** `value * 2 ** exponent`, in two steps, since the power alone may not be a finite number. */
function scale(value: number, exponent: number): number {
  const half = Math.trunc(exponent / 2);
  return value === 0 ? 0 : value * 2 ** half * 2 ** (exponent - half);
}

export function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** The nearest value of the type, ties to even. */
export function roundFloat(value: number, type: FloatType): number {
  if (type.name === "f32") return Math.fround(value);
  if (type.width >= 64 || value === 0 || !Number.isFinite(value)) return value;
  const { exponentBits, fractionBits } = formatOf(type);
  const bias = 2 ** (exponentBits - 1) - 1;
  const unit = 2 ** (Math.max(exponentOf(Math.abs(value)), 1 - bias) - fractionBits);
  const rounded = roundHalfToEven(value / unit) * unit;
  return Math.abs(rounded) >= 2 ** (bias + 1) ? Math.sign(value) * Infinity : rounded;
}

export function floatToBits(unrounded: number, type: FloatType): bigint {
  const { exponentBits, fractionBits, explicitLeadingBit } = formatOf(type);
  const value = roundFloat(unrounded, type);
  const bias = 2 ** (exponentBits - 1) - 1;
  const storedBits = fractionBits + (explicitLeadingBit ? 1 : 0);
  const leadingBit = 1n << BigInt(fractionBits);
  const sign = value < 0 || Object.is(value, -0) ? 1n << BigInt(exponentBits + storedBits) : 0n;
  const pack = (exponent: number, significand: bigint): bigint =>
    sign | (BigInt(exponent) << BigInt(storedBits)) | BigInt.asUintN(storedBits, significand);

  if (Number.isNaN(value)) return pack(2 * bias + 1, leadingBit | (leadingBit >> 1n));
  if (!Number.isFinite(value)) return pack(2 * bias + 1, leadingBit);
  if (value === 0) return sign;
  const exponent = Math.max(exponentOf(Math.abs(value)), 1 - bias);
  const significand = BigInt(scale(Math.abs(value), fractionBits - exponent));
  return pack(significand < leadingBit ? 0 : exponent + bias, significand);
}

/** Exact up to 64 bits; wider formats give a nearby number. */
export function floatFromBits(bits: bigint, type: FloatType): number {
  const { exponentBits, fractionBits, explicitLeadingBit } = formatOf(type);
  const bias = 2 ** (exponentBits - 1) - 1;
  const storedBits = fractionBits + (explicitLeadingBit ? 1 : 0);
  const sign = (bits >> BigInt(exponentBits + storedBits)) & 1n ? -1 : 1;
  const exponent = Number(BigInt.asUintN(exponentBits, bits >> BigInt(storedBits)));
  const fraction = Number(BigInt.asUintN(fractionBits, bits));
  if (exponent === 2 * bias + 1) return fraction === 0 ? sign * Infinity : Number.NaN;
  const significand = exponent === 0 ? fraction : fraction + 2 ** fractionBits;
  return sign * scale(significand, Math.max(exponent, 1) - bias - fractionBits);
}
