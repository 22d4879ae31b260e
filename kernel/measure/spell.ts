/** Values as a table or a message shows them. */
import type { ArrayValue, HostValue } from "../../src/backends/program.js";
import { elementCount, isArrayValue, readElements } from "../../src/backends/runtime/arrays.js";
import { spellType } from "../../src/dialects/syntax/index.js";
import type { Scalar } from "../../src/ir/definition.js";
import { roundFloat } from "../../src/ir/floats.js";
import { laneType, type Type } from "../../src/ir/types.js";

const MOST_ELEMENTS_SHOWN = 12;

/** An `i1` and an unsigned integer are held in two's complement range, like any other. */
export function numericValue(value: Scalar, type: Type): Scalar {
  const isUnsigned = type.kind === "integer" && (type.signedness === "unsigned" || type.width === 1);
  return isUnsigned && typeof value === "bigint" ? BigInt.asUintN(type.width, value) : value;
}

/** A float gets the fewest digits that tell it from its neighbours in its own type. */
export function spellScalar(value: Scalar, type: Type): string {
  if (typeof value === "bigint" || type.kind !== "float") return String(numericValue(value, type));
  if (Object.is(value, -0)) return "-0";
  for (let digits = 1; digits < 17; digits++) {
    const shorter = Number(value.toPrecision(digits));
    if (roundFloat(shorter, type) === value) return String(shorter);
  }
  return String(value);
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
