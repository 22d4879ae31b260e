/** Reductions, contractions and scans on flat vectors. Each adds its terms in row-major order. */

import type { CombiningKind } from "../../../dialects/accessors.js";
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { combinerOf, identityOf } from "../../../dialects/llvm/equivalents.js";
import { concatenate } from "../../../dialects/vector/shuffles.js";
import { required } from "../../../ir/diagnostics.js";
import { checkLimit } from "../../../ir/limits.js";
import { range } from "../../../ir/lists.js";
import type { ByOp } from "../../../ir/names.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { laneCount, laneType, laneWidth, type Type, vectorType } from "../../../ir/types.js";
import { flatten, laneNumber, positions, rearrange, reshape, type Shape, shapeOf } from "./lanes.js";

/** Gives each result as a flat vector, or as the scalar that it is. `mask` is that of a `vector.mask` around the op. */
export type MaskedRewrite = (op: Operation, builder: CoreBuilder, mask?: Value) => Value | readonly Value[];

/** So many lanes of a shuffle cost as much to build as one more op. */
const LANES_PER_OP = 64;

const kindOf = (op: Operation): CombiningKind => (op.cases("kind")[0] ?? "add") as CombiningKind;

/** An iteration space whose dimensions either index the result or are reduced. */
interface Reduction {
  readonly space: Shape;
  /** The dimension of the space behind each dimension of the result. */
  readonly kept: Shape;
  readonly accumulator: Value;
  readonly mask: Value | undefined;
  /** The terms to add, from `read`, which gives an operand's lanes by the dimensions of the space that index it. */
  terms(read: (operand: Value, dims: Shape) => Value): Value;
}

function reduceLanes(op: Operation, builder: CoreBuilder, lanes: Value, start?: Value, mask?: Value): Value {
  const neutral = mask && builder.constant(identityOf(combinerOf(kindOf(op), lanes.type), lanes.type), lanes.type);
  const active = mask && neutral ? builder.select(flatten(builder, mask), lanes, neutral) : lanes;
  const reduced = builder.reduce(kindOf(op), active, { start });
  const fastMath = op.attributes.get("fastmath");
  if (fastMath) reduced.op?.attributes.set("fastmath", fastMath);
  return reduced;
}

function reduceSpace(op: Operation, builder: CoreBuilder, reduction: Reduction): Value {
  const { space, kept, accumulator, mask, terms } = reduction;
  const everyDim = range(space.length);
  if (accumulator.type.kind !== "vector") {
    const read = (operand: Value, dims: Shape): Value =>
      rearrange(builder, operand, space, (at) => dims.map((dim) => at[dim]));
    return reduceLanes(op, builder, terms(read), accumulator, mask);
  }

  const reduced = everyDim.filter((dim) => !kept.includes(dim));
  const steps = positions(reduced.map((dim) => space[dim]));
  checkLimit("unrollGrowth", steps.length * Math.ceil(laneCount(accumulator.type) / LANES_PER_OP), op.location);
  const combiner = combinerOf(kindOf(op), accumulator.type);
  const addStep = (total: Value, step: Shape): Value => {
    const coordinate = (at: Shape, dim: number): number => at[kept.indexOf(dim)] ?? step[reduced.indexOf(dim)];
    const read = (operand: Value, dims: Shape): Value =>
      rearrange(builder, operand, shapeOf(accumulator), (at) => dims.map((dim) => coordinate(at, dim)));
    const next = builder.combine(combiner, total, terms(read));
    return mask ? builder.select(read(mask, everyDim), next, total) : next;
  };
  return steps.reduce(addStep, flatten(builder, accumulator));
}

const multiReduction: MaskedRewrite = (op, builder, mask) => {
  const [source, accumulator] = op.operands;
  const space = shapeOf(source);
  const reduced = op.numbers("reduction_dims");
  const everyDim = range(space.length);
  const kept = everyDim.filter((dim) => !reduced.includes(dim));
  return reduceSpace(op, builder, { space, kept, accumulator, mask, terms: (read) => read(source, everyDim) });
};

