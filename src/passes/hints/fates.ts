/** Reading a loop's hints, saying what became of each, and passing on the rest. */

import { findHint, loopHints, loopVersion, setLoopHints } from "../../dialects/loop-attributes.js";
import type { Hint } from "../../ir/attributes.js";
import type { HintName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import type { HintFate, Remarks } from "../remarks.js";

export function numberHint(loop: Operation, name: HintName): number | undefined {
  const value = findHint(loop, name)?.value;
  return value === undefined ? undefined : Number(value);
}

/** A hint with no operand is true. */
export function booleanHint(loop: Operation, name: HintName): boolean | undefined {
  const hint = findHint(loop, name);
  return hint && Boolean(hint.value ?? true);
}

/** What becomes of a hint in a remainder or a fallback says little about it. */
export function isMainLoop(loop: Operation): boolean {
  return (loopVersion(loop) ?? "vector") === "vector";
}

/** Does nothing if the loop lacks the hint. Among the copies of one source loop, `applied` outweighs the others. */
export function recordFate(
  remarks: Remarks,
  loop: Operation,
  name: HintName,
  fate: HintFate["fate"],
  reason?: string,
): void {
  const hint = findHint(loop, name);
  const verdict = remarks.verdictOf(loop);
  if (!hint || !verdict || !isMainLoop(loop)) return;
  const position = verdict.hints.findIndex((known) => known.name === name && known.value === hint.value);
  const known = verdict.hints[position];
  if (!known) verdict.hints.push({ name, value: hint.value, fate, reason });
  else if ((known.fate === "applied") !== (fate === "applied")) {
    const failure = fate === "applied" ? known.reason : reason;
    const partly = `but not to every part or copy of the loop: ${failure}`;
    verdict.hints[position] = { ...known, fate: "applied", reason: partly };
  }
}

/**
 * Gives a loop that a transform has made, or has refused, its next hints: the named followups, and the hints that
 * stand beside them. Those for which `isConsumed` holds go.
 */
export function passOnHints(
  loop: Operation,
  isConsumed: (name: HintName) => boolean,
  followups: readonly HintName[],
  marks: readonly Hint[] = [],
): void {
  const following = followups.flatMap((name) => findHint(loop, name)?.followup ?? []);
  const beside = loopHints(loop).filter((hint) => !isConsumed(hint.name));
  setLoopHints(loop, [...new Map([...beside, ...following, ...marks].map((hint) => [hint.name, hint])).values()]);
}

/** Records the refusal, and warns as clang does of a transform that was asked for and not done. */
export function refuseHints(
  remarks: Remarks,
  loop: Operation,
  names: readonly HintName[],
  warning: string,
  reason: string,
): void {
  for (const name of names) recordFate(remarks, loop, name, "refused", reason);
  const message = `${warning}: ${reason}`;
  const isRepeat = remarks.all.some((remark) => remark.message === message && remark.location === loop.location);
  if (!isRepeat && isMainLoop(loop)) remarks.add("warning", "hint-refused", message, { at: loop, loop });
}

/** Whether the user has asked for anything, in which case no transform should act on its own. */
export function hasTransformHints(loop: Operation): boolean {
  return loopHints(loop).some(({ name }) => name !== "mustprogress");
}

export function asksForJam(loop: Operation): boolean {
  const isEnabled = booleanHint(loop, "unroll_and_jam.enable") || (numberHint(loop, "unroll_and_jam.count") ?? 0) > 1;
  return isEnabled && !booleanHint(loop, "unroll_and_jam.disable");
}
