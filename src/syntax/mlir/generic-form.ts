/**
 * Where the generic syntax of a defined op differs from the IR. Above all, the values for successors are its last
 * operands, and attributes say how many go to each.
 */

import { SEGMENT_SIZES } from "../../dialects/declaration/index.js";
import { type Attribute, integersAttr } from "../../ir/attributes.js";
import { sum } from "../../ir/lists.js";
import type { OpName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { i32 } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";

const OLD_SEGMENT_SIZES = "operand_segment_sizes";
const CASE_SIZES = "case_operand_segments";

const isSwitch = (op: Operation): boolean => op.name.endsWith(".switch");

/** Hands each successor its values. An `llvm.invoke` has a last segment, for operand bundles, after them. */
function takeSuccessorOperands(op: Operation): void {
  const stated = op.attributes.has(SEGMENT_SIZES) ? op.numbers(SEGMENT_SIZES) : [0, op.operands.length];
  const sizes = isSwitch(op) ? [...stated.slice(0, -1), ...op.numbers(CASE_SIZES)] : stated;
  const isValid = sizes.length > op.successors.length && sizes.every((size) => Number.isInteger(size) && size >= 0);
  if (!isValid || sum(sizes) !== op.operands.length) {
    opError(op, `needs '${SEGMENT_SIZES}' that splits its operands among its successors`);
  }
  let end = sizes[0];
  op.successors.forEach((successor, position) => {
    const start = end;
    end += sizes[position + 1];
    successor.setArgs(op.operands.slice(start, end));
  });
  op.setOperands([...op.operands.slice(0, sizes[0]), ...op.operands.slice(end)]);
  op.attributes.delete(SEGMENT_SIZES);
  op.attributes.delete(CASE_SIZES);
}

/** These ops may have no operands, and then MLIR lets them go without segment sizes. */
const segmentCounts = new Map<OpName, number>([
  ["memref.alloc", 2],
  ["memref.alloca", 2],
  ["affine.for", 3],
  ["scf.forall", 4],
]);

export function adoptGenericForm(op: Operation): void {
  const { attributes } = op;
  const count = segmentCounts.get(op.name);
  const sizes =
    attributes.get(SEGMENT_SIZES) ??
    attributes.get(OLD_SEGMENT_SIZES) ??
    (count ? integersAttr(new Array(count).fill(0), i32) : undefined);
  attributes.delete(OLD_SEGMENT_SIZES);
  if (sizes) attributes.set(SEGMENT_SIZES, sizes);
  if (op.name === "affine.linearize_index" && op.integer("disjoint") === 0) attributes.delete("disjoint");
  if (op.successors.length > 0) takeSuccessorOperands(op);
}

/** The attributes that the generic form of a defined op needs for its successors. */
export function successorSegments(op: Operation): [string, Attribute][] {
  const sizes = op.successors.map(({ args }) => args.length);
  if (!op.definition || sizes.length === 0 || (sizes.length === 1 && op.operands.length === 0)) return [];
  const own = op.operands.length;
  if (!isSwitch(op))
    return [[SEGMENT_SIZES, integersAttr([own, ...sizes, ...(op.name === "llvm.invoke" ? [0] : [])], i32)]];
  const cases = sizes.slice(1);
  return [
    [SEGMENT_SIZES, integersAttr([own, sizes[0], sum(cases)], i32)],
    [CASE_SIZES, integersAttr(cases, i32)],
  ];
}
