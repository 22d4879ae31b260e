/** Gives a fate to each hint of the source that no transform has answered, so that none vanishes silently. */

import { DROPPED_HINT } from "../../dialects/loop-attributes.js";
import type { Hint } from "../../ir/attributes.js";
import { hintNamed } from "../../ir/names.js";
import { defineModulePass } from "../pass.js";
import type { HintFate, LoopVerdict } from "../remarks.js";

/** They describe the loop, or forbid something, so they hold whatever happens to it. */
const STATEMENTS = /^(mustprogress|isvectorized|disable_nonforced|julia\..*|estimated_trip_count|.*\.disable)$/;
const TRANSFORMS = /^(vectorize|interleave|unroll|unroll_and_jam|distribute|pipeline)\./;

const leaves = (hints: readonly Hint[]): Hint[] =>
  hints.flatMap((hint) => (hint.followup ? leaves(hint.followup) : [hint]));

function fateOf({ name, value }: Hint, verdict: LoopVerdict): HintFate {
  const refused = (reason: string): HintFate => ({ name, value, fate: "refused", reason });
  if (name.startsWith(DROPPED_HINT)) {
    const isFull = leaves(verdict.sourceHints).some((hint) => hint.name === "unroll.full");
    const why = isFull ? "`unroll(full)` leaves no loop" : "it emits no followup for it";
    const reason = `clang drops it before any IR exists, since ${why}`;
    return { name: hintNamed(name.slice(DROPPED_HINT.length)), value, fate: "superseded", reason };
  }
  if (STATEMENTS.test(name) || (TRANSFORMS.test(name) && value === false)) return { name, value, fate: "applied" };
  if (name === "align") return refused("it is kept in the metadata, but where code lies is up to the backend");
  if (!TRANSFORMS.test(name)) return refused("no transform of that name exists; it is kept in the metadata");
  const isUnrolled = verdict.blockers.some(({ code }) => code === "unrolled");
  if (isUnrolled) return { name, value, fate: "superseded", reason: "unrolling in full leaves no loop" };
  return refused(verdict.blockers[0]?.message ?? "the loop that it is meant for was never made");
}

const isSame = (a: HintFate, b: HintFate): boolean => a.name === b.name && a.value === b.value;

/** The leaves that unroll-and-jam hands to the inner loop, whose verdict has their fates. */
function meantForInnerLoop(hints: readonly Hint[]): Hint[] {
  return hints.flatMap(({ name, followup = [] }) =>
    /^unroll_and_jam\.followup_.*inner$/.test(name) ? leaves(followup) : meantForInnerLoop(followup),
  );
}

function settle(verdict: LoopVerdict, loops: readonly LoopVerdict[]): void {
  const handedDown = meantForInnerLoop(verdict.sourceHints);
  const others = handedDown.length > 0 ? loops.filter((other) => other.function === verdict.function) : [];
  const elsewhere = others.flatMap((other) => other.hints);
  for (const hint of leaves(verdict.sourceHints)) {
    const own = fateOf(hint, verdict);
    const fate = (handedDown.includes(hint) && elsewhere.find((other) => isSame(other, own))) || own;
    if (!verdict.hints.some((known) => isSame(known, fate))) verdict.hints.push(fate);
  }
}

export const settleHints = defineModulePass(
  "settle-hints",
  "Gives every remaining hint its fate.",
  (_, { remarks }) => {
    for (const verdict of remarks.loops) settle(verdict, remarks.loops);
  },
);
