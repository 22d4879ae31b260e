/** Integer arithmetic at any width. Lanes are in two's complement range, so an unsigned op converts them first. */

import { type Lane, POISON, UndefinedBehavior } from "../../ir/definition.js";
import type { Operation } from "../../ir/operation.js";
import { larger, rangeOfBits, type Signedness, smaller } from "../../ir/ranges.js";
import { laneWidth } from "../../ir/types.js";
import { hasOverflowFlag, type IntegerPredicate } from "../accessors.js";
import { type Meaning, strict, truth } from "./meaning.js";

const { asIntN, asUintN } = BigInt;
type Binary = (a: bigint, b: bigint) => bigint;
const widthOf = (op: Operation): number => laneWidth(op.operands[0].type);
const readerOf = (signedness: Signedness) => (signedness === "signed" ? asIntN : asUintN);

/** The exact result of `compute` on the operands as `signedness` reads them, wrapped to their width. */
export function wrapping(
  signedness: Signedness,
  compute: (a: bigint, b: bigint, c: bigint, bits: number) => bigint,
): Meaning {
  const read = readerOf(signedness);
  return (op) => {
    const bits = widthOf(op);
    return strict<bigint>((a, b = 0n, c = 0n) => asIntN(bits, compute(read(bits, a), read(bits, b), c, bits)));
  };
}

/** For results that stay in range by themselves. */
export function bitwise(compute: Binary): Meaning {
  const lanes = strict(compute);
  return () => lanes;
}

export const or: Meaning = (op) => {
  const isDisjoint = op.attributes.has("lanebook.disjoint");
  return strict<bigint>((a, b) => (isDisjoint && (a & b) !== 0n ? POISON : a | b));
};

function checkingOverflow(op: Operation, compute: Binary): (a: bigint, b: bigint) => Lane {
  const bits = widthOf(op);
  const [nsw, nuw] = [hasOverflowFlag(op, "nsw"), hasOverflowFlag(op, "nuw")];
  return (a, b) => {
    const exact = compute(a, b);
    const result = asIntN(bits, exact);
    if (nsw && result !== exact) return POISON;
    return nuw && asUintN(bits, result) !== compute(asUintN(bits, a), asUintN(bits, b)) ? POISON : result;
  };
}

export function overflowing(compute: Binary): Meaning {
  return (op) => strict(checkingOverflow(op, compute));
}

export const shiftLeft: Meaning = (op) => {
  const bits = widthOf(op);
  const shift = checkingOverflow(op, (a, amount) => a << amount);
  return strict<bigint>((a, amount) => (asUintN(bits, amount) >= bits ? POISON : shift(a, amount)));
};

export function shiftRight(signedness: Signedness): Meaning {
  const read = readerOf(signedness);
  return (op) => {
    const bits = widthOf(op);
    const isExact = op.attributes.has("isExact");
    return strict<bigint>((a, amount) => {
      if (asUintN(bits, amount) >= bits || (isExact && asUintN(Number(amount), a) !== 0n)) return POISON;
      return asIntN(bits, read(bits, a) >> amount);
    });
  };
}

export const floorDivide: Binary = (a, b) => a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
export const ceilDivide: Binary = (a, b) => -floorDivide(-a, b);

/** Poison may be any value, so it is undefined behavior wherever some value would be. */
export function division(signedness: Signedness, compute: Binary): Meaning {
  const read = readerOf(signedness);
  return (op) => {
    const bits = widthOf(op);
    const smallest = -(1n << BigInt(bits - 1));
    const isExact = op.attributes.has("isExact");
    return (a, b) => {
      if (b === POISON) throw new UndefinedBehavior("division by poison");
      if (b === 0n) throw new UndefinedBehavior("division by zero");
      if (signedness === "signed" && b === -1n && (a === smallest || a === POISON)) {
        throw new UndefinedBehavior("signed division overflows");
      }
      if (a === POISON) return POISON;
      const [dividend, divisor] = [read(bits, a as bigint), read(bits, b as bigint)];
      return isExact && dividend % divisor !== 0n ? POISON : asIntN(bits, compute(dividend, divisor));
    };
  };
}

export function saturating(signedness: Signedness, compute: Binary): Meaning {
  return wrapping(signedness, (a, b, _, bits) => {
    const { low, high } = rangeOfBits(bits, signedness);
    return smaller(larger(compute(a, b), low), high);
  });
}

/** The low and the high half of a result of twice the width. */
export function extended(signedness: Signedness, compute: Binary, highBits?: number): Meaning {
  const read = readerOf(signedness);
  return (op) => {
    const bits = widthOf(op);
    return (a, b) => {
      if (a === POISON || b === POISON) return [POISON, POISON];
      const exact = compute(read(bits, a as bigint), read(bits, b as bigint));
      return [asIntN(bits, exact), asIntN(highBits ?? bits, exact >> BigInt(bits))];
    };
  };
}

/** Among numbers of one sign the unsigned order is the signed one, and a negative number is above the others. */
const isBelow = (a: bigint, b: bigint): boolean => (a < 0n === b < 0n ? a < b : b < 0n);

const integerComparisons: Record<IntegerPredicate, (a: bigint, b: bigint) => boolean> = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  slt: (a, b) => a < b,
  sle: (a, b) => a <= b,
  sgt: (a, b) => a > b,
  sge: (a, b) => a >= b,
  ult: isBelow,
  ule: (a, b) => !isBelow(b, a),
  ugt: (a, b) => isBelow(b, a),
  uge: (a, b) => !isBelow(a, b),
};

export function comparison(predicateOf: (op: Operation) => IntegerPredicate): Meaning {
  return (op) => {
    const holds = integerComparisons[predicateOf(op)];
    const needsSameSign = op.attributes.has("lanebook.samesign");
    return strict<bigint>((a, b) => (needsSameSign && a < 0n !== b < 0n ? POISON : truth(holds(a, b))));
  };
}

/** Extends or truncates. */
export function resizing(signedness: Signedness): Meaning {
  const read = readerOf(signedness);
  return (op) => {
    const [from, to] = [widthOf(op), laneWidth(op.result.type)];
    const [nsw, nuw] = [hasOverflowFlag(op, "nsw"), hasOverflowFlag(op, "nuw")];
    const nneg = op.attributes.has("lanebook.nneg");
    return strict<bigint>((a) => {
      const result = asIntN(to, read(from, a));
      const breaksFlag = (nneg && a < 0n) || (nsw && result !== a) || (nuw && asUintN(to, a) !== asUintN(from, a));
      return breaksFlag ? POISON : result;
    });
  };
}

/** A function of the binary digits, the most significant first. */
export function onDigits(compute: (digits: string) => number | bigint): Meaning {
  return wrapping("unsigned", (a, _b, _c, bits) => BigInt(compute(a.toString(2).padStart(bits, "0"))));
}

export function funnelShift(direction: "left" | "right"): Meaning {
  return wrapping("unsigned", (high, low, amount, bits) => {
    const width = BigInt(bits);
    const distance = asUintN(bits, amount) % width;
    return ((high << width) | low) >> (direction === "left" ? width - distance : distance);
  });
}

export const integerPower = wrapping("signed", (base, exponent, _, bits) => {
  if (exponent < 0n) {
    if (base === 0n) throw new UndefinedBehavior("zero to a negative power");
    return base === 1n || base === -1n ? base ** (exponent & 1n) : 0n;
  }
  let result = 1n;
  for (const digit of exponent.toString(2)) result = asIntN(bits, result * result * (digit === "1" ? base : 1n));
  return result;
});
