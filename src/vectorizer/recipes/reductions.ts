/** Recipes that combine lanes. */

import { type FloatPredicate, floatPredicates, type IntegerPredicate } from "../../dialects/accessors.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { addPairs, joinedLanes } from "../../dialects/lanes/expansions.js";
import type { NamedAttributes } from "../../ir/attribute-map.js";
import { enumAttr, integerAttr, unitAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import type { Value } from "../../ir/operation.js";
import { index, laneType, laneWidth } from "../../ir/types.js";
import { bitsOf, latencyOf } from "../../targets/op-costs.js";
import { entryOf, type Operator, operatorFor } from "../legality/operators.js";
import { defineRecipe, type Flag, type Recipe, type RecipeKind } from "../plan/recipe.js";
import { join } from "./operations.js";

const operatorOf = ({ op }: Recipe): Operator => required(operatorFor(op), "operator");
const afterLoop = { gives: "one scalar", reads: ["vector"], cost: () => 0 } as const;

/** Adds the lanes to a scalar, one after the other. */
export const orderedReduction = defineRecipe("ordered-reduction", {
  gives: "one scalar",
  reads: ["first", "vector"],
  cost: (_, { vf, costs }) => vf * (costs.extract + costs.scalarOp),
  latency: ({ op }, { vf, target }) => vf * latencyOf(entryOf(op)?.cost, target.cpu),
  lower(state, recipe) {
    const [start, lanes] = recipe.operands;
    return [state.builder.reduce(operatorOf(recipe).kind, state.vector(lanes), { start: state.lane(start) })];
  },
});

export const prefixScan = defineRecipe("prefix-scan", {
  listsLanes: true,
  gives: "vector",
  reads: ["vector"],
  cost: ({ result }, pricing) =>
    Math.log2(pricing.vf) * pricing.registers(result) * (pricing.costs.shuffle + pricing.costs.vectorOp),
  latency: () => 1,
  lower(state, recipe) {
    const { kind, keepsIf } = operatorOf(recipe);
    const predicate = keepsIf && integerAttr(floatPredicates.indexOf(keepsIf));
    return state.acrossLanes("lanes.scan", recipe, { kind: enumAttr("vector.kind", [kind]), predicate });
  },
});

export const reductionResult = defineRecipe("compute-reduction-result", {
  ...afterLoop,
  lower(state, recipe) {
    const operator = operatorOf(recipe);
    const total = state.list(recipe.operands[0]).reduce((a, b) => join(state.builder, operator, a, b));
    return [state.builder.reduce(operator.kind, total, { reassoc: operator.rounds })];
  },
});

/** A recipe that adds neighbouring lanes of its other operands, and then those sums to its first, which has fewer lanes. */
function partialSum(
  name: string,
  cost: RecipeKind["cost"],
  sums: (builder: CoreBuilder, terms: Value[], recipe: Recipe) => Value,
): RecipeKind {
  return defineRecipe(name, {
    gives: "vector",
    reads: ["vector"],
    cost,
    lower(state, recipe) {
      const [total, ...terms] = recipe.operands.map(state.vector, state);
      const added = sums(state.builder, terms, recipe);
      // A sum of eight bytes leaves the upper half of its lane zero.
      const fitting = added.type === total.type ? added : state.builder.value("vector.bitcast", [added], total.type);
      return [state.builder.add(total, fitting)];
    },
    explain: () => ["partial-reduction", "neighbouring lanes are summed before they reach the accumulator"],
  });
}

/** It adds pairs once for each doubling of the width. */
export const pairSums = partialSum(
  "pair-sums",
  ({ operands: [, terms], result }, pricing) => {
    const doublings = Math.log2(bitsOf(result.type) / Math.max(8, bitsOf(terms.type)));
    return pricing.registers(terms) * (3 * doublings + 1) * pricing.costs.vectorOp;
  },
  (builder, [terms], recipe) => {
    let sums = terms;
    while (laneWidth(sums.type) < bitsOf(recipe.result.type))
      sums = addPairs(builder, sums, recipe.has("signed") ? "signed" : "unsigned");
    return sums;
  },
);

const signAttributes = (recipe: Recipe): NamedAttributes =>
  recipe.has("signed") ? { "lanebook.signed": unitAttr } : {};

/** The same where an instruction adds pairs, and its last use also adds them to the total. */
export const pairwiseSums = partialSum(
  "pairwise-sums",
  ({ operands: [, terms], result }, pricing) =>
    pricing.registers(terms) *
    Math.log2(bitsOf(result.type) / Math.max(8, bitsOf(terms.type))) *
    pricing.costs.vectorOp,
  (builder, [terms], recipe) => {
    let sums = terms;
    while (laneWidth(sums.type) < bitsOf(recipe.result.type))
      sums = builder.value("lanes.pair_sum", [sums], joinedLanes(sums.type, 2), signAttributes(recipe));
    return sums;
  },
);

export const byteDotProduct = partialSum(
  "byte-dot",
  ({ operands: [, bytes] }, pricing) => pricing.registers(bytes) * pricing.costs.vectorOp,
  (builder, factors, recipe) =>
    builder.value("lanes.byte_dot", factors, joinedLanes(factors[0].type, 4), signAttributes(recipe)),
);

export const dotProduct = partialSum(
  "dot",
  ({ result }, pricing) => pricing.registers(result) * (pricing.costs.shuffle + pricing.costs.vectorOp),
  (builder, factors) => builder.value("lanes.dot", factors, joinedLanes(factors[0].type, 2)),
);

export const byteSums = partialSum(
  "byte-sums",
  ({ operands: [, bytes] }, pricing) => 2 * pricing.registers(bytes) * pricing.costs.vectorOp,
  (builder, bytes) => builder.value("lanes.byte_sum", bytes, joinedLanes(bytes[0].type, 8)),
);

/** One vector for each operand of `selectionResult`: the key first, and the stamp last. */
type Contender = readonly Value[];

function pickWinner(builder: CoreBuilder, recipe: Recipe, a: Contender, b: Contender): Contender {
  const better = recipe.flags.find((flag) => flag !== "first" && flag !== "last");
  const isFloat = laneType(a[0].type).kind === "float";
  const compareKeys = (predicate: Flag): Value =>
    isFloat
      ? builder.cmpf(predicate as FloatPredicate, b[0], a[0])
      : builder.cmpi(predicate as IntegerPredicate, b[0], a[0]);
  const isStamped = recipe.has("first") || recipe.has("last");
  const byStamp = isStamped
    ? builder.cmpi(recipe.has("first") ? "ult" : "ugt", b[b.length - 1], a[a.length - 1])
    : undefined;
  const byTie = better && byStamp ? builder.and(compareKeys(isFloat ? "oeq" : "eq"), byStamp) : byStamp;
  const wins = [...(better ? [compareKeys(better)] : []), ...(byTie ? [byTie] : [])].reduce((x, y) => builder.or(x, y));
  return a.map((held, position) => builder.select(wins, b[position], held));
}

/** No shuffle takes a scalable vector, so its lanes compete one after the other. */
function winnerOfLanes(builder: CoreBuilder, recipe: Recipe, vectors: Contender, lanes: Value): Value[] {
  const first = vectors.map((vector) => builder.extractLane(vector, 0));
  return builder.forLoop(1, lanes, 1, first, (inner, [lane, ...held]) => {
    const position = inner.resize(lane, index, "signed");
    return [
      ...pickWinner(
        inner,
        recipe,
        held,
        vectors.map((vector) => inner.extractLane(vector, position)),
      ),
    ];
  }).results;
}

/** The values of the lane that wins, as `legality/selections.ts` explains. */
export const selectionResult = defineRecipe("compute-selection-result", {
  ...afterLoop,
  lower(state, recipe) {
    const { builder, width } = state;
    const parts = recipe.operands.map((operand) => state.list(operand));
    const [first, ...others] = parts[0].map((_, part): Contender => parts.map((values) => values[part]));
    let winner = others.reduce((a, b) => pickWinner(builder, recipe, a, b), first);
    if (width.isScalable) return winnerOfLanes(builder, recipe, winner, builder.laneTotal(width));
    for (let span = width.lanes / 2; span >= 1; span /= 2) {
      const swapped = winner.map((vector) => builder.permute(vector, vector, (lane) => lane ^ span));
      winner = pickWinner(builder, recipe, winner, swapped);
    }
    return winner.map((vector) => builder.extractLane(vector, 0));
  },
});
