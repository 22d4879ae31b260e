/** Recipes for the values that the loop carries: a phi in front of the body, an update after it, and a final value. */

import { progressionOf } from "../../analysis/progressions.js";
import { type FloatPredicate, forParts } from "../../dialects/accessors.js";
import { required } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";
import type { Value } from "../../ir/operation.js";
import { i1, i64 } from "../../ir/types.js";
import { choiceOf } from "../legality/body.js";
import type { Carried } from "../legality/carried.js";
import { type Chain, inputsOfChain } from "../legality/chains.js";
import { type LaneOp, neutralOf } from "../legality/operators.js";
import type { Fold } from "../legality/reductions.js";
import { heldChoice } from "../legality/selections.js";
import type { PlanValue, Recipe, RecipeKind } from "../plan/recipe.js";
import { countActiveLanes } from "../recipes/control.js";
import { extractLane, extractLast, fillForward, lastScalar, splatLast, splice } from "../recipes/movement.js";
import { serial } from "../recipes/operations.js";
import { recurrencePhi, reductionPhi, scalarPhi } from "../recipes/phis.js";
import { orderedReduction, prefixScan, reductionResult } from "../recipes/reductions.js";
import { type CarriedRecipes, type PlanContext, withinTripCount } from "./context.js";
import { buildChoice, buildOperation, maskOf } from "./operations.js";
import { selectionRecipes } from "./selections.js";

type CarriedOf<Kind> = Extract<Carried, { kind: Kind }>;
type Folding = Extract<Carried, { fold: Fold }>;

function headerPhi(context: PlanContext, { argument }: Chain, kind: RecipeKind, op?: LaneOp): Recipe {
  return context.phi({ kind, op, operands: [context.startOf(argument)] }, argument.type, argument);
}

function identity(context: PlanContext, { argument }: Chain, { operator }: Fold): PlanValue {
  return context.factory.constant(required(neutralOf(operator, argument.type), "identity"), argument.type);
}

function reduction(context: PlanContext, { chain, fold }: Folding): CarriedRecipes {
  const phi = headerPhi(context, chain, reductionPhi, fold.operator.op);
  context.values.set(chain.argument, phi.result);
  return {
    finish() {
      phi.operands.push(withinTripCount(context, context.get(chain.next), phi.result));
      const total = context.emitAfterLoop(reductionResult, [phi.result], undefined, { op: phi.op });
      if (fold.mask === undefined) return [[chain.argument, total]];
      const kept = context.emitAfterLoop("arith.andi", [total, fold.mask]);
      return [[chain.argument, unlessSkipped(context, chain.argument, kept)]];
    },
  };
}

/** The chain runs on the identity, which gives each lane's operand exactly; those are then added one by one. */
function orderedSum(context: PlanContext, { chain, fold }: Folding): CarriedRecipes {
  const phi = headerPhi(context, chain, scalarPhi);
  const neutral = identity(context, chain, fold);
  context.values.set(chain.argument, neutral);
  return {
    finish() {
      const operands = [phi.result, withinTripCount(context, context.get(chain.next), neutral)];
      phi.operands.push(context.emit(orderedReduction, operands, undefined, { op: fold.operator.op }));
      return [[chain.argument, phi.result]];
    },
  };
}

/** What each iteration adds: the chain, run on the identity. */
function contribution(context: PlanContext, chain: Chain, neutral: PlanValue): PlanValue {
  const copies = new Map([[chain.argument, neutral]]);
  const lookup = (value: Value): PlanValue => copies.get(value) ?? context.get(value);
  for (const link of chain.links) {
    const arms = choiceOf(link)?.arms.map(lookup);
    const op = required(link.op, "op on a chain");
    const options = { lookup, keepsPoisonFlags: false };
    copies.set(link, arms ? buildChoice(context, link, arms, lookup) : buildOperation(context, op, options)[0]);
  }
  return withinTripCount(context, lookup(chain.next), neutral);
}

