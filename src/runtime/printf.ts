/** C's `printf` formatting. Text is one character per byte. Floats are rounded from their exact value, as in glibc. */

import { hasSignBit } from "../dialects/arith/rounding.js";
import { floatToBits } from "../ir/floats.js";
import { f64 } from "../ir/types.js";
import { type CWidths, WIDTHS_OF_HOST } from "../targets/c-widths.js";

/** Each call takes the next argument. */
export interface PrintfArguments {
  /** An integer or a pointer, of any width and sign. */
  integer(): bigint;
  float(): number;
  /** The bytes up to the first zero, or the first `limit` of them. */
  string(limit: number): string;
}

interface Conversion {
  readonly letter: string;
  readonly flags: string;
  readonly precision: number | undefined;
  readonly bits: number;
}

/** Zero padding goes between the two parts. */
interface Field {
  readonly prefix: string;
  readonly body: string;
  readonly padsWithZeros: boolean;
}

/** `magnitude * 10 ** places`, rounded half to even. */
function scaledDigits(magnitude: number, places: number): string {
  const bits = floatToBits(magnitude, f64);
  const biased = Number(bits >> 52n);
  const significand = BigInt.asUintN(52, bits) | (biased === 0 ? 0n : 1n << 52n);
  const exponent = Math.max(biased, 1) - 1075;
  const factor = (twos: number, tens: number): bigint =>
    2n ** BigInt(Math.max(twos, 0)) * 10n ** BigInt(Math.max(tens, 0));
  const numerator = significand * factor(exponent, places);
  const denominator = factor(-exponent, -places);
  const quotient = numerator / denominator;
  const excess = 2n * (numerator % denominator) - denominator;
  return String(excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient);
}

function withPoint(digits: string, places: number): string {
  const padded = digits.padStart(places + 1, "0");
  return `${padded.slice(0, padded.length - places)}.${padded.slice(padded.length - places)}`;
}

function decimalExponent(magnitude: number, places: number): number {
  const unrounded = Number(magnitude.toExponential(30).split("e")[1]);
  return scaledDigits(magnitude, places - unrounded).length > places + 1 ? unrounded + 1 : unrounded;
}

function fixed(magnitude: number, places: number): string {
  return withPoint(scaledDigits(magnitude, places), places);
}

