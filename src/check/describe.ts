/** An input in words, in the notation of a cell's bindings where that can say it. */

import { unsignedType } from "../analysis/signedness.js";
import { spellType } from "../dialects/declaration/index.js";
import type { Scalar } from "../ir/definition.js";
import { roundFloat } from "../ir/floats.js";
import { elementOf, laneType, type Type } from "../ir/types.js";
import { elementCount, hostLayout, isArrayValue, readElements } from "../runtime/arrays.js";
import type { HostValue } from "../runtime/program.js";
import { type Area, type Cell, type Input, Reference } from "./input.js";

const MOST_SHOWN = 40;

/** An `i1` and an unsigned integer are held in two's complement range, like any other. */
export function numericValue(value: Scalar, type: Type): Scalar {
  const isUnsigned = type.kind === "integer" && (type.signedness === "unsigned" || type.width === 1);
  return isUnsigned && typeof value === "bigint" ? BigInt.asUintN(type.width, value) : value;
}

/** As a cell writes it. */
export const spellElementType = (type: Type): string => spellType(type).replace(/^ui/, "u");

/** A float gets the fewest digits that tell it from its neighbours in its own type. */
export function spellNumber(value: Scalar, type: Type): string {
  if (typeof value === "bigint" || type.kind !== "float") return String(numericValue(value, type));
  if (Object.is(value, -0)) return "-0";
  for (let digits = 1; digits < 17; digits++) {
    const shorter = Number(value.toPrecision(digits));
    if (roundFloat(shorter, type) === value) return String(shorter);
  }
  return String(value);
}

function spellList(items: readonly string[]): string {
  return `[${items.slice(0, MOST_SHOWN).join(", ")}${items.length > MOST_SHOWN ? ", ..." : ""}]`;
}

function spellValue(value: HostValue | Reference, type: Type): string {
  if (value instanceof Reference)
    return value.offset === 0 ? value.area.name : `${value.area.name} + ${value.offset} bytes`;
  if (typeof value !== "object") return spellNumber(value, type);
  const lanes = isArrayValue(value) ? readElements(value) : value;
  return spellList(lanes.map((lane) => spellNumber(lane, laneType(elementOf(type)))));
}

/** Cells of one type, from offset 0 on, are an array in which an element that is not read is `_`. */
function spellCells(cells: readonly Cell[]): string {
  const sorted = cells.toSorted((a, b) => a.offset - b.offset).slice(0, MOST_SHOWN + 1);
  const [{ type }] = sorted;
  const size = hostLayout.sizeOf(type);
  const length = sorted[sorted.length - 1].offset / size + 1;
  const isArray = sorted.every((cell) => cell.type === type && cell.offset >= 0 && cell.offset % size === 0);
  const spellCell = ({ offset, type, value }: Cell) =>
    `byte ${offset}: ${spellElementType(type)} ${spellValue(value, type)}`;
  if (!isArray || length > MOST_SHOWN + 2 * sorted.length) return spellList(sorted.map(spellCell));
  const elements = Array<string>(length).fill("_");
  for (const { offset, value } of sorted) elements[offset / size] = spellValue(value, type);
  return `${spellElementType(type)}[] ${spellList(elements)}`;
}

function spellArea({ cells, isUnsigned }: Area): string {
  if (cells.length === 0) return "an array that is not read";
  return spellCells(isUnsigned ? cells.map((cell) => ({ ...cell, type: unsignedType(cell.type) })) : cells);
}

/** One line for each parameter, and for each other area that is read. */
export function describeInput({ args, areas }: Input, names: readonly string[], types: readonly Type[]): string[] {
  const parameters = args.map((value, position) => {
    const name = names[position];
    if (!(value instanceof Reference)) return `${name} = ${spellValue(value, types[position])}`;
    const { shape } = value.array ?? {};
    const suffix = shape && elementCount(shape) !== value.area.cells.length ? `, of shape ${shape.join("x")}` : "";
    return `${name} = ${value.area.name === name ? spellArea(value.area) : spellValue(value, types[position])}${suffix}`;
  });
  const others = areas.filter(({ name, cells }) => !names.includes(name) && cells.length > 0).slice(0, MOST_SHOWN);
  return [...parameters, ...others.map((area) => `${area.name} = ${spellArea(area)}`)];
}
