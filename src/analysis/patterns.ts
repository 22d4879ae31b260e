/** Small shapes of scalar code that passes and analyses look for. */

import { constantInteger, gepParts, type IntegerPredicate, integerCasts } from "../dialects/accessors.js";
import { switchCases } from "../dialects/cf.js";
import { sum } from "../ir/lists.js";
import type { OpName } from "../ir/names.js";
import type { Operation, Successor, Value } from "../ir/operation.js";
import { laneWidth, type Type } from "../ir/types.js";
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

/** What a `getelementptr` adds to its base: some bytes, and each index that is no constant times a size. */
export interface Displacement {
  readonly bytes: bigint;
  readonly terms: readonly (readonly [index: Value, size: number])[];
}

/** Undefined for a type that has no fixed size. */
export function displacementOf(gep: Operation, layout: DataLayout): Displacement | undefined {
  const { element, indices } = gepParts(gep);
  if (!layout.isSized(element)) return undefined;
  const terms: [Value, number][] = [];
  let bytes = 0n;
  let type: Type | undefined;
  for (const index of indices) {
    if (type?.kind === "struct") {
      bytes += BigInt(layout.fieldOffset(type, index as number));
      type = type.fields[index as number];
      continue;
    }
    type = type && "element" in type ? type.element : element;
    if (typeof index === "number") bytes += BigInt(index) * BigInt(layout.sizeOf(type));
    else terms.push([index, layout.sizeOf(type)]);
  }
  return { bytes, terms };
}

/** The bytes that a `getelementptr` with constant indices adds. */
export function constantOffset(gep: Operation, layout: DataLayout): number | undefined {
  const { bytes, terms = [] } = (gep.result.type.kind === "pointer" && displacementOf(gep, layout)) || {};
  const offset = sum([Number(bytes), ...terms.map(([index, size]) => Number(constantInteger(index)) * size)]);
  return Number.isNaN(offset) ? undefined : offset;
}

/** The condition and the two options of a select, or of a result of `scf.if`. */
export function choiceOf(value: Value): readonly Value[] | undefined {
  const branch = definedBy(value, "scf.if");
  if (!branch) return definedBy(value, "arith.select")?.operands;
  return [branch.operands[0], ...branch.blocks.map((arm) => arm.terminator.operands[value.index])];
}

/** The edge that a `cf.cond_br` or `cf.switch` takes when its operand is `value`. */
export function edgeTaken(branch: Operation, value: bigint): Successor {
  if (branch.name === "cf.cond_br") return branch.successors[value === 0n ? 1 : 0];
  return switchCases(branch).find((option) => option.value === value)?.edge ?? branch.successors[0];
}
