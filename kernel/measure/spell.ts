/** Values as a table or a message shows them. */

import { numericValue, spellElementType, spellNumber as spellScalar } from "../../src/check/describe.js";
import type { Scalar } from "../../src/ir/definition.js";
import { laneType, type Type } from "../../src/ir/types.js";
import { elementCount, isArrayValue, readElements } from "../../src/runtime/arrays.js";
import type { ArrayValue, HostValue } from "../../src/runtime/program.js";

const MOST_ELEMENTS_SHOWN = 12;

export { numericValue, spellScalar };

export function spellArrayType({ element, shape }: ArrayValue): string {
  return `${spellElementType(element)}[${shape.join(", ")}]`;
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
