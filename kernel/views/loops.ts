/** Verdicts as a payload and as text. It loads nothing that draws, so the command line starts fast. */

import { counted, formatNumber } from "../../renderers/format.js";
import type { LoopReport, LoopsPayload, Position } from "../../renderers/payloads/text.js";
import {
  byUrgency,
  describeAccess,
  describeLine,
  describePlace,
  describeSpace,
  pairNotes,
  pairStyles,
} from "../../renderers/verdicts.js";
import { listed } from "../../src/analysis/naming.js";
import type { Location } from "../../src/ir/location.js";
import { describeRemedy, describeWidth, type LoopVerdict, type Remark } from "../../src/passes/remarks.js";
import { fileOf, languageOf, lineOf, positionOf } from "./source.js";

type View = LoopsPayload["view"];
type Pair = LoopVerdict["pairs"][number];

/** Lines between two marked ones are shown when there are no more than this. */
const MOST_BRIDGED_LINES = 4;

/** Text has nothing to unfold, so it shows this many consequences of a cause. */
const MOST_CONSEQUENCES_IN_TEXT = 3;

const isBlockedBy = ({ blockers }: LoopVerdict, code: string): boolean => blockers[0]?.code === code;

/** Where other copies of a vectorized loop stay scalar. */
function reservation({ copies, host }: LoopVerdict): string {
  const scalarIn = copies.filter(({ vectorized }) => !vectorized).map((copy) => copy.function);
  if (scalarIn.includes(host)) return " in part";
  return scalarIn.length > 0
    ? ` in @${host} but not in ${listed(
        scalarIn.map((name) => `@${name}`),
        "or",
      )}`
    : "";
}

function headline(verdict: LoopVerdict): string {
  if (isBlockedBy(verdict, "already-vector")) return "already vector code";
  if (isBlockedBy(verdict, "hidden-loop")) return "not examined";
  return verdict.vectorized ? `vectorized${reservation(verdict)}` : "not vectorized";
}

export function summarize(verdict: LoopVerdict): string {
  const { vectorized, runtimeChecks, reordersFloats, blockers, conditions } = verdict;
  if (!vectorized) {
    if (blockers.length === 0 || isBlockedBy(verdict, "already-vector")) return headline(verdict);
    const more = blockers.length > 1 ? ` (and ${blockers.length - 1} more)` : "";
    return `${headline(verdict)}: ${blockers[0].message}${more}`;
  }
  const parts = [headline(verdict), describeWidth(verdict)];
  if (runtimeChecks > 0) parts.push(counted(runtimeChecks, "runtime check"));
  if (reordersFloats) parts.push("reorders a float reduction");
  if (verdict.fusesFloats) parts.push("may fuse products with sums");
  if (conditions.length > 0) parts.push(`only when ${conditions.join(", and ")}`);
  return parts.join(", ");
}

function excerptOf(locations: readonly Location[]): LoopReport["excerpt"] {
  const known = locations.filter(({ line }) => line > 0);
  const sources = new Map(known.map(({ source }) => [source.name, source]));
  return [...sources.values()].flatMap((source) => {
    const own = known.filter((location) => location.source.name === source.name);
    const marked = [...new Set(own.map(({ line }) => line))].sort((a, b) => a - b);
    const shown = marked.flatMap((line, index) => {
      const distance = (marked[index + 1] ?? line + 1) - line;
      return Array.from({ length: distance <= MOST_BRIDGED_LINES + 1 ? distance : 1 }, (_, offset) => line + offset);
    });
    return shown.flatMap((line) => {
      const text = lineOf(source, line);
      return text === undefined ? [] : [{ source: source.name, line, text }];
    });
  });
}

function notesOf(
  { id, hints, plan, vectorized, vf, uf }: LoopVerdict,
  view: View,
  remarks: readonly Remark[],
): string[] {
  const warnings = remarks.filter(({ loop, kind }) => loop === id && kind === "warning");
  const notes = hints
    .filter(
      ({ fate, reason }) => fate === "refused" && !warnings.some(({ message }) => message.endsWith(`: ${reason}`)),
    )
    .map(({ name, reason }) => `the hint ${name} was refused${reason ? `: ${reason}` : ""}`);
  for (const { loop, kind, message } of remarks) {
    if (loop === id && (view === "why" || kind === "warning")) notes.push(message);
  }
  const chosen = plan?.candidates.find((candidate) => candidate.vf === vf && candidate.uf === uf);
  if (view === "why" && vectorized && plan && chosen) {
    const [vector, scalar] = [chosen.cost, plan.scalarCost].map(formatNumber);
    notes.push(`estimated cycles for each element: ${vector} (${chosen.bound}), against ${scalar} for the scalar loop`);
    const percent = Math.round(100 * plan.likelihood);
    if (percent < 100)
      notes.push(`the choice of this plan assumes that its conditions hold in ${percent}% of the runs`);
  }
  return [...new Set(notes)];
}

