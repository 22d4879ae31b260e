/** The words for loops and pairs of accesses, in every form of an output. */
import type { IterationSpace, LoopReport, Position } from "./payloads/text.js";
import type { Role } from "./theme.js";

type Pair = LoopReport["pairs"][number];

export const pairStyles: Record<Pair["status"], { sign: string; words: string; color: Role; dashes?: string }> = {
  blocking: { sign: "✗", words: "blocking", color: "orange" },
  checked: { sign: "?", words: "checked at run time", color: "purple", dashes: "6 3" },
  promised: { sign: "!", words: "promised", color: "teal", dashes: "8 3 2 3" },
  safe: { sign: "✓", words: "proved safe", color: "blue", dashes: "2 3" },
};

export function signOf({ vectorized, isVectorInput }: LoopReport): [sign: string, role: Role] {
  if (isVectorInput) return ["=", "teal"];
  return vectorized ? ["✓", "blue"] : ["✗", "orange"];
}

export function byUrgency<Each extends Pick<Pair, "status">>(pairs: readonly Each[]): Each[] {
  const urgency = Object.keys(pairStyles);
  return pairs.toSorted((a, b) => urgency.indexOf(a.status) - urgency.indexOf(b.status));
}

export function describePlace({ function: name, at, file }: Pick<LoopReport, "function" | "at" | "file">): string {
  if (at.line === 0) return `@${name}`;
  return file === undefined ? `@${name}, line ${at.line}` : `@${name}, ${file}:${at.line}`;
}

/** A line in the loop's own file or cell needs no name. Empty where the line is not known. */
export function describeLine({ source, line }: Position, loop: LoopReport): string {
  if (line === 0) return "";
  return source === loop.at.source ? `line ${line}` : `${source}:${line}`;
}

export function describeAccess({ text, at }: { text: string; at: Position }, loop: LoopReport): string {
  return at.line > 0 ? `${text} (${describeLine(at, loop)})` : text;
}

/** What stands under the pairs, or in their place. */
export function pairNotes({ pairs, unexamined = [] }: LoopReport): string[] {
  return pairs.length === 0 && unexamined.length === 0 ? ["No two accesses include a store."] : unexamined;
}

export function consequencesHeading(count: number): string {
  return count === 1 ? "1 consequence" : `${count} consequences`;
}

/** A title, and then sentences. */
export function describeSpace({
  function: name,
  line,
  axes,
  points,
  arrows,
  changes,
  notes,
}: IterationSpace): string[] {
  const direction = (difference: number): string => ["<", "=", ">"][1 - Math.sign(difference)];
  const vectors = arrows.map(({ from, to }) => {
    const [earlier, later] = [points[from], points[to]];
    return `(${direction(later.row - earlier.row)}, ${direction(later.column - earlier.column)})`;
  });
  const directions = [...new Set(vectors)].sort().join(", ");
  return [
    `@${name}, line ${line}: the iterations of ${axes.join(" and ")}`,
    directions ? `Here, dependences have the directions ${directions}.` : "Here, no iteration depends on another.",
    changes.length > 0 ? `Optimized: ${changes.join(", and ")}.` : "The order stays as written.",
    ...notes,
  ];
}
