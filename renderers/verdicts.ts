/** The words for loops and pairs of accesses, in every form of an output. */
import type { LoopReport, Position } from "./payloads/text.js";
import type { Role } from "./theme.js";

type Pair = LoopReport["pairs"][number];

export const pairStyles: Record<Pair["status"], { sign: string; words: string; color: Role; dashes?: string }> = {
  blocking: { sign: "✗", words: "blocking", color: "orange" },
  checked: { sign: "?", words: "checked at run time", color: "purple", dashes: "6 3" },
  promised: { sign: "!", words: "promised", color: "teal", dashes: "8 3 2 3" },
  safe: { sign: "✓", words: "proved safe", color: "blue", dashes: "2 3" },
};

export function describePlace({ function: name, at }: LoopReport): string {
  return at.line > 0 ? `@${name}, line ${at.line}` : `@${name}`;
}

export function describeAccess({ text, at }: { text: string; at: Position }): string {
  return at.line > 0 ? `${text} (line ${at.line})` : text;
}
