/** Small shapes of scalar code that passes and analyses look for. */

import { constantInteger, gepParts, type IntegerPredicate, integerCasts } from "../dialects/accessors.js";
import type { OpName } from "../ir/names.js";
import type { Operation, Successor, Value } from "../ir/operation.js";
import { laneWidth } from "../ir/types.js";
import type { DataLayout } from "../targets/data-layout.js";

export function definedBy(value: Value, ...names: OpName[]): Operation | undefined {
  const { op } = value;
  return op && names.includes(op.name) ? op : undefined;
}

export function isPoison(value: Value): boolean {
  return value.op?.name === "ub.poison";
}

/** The `x` of `x xor -1`. */
export function negated(value: Value): Value | undefined {
  const op = definedBy(value, "arith.xori");
  return op && constantInteger(op.operands[1]) === -1n ? op.operands[0] : undefined;
}

type PredicateTable = Record<IntegerPredicate, IntegerPredicate>;

// biome-ignore format: a table
export const swappedPredicates: PredicateTable = {
  eq: "eq", ne: "ne", slt: "sgt", sle: "sge", sgt: "slt", sge: "sle", ult: "ugt", ule: "uge", ugt: "ult", uge: "ule",
};

// biome-ignore format: a table
export const inversePredicates: PredicateTable = {
  eq: "ne", ne: "eq", slt: "sge", sle: "sgt", sgt: "sle", sge: "slt", ult: "uge", ule: "ugt", ugt: "ule", uge: "ult",
};

export function isPowerOfTwo(value: bigint): boolean {
  return value > 0n && (value & (value - 1n)) === 0n;
}

/** The ops that lead from an index to an address. */
export const addressingOps: readonly OpName[] = ["llvm.getelementptr", "arith.extsi", "arith.extui"];

interface Resize {
  readonly source: Value;
  /** `same` is between `index` and `i64`. */
  readonly kind: "signed" | "unsigned" | "truncate" | "same";
}

export function resizeOf(value: Value): Resize | undefined {
  const op = definedBy(value, ...integerCasts);
  if (!op || value.type.kind === "memref") return undefined;
  const [source] = op.operands;
  const growth = laneWidth(value.type) - laneWidth(source.type);
  if (growth <= 0) return { source, kind: growth === 0 ? "same" : "truncate" };
  return { source, kind: op.name.endsWith("ui") ? "unsigned" : "signed" };
}

/** The bytes that a `getelementptr` with constant indices adds. */
export function constantOffset(gep: Operation, layout: DataLayout): number | undefined {
  const { element, indices } = gepParts(gep);
  if (!layout.isSized(element) || gep.result.type.kind !== "pointer") return undefined;
  const numbers = indices.map((index) => Number(typeof index === "number" ? index : constantInteger(index)));
  if (numbers.some(Number.isNaN)) return undefined;
  let offset = (numbers[0] ?? 0) * layout.sizeOf(element);
  let type = element;
  for (const index of numbers.slice(1)) {
    if (type.kind === "struct") {
      offset += layout.fieldOffset(type, index);
      type = type.fields[index];
    } else if (type.kind === "array" || type.kind === "vector") {
      type = type.element;
      offset += index * layout.sizeOf(type);
    }
  }
  return offset;
}

/** The cases of a `cf.switch`. Its first successor is the default. */
export function switchCases(op: Operation): { value: bigint; edge: Successor }[] {
  const values = op.attribute("case_values", "dense")?.elements ?? [];
  return op.successors.slice(1).map((edge, index) => ({ value: BigInt((values[index] ?? values[0]).value), edge }));
}

/** The edge that a `cf.cond_br` or `cf.switch` takes when its operand is `value`. */
export function edgeTaken(branch: Operation, value: bigint): Successor {
  if (branch.name === "cf.cond_br") return branch.successors[value === 0n ? 1 : 0];
  return switchCases(branch).find((option) => option.value === value)?.edge ?? branch.successors[0];
}
