/** The range of each scalar integer. Induction variables are bounded by their loops, and a bound that keeps moving is given up. */
import { forParts } from "../../dialects/accessors.js";
import { DYNAMIC_ENTRY } from "../../ir/attributes.js";
import type { Operation, Value } from "../../ir/operation.js";
import { isInteger } from "../../ir/types.js";
import { evaluateLane } from "../constant-folding.js";
import { asUnsigned, exactly, fullRange, larger, type Range, resultRange, wrapped } from "./range-arithmetic.js";
import { type Domain, solveValues, type ValueFacts } from "./value-facts.js";

const CHANGES_BEFORE_WIDENING = 3;

type RangeOf = (value: Value) => Range;
/** The lower bound, upper bound and step of one induction variable. */
type Bounds = readonly (Range | undefined)[];

/** Any other type gets the range of an i64, which nobody reads. */
const anyValue = ({ type }: Value): Range => fullRange(isInteger(type) ? type.width : 64);

function forallBounds(op: Operation, dimension: number, rangeOf: RangeOf): Bounds {
  const segments = op.segments();
  return ["staticLowerBound", "staticUpperBound", "staticStep"].map((name, group) => {
    const entries = op.integers(name);
    if (entries[dimension] !== DYNAMIC_ENTRY)
      return dimension < entries.length ? exactly(entries[dimension]) : undefined;
    return rangeOf(segments[group][entries.slice(0, dimension).filter((entry) => entry === DYNAMIC_ENTRY).length]);
  });
}

function affineBounds(op: Operation, dimension: number): Bounds {
  const constantBound = (name: string): Range | undefined => {
    const [first, ...others] = op.attribute(name, "affineMap")?.map.results ?? [];
    return dimension === 0 && first?.kind === "constant" && others.length === 0 ? exactly(first.value) : undefined;
  };
  return [constantBound("lowerBoundMap"), constantBound("upperBoundMap"), exactly(BigInt(op.integer("step") ?? 1))];
}

const boundsByLoop: Record<string, ((op: Operation, dimension: number, rangeOf: RangeOf) => Bounds) | undefined> = {
  "scf.for": (op, dimension, rangeOf) => (dimension === 0 ? op.operands.slice(0, 3).map(rangeOf) : []),
  "scf.parallel": (op, dimension, rangeOf) =>
    op
      .segments()
      .slice(0, 3)
      .map((group) => rangeOf(group[dimension])),
  "scf.forall": forallBounds,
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
    const isScalar = ({ type }: Value): boolean => isInteger(type);
    if (op.results.length !== 1 || !isScalar(op.result) || !op.operands.every(isScalar)) return undefined;
    const written = op.has("constant") ? op.attribute("value", "integer") : undefined;
    if (written) return [exactly(written.value)];
    const areConstant = operands.every(({ low, high }) => low === high);
    const [folded] =
      (areConstant &&
        evaluateLane(
          op,
          operands.map(({ low }) => low),
        )) ||
      [];
    const range = typeof folded === "bigint" ? exactly(folded) : resultRange(op, operands);
    return range && [range];
  },
};

export function analyzeRanges(fn: Operation): ValueFacts<Range> {
  return solveValues(fn, ranges);
}
