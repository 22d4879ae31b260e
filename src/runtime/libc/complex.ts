/**
 * The helpers that clang calls to multiply and divide complex numbers, such as `__divsc3`. Each takes the parts of
 * a + bi and c + di. How it gives its result differs from target to target, so it is built to fit its declaration.
 *
 * Where the plain formula gives NaN for both parts, annex G of the C standard asks for an infinity or a zero if the
 * operands call for one. Quotients round as they do in GCC's runtime, which clang links on Linux.
 */
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { buildFunction, conventionOf } from "../../dialects/llvm/calls.js";
import { Numeric, type Term } from "../../dialects/numeric-builder.js";
import type { Operation, Value } from "../../ir/operation.js";
import { signatureOf, symbolName } from "../../ir/symbols.js";
import { f32, f64, integerType, llvmFunctionType, ptr, type Type, vectorType } from "../../ir/types.js";

type Pair = readonly [Value, Value];

const SMALLEST_NORMAL = 2 ** -1022;
const HUGE = Number.MAX_VALUE / 2;

class ComplexMath extends Numeric {
  div(a: Term, b: Term): Value {
    return this.op("divf", a, b);
  }

  any(...conditions: Value[]): Value {
    return conditions.reduce((a, b) => this.builder.or(a, b));
  }

  all(...conditions: Value[]): Value {
    return conditions.reduce((a, b) => this.builder.and(a, b));
  }

  isNaN(x: Value): Value {
    return this.is(x, "uno", x);
  }

  isInfinite(x: Value): Value {
    return this.is(this.abs(x), "oeq", Infinity);
  }

  isBelow(x: Value, bound: Term): Value {
    return this.is(this.abs(x), "olt", bound);
  }

  withSignOf(magnitude: Term, sign: Value): Value {
    return this.builder.apply("math.copysign", [this.value(magnitude), sign]);
  }

  choose(condition: Value, ifTrue: Pair, ifFalse: Pair): Pair {
    return [this.select(condition, ifTrue[0], ifFalse[0]), this.select(condition, ifTrue[1], ifFalse[1])];
  }

  /** An infinite part becomes 1 and any other 0, so that only the direction is left. */
  direction(z: Pair): Pair {
    return each(z, (part) => this.withSignOf(this.select(this.isInfinite(part), 1, 0), part));
  }

  product([a, b]: Pair, [c, d]: Pair): Pair {
    return [this.sub(this.mul(a, c), this.mul(b, d)), this.add(this.mul(a, d), this.mul(b, c))];
  }

  /** The first times the conjugate of the second. */
  numerator([a, b]: Pair, [c, d]: Pair): Pair {
    return [this.add(this.mul(a, c), this.mul(b, d)), this.sub(this.mul(b, c), this.mul(a, d))];
  }

  scaled(z: Pair, factor: Term): Pair {
    return each(z, (part) => this.mul(factor, part));
  }

  hasInfinity([real, imaginary]: Pair): Value {
    return this.any(this.isInfinite(real), this.isInfinite(imaginary));
  }

  isAllNaN([real, imaginary]: Pair): Value {
    return this.all(this.isNaN(real), this.isNaN(imaginary));
  }
}

const each = ([real, imaginary]: Pair, change: (part: Value) => Value): Pair => [change(real), change(imaginary)];

function multiply(math: ComplexMath, z: Pair, w: Pair): Pair {
  const plain = math.product(z, w);
  const overflows = z.flatMap((left) => w.map((right) => math.isInfinite(math.mul(left, right))));
  const isInfinite = math.any(math.hasInfinity(z), math.hasInfinity(w), ...overflows);
  const cleaned = (factor: Pair): Pair => {
    const withoutNaN = each(factor, (part) => math.select(math.isNaN(part), math.withSignOf(0, part), part));
    return math.choose(math.hasInfinity(factor), math.direction(factor), withoutNaN);
  };
  const infinite = math.scaled(math.product(cleaned(z), cleaned(w)), Infinity);
  return math.choose(math.all(math.isAllNaN(plain), isInfinite), infinite, plain);
}

/** Doubles hold every product of two floats, so the plain formula neither overflows nor underflows. */
function divideFloats({ builder }: ComplexMath, z: Pair, w: Pair): Pair {
  const wide = new ComplexMath(builder, f64);
  const [top, bottom] = [z, w].map((pair) => each(pair, (part) => builder.cast("arith.extf", part, f64)));
  const [norm] = wide.numerator(bottom, bottom);
  return each(wide.numerator(top, bottom), (part) => builder.cast("arith.truncf", wide.div(part, norm), f32));
}

