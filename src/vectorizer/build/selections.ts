/** Recipes for any-of, find-last, and extrema with their payloads. `legality/selections.ts` has the idea. */

import { type Progression, progressionOf } from "../../analysis/progressions.js";
import type { Value } from "../../ir/operation.js";
import { i1, i32, i64, integerType, laneWidth, type Type } from "../../ir/types.js";
import { choiceOf } from "../legality/body.js";
import type { Chain } from "../legality/chains.js";
import { candidatesOf, type Selection } from "../legality/selections.js";
import type { Flag, PlanValue, Recipe } from "../plan/recipe.js";
import { single } from "../recipes/operations.js";
import { reductionPhi } from "../recipes/phis.js";
import { selectionResult } from "../recipes/reductions.js";
import { type CarriedRecipes, type PlanContext, withinTripCount } from "./context.js";
import { buildChoice } from "./operations.js";

/** A payload that follows from the stamp needs no lanes of its own. */
function derivable(context: PlanContext, chain: Chain): Progression | undefined {
  const [candidate, ...others] = candidatesOf(chain);
  return candidate && others.length === 0 ? progressionOf(candidate, context.legality.evolution) : undefined;
}

/** As wide as the values that are compared, so that the mask needs no conversion. */
function comparedBits({ next }: Chain): number {
  const comparison = choiceOf(next)?.selector.op;
  const isComparison = comparison?.name === "arith.cmpi" || comparison?.name === "arith.cmpf";
  const bits = isComparison ? laneWidth(comparison.operands[0].type) : 32;
  return [8, 16, 64].includes(bits) ? bits : 32;
}

/** The chain's choices again, with `taken` for every candidate and `kept` for its own value. */
function mirror(context: PlanContext, chain: Chain, kept: PlanValue, taken: PlanValue): PlanValue {
  // A later iteration may overwrite a poison choice, and must still win in the end.
  const frozen = (selector: Value): PlanValue => context.emit("llvm.freeze", [context.get(selector)]);
  const mirrored = new Map([[chain.argument, kept]]);
  for (const link of chain.links) {
    const arms = choiceOf(link)?.arms.map((arm) => mirrored.get(arm) ?? taken);
    if (arms) mirrored.set(link, buildChoice(context, link, arms, frozen));
  }
  return mirrored.get(chain.next) ?? kept;
}

export function selectionRecipes(context: PlanContext, { key, payloads }: Selection): CarriedRecipes {
  const { factory, emitAfterLoop } = context;
  const derived = new Map(
    payloads.flatMap((chain) => [derivable(context, chain) ?? []].flat().map((found) => [chain, found] as const)),
  );
  const held = [...(key ? [key.chain] : []), ...payloads.filter((chain) => !derived.has(chain))];
  const leader = payloads[0] ?? held[0];
  const isAnyOf = held.length === 0 && [...derived.values()].every(({ step }) => step.constant === 0n);
  const bits = comparedBits(leader);
  const stampType: Type = isAnyOf ? integerType(bits) : bits === 64 ? i64 : i32;

  const accumulator = (start: PlanValue, type: Type, source?: Value): Recipe =>
    context.phi({ kind: reductionPhi, operands: [start] }, type, source);
  // The lanes' keys are compared after the loop, even if no iteration looked at the first one, which may be poison.
  const startOf = (chain: Chain): PlanValue =>
    chain === key?.chain && payloads.length > 0
      ? context.emitBeforeLoop("llvm.freeze", [context.startOf(chain.argument)], undefined, { kind: single })
      : context.startOf(chain.argument);
  const phis = held.map((chain) => accumulator(startOf(chain), chain.argument.type, chain.argument));
  const stamp =
    payloads.length > 0 || key?.hasSignedZeros ? accumulator(factory.constant(0n, stampType), stampType) : undefined;
  context.result.hasNarrowStamps ||= stamp !== undefined && !isAnyOf && stampType === i32;
  for (const { argument } of derived.keys()) context.values.set(argument, context.startOf(argument));
  for (const [index, { argument }] of held.entries()) context.values.set(argument, phis[index].result);

  const close = (phi: Recipe, next: PlanValue) => phi.operands.push(withinTripCount(context, next, phi.result));
  const derive = (chain: Chain, progression: Progression, chosen: PlanValue): PlanValue => {
    const { type } = chain.argument;
    const wide = stampType === i64 ? chosen : emitAfterLoop("arith.extui", [chosen], i64);
    const value = context.valueAt(progression, type, emitAfterLoop("arith.subi", [wide, 1n]));
    const none = emitAfterLoop("arith.cmpi", [chosen, 0n], i1, { flags: ["eq"] });
    return emitAfterLoop("arith.select", [none, context.startOf(chain.argument), value], type);
  };

  return {
    finish() {
      for (const [index, { next }] of held.entries()) close(phis[index], context.get(next));
      if (stamp) {
        const now = isAnyOf ? factory.constant(-1n, stampType) : context.iteration(stampType, 1n);
        close(stamp, mirror(context, leader, stamp.result, now));
      }
      const operands = [...phis, ...(stamp ? [stamp] : [])].map((phi) => phi.result);
      const results = operands.map((operand) => factory.value(operand.type));
      const flags: Flag[] = key ? [key.better] : [];
      if (stamp) flags.push(key && !key.lastWins ? "first" : "last");
      emitAfterLoop(selectionResult, operands, undefined, { results, flags });
      const finals = [...derived].map(
        ([chain, moving]) => [chain.argument, derive(chain, moving, results[held.length])] as const,
      );
      return [...held.map((chain, index) => [chain.argument, results[index]] as const), ...finals];
    },
  };
}
