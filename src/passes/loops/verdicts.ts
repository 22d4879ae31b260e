/** Writes what the vectorizer found into the verdict of the source loop. */
import { describeAccess, type LoopAccess } from "../../analysis/accesses.js";
import type { Operation } from "../../ir/operation.js";
import { enclosingFunction, symbolName } from "../../ir/symbols.js";
import { nameOf } from "../../vplan/legality/body.js";
import { type Carried, reordersFloats } from "../../vplan/legality/carried.js";
import type { Legality } from "../../vplan/legality/index.js";
import { assumptionsOf, countAliasChecks } from "../../vplan/lower/checks.js";
import type { Decision } from "../../vplan/planner.js";
import type { AccessSummary, LoopVerdict, PairSummary, Remarks } from "../remarks.js";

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

function describeCarried(carried: Carried): string | undefined {
  if (carried.kind === "induction") return undefined;
  if (carried.kind === "selection") {
    const { key, payloads } = carried.selection;
    const names = payloads.map((chain) => nameOf(chain.argument)).join(" and ");
    if (!key) return `${names} keeps its last assignment`;
    return `${nameOf(key.chain.argument)} is a ${key.better.endsWith("lt") ? "minimum" : "maximum"}${names && `, and ${names} follows it`}`;
  }
  const meanings = {
    "float-induction": "a float induction",
    recurrence: carried.chain.argument.isUsed ? "a fixed-order recurrence" : undefined,
    reduction: "a reduction, with a partial result in each lane",
    ordered: "a float reduction that runs in the order of the iterations",
    scan: "a prefix scan",
    cursor: "a cursor that compresses or expands the active lanes",
  };
  return meanings[carried.kind] && `${nameOf(carried.chain.argument)} is ${meanings[carried.kind]}`;
}

function explain({ stages: [{ plan }] }: Decision): [string, string][] {
  const { legality } = plan;
  const recipes = plan.plan.recipes();
  const notes: [string, string | false | undefined][] = [
    ...legality.carried.map((carried): [string, string | undefined] => [carried.kind, describeCarried(carried)]),
    [
      "reorders-floats",
      legality.carried.some(reordersFloats) &&
        "floats are summed in another order, so the result may differ by rounding",
    ],
    [
      "outer-loop",
      legality.steps.some((step) => step.inner) && "each lane runs the inner loop, for its own iteration of this one",
    ],
    ["unit-stride", legality.unitStrides.length > 0 && "a runtime check confirms that a symbolic stride is 1"],
    ["no-wrap", assumptionsOf(legality).length > 0 && "a runtime check confirms that a narrow index does not wrap"],
    [
      "interleave-group",
      recipes.some(({ kind }) => kind === "INTERLEAVE-GROUP") && "strided accesses share one wide access and shuffles",
    ],
    [
      "replicate-region",
      recipes.some(({ kind }) => kind === "BRANCH-ON-MASK") && "some masked ops run lane by lane, behind a branch",
    ],
    [
      "saturation",
      recipes.some(({ opcode, source }) => opcode.endsWith(".sat") && !source) &&
        "a clamped sum becomes a saturating instruction",
    ],
    [
      "partial-reduction",
      recipes.some(({ kind }) => kind === "PARTIAL-REDUCE") &&
        "neighbouring lanes are summed before they reach the accumulator",
    ],
    [
      "early-exit",
      legality.readable &&
        "vectors skip ahead as far as memory is known to be readable, and scalar code takes the exit",
    ],
    ["stops-at-nan", !legality.readable && legality.exits.length > 0 && "scalar code takes over at the first NaN"],
    ["folded-tail", plan.foldsTail && "masks run the last partial vector, so there is no remainder loop"],
  ];
  return notes.flatMap(([code, message]) => (message ? [[code, message] as [string, string]] : []));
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
