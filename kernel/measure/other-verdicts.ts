/** Turns another compiler's remarks into one verdict for each loop of the source. */

import { counted } from "../../renderers/format.js";
import type { SourceLoop, SourceLoops } from "../../src/api/source-loops.js";
import type { LoopRemark } from "../../src/backends/native/baseline/remarks.js";
import type { Compiler } from "../../src/host/host.js";
import { addTo } from "../../src/ir/lists.js";

export interface ShortVerdict {
  /** Undefined where the compiler does not say, or where it made something else of the loop. */
  readonly vectorized?: boolean;
  /** Its remarks may be about another loop. */
  readonly isDoubtful?: boolean;
  readonly text: string;
}

export interface OtherVerdicts {
  of(loop: SourceLoop): ShortVerdict;
  /** About the remarks that fit no loop. */
  readonly notes: readonly string[];
}

export function signed({ vectorized, text }: ShortVerdict): string {
  return vectorized === undefined ? text : `${vectorized ? "✓" : "✗"} ${text}`;
}

/** Inlining, unswitching and unrolling make copies of a loop, and each has its remarks. */
function merge(remarks: readonly LoopRemark[]): ShortVerdict | undefined {
  const having = (wanted: LoopRemark["outcome"]): LoopRemark[] => remarks.filter(({ outcome }) => outcome === wanted);
  const details = (some: readonly LoopRemark[]): string[] => [...new Set(some.flatMap((remark) => remark.details))];
  const [vectorized, refused] = [having("vectorized"), having("not vectorized")];
  if (vectorized.length > 0) {
    const heading = refused.length > 0 ? "vectorized in some copies" : "vectorized";
    return { vectorized: true, text: [heading, ...details(vectorized)].join(", ") };
  }
  const isPacked = having("packed").length > 0;
  const isCall = having("made a library call").length > 0;
  if (refused.length > 0) {
    const [first = "", ...others] = details(refused);
    const reasons = others.length > 0 ? `${first} (and ${others.length} more)` : first;
    const rest = [
      isPacked && "code within an iteration is vectorized (SLP)",
      isCall && "a part is made a library call",
    ];
    const text = [`not vectorized${reasons && `: ${reasons}`}`, ...rest.filter(Boolean)].join("; but ");
    return { vectorized: false, text };
  }
  if (isCall) return { text: "made a library call" };
  if (having("unrolled fully").length === 0)
    return isPacked ? { text: "its code is vectorized as straight-line code (SLP)" } : undefined;
  return isPacked ? { vectorized: true, text: "unrolled fully, and vectorized (SLP)" } : { text: "unrolled fully" };
}

export function otherVerdicts(
  loops: SourceLoops,
  remarks: readonly LoopRemark[],
  { name, family }: Compiler,
): OtherVerdicts {
  const byLoop = new Map<SourceLoop, LoopRemark[]>();
  const sharers = new Map<SourceLoop, number>();
  let unplaced = 0;
  for (const remark of remarks) {
    const isAboutLoop = remark.outcome.endsWith("vectorized");
    const position = remark.origin && loops.startsLoop(remark.origin) ? remark.origin : remark.position;
    const unlocated = isAboutLoop ? loops.innermostOf(remark.fn) : [];
    const fitting = position?.line ? loops.at(position, remark.fn) : unlocated;
    for (const loop of fitting) {
      addTo(byLoop, loop, remark);
      if (isAboutLoop) sharers.set(loop, fitting.length);
    }
    if (fitting.length === 0 && remark.outcome === "vectorized") unplaced++;
  }

  const of = (loop: SourceLoop): ShortVerdict => {
    const own = byLoop.get(loop) ?? [];
    const count = sharers.get(loop) ?? 1;
    const vectorized = own.filter(({ outcome }) => outcome === "vectorized").length;
    const isDoubtful =
      count > 1 && vectorized > 0 && (vectorized < count || own.some(({ outcome }) => outcome === "not vectorized"));
    if (isDoubtful)
      return { isDoubtful, text: `its remarks do not tell ${count} loops apart, of which some are vectorized` };
    const isOuter = family === "clang" && loop.children.length > 0;
    return merge(own) ?? { text: isOuter ? "no remark: LLVM vectorizes innermost loops" : "no remark" };
  };
  const stray = `${name} also vectorized ${counted(unplaced, "loop")} that its remarks place in none of these.`;
  return { of, notes: unplaced > 0 ? [stray] : [] };
}
