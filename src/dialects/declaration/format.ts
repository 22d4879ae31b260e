/**
 * A format gives an op's custom syntax as it is printed, spaces included:
 *
 *   "$memref[$indices] {align $alignment} attr-dict : type($memref)"
 *
 * - `$name` is an operand or attribute of the signature, and `type($name)` the types of an operand or result.
 * - `functional-type` is `(operand types) -> result types`, and `attr-dict` holds the attributes not spelled elsewhere.
 * - `successor(0)` is a block with its arguments, and `custom(name)` is a hand-written piece.
 * - `{...}` is optional. Its first piece decides whether it is read, and its first variable whether it is printed.
 * - Anything else is a keyword or punctuation. A type that the format leaves out must follow from the signature.
 */

import { type Attribute, segmentSizes } from "../../ir/attributes.js";
import { fail, required } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";
import { type AttributeName, rowsOf } from "../../ir/names.js";
import { type Jump, type Operation, type OpState, type Region, typesOf } from "../../ir/operation.js";
import type { OpParser, OpPrinter, OpSyntax, ValueName } from "../../ir/syntax.js";
import type { Type } from "../../ir/types.js";
import type { AttributeRule } from "./attribute-rules.js";
import { parseJump, parseTypes, parseValueNames, printJump, printValues, resolveAll } from "./lists.js";
import { type Entry, type Groups, SEGMENT_SIZES, type Signature } from "./signature.js";
import { spellSignature, spellTypes } from "./spell.js";
import type { KnownTypes, TypeRule } from "./type-rules.js";

/** What has been read of an op so far. */
export interface Draft {
  readonly operands: Record<string, readonly ValueName[] | undefined>;
  readonly types: Record<string, readonly Type[] | undefined>;
  readonly attributes: Map<AttributeName, Attribute>;
  readonly regions: Region[];
  readonly successors: Jump[];
}

export interface Piece {
  parse(parser: OpParser, draft: Draft): void;
  print(op: Operation, printer: OpPrinter, groups: Groups): string;
  /** The attributes that this piece spells, which `attr-dict` then leaves out. */
  readonly spells?: readonly AttributeName[];
  isNext?(parser: OpParser): boolean;
  isPresent?(op: Operation, groups: Groups): boolean;
}

function literalPiece(token: string): Piece {
  return { parse: (parser) => parser.expect(token), print: () => token, isNext: (parser) => parser.at(token) };
}

function operandPiece({ name, arity }: Entry<TypeRule>): Piece {
  return {
    parse(parser, draft) {
      if (arity === "many") draft.operands[name] = parseValueNames(parser);
      else if (arity === "one" || parser.atValue()) draft.operands[name] = [parser.valueName()];
    },
    print: (_, printer, groups) => printValues(groups[name], printer),
    isNext: (parser) => parser.atValue(),
    isPresent: (_, groups) => groups[name].length > 0,
  };
}

function attributePiece({ name, rule }: Entry<AttributeRule, AttributeName>): Piece {
  return {
    spells: [name],
    parse: (parser, draft) => void draft.attributes.set(name, rule.parse ? rule.parse(parser) : parser.attribute()),
    print(op, printer) {
      const attribute = op.attributes.get(name);
      if (!attribute) return "";
      return rule.print ? rule.print(attribute) : printer.attribute(attribute);
    },
    isNext: rule.isNext,
    isPresent(op) {
      const attribute = op.attributes.get(name);
      return attribute !== undefined && !rule.isDefault?.(attribute);
    },
  };
}

function typePiece({ name, arity }: Entry<TypeRule>): Piece {
  return {
    parse(parser, draft) {
      if (draft.operands[name]?.length === 0) return;
      draft.types[name] = arity === "many" ? parseTypes(parser) : [parser.type()];
    },
    print: (_, __, groups) => spellTypes(typesOf(groups[name])),
    isPresent: (_, groups) => groups[name].length > 0,
  };
}

function functionalTypePiece({ operands, results }: Signature): Piece {
  return {
    parse(parser, draft) {
      const { location } = parser;
      const inputs = parser.list("(", ")", () => parser.type());
      parser.expect("->");
      const outputs = parser.resultTypes();
      for (const { name } of operands) draft.types[name] = inputs.splice(0, draft.operands[name]?.length ?? 0);
      for (const { name, arity } of results) draft.types[name] = outputs.splice(0, arity === "many" ? Infinity : 1);
      if (inputs.length + outputs.length > 0) fail(location, "this lists more types than the op has values");
    },
    print: (op) => spellSignature(typesOf(op.operands), typesOf(op.results)),
  };
}

function successorPiece(position: number): Piece {
  return {
    parse: (parser, draft) => void draft.successors.push(parseJump(parser)),
    print: (op, printer) => printJump(op.successors[position], printer),
  };
}

function dictionaryPiece(elided: readonly AttributeName[]): Piece {
  return {
    parse(parser, draft) {
      for (const [name, value] of rowsOf(parser.attributeDictionary())) draft.attributes.set(name, value);
    },
    print: (op, printer) => printer.attributeDictionary(op, elided).trimStart(),
  };
}

interface Placed {
  readonly piece: Piece;
  /** What stands in front of the piece when it prints anything. */
  readonly space: string;
}

