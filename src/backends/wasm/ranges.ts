/** Bounds on the lanes of an integer value, from the few ops that made it. */
import { greatest, least } from "../../analysis/patterns.js";
import { constantOf } from "../../dialects/accessors.js";
import type { Operation, Value } from "../../ir/operation.js";
import { laneType } from "../../ir/types.js";
import { heldBits, type Sign } from "./values.js";

/** Both ends are included, and lanes are read as signed. */
export type Range = readonly [low: bigint, high: bigint];

const MOST_STEPS = 6;

export function rangeOfBits(bits: number, sign: Sign): Range {
  const count = 1n << BigInt(bits);
  return sign === "u" ? [0n, count - 1n] : [-count / 2n, count / 2n - 1n];
}

export const isWithin = (inner: Range, outer: Range): boolean => inner[0] >= outer[0] && inner[1] <= outer[1];

const spanning = (values: readonly bigint[]): Range => [values.reduce(least), values.reduce(greatest)];

export const bitsOf = (value: Value): number => heldBits(laneType(value.type));

/** The result may be out of the type's range, and then says nothing. */
function exactRange(op: Operation, operand: (position: number) => Range): Range | undefined {
  const constant = constantOf(op.result);
  if (constant?.kind === "dense") return spanning(constant.elements.map((element) => BigInt(element.value)));
  if (constant?.kind === "integer") return [constant.value, constant.value];
  if (op.name === "arith.extsi" || op.name === "vector.broadcast") return operand(0);
  if (op.name === "arith.extui") return operand(0)[0] >= 0n ? operand(0) : rangeOfBits(bitsOf(op.operands[0]), "u");
  if (op.name === "arith.select") return spanning([...operand(1), ...operand(2)]);
  if (op.operands.length !== 2 || !op.name.startsWith("arith.")) return undefined;
  const [[a, b], [c, d]] = [operand(0), operand(1)];
  const isShift = c === d && c >= 0n && c < 64n;
  const upToNonNegative = (): Range | undefined => {
    const limits = [a >= 0n ? [b] : [], c >= 0n ? [d] : []].flat();
    return limits.length > 0 ? [0n, limits.reduce(least)] : undefined;
  };
  switch (op.name) {
    case "arith.addi":
      return [a + c, b + d];
    case "arith.subi":
      return [a - d, b - c];
    case "arith.muli":
      return spanning([a * c, a * d, b * c, b * d]);
    case "arith.minsi":
      return [least(a, c), least(b, d)];
    case "arith.maxsi":
      return [greatest(a, c), greatest(b, d)];
    case "arith.andi":
    case "arith.minui":
      return upToNonNegative();
    case "arith.shli":
      return isShift ? [a << c, b << c] : undefined;
    case "arith.shrsi":
      return isShift ? [a >> c, b >> c] : undefined;
    case "arith.shrui":
      return isShift ? [0n, (a >= 0n ? b : rangeOfBits(bitsOf(op.result), "u")[1]) >> c] : undefined;
    default:
      return undefined;
  }
}

export function rangeOf(value: Value, steps = MOST_STEPS): Range {
  const full = rangeOfBits(bitsOf(value), "s");
  const { op } = value;
  if (!op || steps === 0 || op.name.startsWith("arith.cmp")) return full;
  const operands: Range[] = [];
  const operand = (position: number): Range => {
    operands[position] ??= rangeOf(op.operands[position], steps - 1);
    return operands[position];
  };
  const exact = exactRange(op, operand);
  return exact && isWithin(exact, full) ? exact : full;
}
