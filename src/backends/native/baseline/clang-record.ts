/**
 * What LLVM's vectorizers did, from clang's optimization record. Unlike `-Rpass`, it names each remark's function:
 *
 *   --- !Passed
 *   Pass:            loop-vectorize
 *   DebugLoc:        { File: a.c, Line: 4, Column: 5 }
 *   Function:        saxpy
 *   Args:
 *     - String:          'vectorized loop (vectorization width: '
 *     - VectorizationFactor: '8'
 */
import type { Position } from "../../../ir/location.js";
import type { LoopRemark, OptimizationRecord } from "./remarks.js";
import { ALIAS_PREFIX } from "./units.js";

interface Remark {
  readonly kind: string;
  readonly pass: string;
  readonly name: string;
  readonly fn: string;
  readonly position?: Position;
  readonly message: string;
}

const VECTORIZERS = ["loop-vectorize", "slp-vectorizer"];

export function clangRecordFlags(path: string): string[] {
  const passes = [...VECTORIZERS, "loop-unroll", "loop-idiom"];
  return [`-foptimization-record-file=${path}`, `-foptimization-record-passes=${passes.join("|")}`];
}

function unquote(scalar: string): string {
  return /^['"]/.test(scalar) ? scalar.slice(1, -1).replaceAll("''", "'") : scalar;
}

function readRemark(document: string): Remark {
  const field = (name: string): string => unquote(new RegExp(`^${name}: +(.*)`, "m").exec(document)?.[1] ?? "");
  const parts = Array.from(document.matchAll(/^ +- \w+: +(.*)/gm), ([, scalar]) => unquote(scalar));
  const [kind] = document.split("\n");
  const [, file, line, column] = /^DebugLoc: +\{ File: (.*),\s+Line: (\d+),\s+Column: (\d+)/m.exec(document) ?? [];
  const position = file === undefined ? undefined : { file: unquote(file), line: Number(line), column: Number(column) };
  const fn = field("Function").replace(ALIAS_PREFIX, "");
  return { kind, pass: field("Pass"), name: field("Name"), fn, position, message: parts.join("") };
}

/** Without the advice that follows it. */
const reasonIn = ({ message }: Remark): string =>
  message.replace(/^loop not vectorized: /, "").replace(/\.(?: Use #pragma|\\n).*|; allow reordering.*|\.$/, "");

function outcomeOf({ kind, pass, name }: Remark): LoopRemark["outcome"] | undefined {
  if (pass === "loop-vectorize") {
    if (name === "Vectorized") return "vectorized";
    const isRefusal = /^(?:Interleaved|MissedDetails|MissedExplicitlyDisabled|AllDisabled)$/.test(name);
    return isRefusal || (kind === "Missed" && name.startsWith("Interleaving")) ? "not vectorized" : undefined;
  }
  if (kind !== "Passed") return undefined;
  if (pass === "loop-unroll") return name === "FullyUnrolled" ? "unrolled fully" : undefined;
  return pass === "loop-idiom" ? "made a library call" : "packed";
}

function detailsOf(remark: Remark): string[] {
  const [first, second] = remark.message.match(/(?:vscale x )?\d+/g) ?? [];
  if (remark.name === "Vectorized") return [`VF ${first} × UF ${second}`];
  if (remark.name === "Interleaved") return [`only interleaved by ${first}`];
  return remark.name.endsWith("Disabled") ? [reasonIn(remark)] : [];
}

/**
 * The reasons come first, each at the instruction that it is about, and then one remark at the loop. A few refusals
 * have only a reason, which is at the loop.
 */
function loopRemarksIn(remarks: readonly Remark[]): LoopRemark[] {
  const found: LoopRemark[] = [];
  let reasons: Remark[] = [];
  const settleReasons = (refusal?: Remark): void => {
    for (const reason of reasons) {
      const { fn, position: origin, message } = reason;
      const isFollowed = refusal?.fn === fn;
      if (!isFollowed && !message.startsWith("loop not vectorized")) continue;
      const position = isFollowed ? refusal.position : origin;
      found.push({ fn, position, origin, outcome: "not vectorized", details: [reasonIn(reason)] });
    }
    reasons = [];
  };
  for (const remark of remarks) {
    const { pass, name, fn, position } = remark;
    const outcome = outcomeOf(remark);
    if (outcome) {
      settleReasons(outcome === "not vectorized" ? remark : undefined);
      found.push({ fn, position, outcome, details: detailsOf(remark) });
    } else if (pass === "loop-vectorize" && !name.startsWith("Interleaving")) reasons.push(remark);
  }
  settleReasons();
  return found;
}

/** As for Lanebook's rows: the vectorized loops, or why there is none. `functions` are those that the call needs, itself first. */
function summarize(all: readonly Remark[], functions: readonly string[]): string {
  const remarks = functions.flatMap((name) => all.filter(({ fn, pass }) => fn === name && VECTORIZERS.includes(pass)));
  const ofLoops = remarks.filter(({ pass }) => pass !== "slp-vectorizer");
  const choices = [
    ofLoops.filter(({ kind }) => kind === "Passed"),
    ofLoops.filter(({ message }) => /^loop not vectorized: |vectorization is not beneficial/.test(message)),
    ofLoops,
  ];
  const telling = choices.find((some) => some.length > 0) ?? [];
  const packed = remarks.filter(({ kind, pass }) => kind === "Passed" && pass === "slp-vectorizer");
  const texts = functions.flatMap((name) => {
    const messages = new Set(telling.filter(({ fn }) => fn === name).map(({ message }) => message));
    if (packed.some(({ fn }) => fn === name)) messages.add("straight-line code vectorized (SLP)");
    return messages.size === 0 ? [] : `${name === functions[0] ? "" : `in @${name}: `}${[...messages].join("; ")}`;
  });
  return texts.join("; ");
}

export function readClangRecord(text: string): OptimizationRecord {
  const remarks = text
    .split(/^--- !/m)
    .slice(1)
    .map(readRemark);
  return { remarks: loopRemarksIn(remarks), summary: (functions) => summarize(remarks, functions) };
}
