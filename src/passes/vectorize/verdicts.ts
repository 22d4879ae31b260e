/** Writes what the vectorizer found into the verdict of the source loop. */

import type { LoopAccess } from "../../analysis/accesses.js";
import { loopsAround } from "../../analysis/directions.js";
import { loopsWithin } from "../../analysis/loops.js";
import { describeAccess, describeOp, listed } from "../../analysis/naming.js";
import { mayFuse } from "../../dialects/accessors.js";
import { loopVersion, sourceLoopId } from "../../dialects/loop-attributes.js";
import { touchesMemory } from "../../ir/effects.js";
import type { Operation } from "../../ir/operation.js";
import { enclosing, enclosingFunction, symbolName } from "../../ir/symbols.js";
import { checkedConditions, conditionsOf } from "../../vectorizer/explain/conditions.js";
import { explain } from "../../vectorizer/explain/techniques.js";
import { reordersFloats } from "../../vectorizer/legality/carried.js";
import type { Legality } from "../../vectorizer/legality/index.js";
import { isHint } from "../../vectorizer/legality/operations.js";
import { countAliasChecks } from "../../vectorizer/lower/checks.js";
import type { Decision } from "../../vectorizer/planner.js";
import type { PlanRecord } from "../../vectorizer/record.js";
import {
  type AccessSummary,
  type Guard,
  type LoopVerdict,
  NOT_EXAMINED,
  type PairSummary,
  type Remarks,
} from "../remarks.js";

export function summarizeAccess(access: LoopAccess): AccessSummary {
  return { kind: access.writes ? "store" : "load", text: describeAccess(access), location: access.op.location };
}

export function summarizePairs({ dependences }: Legality): PairSummary[] {
  const telling = dependences.filter(({ first, second, status }) => first !== second || status !== "safe");
  return telling.map(({ first, second, status, distance, reason }) => ({
    first: summarizeAccess(first),
    second: summarizeAccess(second),
    status,
    distance,
    reason,
  }));
}

/** For a pass that checks at run time all that the analysis leaves open. */
export function guardOf(legality: Legality): Guard {
  const pairs = summarizePairs(legality).filter(({ status }) => status === "checked");
  return { conditions: checkedConditions(legality), aliasChecks: countAliasChecks(legality), pairs };
}

/** What the dependence analysis did not look at. */
export function unexaminedBy({ loop, accessOf, blockers }: Legality): string[] {
  if (blockers.some(({ code }) => code === "too-large"))
    return ["The loop is too large for its accesses to be compared."];
  const isUnexamined = (op: Operation): boolean => !accessOf.has(op) && !op.has("terminator") && !isHint(op);
  const others = loop.nested().filter(touchesMemory).filter(isUnexamined);
  if (others.length === 0) return [];
  return [`Only plain loads and stores were compared, not ${listed(others.map(describeOp), "or")}.`];
}

/** A source loop may have several copies. A vectorized one speaks for it, and among equals the one in its own function. */
export function recordVerdict(remarks: Remarks, loop: Operation, findings: Partial<LoopVerdict>): boolean {
  const verdict = remarks.verdictOf(loop);
  const fn = enclosingFunction(loop);
  if (!verdict || !fn) return false;
  const host = symbolName(fn);
  const isUndecided = !verdict.vectorized && verdict.blockers.length === 0;
  const vectorized = findings.vectorized === true;
  const isOwnMainCopy = host === verdict.function && !isInFallback(loop);
  const speaks = isUndecided || (vectorized === verdict.vectorized ? isOwnMainCopy : vectorized);
  const isScalarLoop = findings.blockers?.some(({ code }) => code !== "unrolled" && code !== "outer-loop");
  if (vectorized || (isScalarLoop && !isInFallback(loop)))
    verdict.copies.push({ function: host, vectorized, plan: findings.plan });
  const reorders = verdict.reordersFloats || findings.reordersFloats === true;
  const blank = { blockers: [], pairs: [], conditions: [], unexamined: [NOT_EXAMINED], plan: undefined, host };
  Object.assign(verdict, speaks ? { ...blank, ...findings } : {}, { reordersFloats: reorders });
  return speaks;
}

export function isInFallback(loop: Operation): boolean {
  return enclosing(loop, (outer) => loopVersion(outer) !== undefined) !== undefined;
}

/** A guard that later passes have decided is gone, and with it the copy of the loop that it fell back to. */
function hasFallback(loop: Operation): boolean {
  const isFallback = (other: Operation): boolean =>
    loopVersion(other) === "fallback" && sourceLoopId(other) === sourceLoopId(loop);
  const fallsBack = (branch: Operation): boolean => branch.name === "scf.if" && branch.nested().some(isFallback);
  return enclosing(loop, fallsBack) !== undefined;
}

/** `assumed` is what the trip count of a search rests on. */
export function recordVectorized(
  remarks: Remarks,
  loop: Operation,
  decision: Decision,
  record: PlanRecord | undefined,
  assumed: readonly string[],
): void {
  const [{ plan, uf }] = decision.stages;
  const { legality, width } = plan;
  const related = [...loopsAround(loop, undefined), loop, ...loopsWithin(loop)];
  const guarded = related.filter((each) => remarks.guardsOf(each).length > 0 && hasFallback(each));
  const guards = guarded.flatMap((each) => remarks.guardsOf(each));
  const known = remarks.verdictOf(loop);
  const ofOtherParts = known?.host === enclosingFunction(loop)?.text("sym_name") ? (known?.conditions ?? []) : [];
  const ofGuards = guards.flatMap((guard) => guard.conditions);
  const conditions = [...ofOtherParts, ...assumed, ...ofGuards, ...conditionsOf(plan)];
  // The accesses of a tile's kernel are not those of the source.
  const worksOnBuffers = !isInFallback(loop) && remarks.tilings.some(({ lanes }) => lanes.loop === known?.id);
  const speaks = recordVerdict(remarks, loop, {
    vectorized: true,
    vf: width.lanes,
    isScalable: width.isScalable,
    uf,
    runtimeChecks: guards.reduce((count, guard) => count + guard.aliasChecks, countAliasChecks(legality)),
    conditions: [...new Set(conditions)],
    reordersFloats: legality.carried.some(reordersFloats),
    fusesFloats: loop.nested().some(mayFuse),
    pairs: [...guards.flatMap((guard) => guard.pairs), ...(worksOnBuffers ? [] : summarizePairs(legality))],
    unexamined: unexaminedBy(legality),
    plan: record,
  });
  const id = known?.id;
  const isNew = ([, message]: [string, string]): boolean =>
    !remarks.all.some((remark) => remark.loop === id && remark.message === message);
  const notes = speaks ? explain(decision).filter(isNew) : [];
  for (const [code, message] of notes) remarks.applied(loop, code, message);
}
