/** Turns another compiler's remarks into one verdict for each loop of the source. */

import { counted } from "../../renderers/format.js";
import type { SourceLoop, SourceLoops } from "../../src/api/source-loops.js";
import type { LoopRemark } from "../../src/backends/native/baseline/remarks.js";
import type { Compiler } from "../../src/host/host.js";
import { addTo, getOrAdd } from "../../src/ir/lists.js";
import type { Position } from "../../src/ir/location.js";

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

interface Placement {
  readonly byLoop: Map<SourceLoop, LoopRemark[]>;
  /** How many loops fit the remarks of this one. */
  readonly sharers: Map<SourceLoop, number>;
  /** Loops without a remark, which one that says "vectorized" may be about. */
  readonly suspects: Set<SourceLoop>;
  readonly unplaced: LoopRemark[];
}

const isAboutLoop = ({ outcome }: LoopRemark): boolean => outcome.endsWith("vectorized");

/** Those that a vectorizer may have seen as innermost loops, and of which it has said nothing. */
function silentLoops(loops: readonly SourceLoop[], { byLoop }: Placement): Set<SourceLoop> {
  const isGone = (loop: SourceLoop): boolean => byLoop.get(loop)?.every((remark) => !isAboutLoop(remark)) ?? false;
  const isSettled = (loop: SourceLoop): boolean =>
    byLoop.get(loop)?.some((remark) => isAboutLoop(remark) || remark.outcome === "unrolled fully") ?? false;
  return new Set(loops.filter((loop) => !isSettled(loop) && loop.children.every(isGone)));
}

/**
 * clang names a loop of `goto` by the code in front of it, which lies in no loop, in the one around it, or in the one
 * before it. So the remarks that are not at the start of a loop wait until it is known which loops have none.
 */
function place(loops: SourceLoops, remarks: readonly LoopRemark[], family: Compiler["family"]): Placement {
  const placement: Placement = { byLoop: new Map(), sharers: new Map(), suspects: new Set(), unplaced: [] };
  const give = (remark: LoopRemark, fitting: readonly SourceLoop[]): void => {
    for (const loop of fitting) {
      addTo(placement.byLoop, loop, remark);
      if (isAboutLoop(remark)) placement.sharers.set(loop, fitting.length);
    }
    if (fitting.length === 0 && remark.outcome === "vectorized") placement.unplaced.push(remark);
  };
  const strays: { remark: LoopRemark; position: Position; fitting: SourceLoop[] }[] = [];
  for (const remark of remarks) {
    const position = remark.origin && loops.startsLoop(remark.origin) ? remark.origin : remark.position;
    if (!position?.line) {
      give(remark, isAboutLoop(remark) ? loops.innermostOf(remark.fn) : []);
      continue;
    }
    const fitting = loops.at(position, remark.fn);
    const isLoose = fitting.length === 0 || (family === "clang" && !loops.startsLoop(position));
    if (isAboutLoop(remark) && isLoose) strays.push({ remark, position, fitting });
    else give(remark, fitting);
  }

  const silent = silentLoops(loops.all, placement);
  const reached = new Map<string, SourceLoop[]>();
  for (const { remark, position, fitting } of strays) {
    const all = getOrAdd(reached, remark.fn, () => loops.reachedFrom(remark.fn));
    const candidates = all.filter((loop) => silent.has(loop));
    const isCertain = candidates.length === 1 && loops.leadsTo(position, candidates[0]);
    const isInSilentLoop = fitting.some((loop) => silent.has(loop));
    // A loop that lies around a silent one is not innermost, and so has no remark of its own.
    const possible = fitting.filter(({ children }) => !children.some((child) => silent.has(child)));
    give(remark, isCertain && !isInSilentLoop ? candidates : possible);
    if (remark.outcome !== "vectorized") continue;
    for (const loop of candidates) if (!isInSilentLoop || !placement.byLoop.has(loop)) placement.suspects.add(loop);
  }
  return placement;
}

export function otherVerdicts(
  loops: SourceLoops,
  remarks: readonly LoopRemark[],
  { name, family }: Compiler,
): OtherVerdicts {
  const { byLoop, sharers, suspects, unplaced } = place(loops, remarks, family);
  const of = (loop: SourceLoop): ShortVerdict => {
    const own = byLoop.get(loop) ?? [];
    const count = sharers.get(loop) ?? 1;
    const vectorized = own.filter(({ outcome }) => outcome === "vectorized").length;
    const isDoubtful =
      count > 1 && vectorized > 0 && (vectorized < count || own.some(({ outcome }) => outcome === "not vectorized"));
    if (isDoubtful)
      return { isDoubtful, text: `its remarks do not tell ${count} loops apart, of which some are vectorized` };
    if (!own.some(isAboutLoop) && suspects.has(loop))
      return { isDoubtful: true, text: "it vectorized a loop that its remarks do not place, which may be this one" };
    const isOuter = family === "clang" && loop.children.length > 0;
    return merge(own) ?? { text: isOuter ? "no remark: LLVM vectorizes innermost loops" : "no remark" };
  };
  const stray = `${name} also vectorized ${counted(unplaced.length, "loop")} that its remarks place in none of these.`;
  return { of, notes: unplaced.length > 0 ? [stray] : [] };
}