function sequence(parts: readonly Placed[]): Piece {
  return {
    parse(parser, draft) {
      for (const { piece } of parts) piece.parse(parser, draft);
    },
    print(op, printer, groups) {
      let text = "";
      for (const { piece, space } of parts) {
        const printed = piece.print(op, printer, groups);
        if (printed) text += space + printed;
      }
      return text;
    },
  };
}

function optionalPiece(parts: readonly Placed[]): Piece {
  const all = sequence(parts);
  const isNext = required(parts[0].piece.isNext, "way to tell that an optional group comes next");
  const isPresent = required(parts.find(({ piece }) => piece.isPresent)?.piece.isPresent, "variable in a group");
  return {
    parse: (parser, draft) => (isNext(parser) ? all.parse(parser, draft) : undefined),
    print: (op, printer, groups) => (isPresent(op, groups) ? all.print(op, printer, groups) : ""),
  };
}

function compile(format: string, signature: Signature, custom: Readonly<Record<string, Piece>>): Piece {
  const elided: AttributeName[] = signature.isSegmented ? [SEGMENT_SIZES] : [];
  const find = <Rule, Name>(entries: readonly Entry<Rule, Name>[], name: string): Entry<Rule, Name> | undefined =>
    entries.find((entry) => entry.name === name);

  function pieceFor(token: string): Piece {
    const [, directive, name] = /^(type|custom|successor|)\(?\$?(\w*)\)?$/.exec(token) ?? [];
    const what = `${token} in "${format}"`;
    if (token.startsWith("{")) return optionalPiece(place(token.slice(1, -1)));
    if (token === "attr-dict") return dictionaryPiece(elided);
    if (token === "functional-type") return functionalTypePiece(signature);
    if (token.startsWith("$")) {
      const operand = find(signature.operands, name);
      return operand ? operandPiece(operand) : attributePiece(required(find(signature.attributes, name), what));
    }
    if (!directive || !token.endsWith(")")) return literalPiece(token);
    if (directive === "type") return typePiece(required(find(signature.values, name), what));
    return directive === "successor" ? successorPiece(Number(name)) : required(custom[name], what);
  }

  function place(text: string): Placed[] {
    const tokens = /( ?)(\{[^}]*\}|(?:type|custom|successor)\(\$?\w+\)|attr-dict|functional-type|\$?\w+|->|\S)/g;
    return Array.from(text.matchAll(tokens), ([, space, token]) => {
      const piece = pieceFor(token);
      elided.push(...(piece.spells ?? []));
      return { piece, space };
    });
  }

  return sequence(place(/^\{?\(/.test(format) ? format : ` ${format}`));
}

/** Fills in the types that the text leaves out. One may follow from another, so this repeats until none is new. */
function inferTypes(signature: Signature, draft: Draft, location: Location): void {
  const known: KnownTypes = { types: (name) => draft.types[name], attribute: (name) => draft.attributes.get(name) };
  const countOf = (entry: Entry<TypeRule>): number =>
    entry.arity === "one" ? 1 : (draft.operands[entry.name]?.length ?? 0);

  function stayUnknown(entry: Entry<TypeRule>): boolean {
    const { name, rule } = entry;
    if (draft.types[name]) return false;
    const type = "derive" in rule ? rule.derive(known) : "kind" in rule ? rule : undefined;
    if (type) draft.types[name] = "kind" in type ? new Array(countOf(entry)).fill(type) : type;
    return !type;
  }

  let pending = signature.values;
  for (let before = Infinity; pending.length > 0 && pending.length < before; ) {
    before = pending.length;
    pending = pending.filter(stayUnknown);
  }
  const unknown = pending.find((entry) => countOf(entry) > 0);
  if (!unknown) return;
  for (const { name, rule } of signature.values) {
    const wrong = "accepts" in rule && draft.types[name]?.find((type) => !rule.accepts(type));
    if (wrong) fail(location, `'${name}' must be ${rule.description}, but has type ${spellTypes([wrong])}`);
  }
  fail(location, `the type of '${unknown.name}' does not follow from what is written here`);
}

function finish(signature: Signature, draft: Draft, parser: OpParser, location: Location): OpState {
  inferTypes(signature, draft, location);
  const { attributes, regions, successors } = draft;
  const groups = signature.operands.map(({ name }) => {
    const names = draft.operands[name] ?? [];
    return resolveAll(parser, names, draft.types[name] ?? [], names[0]?.location ?? location);
  });
  if (signature.isSegmented) attributes.set(SEGMENT_SIZES, segmentSizes(groups));
  const resultTypes = signature.results.flatMap(({ name }) => draft.types[name] ?? []);
  return { operands: groups.flat(), resultTypes, attributes, regions, successors };
}

export function formatSyntax(format: string, signature: Signature, custom: Readonly<Record<string, Piece>>): OpSyntax {
  const whole = compile(format, signature, custom);
  return {
    parse(parser) {
      const { location } = parser;
      const draft: Draft = { operands: {}, types: {}, attributes: new Map(), regions: [], successors: [] };
      whole.parse(parser, draft);
      return finish(signature, draft, parser, location);
    },
    print: (op, printer) => whole.print(op, printer, signature.groups(op)),
  };
}
