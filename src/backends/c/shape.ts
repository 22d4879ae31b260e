/**
 * The C type of one variable, and the expressions on it that scalars and GNU vectors spell differently.
 *
 * Every integer is held unsigned, so that it wraps where optimized code may overflow, and is cast for a signed op.
 * A mask is a vector of integers with all bits set or none. An address in a vector is an integer.
 */

import { spellType } from "../../dialects/declaration/spell.js";
import type { Scalar } from "../../ir/definition.js";
import { range } from "../../ir/lists.js";
import { isInteger, laneWidth, type Type } from "../../ir/types.js";
export type LaneKind = "integer" | "float" | "pointer";

const CONTAINERS = [8, 16, 32, 64, 128];
const C_INTEGERS: Record<number, string> = { 8: "char", 16: "short", 32: "int", 64: "long long", 128: "__int128" };
/** Memory is read as any type, at any address. */
const ATTRIBUTES = "aligned(1), may_alias";

/** Something that C with GNU vectors cannot say. */
export class Unprintable extends Error {}

export class Shape {
  /** Of the C type. An `i1` or an `i4` is held in 8, with the others zero. */
  readonly bits: number;

  /** A scalar has no `count`. */
  constructor(
    readonly kind: LaneKind,
    readonly width: number,
    readonly count?: number,
  ) {
    this.bits = CONTAINERS.find((bits) => bits >= width) ?? 0;
    const exists =
      kind === "float" ? width === 32 || width === 64 : count ? CONTAINERS.slice(0, 4).includes(width) : this.bits > 0;
    if (!exists) throw new Unprintable(`${count ? "vectors of " : ""}${width}-bit ${kind}s`);
  }

  static ofLane(type: Type): Shape {
    if (type.kind === "pointer" && type.addressSpace === 0) return new Shape("pointer", 64);
    if (type.kind !== "float" && !isInteger(type)) throw new Unprintable(`values of type ${spellType(type)}`);
    return new Shape(type.kind === "float" ? "float" : "integer", laneWidth(type));
  }

  private named(letter: string): string {
    return `${letter}${this.bits}${this.count ? `x${this.count}` : ""}`;
  }

  get name(): string {
    return this.kind === "pointer" ? "ptr" : this.named(this.kind === "float" ? "f" : "u");
  }

  get signedName(): string {
    return this.named("i");
  }

  get lane(): Shape {
    return new Shape(this.kind, this.width);
  }

  get asIntegers(): Shape {
    return new Shape("integer", this.width, this.count);
  }

  times(count: number): Shape {
    return new Shape(this.kind === "pointer" ? "integer" : this.kind, this.width, count);
  }

  /** One lane of a constant. */
  literal(value: Scalar): string {
    if (this.kind === "pointer") return "(ptr)0";
    if (this.kind === "float") return floatLiteral(Number(value), this.width);
    const [signed, unsigned] = [BigInt.asIntN(this.width, BigInt(value)), BigInt.asUintN(this.width, BigInt(value))];
    if (this.bits === 128) return `((u128)${unsigned >> 64n}ull << 64 | ${BigInt.asUintN(64, unsigned)}ull)`;
    const isSmallNegative = this.width === this.bits && this.bits >= 32 && signed < 0n && signed > -65536n;
    const suffix = this.bits === 64 ? "ull" : this.bits === 32 ? "u" : "";
    return isSmallNegative ? `(${signed}${suffix})` : `${unsigned}${suffix}`;
  }

  /** Subtracting zero changes no number, not even -0. */
  splat(scalar: string): string {
    const isTyped = this.kind === "float" || this.bits >= 32;
    return this.count ? `(${isTyped ? "" : `(${this.lane.name})`}${scalar} - (${this.name}){0})` : scalar;
  }

  constant(value: Scalar): string {
    return this.splat(this.literal(value));
  }

