/** Lists such as `[%i, 4]`: an `array<i64>` holds the constants, with `DYNAMIC_ENTRY` where an operand stands. */

import { type Attribute, DYNAMIC_ENTRY, integersAttr } from "../../ir/attributes.js";
import { counted } from "../../ir/diagnostics.js";
import type { AttributeName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import type { OpParser, OpPrinter, ValueName } from "../../ir/syntax.js";
import { opError } from "../../ir/verifier.js";
import { type Piece, parseSeparated } from "./index.js";

export interface Mixed {
  readonly statics: Attribute;
  readonly names: readonly ValueName[];
}

/** What stands between the brackets. */
export function parseMixed(parser: OpParser): Mixed {
  const names: ValueName[] = [];
  function parseEntry(): bigint {
    if (!parser.atValue()) return parser.integer();
    names.push(parser.valueName());
    return DYNAMIC_ENTRY;
  }
  const entries = parser.at("]") || parser.at(")") ? [] : parseSeparated(parser, parseEntry);
  return { statics: integersAttr(entries), names };
}

export function mixedEntries(op: Operation, attribute: AttributeName, values: readonly Value[]): (Value | bigint)[] {
  let taken = 0;
  return op.integers(attribute).map((entry) => (entry === DYNAMIC_ENTRY ? values[taken++] : entry));
}

export function printMixed(entries: readonly (Value | bigint)[], printer: OpPrinter): string {
  return entries.map((entry) => (typeof entry === "bigint" ? entry : printer.value(entry))).join(", ");
}

export function mixedPiece(attribute: AttributeName, operands: string): Piece {
  return {
    spells: [attribute],
    parse(parser, draft) {
      const { statics, names } = parseMixed(parser);
      draft.attributes.set(attribute, statics);
      draft.operands[operands] = names;
    },
    print: (op, printer, groups) => printMixed(mixedEntries(op, attribute, groups[operands]), printer),
  };
}

/** Returns the entries, with null for each that an operand gives. */
export function verifyMixed(
  op: Operation,
  attribute: AttributeName,
  values: readonly Value[],
  length?: number,
): (bigint | null)[] {
  const entries = op.integers(attribute).map((entry) => (entry === DYNAMIC_ENTRY ? null : entry));
  if (length !== undefined && entries.length !== length) {
    opError(op, `expects ${counted(length, "value")} in '${attribute}', but has ${entries.length}`);
  }
  const dynamic = entries.filter((entry) => entry === null).length;
  if (dynamic !== values.length)
    opError(op, `expects ${counted(dynamic, "operand")} for '${attribute}', but has ${values.length}`);
  return entries;
}
