/**
 * Full and partial unrolling. Both keep the order of everything, so only the trip count and the size can stop them.
 *
 * With no hint, a short loop of constant length inside another is unrolled in full, so that the outer loop becomes
 * the innermost one and its accesses can form interleave groups.
 */

import { constantTripCount } from "../../analysis/inductions.js";
import { loopsWithin, parentLoop } from "../../analysis/loops.js";
import { forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { iterationsPerTrip, loopHints, runsInFull, setLoopHints } from "../../dialects/loop-attributes.js";
import { cloneIterations, copyingFault, unrollBy } from "../../edits/iterations.js";
import { changesAnything } from "../../ir/effects.js";
import type { Operation } from "../../ir/operation.js";
import { calleeName } from "../../ir/symbols.js";
import { booleanHint, hasTransformHints, numberHint, passOnHints, recordFate, refuseHints } from "../hints/fates.js";
import { defineLoopPass, type PassContext } from "../pass.js";
import { recordVerdict } from "../vectorize/verdicts.js";

const [FULL, ENABLE, COUNT, DISABLE] = ["unroll.full", "unroll.enable", "unroll.count", "unroll.disable"] as const;
/** What `unroll.enable` unrolls in full, and by how much it unrolls the rest. */
const ENABLED = { ops: 2000, count: 4 };
const UNHINTED = { ops: 200, trips: 9 };
/** For a loop that only reads, such as one over the rows of a filter's window. Its weights can then stay in registers. */
const MOST_OPS_OF_A_SUM = 700;

const FOR_WASM = [
  { mostOps: 24, copies: 4 },
  { mostOps: 64, copies: 2 },
];

const isUnrollHint = (name: string): boolean => name.startsWith("unroll.");

function isShortInnerLoop(loop: Operation, trips: number, { options }: PassContext): boolean {
  const outer = parentLoop(loop);
  const hasHints = [loop, outer].some((op) => op && hasTransformHints(op));
  if (!outer || hasHints || options.vf !== undefined || loopsWithin(loop).length > 0) return false;
  const mostOps = changesAnything(loop) ? UNHINTED.ops : MOST_OPS_OF_A_SUM;
  return trips <= UNHINTED.trips && trips * loop.nested().length <= mostOps;
}

function unrollInFull(loop: Operation, context: PassContext): boolean {
  const { remarks } = context;
  if (booleanHint(loop, DISABLE)) return false;
  const trips = Number((loop.name === "scf.for" ? constantTripCount(loop) : undefined) ?? Infinity);
  const isAskedFor =
    booleanHint(loop, FULL) ||
    (booleanHint(loop, ENABLE) && !numberHint(loop, COUNT) && trips * loop.nested().length <= ENABLED.ops);
  if (!isAskedFor && !isShortInnerLoop(loop, trips, context)) return false;
  const fault = trips === Infinity ? "its trip count is not a constant" : copyingFault(loop, trips);
  if (fault) {
    refuseHints(remarks, loop, [FULL], "loop not unrolled", fault);
    passOnHints(loop, (name) => name === FULL, []);
    return false;
  }

  for (const name of [FULL, ENABLE]) recordFate(remarks, loop, name, "applied");
  const message = `its ${trips} iterations are unrolled in full, so no loop is left`;
  recordVerdict(remarks, loop, { blockers: [{ code: "unrolled", message, location: loop.location }] });
  loop.replaceWith(cloneIterations(CoreBuilder.before(loop), loop, undefined, trips, forParts(loop).inits));
  return true;
}

export const unrollFull = defineLoopPass(
  "unroll-full",
  "Replaces a loop of constant length with its iterations.",
  unrollInFull,
);

function unrollInPart(loop: Operation, { remarks }: PassContext): boolean {
  const count = numberHint(loop, COUNT) ?? (booleanHint(loop, ENABLE) ? ENABLED.count : undefined);
  if (booleanHint(loop, DISABLE)) {
    for (const name of [FULL, ENABLE, COUNT]) recordFate(remarks, loop, name, "superseded", DISABLE);
    return false;
  }
  if (count === undefined) return false;
  const fault = count < 1 ? "a count must be positive" : copyingFault(loop, count);
  if (fault) refuseHints(remarks, loop, [ENABLE, COUNT], "loop not unrolled", fault);
  else for (const name of [ENABLE, COUNT]) recordFate(remarks, loop, name, "applied");
  if (fault || count === 1) {
    passOnHints(loop, isUnrollHint, ["unroll.followup_all"]);
    return false;
  }

  const { main, remainder } = unrollBy(loop, count);
  passOnHints(main, isUnrollHint, ["unroll.followup_all", "unroll.followup_unrolled"], [{ name: DISABLE }]);
  passOnHints(remainder, isUnrollHint, ["unroll.followup_all", "unroll.followup_remainder"], [{ name: DISABLE }]);
  return true;
}

/** A followup can bring `unroll.full` after the pass for it has run. */
function unrollAsHinted(loop: Operation, context: PassContext): boolean {
  return (booleanHint(loop, FULL) === true && unrollInFull(loop, context)) || unrollInPart(loop, context);
}

export const unroll = defineLoopPass("unroll", "Runs several iterations in each trip, as a hint asks.", unrollAsHinted);

/** How many iterations a trip of the loop should take on wasm. */
export function copiesForWasm(loop: Operation): number {
  const hasOwnWish = loopHints(loop).some(({ name }) => /^(unroll|pipeline|disable_nonforced)/.test(name));
  if (!runsInFull(loop) || hasOwnWish || iterationsPerTrip(loop) > 1) return 1;
  const ops = loop.nested();
  const isPlain = (op: Operation): boolean =>
    !op.has("loop") && calleeName(op) === undefined && op.results.every(({ type }) => type.kind !== "vector");
  const { copies = 1 } = FOR_WASM.find(({ mostOps }) => ops.length <= mostOps) ?? {};
  const trips = loop.name === "scf.for" ? constantTripCount(loop) : undefined;
  return ops.every(isPlain) && (trips ?? Infinity) >= 4 * copies ? copies : 1;
}

/** V8 adds up each address anew in every trip, while the copies of a body share theirs and differ by an offset. */
export const unrollScalarLoops = defineLoopPass(
  "unroll-scalar-loops",
  "Unrolls short scalar loops for wasm.",
  (loop) => {
    const copies = copiesForWasm(loop);
    if (copies === 1) return false;
    if (loop.name === "scf.for") unrollBy(loop, copies);
    // Structured IR has no way out of the middle of a loop, so the backend makes these copies.
    else setLoopHints(loop, [...loopHints(loop), { name: COUNT, value: copies }]);
    return true;
  },
);
