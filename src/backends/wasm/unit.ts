/** Arithmetic on one scalar, or on the lanes of one 128-bit part, so that a rule can serve both. */

import type { IntegerPredicate } from "../../dialects/accessors.js";
import { floatToBits } from "../../ir/floats.js";
import type { ByOp } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { f32, f64, type Type } from "../../ir/types.js";
import type { Code, Node } from "./code.js";
import { heldBits, integerShape, type Shape, type Sign, scalarType, shapeBits } from "./values.js";

/** Lane 0 goes in the lowest bits. */
export function packLanes(lanes: readonly bigint[], bits: number): bigint {
  return lanes.reduceRight((packed, lane) => (packed << BigInt(bits)) | BigInt.asUintN(bits, lane), 0n);
}

function floatLiteral(value: number): string {
  if (Object.is(value, -0)) return "-0";
  return String(value).replace("Infinity", "inf").replace("NaN", "nan");
}

export class Unit {
  readonly isVector: boolean;
  readonly isFloat: boolean;

  private constructor(
    readonly code: Code,
    /** What its instructions start with: `i32`, `f32x4`. */
    readonly prefix: string,
    readonly bits: number,
  ) {
    this.isVector = prefix.includes("x");
    this.isFloat = prefix.startsWith("f");
  }

  static scalar(code: Code, type: Type): Unit {
    return new Unit(code, scalarType(type), heldBits(type));
  }

  static vector(code: Code, shape: Shape): Unit {
    return new Unit(code, shape, shapeBits(shape));
  }

  /** A number stands for a constant. */
  op(name: string, ...operands: (Node | number | bigint)[]): Node {
    const args = operands.map((operand) => (typeof operand === "object" ? operand : this.constant(operand)));
    const isBitwise = this.isVector && ["and", "or", "xor", "andnot"].includes(name);
    return this.code.pure(`${isBitwise ? "v128" : this.prefix}.${name}`, args);
  }

  constant(value: number | bigint): Node {
    if (!this.isFloat) return this.fromBits(BigInt(value));
    if (!this.isVector) return this.code.pure(`${this.prefix}.const`, [], floatLiteral(Number(value)));
    return this.fromBits(floatToBits(Number(value), this.bits === 32 ? f32 : f64));
  }

  fromBits(bits: bigint): Node {
    const { code } = this;
    if (this.isVector) return code.vector(packLanes(Array<bigint>(128 / this.bits).fill(bits), this.bits));
    const integer = code.integer(BigInt.asUintN(this.bits, bits), this.bits > 32 ? "i64" : "i32");
    return this.isFloat ? this.op(`reinterpret_${integer.type}`, integer) : integer;
  }

  /** The unit for the results of this one's comparisons. */
  get conditions(): Unit {
    return this.isVector ? Unit.vector(this.code, integerShape(this.bits)) : new Unit(this.code, "i32", 1);
  }

  not(value: Node): Node {
    if (!this.isVector && value.constant !== undefined) return this.constant(~value.constant);
    if (this.bits === 1 && value.width === 1) return this.op("eqz", value);
    if (!this.isVector) return this.op("xor", value, this.constant(-1));
    return value.opcode === "v128.not" ? value.args[0] : this.code.pure("v128.not", [value]);
  }

  select(condition: Node, ifTrue: Node, ifFalse: Node): Node {
    if (!this.isVector) return this.code.select(condition, ifTrue, ifFalse);
    if (condition.opcode === "v128.not") return this.select(condition.args[0], ifFalse, ifTrue);
    if (ifTrue === ifFalse) return ifTrue;
    if (ifFalse.constant === 0n) return this.op("and", ifTrue, condition);
    if (ifTrue.constant === 0n) return this.op("andnot", ifFalse, condition);
    if (ifTrue === this.fromBits(-1n)) return this.op("or", ifFalse, condition);
    return this.code.pure("v128.bitselect", [ifTrue, ifFalse, condition]);
  }

  /** How many bits of the register lie above the value. */
  get spareBits(): number {
    return this.isVector || this.isFloat ? 0 : (this.bits > 32 ? 64 : 32) - this.bits;
  }

  /** The value with zeros above it. */
  unsigned(value: Node): Node {
    return this.spareBits === 0 || value.width <= this.bits ? value : this.op("and", value, this.constant(-1));
  }

  /** The value with copies of its sign above it. */
  signed(value: Node): Node {
    const { bits, code } = this;
    if (this.spareBits === 0 || value.width < bits) return value;
    if (value.constant !== undefined)
      return code.integer(BigInt.asIntN(bits, value.constant), bits > 32 ? "i64" : "i32");
    if (bits !== 8 && bits !== 16) return this.shift("shr_s", this.shift("shl", value, this.spareBits), this.spareBits);
    const load = `i32.load${bits}`;
    return (value.opcode === `${load}_u` && code.reread(value, `${load}_s`, 0)) || this.op(`extend${bits}_s`, value);
  }

  extended(value: Node, sign: Sign): Node {
    return sign === "s" ? this.signed(value) : this.unsigned(value);
  }

  shift(name: "shl" | "shr_s" | "shr_u", value: Node, places: number): Node {
    if (places === 0) return value;
    return this.op(name, value, this.code.integer(places, this.prefix === "i64" ? "i64" : "i32"));
  }

  compare(predicate: IntegerPredicate, a: Node, b: Node): Node {
    if (!this.isVector && predicate === "eq" && a.constant !== undefined && b.constant !== undefined) {
      return this.conditions.constant(BigInt.asUintN(this.bits, a.constant ^ b.constant) === 0n ? 1 : 0);
    }
    if (predicate === "eq" || predicate === "ne") {
      if (this.isVector && predicate === "ne") return this.not(this.op("eq", a, b));
      return this.op(predicate, this.unsigned(a), this.unsigned(b));
    }
    const relation = predicate.slice(1);
    if (predicate.startsWith("s")) return this.op(`${relation}_s`, this.signed(a), this.signed(b));
    const isStrict = relation.endsWith("t");
    if (!this.isVector || (this.bits < 64 && !isStrict))
      return this.op(`${relation}_u`, this.unsigned(a), this.unsigned(b));
    // x86 compares only signed lanes, and wasm has no unsigned comparison of 64-bit ones at all.
    const flip = (value: Node): Node => this.op("xor", value, this.constant(1n << BigInt(this.bits - 1)));
    return this.op(`${relation}_s`, flip(a), flip(b));
  }
}

/** One op on a scalar or on one part. Undefined means that the unit has no way to do it. */
export type Rule = (unit: Unit, args: readonly Node[], op: Operation) => Node | undefined;

/** For ops that are one instruction each. */
export function instructions(names: ByOp<string>): ByOp<Rule> {
  const rules = Object.entries(names).map(([op, name]): [string, Rule] => [op, (unit, args) => unit.op(name, ...args)]);
  return Object.fromEntries(rules);
}