/** The candidates, without the NaNs. The source's comparison cannot do that: it may promise to see no infinity. */
function withoutNaNs(context: PlanContext, chain: Chain, predicate: FloatPredicate, neutral: PlanValue): PlanValue {
  const candidate = context.get(inputsOfChain(chain)[0]);
  const isOrdered = context.emit("arith.cmpf", [candidate, neutral], i1, { flags: [predicate] });
  return withinTripCount(context, context.emit("arith.select", [isOrdered, candidate, neutral], neutral.type), neutral);
}

/** The phi holds the total so far in every lane. Only one operation lies on the path from one vector to the next. */
function scan(context: PlanContext, { chain, fold }: Folding): CarriedRecipes {
  const { emit } = context;
  const { op } = fold.operator;
  const phi = headerPhi(context, chain, recurrencePhi);
  return {
    computeLanes() {
      const [neutral, predicate] = [identity(context, chain, fold), fold.operator.keepsIf];
      const terms = predicate ? withoutNaNs(context, chain, predicate, neutral) : contribution(context, chain, neutral);
      const prefixes = emit(prefixScan, [terms], undefined, { op });
      const inclusive = emit(op, [phi.result, prefixes]);
      phi.operands.push(emit(op, [phi.result, emit(splatLast, [prefixes])]));
      context.values.set(chain.argument, emit(splice, [phi.result, inclusive]));
      context.values.set(chain.next, inclusive);
    },
    finish: () => [[chain.argument, context.emitAfterLoop(extractLast, [phi.result])]],
  };
}

/** A scan whose operator keeps the later of two values, if that one was chosen. */
function held(context: PlanContext, chain: Chain): CarriedRecipes {
  const { emit, factory } = context;
  const { argument, next } = chain;
  const { condition, truth, taken } = required(heldChoice(chain), "choice");
  const phi = headerPhi(context, chain, recurrencePhi);
  return {
    computeLanes() {
      const chooses = truth ? context.get(condition) : emit("not", [context.get(condition)]);
      // A later choice replaces a poison one, in the scalar loop too.
      const mask = withinTripCount(context, emit("llvm.freeze", [chooses]), factory.constant(0n, i1));
      const results = [factory.value(argument.type), factory.value(i1)];
      emit(fillForward, [context.get(taken), mask], undefined, { results });
      const inclusive = emit("arith.select", [results[1], results[0], phi.result], argument.type);
      phi.operands.push(emit(splatLast, [inclusive]));
      context.values.set(argument, emit(splice, [phi.result, inclusive]));
      context.values.set(next, inclusive);
    },
    finish: () => [[argument, context.emitAfterLoop(extractLast, [phi.result])]],
  };
}

/** One recipe runs the chain once for each lane, and gives the lanes of the value before and after. */
function serialChain(context: PlanContext, chain: Chain): CarriedRecipes {
  const { argument, next } = chain;
  const phi = headerPhi(context, chain, scalarPhi);
  return {
    computeLanes() {
      const operands = [phi.result, ...inputsOfChain(chain).map((input) => context.get(input))];
      const results = [argument, next].map((value) => context.factory.value(value.type, value));
      context.emit(serial, operands, undefined, { results, detail: { chain } });
      phi.operands.push(context.emit(lastScalar, [results[1]]));
      context.values.set(argument, results[0]).set(next, results[1]);
    },
    finish: () => [[argument, phi.result]],
  };
}

function lastIteration(context: PlanContext): PlanValue {
  return context.emitAfterLoop("arith.subi", [context.result.bounds.end, 1n]);
}

/** `value`, unless the vector loop did not run. */
export function unlessSkipped(context: PlanContext, argument: Value, value: PlanValue): PlanValue {
  const { from, end } = context.result.bounds;
  const skipped = context.emitAfterLoop("arith.cmpi", [from, end], i1, { flags: ["eq"] });
  return context.emitAfterLoop("arith.select", [skipped, context.startOf(argument), value], argument.type);
}

