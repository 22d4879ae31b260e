/** Lowers the recipes that move or combine lanes. */

import type { FloatPredicate, IntegerPredicate } from "../../dialects/accessors.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { required } from "../../ir/diagnostics.js";
import type { OpName } from "../../ir/names.js";
import type { Value } from "../../ir/operation.js";
import { i32, i64, index, integerType, laneCount, laneType, laneWidth, type Type, vectorType } from "../../ir/types.js";
import { bitsOf } from "../cost/operations.js";
import { identityOf, type Operator, operatorFor } from "../legality/reductions.js";

import type { Recipe } from "../plan/plan.js";
import { join, type LoweringState, sequence, typeOf } from "./state.js";

/** x86 moves lanes cheaply only within this many bits. */
const SHUFFLE_BLOCK_BITS = 128;

export function operatorOf({ flags, opcode }: Recipe): Operator {
  return required(operatorFor(flags[0]) ?? operatorFor(opcode), "operator");
}

/**
 * The shuffles of a scan, each of which brings a lane the result for earlier lanes, or else a lane of a neutral vector.
 * They shift within each 128 bits, and then hand the last lane of each block to the blocks above it.
 */
function scanShuffles(vf: number, type: Type): number[][] {
  const block = Math.min(vf, 2 ** Math.floor(Math.log2(Math.max(1, SHUFFLE_BLOCK_BITS / laneWidth(type)))));
  return sequence(Math.log2(vf), (step) => 2 ** step).map((span) => {
    const shifted = (lane: number): number => (lane % block >= span ? lane - span : vf + lane);
    const lastOfLowerHalf = (lane: number): number =>
      lane % (2 * span) >= span ? lane - (lane % span) - 1 : vf + lane;
    return sequence(vf, span < block ? shifted : lastOfLowerHalf);
  });
}

function prefixScan({ builder, vf }: LoweringState, input: Value, operator: Operator): Value {
  const neutral = builder.constant(required(identityOf(operator, input.type), "identity"), input.type);
  let prefixes = input;
  for (const lanes of scanShuffles(vf, input.type))
    prefixes = join(builder, operator.opcode, builder.shuffle(prefixes, neutral, lanes), prefixes);
  return prefixes;
}

/** In each lane, the value of the nearest chosen lane at or below it, and whether there is one. */
function fillForward({ builder, vf }: LoweringState, input: Value, mask: Value): Value[] {
  // As wide as the values, the marks move by the same instructions.
  const bits = bitsOf(laneType(input.type));
  const markBits = [8, 16, 32].includes(bits) ? bits : 64;
  let [values, marks] = [input, builder.resize(mask, integerType(markBits), "signed")];
  const none = builder.constant(0, marks.type);
  const isMarked = (): Value => builder.cmpi("slt", marks, none);
  for (const lanes of scanShuffles(vf, marks.type)) {
    values = builder.select(isMarked(), values, builder.shuffle(values, values, lanes));
    marks = builder.or(marks, builder.shuffle(marks, none, lanes));
  }
  return [values, isMarked()];
}

/** One vector for each operand of `compute-selection-result`: the key first, and the stamp last. */
type Contender = readonly Value[];

