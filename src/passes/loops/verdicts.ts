/** Writes what the vectorizer found into the verdict of the source loop. */
import { describeAccess, type LoopAccess } from "../../analysis/accesses.js";
import type { Operation } from "../../ir/operation.js";
import { enclosingFunction, symbolName } from "../../ir/symbols.js";
import { reordersFloats } from "../../vplan/legality/carried.js";
import type { Legality } from "../../vplan/legality/index.js";
import { countAliasChecks } from "../../vplan/lower/checks.js";
import type { Decision } from "../../vplan/planner.js";
import type { AccessSummary, LoopVerdict, PairSummary, Remarks } from "../remarks.js";
import { explain } from "./explanations.js";

function summarizeAccess(access: LoopAccess): AccessSummary {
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

/** A source loop may have several copies. A vectorized one speaks for it, and among equals the one in its own function. */
export function recordVerdict(remarks: Remarks, loop: Operation, findings: Partial<LoopVerdict>): boolean {
  const verdict = remarks.verdictOf(loop);
  if (!verdict) return false;
  const fn = enclosingFunction(loop);
  const isAtHome = fn !== undefined && symbolName(fn) === verdict.function;
  const isUndecided = !verdict.vectorized && verdict.blockers.length === 0;
  const vectorized = findings.vectorized === true;
  const speaks = isUndecided || (vectorized === verdict.vectorized ? isAtHome : vectorized);
  const reorders = verdict.reordersFloats || findings.reordersFloats === true;
  Object.assign(verdict, speaks ? { blockers: [], pairs: [], plan: undefined, ...findings } : {}, {
    reordersFloats: reorders,
  });
  return speaks;
}

export function recordVectorized(remarks: Remarks, loop: Operation, decision: Decision): void {
  const [{ plan, uf }] = decision.stages;
  const { legality, vf } = plan;
  const earlier = remarks.verdictOf(loop)?.earlierChecks;
  const speaks = recordVerdict(remarks, loop, {
    vectorized: true,
    vf,
    uf,
    runtimeChecks: countAliasChecks(legality) + (earlier?.count ?? 0),
    reordersFloats: legality.carried.some(reordersFloats),
    pairs: [...(earlier?.pairs ?? []), ...summarizePairs(legality)],
    plan: decision.record,
  });
  const id = remarks.verdictOf(loop)?.id;
  const isNew = ([, message]: [string, string]): boolean =>
    !remarks.all.some((remark) => remark.loop === id && remark.message === message);
  const notes = speaks ? explain(decision).filter(isNew) : [];
  for (const [code, message] of notes) remarks.add("applied", code, message, { at: loop, loop });
}
