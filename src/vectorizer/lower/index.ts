/**
 * Replaces a loop with its vector form.
 *
 *   if (runtime checks) { vector loop; vector epilogues; scalar remainder } else { scalar fallback }
 *
 * Each loop takes the iterations that the one before left, and may run zero times.
 */

import { constantTripCount } from "../../analysis/inductions.js";
import { forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import {
  copyLoopAttributes,
  type LoopVersion,
  multiplyIterationsPerTrip,
  SCALABLE,
  setLoopVersion,
} from "../../dialects/loop-attributes.js";
import { expandTripCount } from "../../edits/expand.js";
import { emitRemainder, type Stretch } from "../../edits/iterations.js";
import { version } from "../../edits/rebuild.js";
import { unitAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i64 } from "../../ir/types.js";
import { LoweringState } from "../plan/lowering.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { emitChecks } from "./checks.js";
import { emitHead, HEAD_ITERATIONS, type Head, needsHead } from "./head.js";
import { type MemorySize, readableTrips } from "./readable.js";
import { lowerPlan } from "./regions.js";

/** A search's bound may be far more than it ever runs, and a range of that many elements could wrap around. */
const MAX_CHECKED_TRIPS = 2n ** 31n;

export interface Stage {
  readonly plan: LoopPlan;
  readonly uf: number;
  /** Filled with the IR values of the first part, by the names of the plan's values. */
  readonly trace?: Map<string, readonly Value[]>;
}

function vectorEnd(builder: CoreBuilder, { plan, uf }: Stage, trips: Value): Value {
  if (plan.foldsTail) return trips;
  const available = plan.legality.needsScalarTail ? builder.sub(builder.apply("arith.maxui", [trips, 1]), 1) : trips;
  const stride = plan.width.lanes * uf;
  if (plan.width.isScalable)
    return builder.sub(
      available,
      builder.apply("arith.remui", [available, builder.laneTotal({ ...plan.width, lanes: stride })]),
    );
  if (Number.isInteger(Math.log2(stride))) return builder.and(available, -stride);
  return builder.sub(available, builder.apply("arith.remui", [available, stride]));
}

/** A loop that runs zero times still combines its lanes, which in a nest delays every row. */
function isWorthSkipping(stages: readonly Stage[]): boolean {
  const { carried, loop } = stages[0].plan.legality;
  const combinesLanes = carried.some(({ kind }) => kind === "reduction" || kind === "selection");
  return combinesLanes && stages.length > 1 && constantTripCount(loop) === undefined;
}

/** Emits the vector loop and its epilogues, and adds them to `made`. Gives what they leave for scalar code. */
function emitStages(
  builder: CoreBuilder,
  stages: readonly Stage[],
  trips: Value,
  made: Operation[],
  head?: Head,
): Stretch {
  const { loop } = stages[0].plan.legality;
  const first = builder.constant(head ? HEAD_ITERATIONS : 0, i64);
  const endOf = (stage: Stage): Value => {
    if (!head) return vectorEnd(builder, stage, trips);
    const left = builder.sub(builder.apply("arith.maxui", [trips, first]), first);
    return builder.add(vectorEnd(builder, stage, left), first);
  };
  let [from, starts] = [first, head?.starts ?? forParts(loop).inits];
  for (const [position, stage] of stages.entries()) {
    const stretch = { from, end: endOf(stage), starts };
    const run = (inner: CoreBuilder): Value[] => {
      const lowered = lowerPlan(new LoweringState(inner, stage.plan.width, stage.trace), stage.plan, stage.uf, stretch);
      copyLoopAttributes(loop, lowered.loop);
      multiplyIterationsPerTrip(lowered.loop, stage.plan.width.lanes * stage.uf);
      if (stage.plan.width.isScalable) lowered.loop.attributes.set(SCALABLE, unitAttr);
      keep(made, position === 0 ? "vector" : "epilogue", lowered.loop);
      return [lowered.reached, ...lowered.finals];
    };
    const skip = (): Value[] => [stretch.from, ...stretch.starts];
    [from, ...starts] = isWorthSkipping(stages)
      ? builder.ifThen(builder.cmpi("ult", from, stretch.end), run, skip).results
      : run(builder);
  }
  return { from, end: trips, starts };
}

function keep(made: Operation[], role: LoopVersion, loop: Operation): readonly Value[] {
  setLoopVersion(loop, role);
  made.push(loop);
  return loop.results;
}

/** Gives every loop that results. `loop` is another than the plan's own if that is a stand-in. */
export function replaceLoop(stages: readonly Stage[], loop = stages[0].plan.legality.loop): Operation[] {
  const [{ plan }] = stages;
  const outer = CoreBuilder.before(loop);
  const trips = expandTripCount(outer, loop);
  const made: Operation[] = [];
  const vectorized = (builder: CoreBuilder): readonly Value[] => {
    const rest = emitStages(builder, stages, trips, made);
    return plan.foldsTail ? rest.starts : keep(made, "remainder", emitRemainder(builder, loop, rest));
  };
  const fallback = version(loop, emitChecks(outer, plan, trips), vectorized);
  return fallback ? [...made, fallback] : made;
}

/** Replaces `search`, an `scf.while`, with vector loops and a copy of it that starts where they stop. */
export function skipAhead(
  stages: readonly Stage[],
  search: Operation,
  memorySize: MemorySize | undefined,
): Operation[] {
  const [{ plan }] = stages;
  const { loop, readable, dependences } = plan.legality;
  const sizes = required(readable, "readable sizes");
  const made: Operation[] = [];
  const goOn = (builder: CoreBuilder, head?: Head): readonly Value[] => {
    const count = expandTripCount(builder, loop);
    const checksRanges = dependences.some(({ check }) => check === "overlap");
    const bounded = checksRanges ? builder.apply("arith.minui", [count, MAX_CHECKED_TRIPS]) : count;
    const trips = readableTrips(builder, sizes, bounded, memorySize);
    const checks = emitChecks(builder, plan, trips);
    const { starts } = emitStages(builder, stages, checks ? builder.select(checks, trips, 0) : trips, made, head);
    const remainder = builder.clone(search);
    remainder.setOperands(starts);
    return keep(made, "remainder", remainder);
  };
  const withHead = (builder: CoreBuilder): readonly Value[] => {
    const head = emitHead(builder, search);
    keep(made, "remainder", head.loop);
    return builder.ifThen(
      head.hasEnded,
      () => head.results,
      (inner) => goOn(inner, head),
    ).results;
  };
  search.replaceWith((needsHead(search) ? withHead : goOn)(CoreBuilder.before(search)));
  return made;
}
