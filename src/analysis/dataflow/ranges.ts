/**
 * The range of each integer, and of the lanes of each vector of integers, where they are not poison.
 *
 * An op's entry has its rule. Induction variables are bounded by their loops, and a bound that keeps moving is given up.
 */

import { forParts, hasOverflowFlag } from "../../dialects/accessors.js";
import { forallBounds } from "../../dialects/scf/parallel.js";
import { range } from "../../ir/lists.js";
import type { AttributeName, ByOp } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { asUnsigned, exactly, larger, type Range, rangeOfBits, smaller, spanning, wrapped } from "../../ir/ranges.js";
import { isInteger, laneType, laneWidth, type Type } from "../../ir/types.js";
import { evaluateLane } from "../constant-folding.js";
import { type Domain, solveValues, type ValueFacts } from "./value-facts.js";

const CHANGES_BEFORE_WIDENING = 3;

type RangeOf = (value: Value) => Range;
/** The lower bound, upper bound and step of one induction variable. */
type Bounds = readonly (Range | undefined)[];

const hasIntegerLanes = (type: Type): boolean => isInteger(laneType(type));

/** Any other type gets the range of an i64, which nobody reads. */
const anyValue = ({ type }: Value): Range => rangeOfBits(hasIntegerLanes(type) ? laneWidth(type) : 64);

function affineBounds(op: Operation, dimension: number): Bounds {
  const constantBound = (name: AttributeName): Range | undefined => {
    const [first, ...others] = op.attribute(name, "affineMap")?.map.results ?? [];
    return dimension === 0 && first?.kind === "constant" && others.length === 0 ? exactly(first.value) : undefined;
  };
  return [constantBound("lowerBoundMap"), constantBound("upperBoundMap"), exactly(BigInt(op.integer("step") ?? 1))];
}

const boundsByLoop: ByOp<(op: Operation, dimension: number, rangeOf: RangeOf) => Bounds> = {
  "scf.for": (op, dimension, rangeOf) => (dimension === 0 ? op.operands.slice(0, 3).map(rangeOf) : []),
  "scf.parallel": (op, dimension, rangeOf) => range(3).map((group) => rangeOf(op.segments()[group][dimension])),
  "scf.forall": (op, dimension, rangeOf) =>
    forallBounds(op).map(({ [dimension]: bound }) =>
      typeof bound === "bigint" ? exactly(bound) : bound && rangeOf(bound),
    ),
  "affine.for": affineBounds,
};

function inductionRange(argument: Value, rangeOf: RangeOf): Range | undefined {
  const loop = argument.block.parentOp;
  if (!loop || !isInteger(argument.type)) return undefined;
  const { width } = argument.type;
  const isUnsigned = loop.name === "scf.for" && forParts(loop).isUnsigned;
  const bounds = boundsByLoop[loop.name]?.(loop, argument.index, rangeOf) ?? [];
  const [lower, upper, step] = bounds.map((bound) => (bound && isUnsigned ? asUnsigned(bound, width) : bound));
  if (!lower || !upper || !step || step.high <= 0n) return undefined;
  const span = larger(upper.high - 1n - lower.low, 0n);
  const isOnGrid = lower.low === lower.high && step.low === step.high;
  return wrapped({ low: lower.low, high: lower.low + span - (isOnGrid ? span % step.low : 0n) }, width);
}

const ranges: Domain<Range> = {
  unknown: anyValue,
  unfed: inductionRange,
  integerOf: ({ low, high }) => (low === high ? low : undefined),
  join(known, added, changes, value) {
    if (known.low <= added.low && added.high <= known.high) return known;
    // Every cycle passes through a block argument.
    const goal = !value.op && changes >= CHANGES_BEFORE_WIDENING ? anyValue(value) : added;
    return {
      low: added.low < known.low ? goal.low : known.low,
      high: added.high > known.high ? goal.high : known.high,
    };
  },
  evaluate(op, operands) {
    if (op.results.length !== 1 || !hasIntegerLanes(op.result.type)) return undefined;
    const range = op.has("constant") ? constantRange(op) : computedRange(op, operands);
    return range && [range];
  },
};

function constantRange(op: Operation): Range | undefined {
  const value = op.attributes.get("value");
  if (value?.kind === "integer") return exactly(value.value);
  const lanes = value?.kind === "dense" ? value.elements : [];
  return lanes.length > 0 ? spanning(lanes.map((lane) => BigInt(lane.value))) : undefined;
}

function computedRange(op: Operation, operands: readonly Range[]): Range | undefined {
  if (!op.operands.every(({ type }) => hasIntegerLanes(type))) return undefined;
  const constants = operands.flatMap(({ low, high }) => (low === high ? [low] : []));
  const [folded] = (constants.length === operands.length && evaluateLane(op, constants)) || [];
  if (typeof folded === "bigint") return exactly(folded);
  const exact = op.definition?.range?.(operands, laneWidth(op.operands[0].type), op);
  const bits = laneWidth(op.result.type);
  if (!exact || !hasOverflowFlag(op, "nsw")) return exact && wrapped(exact, bits);
  const { low, high } = rangeOfBits(bits);
  const clamped = { low: larger(exact.low, low), high: smaller(exact.high, high) };
  return clamped.low <= clamped.high ? clamped : undefined;
}

export interface Ranges extends ValueFacts<Range> {
  /** All of its type for a value that is never reached, or that is newer than the analysis. */
  bound(value: Value): Range;
}

export function analyzeRanges(fn: Operation): Ranges {
  const facts = solveValues(fn, ranges);
  return { ...facts, bound: (value) => facts.of(value) ?? anyValue(value) };
}

/** The same rules on demand, through no more than `depth` ops. An argument may be anything. */
export function nearbyRange(value: Value, depth = 3): Range {
  const { op } = value;
  const operands = op && depth > 0 ? op.operands.map((operand) => nearbyRange(operand, depth - 1)) : undefined;
  return (op && operands && ranges.evaluate(op, operands)?.[0]) ?? anyValue(value);
}
