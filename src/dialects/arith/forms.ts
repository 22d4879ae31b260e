/** The shape that arithmetic ops share, `%a, %b clause... {attributes} : types`, and how their types relate. */

import type { OpDefinition } from "../../ir/definition.js";
import type { Operation } from "../../ir/operation.js";
import { i1, i32, index, laneType, type Type, withLaneType } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import {
  type AttributeRule,
  anyFloat,
  declare,
  fastMathAttribute,
  flagsAttribute,
  integerOrIndex,
  keywordAttribute,
  lanesOf,
  maskOf,
  sameAs,
  signlessInteger,
  spellType,
  type TypeConstraint,
  type TypeRule,
  typeWhere,
  unitAttribute,
} from "../declaration/index.js";
import { roundingModes } from "./rounding.js";

export const integers = lanesOf(integerOrIndex);
export const fixedIntegers = lanesOf(signlessInteger);
export const floats = lanesOf(anyFloat);

/** An attribute with a spelling of its own. */
export interface Clause {
  readonly name: string;
  readonly rule: AttributeRule;
  readonly format: string;
}

const overflowFlags = flagsAttribute("arith.overflow", ["nsw", "nuw"]);

export const overflow: Clause = { name: "overflowFlags?", rule: overflowFlags, format: "{overflow$overflowFlags}" };
export const exact: Clause = { name: "isExact?", rule: unitAttribute, format: "{exact $isExact}" };
export const fastmath: Clause = { name: "fastmath?", rule: fastMathAttribute, format: "{fastmath$fastmath}" };
/** Of the float casts, where MLIR tells `none` from no attribute. */
export const optionalFastmath: Clause = { ...fastmath, rule: { ...fastMathAttribute, isDefault: undefined } };
export const rounding: Clause = {
  name: "roundingmode?",
  rule: keywordAttribute(roundingModes, { type: i32 }),
  format: "{$roundingmode}",
};

export function predicateClause(predicates: readonly string[]): Clause {
  return { name: "predicate", rule: keywordAttribute(predicates), format: "$predicate," };
}

type Rules = Readonly<Record<string, TypeRule>>;

export interface Typing {
  readonly operands: Rules;
  readonly results: Rules;
  /** What follows the attributes. */
  readonly format: string;
  verify?(op: Operation): void;
}

const operandNames = ["lhs", "rhs", "third"];

function operandsOf(count: number, first: TypeRule, others: TypeRule): Rules {
  return Object.fromEntries(operandNames.slice(0, count).map((name, position) => [name, position ? others : first]));
}

/** `: T`, the type of all operands, from which the results follow. */
export function sameOperands(count: number, kind: TypeConstraint, results: Rules = { result: sameAs("lhs") }): Typing {
  return { operands: operandsOf(count, kind, sameAs("lhs")), results, format: ": type($lhs)" };
}

export function predicateOf(count: number, kind: TypeConstraint): Typing {
  return sameOperands(count, kind, { result: maskOf("lhs") });
}

/** No types are written: the operands are scalar indices. */
export function onIndices(count: number, result: Type = index): Typing {
  return { operands: operandsOf(count, index, index), results: { result }, format: "" };
}

function laneOrElement(type: Type): Type {
  return type.kind === "memref" ? type.element : laneType(type);
}

/** The casts that keep the bits also take a memref. */
export function orMemRefOf(kind: TypeConstraint): TypeConstraint {
  return typeWhere(kind.description, (type) => kind.accepts(type.kind === "memref" ? type.element : type));
}

function expectSameShape(op: Operation): void {
  const shapeOf = (type: Type) => (type.kind === "memref" ? type.shape.join() : withLaneType(type, i1));
  const [first, ...others] = op.operandsAndResults.map(({ type }) => type);
  const other = others.find((type) => shapeOf(type) !== shapeOf(first));
  if (other) opError(op, `requires one shape, but has ${spellType(first)} and ${spellType(other)}`);
}

/** `: T to U`. `faultIn` says what is wrong with a pair of lane types. */
export function conversion(
  from: TypeConstraint,
  to: TypeConstraint,
  faultIn?: (from: Type, to: Type) => string | false,
): Typing {
  return {
    operands: { lhs: from },
    results: { result: to },
    format: ": type($lhs) to type($result)",
    verify(op) {
      expectSameShape(op);
      const fault = faultIn?.(laneOrElement(op.operands[0].type), laneOrElement(op.result.type));
      if (fault) opError(op, fault);
    },
  };
}

/** `: T, U` for two operands of one shape, then `to V` if the result is not a `T`. */
export function twoTypes(lhs: TypeConstraint, rhs: TypeConstraint, result?: TypeConstraint): Typing {
  return {
    operands: { lhs, rhs },
    results: { result: result ?? sameAs("lhs") },
    format: `: type($lhs), type($rhs)${result ? " to type($result)" : ""}`,
    verify: expectSameShape,
  };
}

export type Form = Pick<OpDefinition, "syntax" | "verify" | "typing">;

interface Spelling {
  readonly leading?: Clause;
  readonly clauses?: readonly Clause[];
  /** By default, a list with commas. */
  readonly operands?: string;
}

const listOf = ({ operands }: Typing): string =>
  Object.keys(operands)
    .map((name) => `$${name}`)
    .join(", ");

export function form(typing: Typing, { leading, clauses = [], operands = listOf(typing) }: Spelling = {}): Form {
  const pieces = [leading?.format, operands, ...clauses.map((clause) => clause.format), "attr-dict", typing.format];
  const attributes = [...(leading ? [leading] : []), ...clauses].map(({ name, rule }) => [name, rule]);
  const format = pieces.filter(Boolean).join(" ").replace(" (", "(");
  return { ...declare({ ...typing, attributes: Object.fromEntries(attributes), format }), typing };
}

/** `(%a, %b) {attributes} : (T, T) -> T`, the way LLVM's intrinsics are written. */
export function callForm(typing: Typing): Form {
  return form({ ...typing, format: ": functional-type" }, { operands: `(${listOf(typing)})` });
}
