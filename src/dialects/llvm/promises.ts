/**
 * What an op promises beyond its meaning, and what is left of that when one op stands for several.
 *
 * A promise about the result, such as `nsw` or `!range`, makes it poison when it is broken. So an op whose result goes
 * to the users of another keeps only what both promise:
 *
 *   a = load p, !range [0, 2); b = load p   =>   a = load p; b is a
 *
 * A promise about the access, such as a type tag, is true of the op that made it, where it stands. It has to go only
 * when the op also takes the other's place in the order of accesses.
 */

import { type Attribute, dictionaryAttr, enumAttr, integerAttr, sameAttribute } from "../../ir/attributes.js";
import type { AttributeName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { fastMathAttributes, poisonFlags } from "../accessors.js";
import { accessGroups, IVDEP, setAccessGroups } from "../loop-attributes.js";
import { ALIAS_SCOPES, dropScopeTags, NOALIAS_SCOPES, TYPE_TAG } from "./alias-tags.js";
import { caseOf, FUNCTION_ATTRIBUTES, stringsAttr, stringsOf } from "./functions.js";

/** Attachments that are plain data: `!range`, `!nonnull`, `!align` and all that are not understood. */
export const METADATA = "lanebook.metadata";

/** Attributes that promise something about a result without changing what it is. */
export const resultPromises = new Set<AttributeName>([...poisonFlags, ...fastMathAttributes, METADATA]);

const accessPromises: AttributeName[] = [TYPE_TAG, ALIAS_SCOPES, NOALIAS_SCOPES, IVDEP, "invariant", "nontemporal"];

/** `ours` and `theirs` are sets of flags, sets of attachments, or single promises. */
function sharedFlags(ours: Attribute, theirs: Attribute | undefined): Attribute | undefined {
  if (sameAttribute(ours, theirs)) return ours;
  if (ours.kind === "integer" && theirs?.kind === "integer") return integerAttr(ours.value & theirs.value, ours.type);
  if (ours.kind === "enum" && theirs?.kind === "enum") {
    if (theirs.cases.includes("fast")) return ours;
    const shared = theirs.cases.filter((flag) => ours.cases.includes(flag) || ours.cases.includes("fast"));
    return enumAttr(ours.name, shared);
  }
  if (ours.kind !== "dictionary" || theirs?.kind !== "dictionary") return undefined;
  const shared = [...ours.entries].filter(([kind, data]) => sameAttribute(data, theirs.entries.get(kind)));
  return shared.length > 0 ? dictionaryAttr(shared) : undefined;
}

/** For an op whose result replaces that of `other`. */
export function shareResult(kept: Operation, other: Operation): void {
  for (const [name, ours] of kept.attributes) {
    if (!resultPromises.has(name)) continue;
    const shared = sharedFlags(ours, other.attributes.get(name));
    if (shared) kept.attributes.set(name, shared);
    else kept.attributes.delete(name);
  }
}

/** For a load or store that runs in place of `other`, also where it would not have run itself. */
export function shareAccess(kept: Operation, other: Operation): void {
  shareResult(kept, other);
  for (const name of accessPromises) {
    if (!sameAttribute(kept.attributes.get(name), other.attributes.get(name))) kept.attributes.delete(name);
  }
  const groups = accessGroups(kept).filter((group) => accessGroups(other).includes(group));
  setAccessGroups(kept, groups);
  const [ours, theirs] = [kept, other].map((op) => op.integer("alignment"));
  if (ours === theirs) return;
  // An access that states no alignment has that of its type, which may be less than the one that is stated.
  kept.attributes.set("alignment", integerAttr(Math.min(ours ?? 1, theirs ?? 1)));
}

/** A function's attributes that speak of each op in its body. */
const BODY_PROMISE = /^(mustprogress$|"(unsafe|no-nans|no-infs|no-signed-zeros|approx-func)-fp-math")/;

/** For a function that takes in the body of `callee`. */
export function shareBody(caller: Operation, callee: Operation): void {
  const [ours, theirs] = [caller, callee].map((fn) => stringsOf(fn, FUNCTION_ATTRIBUTES));
  const shared = ours.filter((name) => !BODY_PROMISE.test(name) || theirs.includes(name));
  if (shared.length < ours.length) caller.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr(shared));
}

/** For an op that is inlined. Scopes hold for one call, and `tail` says that a callee leaves this frame's memory alone. */
export function dropFramePromises(op: Operation): void {
  dropScopeTags(op);
  if (caseOf(op, "TailCallKind") === "tail") op.attributes.delete("TailCallKind");
}

/** Whether alias analysis reads the same promises from the two accesses. */
export function haveSameTags(a: Operation, b: Operation): boolean {
  const tags = [TYPE_TAG, ALIAS_SCOPES, NOALIAS_SCOPES] as const;
  return tags.every((name) => sameAttribute(a.attributes.get(name), b.attributes.get(name)));
}
