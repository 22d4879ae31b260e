/** From LLVM's and C's names to the ops that stand for them. It is all read off the entries of the ops. */

import { allDefinitions, type OpDefinition, type Scalar } from "../../ir/definition.js";
import { required } from "../../ir/diagnostics.js";
import { laneType, laneWidth, type Type } from "../../ir/types.js";
import "../arith/casts.js";
import "../arith/floats.js";
import "../arith/integers.js";
import "../arith/values.js";
import "./value-ops.js";
import { floats } from "../arith/forms.js";

const definitions = allDefinitions();

type Names = readonly (string | false | undefined)[];

/** Of two ops with one name, the one in the `llvm` dialect takes all types that the instruction does. */
function byName(namesOf: (definition: OpDefinition) => Names): Map<string, OpDefinition> {
  const sorted = definitions.toSorted((a, b) => a.name.localeCompare(b.name));
  return new Map(sorted.flatMap((entry) => namesOf(entry).flatMap((name) => (name ? [[name, entry]] : []))));
}

export const operandCount = ({ typing }: OpDefinition): number => Object.keys(typing?.operands ?? {}).length;
export const takesFloats = ({ typing }: OpDefinition): boolean => typing?.operands.lhs === floats;

function isBinary(definition: OpDefinition): boolean {
  return operandCount(definition) === 2 && !definition.instruction?.endsWith("cmp");
}

export const binaryOps = byName((definition) => [isBinary(definition) && definition.instruction]);
export const castOps = byName((definition) => [definition.traits?.includes("cast") && definition.instruction]);
export const intrinsicOps = byName(({ intrinsic, synonyms = [] }) => [intrinsic, ...synonyms]);
export const libmOps = byName(({ libm, synonyms = [] }) => [libm, ...synonyms]);

export function reductionName({ reduction, instruction, intrinsic }: OpDefinition): string | undefined {
  return reduction && (reduction.intrinsic ?? instruction ?? intrinsic);
}

/** By what follows `llvm.vector.reduce.`. */
export const reducingOps = byName((definition) => [reductionName(definition)]);

/** The op behind a case of `#vector.kind`, on values of the type. */
export function combinerOf(kind: string, type: Type): OpDefinition {
  const isFloat = laneType(type).kind === "float";
  const matches = (definition: OpDefinition): boolean =>
    definition.reduction?.kind === kind && takesFloats(definition) === isFloat;
  return required(definitions.find(matches), `op for the reduction '${kind}'`);
}

/** The neutral operand of an op that has a reduction. */
export function identityOf({ reduction }: OpDefinition, type: Type): Scalar {
  return required(reduction, "reduction").identity(laneWidth(type));
}