function recurrence(context: PlanContext, { chain }: CarriedOf<"recurrence">): CarriedRecipes {
  const { argument, next } = chain;
  const progression = argument.isUsed ? undefined : progressionOf(next, context.legality.evolution);
  if (progression) {
    const final = (): PlanValue => context.valueAt(progression, argument.type, lastIteration(context));
    return { finish: () => [[argument, unlessSkipped(context, argument, final())]] };
  }
  const phi = headerPhi(context, chain, recurrencePhi);
  return {
    computeLanes() {
      context.values.set(argument, context.emit(splice, [phi.result, context.get(next)]));
    },
    finish() {
      phi.operands.push(withinTripCount(context, context.get(next), phi.result));
      if (!context.headerMask) return [[argument, context.emitAfterLoop(extractLast, [phi.result])]];
      const lane = context.emitAfterLoop("arith.andi", [lastIteration(context), context.lastLaneTimes(1)]);
      return [[argument, context.emitAfterLoop(extractLane, [lane, phi.result], argument.type)]];
    },
  };
}

function floatInduction(context: PlanContext, { chain, update, step }: CarriedOf<"float-induction">): CarriedRecipes {
  const { argument } = chain;
  const init = context.get(context.legality.loop.operands[argument.index + 2]);
  const at = (emit: PlanContext["emit"], iteration: PlanValue): PlanValue => {
    const travel = emit("arith.mulf", [emit("arith.sitofp", [iteration], argument.type), context.get(step)]);
    const moved = emit(update.name, [init, travel]);
    // An infinite step times iteration 0 would be NaN.
    const isFirst = emit("arith.cmpi", [iteration, 0n], i1, { flags: ["eq"] });
    return emit("arith.select", [isFirst, init, moved], argument.type);
  };
  context.values.set(argument, at(context.emit, context.iteration()));
  return { finish: () => [[argument, at(context.emitAfterLoop, context.result.bounds.end)]] };
}

function cursor(context: PlanContext, { chain, cursor: { guard, amount } }: CarriedOf<"cursor">): CarriedRecipes {
  const { argument } = chain;
  const phi = headerPhi(context, chain, scalarPhi);
  context.values.set(argument, phi.result);
  return {
    finish() {
      const isPointer = argument.type.kind === "pointer";
      const type = isPointer ? i64 : argument.type;
      const count = context.emit(countActiveLanes, [required(maskOf(context, guard), "mask")], type);
      const travel = context.emit("arith.muli", [count, amount]);
      const next = isPointer
        ? context.offsetBytes(phi.result, travel)
        : context.emit("arith.addi", [phi.result, travel]);
      phi.operands.push(next);
      return [[argument, phi.result]];
    },
  };
}

function recipesOf(context: PlanContext, carried: Carried): CarriedRecipes {
  switch (carried.kind) {
    case "induction": {
      const { argument, progression } = carried;
      context.values.set(argument, context.lanesOf(progression, argument));
      return { finish: () => [[argument, context.valueAt(progression, argument.type, context.result.bounds.end)]] };
    }
    case "float-induction":
      return floatInduction(context, carried);
    case "recurrence":
      return recurrence(context, carried);
    case "reduction":
      return reduction(context, carried);
    case "ordered":
      return orderedSum(context, carried);
    case "scan":
      return scan(context, carried);
    case "held":
      return held(context, carried.chain);
    case "serial":
      return serialChain(context, carried.chain);
    case "selection":
      return selectionRecipes(context, carried.selection);
    case "cursor":
      return cursor(context, carried);
  }
}

/** Where the source changes the value: in `if (c) s += x`, at the sum and not at the test. */
function updateOf(context: PlanContext, carried: Carried): Location | undefined {
  if (carried.kind === "induction")
    return forParts(context.legality.loop).yields[carried.argument.index - 1].op?.location;
  const { links, next } =
    "chain" in carried ? carried.chain : (carried.selection.key?.chain ?? carried.selection.payloads[0]);
  return ([...links].find((link) => !choiceOf(link)) ?? next).op?.location;
}

/** Makes the value's phis, and says what its argument stands for in the body. */
export function beginCarried(context: PlanContext, carried: Carried): CarriedRecipes {
  const { factory } = context;
  const location = updateOf(context, carried);
  const recipes = factory.at(location, () => recipesOf(context, carried));
  return {
    computeLanes: () => factory.at(location, () => recipes.computeLanes?.()),
    finish: () => factory.at(location, () => recipes.finish()),
  };
}
