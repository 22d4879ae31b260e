/**
 * Computes a loop's inductions from its counter, so that any iteration can run without those in front of it.
 *
 *   for i carrying p = a { ... *p ...; p += m }   =>   for i { ... a[i * m] ... }
 */

import { type Induction, inductionOf } from "../analysis/inductions.js";
import { evolutionOf } from "../analysis/scalar-evolution.js";
import { forParts } from "../dialects/accessors.js";
import { CoreBuilder, overflowFlags } from "../dialects/core-builder.js";
import type { Operation, Value } from "../ir/operation.js";
import { i64, laneWidth } from "../ir/types.js";
import { expandInteger } from "./expand.js";
import { counterIn, widen } from "./spans.js";

function emitClosedForm(loop: Operation, induction: Induction): Value | undefined {
  const { init, noSignedWrap } = induction;
  const isPointer = init.type.kind === "pointer";
  const evolution = evolutionOf(loop);
  const step = evolution.stepOf(induction, noSignedWrap && !isPointer ? "signed" : "modular");
  if (!step || step.assumptions.length > 0 || !evolution.isInvariant(step.value)) return undefined;
  if (!isPointer && laneWidth(init.type) > 64) return undefined;

  const builder = CoreBuilder.atStart(loop.body, loop);
  const [counter, lower] = [counterIn(loop), forParts(loop).lower].map((value) => widen(builder, loop, value));
  const travel = builder.mul(builder.sub(counter, lower), expandInteger(builder, step.value));
  if (isPointer) return builder.offsetBytes(init, travel);
  const wide = builder.add(builder.resize(init, i64, "signed"), travel);
  if (init.type === i64) return wide;
  // The flag keeps the addresses that follow from it linear.
  return builder.value("arith.trunci", [wide], init.type, noSignedWrap ? overflowFlags("nsw") : undefined);
}

/** The loop must count by one. It still gives the last value of each induction, but no longer reads what it carries. */
export function closeInductions(loop: Operation): void {
  for (const argument of forParts(loop).iterArgs) {
    const induction = inductionOf(loop, argument);
    const closed = induction && emitClosedForm(loop, induction);
    if (!closed) continue;
    closed.name ??= argument.name;
    argument.replaceUses(closed);
  }
}

/** The results whose values are used, by the next iteration or behind the loop. */
export function liveResults(loop: Operation): Value[] {
  return loop.results.filter((result) => result.isUsed || forParts(loop).iterArgs[result.index].isUsed);
}
