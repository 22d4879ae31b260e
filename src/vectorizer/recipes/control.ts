/** Recipes that count iterations, and that decide where control goes. `lower/regions.ts` emits the branches. */

import { expandAddress, expandInteger } from "../../edits/expand.js";
import { required } from "../../ir/diagnostics.js";
import type { Value } from "../../ir/operation.js";
import { i1, i32, i64, integerType } from "../../ir/types.js";
import { typeOf } from "../plan/lowering.js";
import type { Pricing } from "../plan/pricing.js";
import { defineRecipe, type PlanValue } from "../plan/recipe.js";

/** An invariant integer or address. */
export const expansion = defineRecipe("expansion", {
  gives: "one scalar",
  reads: ["first"],
  cost: () => 0,
  lower({ builder }, { detail, result }) {
    const { base, value } = required(detail.expansion, "expansion");
    return [
      base
        ? expandAddress(builder, base, value)
        : builder.resize(expandInteger(builder, value), typeOf(result), "signed"),
    ];
  },
});

/** `start + iteration * step` */
export const derivedInduction = defineRecipe("derived-induction", {
  gives: "vector",
  followsOperands: () => true,
  reads: ["first"],
  cost: (_, { costs }) => costs.scalarOp,
  lower(state, { operands, result }) {
    const { builder } = state;
    const [start, iteration, step] = operands.map((operand) => state.lane(operand));
    return [builder.add(builder.mul(builder.resize(iteration, typeOf(result), "signed"), step), start)];
  },
});

/** `first + lane * step`, for each lane. */
export const scalarSteps = defineRecipe("scalar-steps", {
  gives: "scalars",
  reads: ["first"],
  cost: () => 0,
  lower(state, { operands }) {
    const { builder } = state;
    const [first, step] = operands.map((operand) => state.lane(operand));
    const at = (lane: number): Value => builder.add(first, builder.mul(step, lane));
    return [state.eachLane.map((lane) => (lane === 0 ? first : at(lane)))];
  },
});

/** The number of lanes. */
export const vectorWidth = defineRecipe("VF", {
  gives: "one scalar",
  reads: ["first"],
  cost: () => 0,
  lower: ({ builder, width }) => [builder.laneTotal(width)],
});

/** How many lanes this vector has work for, from its first iteration and the trip count. */
export const explicitLength = defineRecipe("EXPLICIT-VECTOR-LENGTH", {
  gives: "one scalar",
  reads: ["first"],
  cost: (_, { costs }) => costs.scalarOp,
  lower(state, { operands }) {
    const { builder, width } = state;
    const [first, end] = operands.map((operand) => state.lane(operand));
    return [
      builder.apply("arith.minui", [builder.apply("llvm.intr.usub.sat", [end, first]), builder.laneTotal(width)]),
    ];
  },
  explain: () => ["explicit-length", "each trip sets the machine's vector length to the iterations that are left"],
});

export const activeLaneMask = defineRecipe("active lane mask", {
  gives: "vector",
  reads: ["first"],
  cost: () => 1,
  lower(state, { operands }) {
    const bounds = operands.map((operand) => state.lane(operand));
    return [state.builder.value("lanes.active", bounds, state.vectorOf(i1))];
  },
});

export const countActiveLanes = defineRecipe("count-active-lanes", {
  listsLanes: true,
  gives: "one scalar",
  reads: ["vector"],
  cost: () => 1,
  lower(state, { operands, result }) {
    const { builder, width } = state;
    const bits = builder.value("llvm.bitcast", [state.vector(operands[0])], integerType(width.lanes));
    const count = builder.apply("math.ctpop", [builder.resize(bits, width.lanes > 32 ? i64 : i32, "unsigned")]);
    return [builder.resize(count, typeOf(result), "unsigned")];
  },
});

export const branchOnCount = defineRecipe("branch-on-count", {
  gives: "vector",
  reads: ["first"],
  cost: () => 0,
  lower: () => [],
});

/** Ends a trip of an inner loop, which goes on as long as any lane is on. Its first operand is the next count. */
export const branchOnAny = defineRecipe("branch-on-any", {
  gives: "vector",
  reads: ["first", "vector"],
  cost: ({ operands }, pricing) => costOfAny(operands[1], pricing),
  lower: () => [],
  explain: () => [
    "uneven-loop",
    "the inner loop goes on until its last lane is done, and a mask holds the others still",
  ],
});

export const costOfAny = (mask: PlanValue, pricing: Pricing): number =>
  pricing.registers(mask) * pricing.costs.vectorOp;

/** Gives up the whole trip if any lane is on. */
export const exitIfAny = defineRecipe("exit-if-any", {
  gives: "vector",
  reads: ["vector"],
  cost: ({ operands }, pricing) => costOfAny(operands[0], pricing),
  lower(state, { operands }) {
    state.exitMasks.push(state.vector(operands[0]));
    return [];
  },
});

export const branchOnMask = defineRecipe("branch-on-mask", {
  gives: "vector",
  reads: ["scalars"],
  cost: (_, { vf, costs }) => vf * costs.branch,
  lower: undefined,
  explain: () => ["replicate-region", "some masked ops run lane by lane, behind a branch"],
});

/** The result of a recipe behind a branch for each lane. */
export const predicatedPhi = defineRecipe("predicated-phi", {
  gives: "vector",
  reads: ["scalars"],
  cost: () => 0,
  lower: undefined,
});

/** The value from which the scalar loop goes on. */
export const resume = defineRecipe("resume-for-epilogue", {
  gives: "one scalar",
  reads: ["first"],
  cost: () => 0,
  lower: undefined,
});
