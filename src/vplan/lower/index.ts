/**
 * Replaces a loop with its vector form.
 *
 *   if (runtime checks) { vector loop; vector epilogues; scalar remainder } else { scalar fallback }
 *
 * Each loop takes the iterations that the one before left, and may run zero times.
 */
import { constantInteger, forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { copyLoopAttributes, type LoopVersion, setLoopVersion } from "../../dialects/loop-attributes.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i64 } from "../../ir/types.js";
import type { LoopPlan } from "../loop-plan.js";
import { emitChecks } from "./checks.js";
import { expandTripCount } from "./expand.js";
import { lowerPlan, type Stretch } from "./regions.js";
import { LoweringState } from "./state.js";

export interface Stage {
  readonly plan: LoopPlan;
  readonly uf: number;
}

function vectorEnd(builder: CoreBuilder, { plan, uf }: Stage, trips: Value): Value {
  if (plan.foldsTail) return trips;
  const one = builder.constant(1, i64);
  const available = plan.legality.needsScalarTail
    ? builder.sub(builder.apply("arith.maxui", [trips, one]), one)
    : trips;
  const stride = plan.vf * uf;
  if (Number.isInteger(Math.log2(stride))) return builder.and(available, builder.constant(-stride, i64));
  return builder.sub(available, builder.apply("arith.remui", [available, builder.constant(stride, i64)]));
}

function emitRemainder(builder: CoreBuilder, loop: Operation, { from, end, starts }: Stretch): Operation {
  const { lower, upper, step } = forParts(loop);
  const moved = builder.add(lower, builder.mul(builder.resize(from, lower.type, "signed"), step));
  // One step past the last iteration may not fit the counter's type.
  const resume = constantInteger(step) === 1n ? moved : builder.select(builder.cmpi("eq", from, end), upper, moved);
  const remainder = builder.clone(loop);
  remainder.setOperands([resume, upper, step, ...starts]);
  return remainder;
}

/** `stages` are the vector loop and its epilogues. Gives every loop that results. */
export function replaceLoop(stages: readonly Stage[]): Operation[] {
  const [{ plan }] = stages;
  const { loop } = plan.legality;
  const outer = CoreBuilder.before(loop);
  const trips = expandTripCount(outer, loop);
  const made: Operation[] = [];
  const keep = (version: LoopVersion, result: Operation): readonly Value[] => {
    setLoopVersion(result, version);
    made.push(result);
    return result.results;
  };

  const vectorized = (builder: CoreBuilder): readonly Value[] => {
    let [from, starts] = [builder.constant(0, i64), forParts(loop).inits];
    for (const [position, stage] of stages.entries()) {
      const end = vectorEnd(builder, stage, trips);
      const lowered = lowerPlan(new LoweringState(builder, stage.plan.vf), stage.plan, stage.uf, { from, end, starts });
      copyLoopAttributes(loop, lowered.loop);
      keep(position === 0 ? "vector" : "epilogue", lowered.loop);
      [from, starts] = [end, lowered.finals];
    }
    return plan.foldsTail ? starts : keep("remainder", emitRemainder(builder, loop, { from, end: trips, starts }));
  };
  const scalar = (builder: CoreBuilder): readonly Value[] => keep("fallback", builder.clone(loop));

  const checks = emitChecks(outer, plan, trips);
  loop.replaceWith(checks ? outer.ifThen(checks, vectorized, scalar).results : vectorized(outer));
  return made;
}
