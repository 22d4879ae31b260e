/** Arithmetic on sizes, strides and subscripts, which folds what is known as it goes. */

import { isPowerOfTwo } from "../../analysis/patterns.js";
import { constantInteger, type IntegerPredicate } from "../../dialects/accessors.js";
import { type CoreBuilder, overflowFlags } from "../../dialects/core-builder.js";
import { largest, range } from "../../ir/lists.js";
import type { OpName } from "../../ir/names.js";
import type { Value } from "../../ir/operation.js";
import { i32, i64, type Type } from "../../ir/types.js";

/** A number that is known now, or the value that holds it. */
export type Extent = bigint | Value;

/** Subscripts do not overflow, so sums and products are `nsw`. Divisors are positive. */
export class ExtentMath {
  constructor(
    readonly builder: CoreBuilder,
    private readonly type: Type = i64,
  ) {}

  /** The number in a constant, or else the value in this arithmetic's type. */
  of(extent: Extent): Extent {
    if (typeof extent === "bigint") return extent;
    return constantInteger(extent) ?? this.builder.resize(extent, this.type, "signed");
  }

  value(extent: Extent): Value {
    if (typeof extent === "bigint") return this.builder.constant(extent, this.type);
    return this.builder.resize(extent, this.type, "signed");
  }

  apply(name: OpName, a: Extent, b: Extent): Value {
    return this.builder.apply(name, [this.value(a), this.value(b)]);
  }

  compare(predicate: IntegerPredicate, a: Extent, b: Extent): Value {
    return this.builder.cmpi(predicate, this.value(a), this.value(b));
  }

  select(condition: Value, a: Extent, b: Extent): Value {
    return this.builder.select(condition, this.value(a), this.value(b));
  }

  private exact(name: OpName, a: Extent, b: Extent): Value {
    return this.builder.apply(name, [this.value(a), this.value(b)], overflowFlags("nsw"));
  }

  add(a: Extent, b: Extent): Extent {
    if (typeof a === "bigint" && typeof b === "bigint") return a + b;
    if (a === 0n || b === 0n) return a === 0n ? b : a;
    return this.exact("arith.addi", a, b);
  }

  sub(a: Extent, b: Extent): Extent {
    return typeof b === "bigint" ? this.add(a, -b) : this.exact("arith.subi", a, b);
  }

  mul(a: Extent, b: Extent): Extent {
    if (typeof a === "bigint" && typeof b === "bigint") return a * b;
    if (a === 0n || b === 0n) return 0n;
    if (a === 1n || b === 1n) return a === 1n ? b : a;
    return this.exact("arith.muli", a, b);
  }

  floorDiv(a: Extent, b: Extent): Extent {
    if (b === 1n) return a;
    if (typeof b === "bigint" && isPowerOfTwo(b)) return this.apply("arith.shrsi", a, BigInt(b.toString(2).length - 1));
    return this.apply("arith.floordivsi", a, b);
  }

  /** Never negative. */
  mod(a: Extent, b: Extent): Extent {
    if (typeof b === "bigint" && isPowerOfTwo(b)) return this.apply("arith.andi", a, b - 1n);
    const remainder = this.apply("arith.remsi", a, b);
    return this.select(this.compare("slt", remainder, 0n), this.apply("arith.addi", remainder, b), remainder);
  }

  product(factors: readonly Extent[]): Extent {
    return factors.reduce((total, factor) => this.mul(total, factor), 1n);
  }

  dot(subscripts: readonly Extent[], strides: readonly Extent[]): Extent {
    return subscripts.reduce<Extent>((sum, subscript, dim) => this.add(sum, this.mul(subscript, strides[dim])), 0n);
  }

  /** The strides of a row-major array whose elements are `unit` apart. */
  rowMajorStrides(sizes: readonly Extent[], unit: Extent = 1n): Extent[] {
    const strides = sizes.map(() => unit);
    for (let dim = sizes.length - 2; dim >= 0; dim--) strides[dim] = this.mul(strides[dim + 1], sizes[dim + 1]);
    return strides;
  }

  /** A mask whose lane `i` says whether `positions[i] < bound`. */
  below(positions: readonly number[], bound: Extent): Value {
    const { builder } = this;
    // Clamped, the bound fits lanes half as wide.
    const most = BigInt(largest(positions) + 1);
    const clamped = this.apply("arith.minsi", this.apply("arith.maxsi", bound, 0n), most);
    const bounds = builder.broadcast(builder.resize(clamped, i32, "signed"), positions.length);
    return builder.cmpi("slt", builder.constantVector(positions, i32), bounds);
  }

  /** A mask whose first `count` lanes are set. */
  firstLanes(count: Extent, lanes: number): Value {
    return this.below(range(lanes), count);
  }

  /** Runs `body` for each number from 0 up to `count`. */
  repeat(count: Extent, body: (math: ExtentMath, counter: Value) => void): void {
    this.builder.forLoop(0, this.value(count), 1, [], (inner, [counter]) => {
      body(new ExtentMath(inner, this.type), counter);
    });
  }

  when(condition: Value, body: (math: ExtentMath) => void): void {
    this.builder.ifThen(condition, (inner) => void body(new ExtentMath(inner, this.type)));
  }
}