/** A power of two for all four parts, which keeps Smith's formula clear of overflow and of subnormals. */
function scaleFor(math: ComplexMath, [a, b]: Pair, larger: Value): Value {
  const isModest = (x: Value): Value => math.isBelow(x, HUGE * Number.EPSILON);
  const hasTinyPart = math.any(math.isBelow(a, SMALLEST_NORMAL), math.isBelow(b, SMALLEST_NORMAL));
  const isSmall = math.any(
    math.isBelow(larger, Number.EPSILON),
    math.all(hasTinyPart, ...[a, b, larger].map(isModest)),
  );
  return math.select(math.is(math.abs(larger), "oge", HUGE), 0.5, math.select(isSmall, 1 / Number.EPSILON, 1));
}

/** Smith's formula divides by the larger part of the divisor first. It gives the scaled operands too. */
function divideDoubles(math: ComplexMath, dividend: Pair, divisor: Pair): { quotient: Pair; z: Pair; w: Pair } {
  const isSteep = math.isBelow(divisor[0], math.abs(divisor[1]));
  const scale = scaleFor(math, dividend, math.select(isSteep, divisor[1], divisor[0]));
  const [z, w] = [math.scaled(dividend, scale), math.scaled(divisor, scale)];
  const [smaller, larger] = math.choose(isSteep, w, [w[1], w[0]]);
  const ratio = math.div(smaller, larger);
  const denominator = math.add(math.mul(smaller, ratio), larger);
  // A ratio that has underflowed would lose the term.
  const isNormal = math.is(math.abs(ratio), "ogt", SMALLEST_NORMAL);
  const [a, b] = z;
  const [aRatio, bRatio] = each(z, (part) =>
    math.select(isNormal, math.mul(part, ratio), math.mul(smaller, math.div(part, larger))),
  );
  const sums = math.choose(
    isSteep,
    [math.add(aRatio, b), math.sub(bRatio, a)],
    [math.add(bRatio, a), math.sub(b, aRatio)],
  );
  return { quotient: each(sums, (part) => math.div(part, denominator)), z, w };
}

function divide(math: ComplexMath, dividend: Pair, divisor: Pair): Pair {
  const { quotient, z, w } =
    math.type === f64
      ? divideDoubles(math, dividend, divisor)
      : { quotient: divideFloats(math, dividend, divisor), z: dividend, w: divisor };
  const isBounded = (pair: Pair): Value => math.all(...each(pair, (part) => math.isBelow(part, Infinity)));
  const isByZero = math.all(...each(w, (part) => math.is(part, "oeq", 0)), math.builder.not(math.isAllNaN(z)));
  const cases: [Value, Pair][] = [
    [isByZero, math.scaled(z, math.withSignOf(Infinity, w[0]))],
    [math.all(math.hasInfinity(z), isBounded(w)), math.scaled(math.numerator(math.direction(z), w), Infinity)],
    [math.all(math.hasInfinity(w), isBounded(z)), math.scaled(math.numerator(z, math.direction(w)), 0)],
  ];
  const recovered = cases.reduceRight((otherwise, [holds, value]) => math.choose(holds, value, otherwise), quotient);
  return math.choose(math.isAllNaN(quotient), recovered, quotient);
}

function isPairOf(part: Type, width: number, type: Type): boolean {
  if (type.kind === "struct") return type.fields.length === 2 && type.fields.every((field) => field === part);
  return type === vectorType([2], part) || type === integerType(2 * width);
}

function packed(builder: CoreBuilder, result: Pair, type: Type): Value {
  if (type.kind === "vector") return builder.fromElements(result);
  if (type.kind === "integer") return builder.value("llvm.bitcast", [builder.fromElements(result)], type);
  return builder.aggregate(type, result);
}

/** A definition for the declaration, if it is one of these helpers for `float` or `double`. */
export function complexHelper(declaration: Operation): Operation | undefined {
  const name = symbolName(declaration);
  const [, operation, letter] = /^__(mul|div)([sd])c3$/.exec(name) ?? [];
  if (!operation) return undefined;
  const part = letter === "s" ? f32 : f64;
  const { inputs, results } = signatureOf(declaration);
  const isInMemory = results.length === 0 && inputs[0] === ptr;
  const parts = inputs.slice(isInMemory ? 1 : 0);
  if (parts.length !== 4 || parts.some((type) => type !== part)) return undefined;
  if (!isInMemory && !(results.length === 1 && isPairOf(part, part.width, results[0]))) return undefined;
  const head = { name, type: llvmFunctionType(inputs, results), location: declaration.location };
  return buildFunction({ ...head, attributes: conventionOf(declaration) }, (builder, args) => {
    const [a, b, c, d] = args.slice(-4);
    const result = (operation === "mul" ? multiply : divide)(new ComplexMath(builder, part), [a, b], [c, d]);
    if (!isInMemory) return [packed(builder, result, results[0])];
    for (const [position, value] of result.entries()) builder.store(value, builder.gep(args[0], part, [position]));
    return [];
  });
}