/** A pair that is a blocker has that one's number. The others follow the last blocker, the most urgent first. */
function pairNumbers({ pairs, blockers }: LoopVerdict): Map<Pair, number> {
  const placesOf = (...locations: (Location | undefined)[]): string =>
    locations
      .map((location) => location && JSON.stringify(positionOf(location)))
      .sort()
      .join();
  const numbers = new Map<Pair, number>();
  const blocking = pairs.filter(({ status }) => status === "blocking");
  for (const [index, { location, other }] of blockers.entries()) {
    const places = placesOf(location, other);
    const own = blocking.find(
      (pair) => !numbers.has(pair) && placesOf(pair.first.location, pair.second.location) === places,
    );
    if (own) numbers.set(own, index + 1);
  }
  let last = numbers.size > 0 ? blockers.length : 0;
  for (const pair of byUrgency(pairs)) if (!numbers.has(pair)) numbers.set(pair, ++last);
  return numbers;
}

function reportOf(verdict: LoopVerdict, view: View, remarks: readonly Remark[]): LoopReport {
  const blockers = view === "why" && !isBlockedBy(verdict, "already-vector") ? verdict.blockers : [];
  const pairs = view === "deps" ? verdict.pairs : [];
  const numbers = view === "deps" ? pairNumbers(verdict) : undefined;
  const marked = [
    ...blockers.flatMap(({ location, other }) => (other ? [location, other] : [location])),
    ...pairs.flatMap(({ first, second }) => [first.location, second.location]),
  ];
  return {
    function: verdict.name,
    at: positionOf(verdict.location),
    file: fileOf(verdict.location.source),
    vectorized: verdict.vectorized,
    isVectorInput: isBlockedBy(verdict, "already-vector") || undefined,
    summary: blockers.length > 0 && !verdict.vectorized ? headline(verdict) : summarize(verdict),
    excerpt: marked.length > 0 ? excerptOf([verdict.location, ...marked]) : [],
    language: languageOf(verdict.location.source),
    notes: notesOf(verdict, view, remarks),
    blockers: blockers.map(({ code, message, location, other, consequences = [] }, position) => ({
      code,
      message,
      at: positionOf(location),
      other: other && positionOf(other),
      remedy: position === 0 ? describeRemedy(verdict) : undefined,
      consequences: consequences.map((each) => ({
        code: each.code,
        message: each.message,
        at: positionOf(each.location),
      })),
    })),
    unexamined: view === "deps" ? [...verdict.unexamined] : undefined,
    pairs: pairs.map((pair) => ({
      first: { text: pair.first.text, at: positionOf(pair.first.location) },
      second: { text: pair.second.text, at: positionOf(pair.second.location) },
      status: pair.status,
      distance: pair.distance,
      number: numbers?.get(pair),
      reason: pair.reason,
    })),
  };
}

function blockerText(blocker: LoopReport["blockers"][number], loop: LoopReport): string[] {
  const { code, remedy, consequences = [] } = blocker;
  const placed = ({ message, at }: { message: string; at: Position }): string =>
    at.line > 0 ? `${describeLine(at, loop)}: ${message}` : message;
  const shown = consequences.slice(0, MOST_CONSEQUENCES_IN_TEXT);
  return [
    `  ${placed(blocker)} (${code})`,
    ...shown.map((consequence) => `    consequence: ${placed(consequence)}`),
    ...(consequences.length > shown.length ? [`    and ${consequences.length - shown.length} more`] : []),
    ...(remedy ? [`    remedy: ${remedy}`] : []),
  ];
}

function reportText(loop: LoopReport, view: View): string[] {
  const blockers = loop.blockers.flatMap((blocker) => blockerText(blocker, loop));
  const pairs = loop.pairs.map(({ first, second, status, distance, reason }) => {
    const verdict = pairStyles[status].words + (distance === undefined ? "" : `, distance ${distance}`);
    return `  ${describeAccess(first, loop)} -> ${describeAccess(second, loop)}: ${verdict}: ${reason}`;
  });
  const notes = [...(view === "deps" ? pairNotes(loop) : []), ...loop.notes];
  return [`${describePlace(loop)}: ${loop.summary}`, ...blockers, ...pairs, ...notes.map((note) => `  ${note}`)];
}

export function loopsPayloadOf(
  view: View,
  verdicts: readonly LoopVerdict[],
  remarks: readonly Remark[] = [],
): LoopsPayload {
  return { version: 1, view, loops: verdicts.map((verdict) => reportOf(verdict, view, remarks)) };
}

export function loopsText({ loops, view, spaces = [] }: LoopsPayload): string {
  const reports = loops.flatMap((loop) => reportText(loop, view));
  return [...reports, ...spaces.map((space) => describeSpace(space).join("\n  "))].join("\n") || "No loops.";
}
