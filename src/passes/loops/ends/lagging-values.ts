import { progressionOf } from "../../../analysis/progressions.js";
import { evolutionOf } from "../../../analysis/scalar-evolution.js";
import { forParts } from "../../../dialects/accessors.js";
import { CoreBuilder, overflowFlags } from "../../../dialects/core-builder.js";
import type { EndEffect } from "../../../edits/iterations.js";
import { recompute } from "../../../edits/rebuild.js";
import { Mapping } from "../../../ir/clone.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { ingredientsOf } from "../../../vectorizer/legality/dependence-blockers.js";

/**
 * A carried value that the iteration before computed from its counter, and that can be computed again.
 *
 *   x = b[j]; j = 2 * i           after the first iteration:   x = b[2 * (i - 1)]
 */
export function laggingValue(argument: Value, loop: Operation): EndEffect[] {
  const { inductionVariable, yields, body } = forParts(loop);
  const next = yields[argument.index - 1];
  const followsCounter = (value: Value): boolean =>
    value === inductionVariable || value.op?.has("speculatable") === true;
  if (!argument.isUsed || !loop.defines(next) || !progressionOf(next, evolutionOf(loop))) return [];
  if (!ingredientsOf(next, loop).every(followsCounter)) return [];
  const remove = (): void => {
    const builder = CoreBuilder.atStart(body, loop);
    const before = builder.apply("arith.addi", [inductionVariable, -1], overflowFlags("nsw"));
    argument.replaceUses(recompute(builder, next, loop, new Mapping().set(inductionVariable, before)));
  };
  return [{ head: 1, tail: 0, remove }];
}