  signed(value: string): string {
    const spare = this.bits - this.width;
    if (spare > 0) return `((${this.signedName})(${value} << ${spare}) >> ${spare})`;
    if (/^\(u\d+\)\w+$/.test(value) && value.startsWith(`(${this.name})`)) return value.replace("(u", "(i");
    return /^\d{1,9}(?:u|ull)$/.test(value) ? value.replace("u", "").replace("ll", "") : `(${this.signedName})${value}`;
  }

  /** Takes a result back from the `int` or the signed type that C computed it in. */
  wrapped(expression: string): string {
    if (this.width === this.bits) return `(${this.name})${expression}`;
    return `((${this.name})${expression} & ${this.literal(-1n)})`;
  }

  binary(a: string, operator: string, b: string): string {
    const isExact = this.count || this.kind === "float" || (this.width === this.bits && this.bits >= 32);
    if (isExact || "&|^".includes(operator)) return `(${a} ${operator} ${b})`;
    return this.wrapped(`(${this.bits < 32 ? `(u32)${a}` : a} ${operator} ${b})`);
  }

  /** A truth value, or a mask as wide as the lanes. */
  test(comparison: string): string {
    return this.count ? `(${this.asIntegers.name})(${comparison})` : `(${comparison})`;
  }

  not(test: string): string {
    return this.count ? `(~${test})` : `(!${test})`;
  }

  select(test: string, a: string, b: string): string {
    if (this.count) return `lb_select(${test}, ${a}, ${b})`;
    return this.kind === "pointer" ? `(${test} ? (ptr)${a} : (ptr)${b})` : `(${test} ? ${a} : ${b})`;
  }

  /** The same bits as another type of this size. */
  bitcast(value: string, to: Shape): string {
    if (this.name === to.name) return value;
    if (this.count && to.count) return `(${to.name})${value}`;
    return `((union { ${this.name} from; ${to.name} to; }){${value}}).to`;
  }
}

function floatLiteral(value: number, width: number): string {
  const suffix = width === 32 ? "f" : "";
  if (Number.isNaN(value)) return `__builtin_nan${suffix}("")`;
  const size = Math.abs(value);
  const shortest = range(9)
    .map((digits) => Number(size.toPrecision(digits + 1)))
    .find((near) => Math.fround(near) === size);
  const digits = String((width === 32 && shortest) || size);
  const text = size === Infinity ? `__builtin_inf${suffix}()` : `${digits}${/[.e]/.test(digits) ? "" : ".0"}${suffix}`;
  return value < 0 || Object.is(value, -0) ? `(-${text})` : text;
}

/** As a signature spells it, where none of our names is in scope. */
export function plainType({ kind, bits, width }: Shape): string {
  if (kind === "integer") return width === 1 ? "_Bool" : `${bits === 8 ? "signed " : ""}${C_INTEGERS[bits]}`;
  return kind === "pointer" ? "void *" : bits === 32 ? "float" : "double";
}

const TYPE_NAME = /^(?:ptr|([uif])(8|16|32|64|128)(?:x(\d+))?)$/;

export const isTypeName = (name: string): boolean => TYPE_NAME.test(name);

/** A type that only macros name may go unused, on a machine that takes their other version. */
export function typedefOf(name: string, isSurelyUsed: boolean): string {
  const attributes = isSurelyUsed ? ATTRIBUTES : `${ATTRIBUTES}, unused`;
  const [, letter, bits, count] = TYPE_NAME.exec(name) ?? [];
  if (!letter) return `typedef void *ptr __attribute__((${attributes}));`;
  const lane =
    letter === "f"
      ? plainType(new Shape("float", Number(bits)))
      : `${letter === "u" ? "unsigned" : "signed"} ${C_INTEGERS[Number(bits)]}`;
  const size = count ? `vector_size(${(Number(bits) * Number(count)) / 8}), ` : "";
  return `typedef ${lane} ${name} __attribute__((${size}${attributes}));`;
}
