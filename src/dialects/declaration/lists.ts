/** The lists of values and types that many ops share. */

import { counted, fail } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";
import { type Jump, type Successor, typesOf, type Value } from "../../ir/operation.js";
import type { OpParser, OpPrinter, ValueName } from "../../ir/syntax.js";
import type { Type } from "../../ir/types.js";
import { spellTypes } from "./spell.js";

/** One or more items, separated by commas. */
export function parseSeparated<T>(parser: OpParser, item: () => T): T[] {
  const items = [item()];
  while (parser.accept(",")) items.push(item());
  return items;
}

/** `%a, %b`, or nothing. */
export function parseValueNames(parser: OpParser): ValueName[] {
  return parser.atValue() ? parseSeparated(parser, () => parser.valueName()) : [];
}

/** `[1, 2]` */
export const parseIntegers = (parser: OpParser): bigint[] => parser.list("[", "]", () => parser.integer());

export function parseTypes(parser: OpParser): Type[] {
  return parseSeparated(parser, () => parser.type());
}

export function resolveAll(
  parser: OpParser,
  names: readonly ValueName[],
  types: readonly Type[],
  location: Location = names[0]?.location ?? parser.location,
): Value[] {
  if (names.length !== types.length) {
    fail(location, `found ${counted(names.length, "operand")} but ${counted(types.length, "type")}`);
  }
  return names.map((name, position) => parser.resolve(name, types[position]));
}

/** `%a, %b : i32, f32`, or nothing. */
export function parseTypedValues(parser: OpParser): Value[] {
  const names = parseValueNames(parser);
  if (names.length === 0) return [];
  parser.expect(":");
  return resolveAll(parser, names, parseTypes(parser));
}

export function printValues(values: readonly Value[], printer: OpPrinter): string {
  return values.map((value) => printer.value(value)).join(", ");
}

export function printTypedValues(values: readonly Value[], printer: OpPrinter): string {
  return values.length === 0 ? "" : `${printValues(values, printer)} : ${spellTypes(typesOf(values))}`;
}

/** `^bb1`, or `^bb1(%a : i32)`. */
export function parseJump(parser: OpParser): Jump {
  const block = parser.successor();
  if (!parser.accept("(")) return { block };
  const args = parseTypedValues(parser);
  parser.expect(")");
  return { block, args };
}

export function printJump({ block, args }: Successor, printer: OpPrinter): string {
  return printer.block(block) + (args.length > 0 ? `(${printTypedValues(args, printer)})` : "");
}
