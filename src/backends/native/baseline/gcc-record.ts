/**
 * What gcc did, from the gzipped JSON of `-fsave-optimization-record`: a header, the passes, and a list of records.
 *
 *   { "kind": "failure", "location": { "line": 6, ... }, "message": ["not vectorized: complicated access pattern.\n"] }
 *   { "kind": "failure", "location": { "line": 3, ... }, "message": ["couldn't vectorize loop\n"] }
 *
 * As with clang, the reason stands in front of the verdict. Records that are nested in others are attempts.
 */

import type { Position } from "../../../ir/location.js";
import { isLibraryFile } from "../../../syntax/c/locations.js";
import { isVersionOf, type LoopRemark, type OptimizationRecord } from "./remarks.js";

interface GccRecord {
  readonly kind: string;
  readonly function?: string;
  readonly location?: Position;
  /** What is no text is a statement or an expression of gcc's IR. */
  readonly message: readonly (string | object)[];
  /** The innermost function first, which has no site. */
  readonly inlining_chain?: readonly { readonly site?: Position }[];
}

export const GCC_RECORD_SUFFIX = ".opt-record.json.gz";

export const gccRecordFlags = (base: string): string[] => ["-fsave-optimization-record", "-dumpbase", base];

const SUCCESSES: readonly [RegExp, LoopRemark["outcome"]][] = [
  [/^loop vectorized/, "vectorized"],
  [/completely unrolled/, "unrolled fully"],
  [/distributed: split to 0 loops/, "made a library call"],
  [/^basic block part vectorized/, "packed"],
];

/** As Lanebook does, it places a library's code where the user's code calls it. */
function positionOf({ location, inlining_chain: chain = [] }: GccRecord): Position | undefined {
  const frames = [location, ...chain.map(({ site }) => site)];
  return frames.find((frame) => frame && !isLibraryFile(frame.file)) ?? location;
}

/** Up to the first piece of gcc's IR, which would tell the reader nothing. */
function reasonIn({ message }: GccRecord): string {
  const [first] = message;
  const text = typeof first === "string" ? first.split("\n")[0] : "";
  return text.replace(/^not vectorized[:,] /, "").replace(/(?: between| for stmt| in stmt)?[\s:.]*$/, "");
}

function loopRemarksIn(records: readonly GccRecord[]): LoopRemark[] {
  const found: LoopRemark[] = [];
  let reason = "";
  let isNewLoop = true;
  for (const record of records) {
    const text = record.message.filter((part) => typeof part === "string").join("");
    const add = (outcome: LoopRemark["outcome"], detail: string): void => {
      found.push({ fn: record.function ?? "", position: positionOf(record), outcome, details: detail ? [detail] : [] });
    };
    const [, outcome] = SUCCESSES.find(([pattern]) => record.kind === "success" && pattern.test(text)) ?? [];
    const bytes = /(\d+) byte vectors/.exec(text)?.[1];
    const last = found.at(-1);
    // A second vector loop from one analysis is the epilogue of the first.
    const isEpilogue = bytes && last?.outcome === "vectorized" && last.fn === record.function && !isNewLoop;
    isNewLoop = text.includes("Analyzing loop at") || (isNewLoop && !outcome);
    if (isEpilogue) continue;
    if (outcome) add(outcome, bytes ? `${8 * Number(bytes)} bits` : "");
    else if (text.startsWith("couldn't vectorize loop")) add("not vectorized", reason);
    reason = record.kind === "failure" && !text.startsWith("couldn't") ? reasonIn(record) : "";
  }
  return found;
}

function summarize(all: readonly LoopRemark[], functions: readonly string[]): string {
  const own = all.filter((remark) => functions.some((fn) => isVersionOf(remark.fn, fn)));
  const having = (wanted: LoopRemark["outcome"]): LoopRemark[] => own.filter(({ outcome }) => outcome === wanted);
  const telling = having("vectorized").length > 0 ? having("vectorized") : having("not vectorized");
  const details = [...new Set(telling.flatMap((remark) => remark.details))];
  return telling.length > 0 ? [telling[0].outcome, details.join(", ")].filter(Boolean).join(": ") : "";
}

export async function readGccRecord(gzipped: Uint8Array): Promise<OptimizationRecord> {
  const stream = new Blob([gzipped.slice()]).stream().pipeThrough(new DecompressionStream("gzip"));
  const [, , records]: [unknown, unknown, GccRecord[]] = await new Response(stream).json();
  const remarks = loopRemarksIn(records);
  return { remarks, summary: (functions) => summarize(remarks, functions) };
}
