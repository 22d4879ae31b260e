/** The recipe for the steps that `legality/collisions.ts` sets apart. */

import type { CoreBuilder } from "../../dialects/core-builder.js";
import { Mapping } from "../../ir/clone.js";
import { required } from "../../ir/diagnostics.js";
import { sum } from "../../ir/lists.js";
import type { Block, Operation, Value } from "../../ir/operation.js";
import { guardPath, isBranch } from "../legality/body.js";
import { inputsOfSteps } from "../legality/collisions.js";
import { scalarCostOf } from "../plan/pricing.js";
import { defineRecipe } from "../plan/recipe.js";

/** Copies the kept ops of the block, and the branches around them. */
function cloneKept(block: Block, kept: ReadonlySet<Operation>, builder: CoreBuilder, mapping: Mapping): void {
  for (const op of block.ops()) {
    if (![op, ...op.nested()].some((each) => kept.has(each))) continue;
    if (!isBranch(op)) {
      builder.clone(op, mapping);
      continue;
    }
    const [ifTrue, ifFalse] = op.blocks.map((arm) => (inside: CoreBuilder): Value[] => {
      cloneKept(arm, kept, inside, mapping);
      return kept.has(op) ? mapping.getAll(arm.terminator.operands) : [];
    });
    const copy = builder.ifThen(mapping.get(op.operands[0]), ifTrue, ifFalse);
    if (kept.has(op)) mapping.setAll(op.results, copy.results);
  }
}

/** Runs all its steps for one lane, and then for the next. */
export const laneByLane = defineRecipe("lane-by-lane", {
  gives: "scalars",
  reads: ["scalars"],
  cost({ detail }, { vf, costs }) {
    const steps = required(detail.steps, "steps");
    const branches = new Set(steps.flatMap(({ guard }) => guardPath(guard).map(({ branch }) => branch)));
    // Unrolling would save the scalar loop its own cost too, so that is no gain of vectors.
    return vf * (costs.loop + sum(steps.map(({ op }) => scalarCostOf(op, costs))) + branches.size * costs.branch);
  },
  lower(state, { operands, detail }) {
    const steps = required(detail.steps, "steps");
    const [inputs, kept] = [inputsOfSteps(steps), new Set(steps.map(({ op }) => op))];
    const outermost = guardPath(steps[0].guard).at(0)?.branch ?? steps[0].op;
    for (const lane of state.eachLane) {
      const scalars = operands.map((operand) => state.lane(operand, lane));
      cloneKept(outermost.block, kept, state.builder, new Mapping().setAll(inputs, scalars));
    }
    return [];
  },
  explain: () => ["lane-by-lane", "accesses that may collide run lane by lane, beside the vector code"],
});