function scientific(magnitude: number, places: number): string {
  const exponent = decimalExponent(magnitude, places);
  const suffix = `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
  return withPoint(scaledDigits(magnitude, places - exponent), places) + suffix;
}

function general(magnitude: number, precision: number, keepsZeros: boolean): string {
  const places = Math.max(precision, 1) - 1;
  const exponent = decimalExponent(magnitude, places);
  const isPlain = exponent >= -4 && exponent <= places;
  const text = isPlain ? fixed(magnitude, places - exponent) : scientific(magnitude, places);
  return keepsZeros ? text : text.replace(/(\.\d*?)0*(?=e|$)/, "$1");
}

function hexadecimal(magnitude: number, places: number | undefined): string {
  const bits = floatToBits(magnitude, f64);
  const exponent = magnitude === 0 ? 0 : Math.max(Number(bits >> 52n), 1) - 1023;
  const unit = 1n << BigInt(4 * Math.max(13 - (places ?? 13), 0));
  const significand = BigInt.asUintN(52, bits) | (bits >> 52n === 0n ? 0n : 1n << 52n);
  const nudge = unit === 1n ? 0n : unit / 2n - 1n + ((significand / unit) % 2n);
  const digits = withPoint(((significand + nudge) / unit).toString(16), Math.min(places ?? 13, 13));
  const fraction = places === undefined ? digits.replace(/(\..*?)0*$/, "$1") : digits.padEnd(places + 2, "0");
  return `${fraction}p${exponent < 0 ? "" : "+"}${exponent}`;
}

function signOf(isNegative: boolean, flags: string): string {
  if (isNegative) return "-";
  return ["+", " "].find((sign) => flags.includes(sign)) ?? "";
}

function floatField(value: number, { letter, flags, precision }: Conversion): Field {
  const sign = signOf(hasSignBit(value), flags);
  if (!Number.isFinite(value)) return { prefix: sign, body: Number.isNaN(value) ? "nan" : "inf", padsWithZeros: false };
  const magnitude = Math.abs(value);
  const isAlternate = flags.includes("#");
  const styles: Record<string, () => string> = {
    f: () => fixed(magnitude, precision ?? 6),
    e: () => scientific(magnitude, precision ?? 6),
    g: () => general(magnitude, precision ?? 6, isAlternate),
    a: () => hexadecimal(magnitude, precision),
  };
  const text = styles[letter]();
  const body = isAlternate ? text : text.replace(/\.(?=e[+-]|p|$)/, "");
  return { prefix: letter === "a" ? `${sign}0x` : sign, body, padsWithZeros: true };
}

function integerField(raw: bigint, { letter, flags, precision, bits }: Conversion): Field {
  const isSigned = letter === "d" || letter === "i";
  const value = isSigned ? BigInt.asIntN(bits, raw) : BigInt.asUintN(bits, raw);
  const digits = (value < 0n ? -value : value).toString({ o: 8, x: 16 }[letter] ?? 10);
  let body = (value === 0n ? "" : digits).padStart(precision ?? 1, "0");
  let prefix = isSigned ? signOf(value < 0n, flags) : "";
  if (flags.includes("#") && letter === "o" && !body.startsWith("0")) body = `0${body}`;
  if (flags.includes("#") && letter === "x" && value !== 0n) prefix = "0x";
  return { prefix, body, padsWithZeros: precision === undefined };
}

function fieldOf(conversion: Conversion, args: PrintfArguments): Field {
  const { letter, precision } = conversion;
  const text = (body: string): Field => ({ prefix: "", body, padsWithZeros: false });
  if (letter === "s") return text(args.string(precision ?? Infinity));
  if (letter === "c") return text(String.fromCharCode(Number(args.integer() & 255n)));
  if ("fega".includes(letter)) return floatField(args.float(), conversion);
  if (letter !== "p") return integerField(args.integer(), conversion);
  const address = BigInt.asUintN(conversion.bits, args.integer());
  return text(address === 0n ? "(nil)" : `0x${address.toString(16)}`);
}

const CONVERSION = /%([-+ #0']*)(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|[ljztL]|)([diuoxXfFeEgGaAcsp%])/g;

function lengthBits({ long, size }: CWidths): Record<string, number | undefined> {
  return { "": 32, hh: 8, h: 16, l: long, z: size, t: size };
}

/** A conversion that is not C's stays as it is written. */
export function formatPrintf(format: string, args: PrintfArguments, widths = WIDTHS_OF_HOST): string {
  const count = (text: string): number => (text === "*" ? Number(BigInt.asIntN(32, args.integer())) : Number(text));
  const convert = (_: string, flags: string, least: string, places = "-1", length = "", spelled = ""): string => {
    if (spelled === "%") return "%";
    const width = count(least);
    const precision = count(places);
    const letter = spelled.toLowerCase();
    const bits = letter === "p" ? widths.size : (lengthBits(widths)[length] ?? 64);
    const field = fieldOf({ letter, flags, precision: precision < 0 ? undefined : precision, bits }, args);
    const isLeft = flags.includes("-") || width < 0;
    const zeros = !isLeft && field.padsWithZeros && flags.includes("0") ? width - field.prefix.length : 0;
    const text = field.prefix + field.body.padStart(zeros, "0");
    const cased = letter === spelled ? text : text.toUpperCase();
    return isLeft ? cased.padEnd(Math.abs(width)) : cased.padStart(width);
  };
  return format.replace(CONVERSION, convert);
}
