/**
 * Moves a value that a loop keeps in memory to a register, behind a check that nothing else in the loop reaches it.
 *
 *   for i { *s += a[i] }   =>   if (s is outside a) { t = *s; for i { t += a[i] }; *s = t } else { as before }
 *
 * Where the store is guarded, a flag says whether any iteration made it. `licm` promotes unguarded stores that need no
 * check. This pass acts only if the loop can then be vectorized.
 */

import type { LoopAccess } from "../../analysis/accesses.js";
import { isInnermostFor, loopsWithin, parentLoop } from "../../analysis/loops.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion, SIMD } from "../../dialects/loop-attributes.js";
import { emitRuns, expandTripCount } from "../../edits/expand.js";
import { version } from "../../edits/rebuild.js";
import type { Operation, Value } from "../../ir/operation.js";
import { argumentsOf, type Carried, reordersFloats } from "../../vectorizer/legality/carried.js";
import { analyzeLegality, type Legality } from "../../vectorizer/legality/index.js";
import { allowsReassociation } from "../../vectorizer/legality/reductions.js";
import { emitChecks } from "../../vectorizer/lower/checks.js";
import { requestOf } from "../hints/vectorize.js";
import { defineLoopPass, type PassContext } from "../pass.js";
import { guardOf } from "../vectorize/verdicts.js";
import { type Cell, emitPromoted, findCells } from "./memory-cells.js";

function storesToInvariantAddress(loop: Operation): boolean {
  return loop.nested().some((op) => op.name === "llvm.store" && !loop.defines(op.operands[1]));
}

/** A loop that can be vectorized as it is still gains, where it would make a guarded store lane by lane. */
function cellsToPromote(legality: Legality): Cell[] {
  const cells = legality.needsScalarTail ? [] : findCells(legality);
  return legality.blockers.length > 0 || cells.some((cell) => !cell.isAlwaysStored) ? cells : [];
}

/** `promoted` describes the new loop, and `original` is the old one. */
function isAcceptable(promoted: Legality, original: Operation): boolean {
  // An ordered sum gains little from it, and the check would keep the loop around it from being vectorized.
  const isOrderedInNest = promoted.carried.some(({ kind }) => kind === "ordered") && parentLoop(original);
  // A simd mark lets the loop's own variables be reordered, not what a callee keeps in memory.
  const reordersCell = (carried: Carried): boolean =>
    reordersFloats(carried) &&
    argumentsOf(carried)[0].index >= original.body.args.length &&
    !("fold" in carried && allowsReassociation(carried.fold.updates));
  const exceedsPermission = original.attributes.has(SIMD) && promoted.carried.some(reordersCell);
  return promoted.blockers.length === 0 && !isOrderedInNest && !exceedsPermission;
}

function promoteIn(loop: Operation, { options, remarks }: PassContext): boolean {
  if (!isInnermostFor(loop) || loopVersion(loop) || !storesToInvariantAddress(loop)) return false;
  const { refusal, mayReorderFloats } = requestOf(loop, options);
  if (refusal) return false;
  const legality = analyzeLegality(loop, { mayReorderFloats, aliasChecks: "overlap" });
  const cells = cellsToPromote(legality);
  if (cells.length === 0) return false;

  const cellOf = (access: LoopAccess): Cell | undefined => cells.find((cell) => cell.accesses.includes(access));
  const dependences = legality.dependences.filter(({ first, second }) => cellOf(first) !== cellOf(second));
  const checked = { ...legality, dependences };
  const outer = CoreBuilder.before(loop);
  const trial = outer.ifThen(emitRuns(outer, loop), (builder) => void emitPromoted(builder, loop, cells));
  const promoted = analyzeLegality(loopsWithin(trial)[0], { mayReorderFloats, aliasChecks: options.aliasChecks });
  const isWorthwhile = isAcceptable(promoted, loop);
  trial.erase();
  if (!isWorthwhile) return false;

  remarks.recordGuard(loop, guardOf(checked));
  const message = "what it keeps at one address moves to a register, behind a check that no array reaches it";
  remarks.applied(loop, "promote", message);
  const runs = emitRuns(outer, loop);
  const checks = emitChecks(outer, { legality: checked }, expandTripCount(outer, loop));
  const build = (builder: CoreBuilder): Value[] =>
    emitPromoted(builder, loop, cells).results.slice(0, loop.results.length);
  version(loop, checks ? outer.and(runs, checks) : runs, build);
  return true;
}

export const promoteAccumulators = defineLoopPass(
  "promote-accumulators",
  "Keeps a sum that lives in memory in a register, behind a runtime check.",
  promoteIn,
);
