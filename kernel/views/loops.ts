/** Verdicts as a payload and as text. It loads nothing that draws, so the command line starts fast. */

import { counted, formatNumber } from "../../renderers/format.js";
import type { LoopReport, LoopsPayload } from "../../renderers/payloads/text.js";
import { describeAccess, describePlace, pairStyles } from "../../renderers/verdicts.js";
import type { Location } from "../../src/ir/location.js";
import type { LoopVerdict, Remark } from "../../src/passes/remarks.js";
import { languageOf, lineOf, positionOf } from "./source.js";

type View = LoopsPayload["view"];

/** Lines between two marked ones are shown when there are no more than this. */
const MOST_BRIDGED_LINES = 4;

export function summarize({ vectorized, vf, uf, runtimeChecks, reordersFloats, blockers }: LoopVerdict): string {
  if (!vectorized) {
    const more = blockers.length > 1 ? ` (and ${blockers.length - 1} more)` : "";
    return blockers.length > 0 ? `not vectorized: ${blockers[0].message}${more}` : "not vectorized";
  }
  const parts = [`vectorized, VF ${vf} × UF ${uf}`];
  if (runtimeChecks > 0) parts.push(counted(runtimeChecks, "runtime check"));
  if (reordersFloats) parts.push("reorders a float reduction");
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
  }
  return [...new Set(notes)];
}

function reportOf(verdict: LoopVerdict, view: View, remarks: readonly Remark[]): LoopReport {
  const blockers = view === "why" ? verdict.blockers : [];
  const pairs = view === "deps" ? verdict.pairs : [];
  const marked = [
    ...blockers.flatMap(({ location, other }) => (other ? [location, other] : [location])),
    ...pairs.flatMap(({ first, second }) => [first.location, second.location]),
  ];
  return {
    function: verdict.function,
    at: positionOf(verdict.location),
    vectorized: verdict.vectorized,
    summary: blockers.length > 0 && !verdict.vectorized ? "not vectorized" : summarize(verdict),
    excerpt: marked.length > 0 ? excerptOf([verdict.location, ...marked]) : [],
    language: languageOf(verdict.location.source),
    notes: notesOf(verdict, view, remarks),
    blockers: blockers.map(({ code, message, location, other, remedy }) => ({
      code,
      message,
      at: positionOf(location),
      other: other && positionOf(other),
      remedy,
    })),
    pairs: pairs.map(({ first, second, status, distance, reason }) => ({
      first: { text: first.text, at: positionOf(first.location) },
      second: { text: second.text, at: positionOf(second.location) },
      status,
      distance,
      reason,
    })),
  };
}

function reportText(loop: LoopReport): string[] {
  const blockers = loop.blockers.flatMap(({ code, message, at, remedy }) => [
    `  ${at.line > 0 ? `line ${at.line}: ` : ""}${message} (${code})`,
    ...(remedy ? [`    remedy: ${remedy}`] : []),
  ]);
  const pairs = loop.pairs.map(({ first, second, status, distance, reason }) => {
    const verdict = pairStyles[status].words + (distance === undefined ? "" : `, distance ${distance}`);
    return `  ${describeAccess(first)} -> ${describeAccess(second)}: ${verdict}: ${reason}`;
  });
  return [`${describePlace(loop)}: ${loop.summary}`, ...blockers, ...pairs, ...loop.notes.map((note) => `  ${note}`)];
}

export function loopsPayloadOf(
  view: View,
  verdicts: readonly LoopVerdict[],
  remarks: readonly Remark[] = [],
): LoopsPayload {
  return { version: 1, view, loops: verdicts.map((verdict) => reportOf(verdict, view, remarks)) };
}

export function loopsText({ loops }: LoopsPayload): string {
  return loops.flatMap(reportText).join("\n") || "No loops.";
}
