/** Formulas over the floats of one type and the integers of their width, alike for scalars and vectors. */

import type { Suffix } from "../ir/names.js";
import type { Value } from "../ir/operation.js";
import { integerType, laneType, laneWidth, type Type, withLaneType } from "../ir/types.js";
import type { FloatPredicate, IntegerPredicate } from "./accessors.js";
import type { CoreBuilder } from "./core-builder.js";

/** A number is a float constant, and a bigint an integer constant. */
export type Term = Value | number | bigint;

export class Numeric {
  readonly width: number;
  readonly fractionBits: number;
  readonly bias: number;
  private readonly integer: Type;

  /** `constants` builds them where they are made once, outside any loop. */
  constructor(
    readonly builder: CoreBuilder,
    readonly type: Type,
    readonly constants: CoreBuilder = builder,
  ) {
    this.width = laneWidth(type);
    [this.fractionBits, this.bias] = this.width === 32 ? [23, 127] : [52, 1023];
    this.integer = withLaneType(type, integerType(this.width));
  }

  value(term: Term): Value {
    if (typeof term === "object") return term;
    return this.constants.constant(term, typeof term === "number" ? this.type : this.integer);
  }

  /** An `arith` op, named without its dialect. */
  op(name: Suffix<"arith.">, a: Term, b: Term): Value {
    return this.builder.apply(`arith.${name}`, [this.value(a), this.value(b)]);
  }

  add(a: Term, b: Term): Value {
    return this.op("addf", a, b);
  }

  sub(a: Term, b: Term): Value {
    return this.op("subf", a, b);
  }

  mul(a: Term, b: Term): Value {
    return this.op("mulf", a, b);
  }

  abs(x: Value): Value {
    return this.builder.apply("math.absf", [x]);
  }

  is(a: Term, predicate: FloatPredicate, b: Term): Value {
    return this.builder.cmpf(predicate, this.value(a), this.value(b));
  }

  isInteger(a: Term, predicate: IntegerPredicate, b: Term): Value {
    return this.builder.cmpi(predicate, this.value(a), this.value(b));
  }

  select(condition: Value, ifTrue: Term, ifFalse: Term): Value {
    return this.builder.select(condition, this.value(ifTrue), this.value(ifFalse));
  }

  bits(x: Term): Value {
    return this.builder.cast("arith.bitcast", this.value(x), laneType(this.integer));
  }

  fromBits(bits: Value): Value {
    return this.builder.cast("arith.bitcast", bits, laneType(this.type));
  }

  signBit(bits: Value): Value {
    return this.op("andi", bits, 1n << BigInt(this.width - 1));
  }

  /** `x` negated where the top bit of `bits` is set. */
  flipSign(x: Value, bits: Value): Value {
    return this.fromBits(this.op("xori", this.bits(x), this.signBit(bits)));
  }

  /** Horner's rule on pairs of terms, which halves the chain of dependent ops. */
  polynomial(coefficients: readonly number[], x: Value, square = this.mul(x, x)): Value {
    const [constant, linear, ...higher] = coefficients;
    const low = linear === undefined ? this.value(constant) : this.add(this.mul(x, linear), constant);
    return higher.length === 0 ? low : this.add(this.mul(square, this.polynomial(higher, x, square)), low);
  }
}
