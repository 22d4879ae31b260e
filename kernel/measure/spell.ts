/** Values as a table or a message shows them. */
import type { ArrayValue, HostValue } from "../../src/backends/program.js";
import { elementCount, isArrayValue, readElements } from "../../src/backends/runtime/arrays.js";
import { spellNumber } from "../../src/check/describe.js";
import { spellType } from "../../src/dialects/syntax/index.js";
import type { Scalar } from "../../src/ir/definition.js";
import { laneType, type Type } from "../../src/ir/types.js";

const MOST_ELEMENTS_SHOWN = 12;

/** An `i1` and an unsigned integer are held in two's complement range, like any other. */
export function numericValue(value: Scalar, type: Type): Scalar {
  const isUnsigned = type.kind === "integer" && (type.signedness === "unsigned" || type.width === 1);
  return isUnsigned && typeof value === "bigint" ? BigInt.asUintN(type.width, value) : value;
}

export function spellScalar(value: Scalar, type: Type): string {
  return spellNumber(numericValue(value, type), type);
}

export function spellArrayType({ element, shape }: ArrayValue): string {
  return `${spellType(element).replace(/^ui/, "u")}[${shape.join(", ")}]`;
}

/** The scalars of a result, with their type. */
export function scalarsOf(value: HostValue, type: Type): { scalars: readonly Scalar[]; lane: Type } {
  if (isArrayValue(value)) return { scalars: readElements(value), lane: laneType(value.element) };
  return { scalars: typeof value === "object" ? value : [value], lane: laneType(type) };
}

function beginning({ buffer, byteOffset, element, shape }: ArrayValue): ArrayValue {
  return { buffer, byteOffset, element, shape: [Math.min(elementCount(shape), MOST_ELEMENTS_SHOWN + 1)] };
}

export function spellValue(value: HostValue, type: Type): string {
  if (typeof value !== "object") return spellScalar(value, type);
  const { scalars, lane } = scalarsOf(isArrayValue(value) ? beginning(value) : value, type);
  const shown = scalars.slice(0, MOST_ELEMENTS_SHOWN).map((scalar) => spellScalar(scalar, lane));
  return `[${shown.join(", ")}${scalars.length > shown.length ? ", ..." : ""}]`;
}
