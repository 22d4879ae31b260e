/** Float arithmetic. Each op computes on numbers and rounds once, which is exact for `+ - * /` and `sqrt`. */

import { type Lane, POISON } from "../../ir/definition.js";
import type { Operation } from "../../ir/operation.js";
import type { FloatType } from "../../ir/types.js";
import { type FloatPredicate, floatPredicate, hasFastMathFlag } from "../accessors.js";
import { exactFloatType, type LaneFunction, type Meaning, strict, truth } from "./meaning.js";
import { bitsOfFloat, rounderOf } from "./rounding.js";

/** Whether `nnan` or `ninf` rules a lane out, or undefined when the op has neither. */
export function ruledOutBy(op: Operation): ((lane: unknown) => boolean) | undefined {
  const [nnan, ninf] = [hasFastMathFlag(op, "nnan"), hasFastMathFlag(op, "ninf")];
  if (!nnan && !ninf) return undefined;
  return (lane) => (nnan && Number.isNaN(lane)) || (ninf && (lane === Infinity || lane === -Infinity));
}

/** Gives poison for poison, and for an operand or a result that the op's flags rule out. */
export function floatLanes<B = number>(op: Operation, compute: (a: number, b: B, c: number) => Lane): LaneFunction {
  const isRuledOut = ruledOutBy(op);
  if (!isRuledOut) return strict(compute);
  return strict<number, B, number>((a, b, c) => {
    const result = compute(a, b, c);
    return isRuledOut(a) || isRuledOut(b) || isRuledOut(c) || isRuledOut(result) ? POISON : result;
  });
}

export type Compute = (a: number, b: number, c: number) => number;

export function rounded(compute: Compute): Meaning {
  return (op) => {
    const toType = rounderOf(exactFloatType(op.result.type));
    return floatLanes(op, (a, b, c) => toType(compute(a, b, c)));
  };
}

/** For ops that round on the way, or not at all. */
export function inType<B = number>(build: (type: FloatType) => (a: number, b: B, c: number) => Lane): Meaning {
  return (op) => floatLanes(op, build(exactFloatType(op.operands[0].type)));
}

export const reciprocalRoot = inType((type) => {
  const toType = rounderOf(type);
  return (x) => toType(1 / toType(Math.sqrt(x)));
});

export const multiplyThenAdd = inType((type) => {
  const toType = rounderOf(type);
  return (a, b, c) => toType(toType(a * b) + c);
});

export const integerPower = inType<bigint>((type) => {
  const toType = rounderOf(type);
  return (base, exponent) => {
    let [result, square] = [1, base];
    for (let rest = exponent < 0n ? -exponent : exponent; rest > 0n; rest >>= 1n) {
      if (rest & 1n) result = toType(result * square);
      square = toType(square * square);
    }
    return exponent < 0n ? toType(1 / result) : result;
  };
});

export const sineAndCosine: Meaning = (op) => {
  const parts = [Math.sin, Math.cos].map((compute) => rounded(compute)(op));
  return (a, b, c) => parts.map((part) => part(a, b, c) as Lane);
};

export const clamp = inType(() => (x, low, high) => (low > high ? POISON : Math.max(Math.min(x, high), low)));

export function isNormal(x: number, type: FloatType): boolean {
  const infinity = bitsOfFloat(Infinity, type);
  const exponentField = bitsOfFloat(x, type) & infinity;
  return exponentField !== 0n && exponentField !== infinity;
}

const comparisons: Record<FloatPredicate, (a: number, b: number) => boolean> = {
  false: () => false,
  oeq: (a, b) => a === b,
  ogt: (a, b) => a > b,
  oge: (a, b) => a >= b,
  olt: (a, b) => a < b,
  ole: (a, b) => a <= b,
  one: (a, b) => a < b || a > b,
  ord: (a, b) => a <= b || a > b,
  ueq: (a, b) => !(a < b || a > b),
  ugt: (a, b) => !(a <= b),
  uge: (a, b) => !(a < b),
  ult: (a, b) => !(a >= b),
  ule: (a, b) => !(a > b),
  une: (a, b) => a !== b,
  uno: (a, b) => Number.isNaN(a) || Number.isNaN(b),
  true: () => true,
};

export const comparison: Meaning = (op) => {
  const holds = comparisons[floatPredicate(op)];
  return inType(() => (a, b) => truth(holds(a, b)))(op);
};