function pickWinner(builder: CoreBuilder, recipe: Recipe, a: Contender, b: Contender): Contender {
  const better = recipe.flags.find((flag) => flag !== "first" && flag !== "last");
  const isFloat = laneType(a[0].type).kind === "float";
  const compareKeys = (predicate: string): Value =>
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

function selectionResult(state: LoweringState, recipe: Recipe): Value[] {
  const { builder, vf } = state;
  const parts = recipe.operands.map((operand) => state.list(operand));
  const contenders = parts[0].map((_, part) => parts.map((values) => values[part]));
  let winner = contenders.reduce<Contender>((a, b) => (a === b ? a : pickWinner(builder, recipe, a, b)), contenders[0]);
  for (let span = vf / 2; span >= 1; span /= 2) {
    const swapped = winner.map((vector) =>
      builder.shuffle(
        vector,
        vector,
        sequence(vf, (lane) => lane ^ span),
      ),
    );
    winner = pickWinner(builder, recipe, winner, swapped);
  }
  return winner.map((vector) => builder.extractLane(vector, 0));
}

function reductionResult(state: LoweringState, recipe: Recipe): Value {
  const operator = operatorOf(recipe);
  const total = state.list(recipe.operands[0]).reduce((a, b) => join(state.builder, operator.opcode, a, b));
  return state.builder.reduce(operator.kind, total, { reassoc: operator.rounds });
}

function activeLaneMask({ builder, vf }: LoweringState, first: Value, end: Value): Value {
  const left = builder.apply("arith.minsi", [builder.sub(end, first), builder.constant(vf, i64)]);
  return builder.cmpi(
    "slt",
    builder.constantVector(sequence(vf), i32),
    builder.broadcast(builder.resize(left, i32, "signed"), vf),
  );
}

function countActiveLanes({ builder, vf }: LoweringState, recipe: Recipe, mask: Value): Value {
  const bits = builder.resize(builder.value("llvm.bitcast", [mask], integerType(vf)), vf > 32 ? i64 : i32, "unsigned");
  return builder.resize(builder.apply("math.ctpop", [bits]), typeOf(recipe.result), "unsigned");
}

/** Each pair of lanes is read as one of twice the width, and its halves are added, which needs no shuffle. */
function addHalves(builder: CoreBuilder, vector: Value, isSigned: boolean): Value {
  const bits = laneWidth(vector.type);
  const pairs = builder.value(
    "vector.bitcast",
    [vector],
    vectorType([laneCount(vector.type) / 2], integerType(2 * bits)),
  );
  const shift = (name: OpName, value: Value): Value => builder.apply(name, [value, builder.constant(bits, pairs.type)]);
  if (isSigned) return builder.add(shift("arith.shrsi", shift("arith.shli", pairs)), shift("arith.shrsi", pairs));
  return builder.add(
    builder.and(pairs, builder.constant((1n << BigInt(bits)) - 1n, pairs.type)),
    shift("arith.shrui", pairs),
  );
}

export function partialReduce(state: LoweringState, recipe: Recipe): Value {
  const { builder, vf } = state;
  const [total, addend] = recipe.operands.map((operand) => state.vector(operand));
  // Both backends know the even lanes plus the odd lanes of a product as a dot product.
  const half = (first: number): Value =>
    builder.shuffle(
      addend,
      addend,
      sequence(vf / 2, (lane) => 2 * lane + first),
    );
  let sums = recipe.has("mul") ? builder.add(half(0), half(1)) : addend;
  const bits = recipe.has("eights") ? 64 : laneWidth(total.type);
  while (laneWidth(sums.type) < bits) sums = addHalves(builder, sums, recipe.has("sext"));
  // A sum of eight bytes leaves the upper half of its lane zero.
  return builder.add(total, sums.type === total.type ? sums : builder.value("vector.bitcast", [sums], total.type));
}

/** The results of an `EMIT` recipe. */
export function lowerAcrossLanes(state: LoweringState, recipe: Recipe): (Value | Value[])[] {
  const { builder, vf } = state;
  const [first, second] = recipe.operands;
  const permuted = (at: (lane: number) => number): Value =>
    builder.shuffle(state.vector(first), state.vector(second ?? first), sequence(vf, at));
  switch (recipe.opcode) {
    case "broadcast":
      return [builder.broadcast(state.lane(first), vf)];
    case "buildvector":
      return [builder.fromElements(sequence(vf).map((lane) => state.lane(first, lane)))];
    case "repeat":
      return [
        builder.fromElements(sequence(vf).map((lane) => state.lane(recipe.operands[lane % recipe.operands.length]))),
      ];
    case "unpack":
      return [sequence(vf).map((lane) => builder.extractLane(state.vector(first), lane))];
    case "exit-if-any":
      state.exitMasks.push(state.vector(first));
      return [];
    case "reverse":
      return [permuted((lane) => vf - 1 - lane)];
    case "first-order splice":
      return [permuted((lane) => vf - 1 + lane)];
    case "splat-last-lane":
      return [permuted(() => vf - 1)];
    case "extract-last-lane":
      return [builder.extractLane(state.vector(first), vf - 1)];
    case "extract-lane":
      return [builder.extractLane(state.vector(second), builder.resize(state.lane(first), index, "signed"))];
    case "prefix-scan":
      return [prefixScan(state, state.vector(first), operatorOf(recipe))];
    case "fill-forward":
      return fillForward(state, state.vector(first), state.vector(second));
    case "last-scalar":
      return [state.lane(first, vf - 1)];
    case "active lane mask":
      return [activeLaneMask(state, state.lane(first), state.lane(second))];
    case "count-active-lanes":
      return [countActiveLanes(state, recipe, state.vector(first))];
    case "compute-reduction-result":
      return [reductionResult(state, recipe)];
    case "compute-selection-result":
      return selectionResult(state, recipe);
    default:
      throw new Error(`internal error: cannot lower ${recipe.kind} ${recipe.opcode}`);
  }
}
