/** The two ways to spell an affine map with its operands: `#map(%i)[%n]`, and `[%i + symbol(%n)]`. */

import type { AffineExpr, AffineMap } from "../../ir/affine.js";
import type { Attribute } from "../../ir/attributes.js";
import { counted, fail, required } from "../../ir/diagnostics.js";
import type { AttributeName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import type { AffineInputs, OpParser, OpPrinter, ValueName } from "../../ir/syntax.js";
import { opError } from "../../ir/verifier.js";
import { attributeOfKind, type Piece, parseSeparated, printValues, spellAttribute } from "./index.js";
import { parseNames, printList } from "./regions.js";
import { spellAffineExpr } from "./spell-affine.js";

export const mapAttribute = attributeOfKind("affineMap", "an affine map");

type Inputs = Pick<AffineMap, "dims" | "symbols">;

export interface Applied {
  readonly attribute: Attribute;
  readonly names: ValueName[];
}

export function mapOf(op: Operation, name: AttributeName = "map"): AffineMap {
  return op.required(name, "affineMap").map;
}

export function inputCount({ dims, symbols }: Inputs): number {
  return dims + symbols;
}

function inputsOf(attribute: Attribute | undefined): Inputs | undefined {
  return attribute?.kind === "affineMap" ? attribute.map : attribute?.kind === "integerSet" ? attribute.set : undefined;
}

export function verifyInputs(op: Operation, name: AttributeName, operands: readonly Value[]): void {
  const count = inputCount(required(inputsOf(op.attributes.get(name)), "affine map or set"));
  if (count !== operands.length)
    opError(op, `needs ${counted(count, "operand")} for '${name}', but has ${operands.length}`);
}

/** A map or set, then `(dimensions)[symbols]`. */
export function parseApplied(parser: OpParser, attribute = parser.attribute()): Applied {
  const { location } = parser;
  const expected = inputsOf(attribute) ?? fail(location, "expected an affine map or set before this");
  const dims = parseNames(parser);
  const symbols = parser.at("[") ? parseNames(parser, "[", "]") : [];
  if (dims.length !== expected.dims || symbols.length !== expected.symbols) {
    fail(location, `expected ${counted(expected.dims, "dimension")} and ${counted(expected.symbols, "symbol")}`);
  }
  return { attribute, names: [...dims, ...symbols] };
}

export function printApplied(op: Operation, name: AttributeName, inputs: readonly Value[], printer: OpPrinter): string {
  const attribute = required(op.attributes.get(name), name);
  const { dims, symbols } = required(inputsOf(attribute), "affine map or set");
  const symbolList = symbols > 0 ? `[${printValues(inputs.slice(dims), printer)}]` : "";
  return spellAttribute(attribute) + printList(inputs.slice(0, dims), printer) + symbolList;
}

/** The map whose results `readResults` reads, with values for its inputs. */
export function parseInline(parser: OpParser, readResults: (readExpr: () => AffineExpr) => AffineExpr[]): Applied {
  const inputs: AffineInputs = { dim: [], symbol: [] };
  const results = readResults(() => parser.affineExpr(inputs));
  const map = { dims: inputs.dim.length, symbols: inputs.symbol.length, results };
  return { attribute: { kind: "affineMap", map }, names: [...inputs.dim, ...inputs.symbol] };
}

/** What stands between the square brackets. */
export function parseSubscripts(parser: OpParser): Applied {
  return parseInline(parser, (readExpr) => (parser.at("]") ? [] : parseSeparated(parser, readExpr)));
}

/** One text for each result. */
export function printInline({ dims, results }: AffineMap, operands: readonly Value[], printer: OpPrinter): string[] {
  const nameOf = (kind: "dim" | "symbol", position: number): string =>
    kind === "dim" ? printer.value(operands[position]) : `symbol(${printer.value(operands[dims + position])})`;
  return results.map((expr) => spellAffineExpr(expr, nameOf));
}

/** Inline syntax numbers the inputs in their order of first use, so it cannot spell any other order. */
export function canSpellInline(map: AffineMap, operands: readonly Value[]): boolean {
  const seen = { dim: 0, symbol: 0 };
  function isInOrder(expr: AffineExpr): boolean {
    if ("lhs" in expr) return isInOrder(expr.lhs) && isInOrder(expr.rhs);
    if (expr.kind === "constant") return true;
    if (expr.position === seen[expr.kind]) seen[expr.kind]++;
    return expr.position < seen[expr.kind];
  }
  const distinct = new Set(operands.slice(0, map.dims)).size + new Set(operands.slice(map.dims)).size;
  return map.results.every(isInOrder) && seen.dim + seen.symbol === operands.length && distinct === operands.length;
}

/** For a signature with the operands `inputs`. */
export function mapPiece(name: AttributeName, style: "applied" | "subscripts"): Piece {
  return {
    spells: [name],
    parse(parser, draft) {
      const { attribute, names } = style === "applied" ? parseApplied(parser) : parseSubscripts(parser);
      draft.attributes.set(name, attribute);
      draft.operands.inputs = names;
    },
    print: (op, printer, { inputs }) =>
      style === "applied"
        ? printApplied(op, name, inputs, printer)
        : printInline(mapOf(op, name), inputs, printer).join(", "),
  };
}
