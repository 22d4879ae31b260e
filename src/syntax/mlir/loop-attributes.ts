/**
 * Where loop attributes differ between the text and the IR.
 *
 * - Hints that `#llvm.loop_annotation` has no field for stand next to it, as
 *   `lanebook.hints = [["align", 16], ["julia.simdloop"], ["unroll.followup_all", [["isvectorized"]]]]`.
 * - `#llvm.access_group` attributes become numbered groups.
 */

import { unspellableHints } from "../../dialects/declaration/loop-annotation.js";
import {
  accessGroups,
  loopHints,
  parallelGroups,
  setAccessGroups,
  setLoopHints,
  setParallelGroups,
} from "../../dialects/loop-attributes.js";
import {
  type Attribute,
  arrayAttr,
  boolAttr,
  floatAttr,
  type Hint,
  integerAttr,
  stringAttr,
  textOf,
} from "../../ir/attributes.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Operation } from "../../ir/operation.js";
import { f64, i1 } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";

const EXTRA_HINTS = "lanebook.hints";
const ACCESS_GROUPS = "access_groups";

/** The hint under which the reader holds one of a loop's groups until all groups are known. */
export const PARALLEL_ACCESSES = "parallelAccesses";

function encodeValue(value: number | boolean): Attribute {
  if (typeof value === "boolean") return boolAttr(value);
  return Number.isSafeInteger(value) ? integerAttr(value) : floatAttr(value, f64);
}

function encodeHints(hints: readonly Hint[]): Attribute {
  const encode = ({ name, value, followup }: Hint): Attribute =>
    arrayAttr([
      stringAttr(name),
      ...(value === undefined ? [] : [encodeValue(value)]),
      ...(followup ? [encodeHints(followup)] : []),
    ]);
  return arrayAttr(hints.map(encode));
}

function decodeHints(op: Operation, list: Attribute): Hint[] {
  function refuse(): never {
    opError(op, `attribute '${EXTRA_HINTS}' must be a list of hints, such as [["align", 16]]`);
  }
  function decodePart(part: Attribute): Partial<Hint> {
    if (part.kind !== "integer" && part.kind !== "float") return { followup: decodeHints(op, part) };
    return { value: part.type === i1 ? part.value !== 0n : Number(part.value) };
  }
  if (list.kind !== "array") refuse();
  return list.elements.map((entry) => {
    const [name, ...parts] = entry.kind === "array" ? entry.elements : [];
    if (name?.kind !== "string" || parts.length > 2) refuse();
    return Object.assign({ name: textOf(name) }, ...parts.map(decodePart));
  });
}

/** The op's attributes as they are printed. */
export function printedAttributes(op: Operation): [string, Attribute][] {
  const hints = loopHints(op);
  const extra = hints.length > 0 ? unspellableHints(hints) : [];
  return extra.length > 0 ? [...op.attributes, [EXTRA_HINTS, encodeHints(extra)]] : [...op.attributes];
}

export function accessGroupId(attribute: Attribute): number | undefined {
  const id = attribute.kind === "opaque" && /^#llvm\.access_group<\s*id\s*=\s*distinct\[(\d+)\]/.exec(attribute.text);
  return id ? Number(id[1]) : undefined;
}

/** A followup's own groups go: the loops that a transform makes keep those of the loop they came from. */
function withoutGroups(hints: readonly Hint[]): readonly Hint[] {
  const kept = hints
    .filter((hint) => hint.name !== PARALLEL_ACCESSES)
    .map((hint) => {
      const followup = hint.followup && withoutGroups(hint.followup);
      return followup === hint.followup ? hint : { ...hint, followup };
    });
  return hints.every((hint, position) => hint === kept[position]) ? hints : kept;
}

function verifyOwnAttributes(op: Operation): void {
  const annotation = op.attributes.get("loop_annotation");
  if (op.has("loop") && annotation && annotation.kind !== "loopAnnotation") {
    opError(op, "attribute 'loop_annotation' must be an #llvm.loop_annotation");
  }
  for (const name of ["lanebook.groups", "lanebook.parallel_groups"] as const) {
    const groups = op.attributes.get(name);
    const isValid = !groups || (groups.kind === "denseArray" && groups.element.kind === "integer");
    if (!isValid) opError(op, `attribute '${name}' must be an array<i64>`);
  }
}

/** Rewrites the attributes of ops that were just read. */
export function adoptLoopAttributes(ops: readonly Operation[]): void {
  let lastGroup = 0;
  for (const op of ops) {
    verifyOwnAttributes(op);
    for (const group of [...accessGroups(op), ...parallelGroups(op)]) lastGroup = Math.max(lastGroup, group);
  }
  const numbers = new Map<number, number>();
  const numberOf = (id: number): number => getOrAdd(numbers, id, () => ++lastGroup);

  for (const op of ops) {
    const ids = op.attribute(ACCESS_GROUPS, "array")?.elements.map(accessGroupId);
    if (op.definition && ids?.every((id) => id !== undefined)) {
      op.attributes.delete(ACCESS_GROUPS);
      setAccessGroups(op, [...accessGroups(op), ...ids.map(numberOf)]);
    }
    const hints = loopHints(op);
    if (op.definition && withoutGroups(hints) !== hints) {
      const listed = hints.filter((hint) => hint.name === PARALLEL_ACCESSES);
      setParallelGroups(op, [...parallelGroups(op), ...listed.map((hint) => numberOf(Number(hint.value)))]);
      setLoopHints(op, withoutGroups(hints));
    }
    const extra = op.attributes.get(EXTRA_HINTS);
    if (extra) setLoopHints(op, [...loopHints(op), ...decodeHints(op, extra)]);
    op.attributes.delete(EXTRA_HINTS);
  }
}
