/** Typed readings of the operands and attributes of core ops. */

import type { Attribute, NumberAttr } from "../ir/attributes.js";
import { required } from "../ir/diagnostics.js";
import type { AttributeName, OpName } from "../ir/names.js";
import type { Block, Operation, Value } from "../ir/operation.js";
import type { Type } from "../ir/types.js";

/** In the order of MLIR's numbering. */
export const integerPredicates = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] as const;
// biome-ignore format: the ordered and the unordered predicates read best as two rows
export const floatPredicates = [
  "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
  "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
] as const;

/** The casts between two integer types. */
export const widthCasts: readonly OpName[] = ["arith.extsi", "arith.extui", "arith.trunci"];
/** Those, and the casts to and from `index`. */
export const integerCasts: readonly OpName[] = [...widthCasts, "arith.index_cast", "arith.index_castui"];

export type IntegerPredicate = (typeof integerPredicates)[number];
export type FloatPredicate = (typeof floatPredicates)[number];
export type OverflowFlag = "nsw" | "nuw";

/** Of `arith.cmpi`, or of `llvm.icmp`, which compares pointers. */
export function integerPredicate(op: Operation): IntegerPredicate {
  return integerPredicates[required(op.integer("predicate"), "predicate")];
}

export function floatPredicate(op: Operation): FloatPredicate {
  return floatPredicates[required(op.integer("predicate"), "predicate")];
}

export function hasOverflowFlag(op: Operation, flag: OverflowFlag): boolean {
  return op.cases("overflowFlags").includes(flag);
}

export function hasFastMathFlag(
  op: Operation,
  flag: "reassoc" | "contract" | "afn" | "nnan" | "ninf" | "nsz",
): boolean {
  const flags = fastMathFlagsOf(op);
  return flags.includes(flag) || flags.includes("fast");
}

/** The attributes that make a result poison for some operands. */
export const poisonFlags: readonly AttributeName[] = [
  "overflowFlags",
  "isExact",
  "noWrapFlags",
  "lanebook.disjoint",
  "lanebook.nneg",
  "lanebook.samesign",
];

export function dropPoisonFlags(op: Operation): void {
  for (const name of poisonFlags) op.attributes.delete(name);
}

export function constantOf(value: Value): Attribute | undefined {
  return value.op?.name === "arith.constant" ? value.op.attributes.get("value") : undefined;
}

/** The number that a scalar constant holds, or that every lane of a vector constant holds. */
export function constantLane(value: Value): NumberAttr | undefined {
  const constant = constantOf(value);
  if (constant?.kind === "dense") return constant.elements.length === 1 ? constant.elements[0] : undefined;
  return constant?.kind === "integer" || constant?.kind === "float" ? constant : undefined;
}

/** In two's complement range; a splat counts too. */
export function constantInteger(value: Value): bigint | undefined {
  const lane = constantLane(value);
  return lane?.kind === "integer" ? lane.value : undefined;
}

/** In `rawConstantIndices`, this entry says that an operand gives the index. */
export const DYNAMIC_GEP_INDEX = -(2n ** 31n);

/** The bits of `noWrapFlags`. `inbounds` includes `nusw`. */
export const gepFlags = { inbounds: 3, nusw: 2, nuw: 4 } as const;

export interface GepParts {
  readonly base: Value;
  readonly element: Type;
  /** A struct field is always a number. Values are sign-extended or truncated to the pointer's width. */
  readonly indices: readonly (Value | number)[];
  readonly inbounds: boolean;
}

export function gepParts(op: Operation): GepParts {
  const [base, ...dynamic] = op.operands;
  const indices = op
    .integers("rawConstantIndices")
    .map((raw) => (raw === DYNAMIC_GEP_INDEX ? (dynamic.shift() as Value) : Number(raw)));
  const element = op.required("elem_type", "type").type;
  const inbounds = ((op.integer("noWrapFlags") ?? 0) & gepFlags.inbounds) === gepFlags.inbounds;
  return { base, element, indices, inbounds };
}

export interface ForParts {
  readonly lower: Value;
  readonly upper: Value;
  readonly step: Value;
  readonly isUnsigned: boolean;
  readonly body: Block;
  readonly inductionVariable: Value;
  readonly inits: readonly Value[];
  readonly iterArgs: readonly Value[];
  readonly yields: readonly Value[];
}

export function forParts(loop: Operation): ForParts {
  const [lower, upper, step, ...inits] = loop.operands;
  const { body } = loop;
  const [inductionVariable, ...iterArgs] = body.args;
  const isUnsigned = loop.attributes.has("unsignedCmp");
  return { lower, upper, step, isUnsigned, body, inductionVariable, inits, iterArgs, yields: body.terminator.operands };
}

/** `arith` has the first and `llvm` the second. An op with neither, such as a select, keeps LLVM's flags in the third. */
export const fastMathAttributes: readonly AttributeName[] = ["fastmath", "fastmathFlags", "lanebook.fastmath"];

export function fastMathFlagsOf(op: Operation): string[] {
  return fastMathAttributes.flatMap((name) => op.cases(name));
}

/** The cases of `#vector.kind`. */
export type CombiningKind = "add" | "mul" | "and" | "or" | "xor" | `${"min" | "max"}${"ui" | "si" | "numf" | "imumf"}`;

export function keepFastMathFlags(op: Operation, allowed: readonly string[]): void {
  for (const name of fastMathAttributes) {
    const flags = op.attribute(name, "enum");
    const cases = allowed.filter((flag) => flags?.cases.includes(flag) || flags?.cases.includes("fast"));
    if (flags) op.attributes.set(name, { ...flags, cases });
  }
}

/** Whether the op adds a product, and a machine may leave that product unrounded. */
export function mayFuse(op: Operation): boolean {
  const isProduct = ({ op: maker }: Value): boolean =>
    maker?.name === "arith.mulf" && hasFastMathFlag(maker, "contract");
  const addsProduct =
    op.name === "llvm.intr.fmuladd" || (op.is("arith.addf", "arith.subf") && op.operands.some(isProduct));
  return addsProduct && hasFastMathFlag(op, "contract");
}

/** A sum or product of a vector's floats, whose order each backend may choose. */
export function mayReorder(op: Operation): boolean {
  const isSumOrProduct =
    /^llvm\.intr\.vector\.reduce\.f(?:add|mul)$/.test(op.name) ||
    (op.is("vector.reduction") && op.cases("kind").some((kind) => kind === "add" || kind === "mul"));
  return isSumOrProduct && hasFastMathFlag(op, "reassoc");
}
