/**
 * What LLVM's vectorizers did, from clang's optimization record. Unlike `-Rpass`, it names each remark's function:
 *
 *   --- !Passed
 *   Pass:            loop-vectorize
 *   Function:        saxpy
 *   Args:
 *     - String:          'vectorized loop (vectorization width: '
 *     - VectorizationFactor: '8'
 */
import { ALIAS_PREFIX } from "./units.js";

interface Remark {
  readonly kind: string;
  readonly pass: string;
  readonly fn: string;
  readonly message: string;
}

export function recordFlags(path: string): string[] {
  return [`-foptimization-record-file=${path}`, "-foptimization-record-passes=loop-vectorize|slp-vectorizer"];
}

function unquote(scalar: string): string {
  return /^['"]/.test(scalar) ? scalar.slice(1, -1).replaceAll("''", "'") : scalar;
}

function readRemark(document: string): Remark {
  const field = (name: string): string => unquote(new RegExp(`^${name}: +(.*)`, "m").exec(document)?.[1] ?? "");
  const parts = Array.from(document.matchAll(/^ +- \w+: +(.*)/gm), ([, scalar]) => unquote(scalar));
  const [kind] = document.split("\n");
  return { kind, pass: field("Pass"), fn: field("Function").replace(ALIAS_PREFIX, ""), message: parts.join("") };
}

/** As for Lanebook's rows: the vectorized loops, or why there is none. `functions` are those that the call needs, itself first. */
export function clangVerdict(record: string, functions: readonly string[]): string {
  const all = record.split(/^--- !/m).map(readRemark);
  const remarks = functions.flatMap((name) => all.filter(({ fn }) => fn === name));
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
  return texts.join("; ") || "no remark from LLVM's loop vectorizer";
}