/** The factors of a contraction may be narrower than its sum. */
function promote(builder: CoreBuilder, factor: Value, lane: Type): Value {
  if (lane.kind !== "float") return builder.resize(factor, lane, "signed");
  if (laneType(factor.type) === lane) return factor;
  if (laneType(factor.type).kind !== "float") return builder.cast("arith.sitofp", factor, lane);
  return builder.cast(laneWidth(factor.type) < lane.width ? "arith.extf" : "arith.truncf", factor, lane);
}

const contract: MaskedRewrite = (op, builder, mask) => {
  const [lhs, rhs, accumulator] = op.operands;
  const maps = op.required("indexing_maps", "array").elements;
  const [lhsDims, rhsDims, kept] = maps.map((map) =>
    map.kind === "affineMap" ? map.map.results.map((expr) => ("position" in expr ? expr.position : 0)) : [],
  );
  const space: number[] = [];
  const sizes = [...shapeOf(lhs), ...shapeOf(rhs)];
  for (const [at, dim] of [...lhsDims, ...rhsDims].entries()) space[dim] = sizes[at];
  const lane = laneType(accumulator.type);
  const terms: Reduction["terms"] = (read) => {
    const [a, b] = [read(lhs, lhsDims), read(rhs, rhsDims)].map((factor) => promote(builder, factor, lane));
    return builder.combine(combinerOf("mul", lane), a, b);
  };
  return reduceSpace(op, builder, { space, kept, accumulator, mask, terms });
};

const outerProduct: MaskedRewrite = (op, builder, mask) => {
  const [lhs, rhs] = op.operands;
  const shape = shapeOf(op.result);
  const a = rearrange(builder, lhs, shape, (at) => at.slice(0, 1));
  const b = rearrange(builder, rhs, shape, (at) => at.slice(1));
  const multiply = (): Value => builder.combine(combinerOf("mul", a.type), a, b);
  if (op.operands.length < 3) return multiply();

  const start = flatten(builder, op.operands[2]);
  const combiner = combinerOf(kindOf(op), a.type);
  const next =
    combiner.name === "arith.addf"
      ? builder.apply("math.fma", [a, b, start])
      : builder.combine(combiner, start, multiply());
  return mask ? builder.select(flatten(builder, mask), next, start) : next;
};

const scan: MaskedRewrite = (op, builder) => {
  const [source, initial] = op.operands;
  const dim = required(op.integer("reduction_dim"), "reduction dimension");
  const shape = shapeOf(source);
  const across = shapeOf(initial);
  const layer = (step: number): Value => rearrange(builder, source, across, (at) => at.toSpliced(dim, 0, step));
  const isInclusive = op.integer("inclusive") !== 0;
  const combiner = combinerOf(kindOf(op), source.type);

  const totals = [isInclusive ? layer(0) : flatten(builder, initial)];
  for (let step = 1; step < shape[dim]; step++) {
    totals.push(builder.combine(combiner, totals[step - 1], layer(isInclusive ? step : step - 1)));
  }
  const stackedType = vectorType([shape[dim], laneCount(initial.type)], laneType(source.type));
  const stacked = reshape(builder, concatenate(builder, totals), stackedType);
  const scanned = rearrange(builder, stacked, shape, (at) => [at[dim], laneNumber(across, at.toSpliced(dim, 1))]);
  return [scanned, totals[totals.length - 1]];
};

export const reductions: ByOp<MaskedRewrite> = {
  "vector.reduction": (op, builder, mask) =>
    reduceLanes(op, builder, flatten(builder, op.operands[0]), op.operands[1], mask),
  "vector.multi_reduction": multiReduction,
  "vector.contract": contract,
  "vector.outerproduct": outerProduct,
  "vector.scan": scan,
};
