/** Reading a loop's hints, saying what became of each, and passing on the rest. */
import { findHint, loopHints, setLoopHints } from "../../dialects/loop-attributes.js";
import type { Hint } from "../../ir/attributes.js";
import type { Operation } from "../../ir/operation.js";
import type { HintFate, Remarks } from "../remarks.js";

export function numberHint(loop: Operation, name: string): number | undefined {
  const value = findHint(loop, name)?.value;
  return value === undefined ? undefined : Number(value);
}

/** A hint with no operand is true. */
export function booleanHint(loop: Operation, name: string): boolean | undefined {
  const hint = findHint(loop, name);
  return hint && Boolean(hint.value ?? true);
}

/** Does nothing if the loop lacks the hint. Among the copies of one source loop, `applied` outweighs the others. */
export function recordFate(
  remarks: Remarks,
  loop: Operation,
  name: string,
  fate: HintFate["fate"],
  reason?: string,
): void {
  const hint = findHint(loop, name);
  const verdict = remarks.verdictOf(loop);
  if (!hint || !verdict) return;
  const position = verdict.hints.findIndex((known) => known.name === name && known.value === hint.value);
  if (position < 0) verdict.hints.push({ name, value: hint.value, fate, reason });
  else if (fate === "applied") verdict.hints[position] = { name, value: hint.value, fate, reason };
}

/**
 * Gives a loop that a transform has made, or has refused, its next hints: the named followups, and the hints that
 * stand beside them. Those for which `isConsumed` holds go.
 */
export function passOnHints(
  loop: Operation,
  isConsumed: (name: string) => boolean,
  followups: readonly string[],
  marks: readonly Hint[] = [],
): void {
  const following = followups.flatMap((name) => findHint(loop, name)?.followup ?? []);
  const beside = loopHints(loop).filter((hint) => !isConsumed(hint.name));
  setLoopHints(loop, [...new Map([...beside, ...following, ...marks].map((hint) => [hint.name, hint])).values()]);
}
