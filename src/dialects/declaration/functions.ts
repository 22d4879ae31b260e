/** The syntax and the checks that `func.func` and `llvm.func` share. */

import { type Attribute, arrayAttr, dictionaryAttr, entriesOf } from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import { type AttributeName, rowsOf } from "../../ir/names.js";
import { type Operation, Region, typesOf } from "../../ir/operation.js";
import { hasBody, signatureOf } from "../../ir/symbols.js";
import type { OpParser, OpPrinter, ValueName } from "../../ir/syntax.js";
import { isVariadic, type Type } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { expectTypes } from "./signature.js";
import { spellDictionary, spellType } from "./spell.js";

interface Slot {
  readonly name?: ValueName;
  readonly type: Type;
  readonly attributes: Record<string, Attribute>;
}

export interface FunctionSignature {
  readonly inputs: Type[];
  readonly results: Type[];
  readonly variadic: boolean;
  /** Of the arguments that have one. */
  readonly names: ValueName[];
  readonly attributes: { arg_attrs?: Attribute; res_attrs?: Attribute };
}

function parseSlot(parser: OpParser, mayBeNamed: boolean): Slot {
  const name = mayBeNamed && parser.atValue() ? parser.valueName() : undefined;
  if (name) parser.expect(":");
  const slot = { name, type: parser.type(), attributes: parser.attributeDictionary() };
  parser.skipLocation();
  return slot;
}

function slotAttributes(slots: readonly Slot[]): Attribute | undefined {
  const lists = slots.map((slot) => Object.entries(slot.attributes));
  return lists.some((entries) => entries.length > 0) ? arrayAttr(lists.map(dictionaryAttr)) : undefined;
}

function parseResults(parser: OpParser): Slot[] {
  if (!parser.accept("->")) return [];
  if (parser.at("(")) return parser.list("(", ")", () => parseSlot(parser, false));
  return [{ type: parser.type(), attributes: {} }];
}

/** `(%a: i32 {attrs}, ...) -> (i32 {attrs})` */
export function parseFunctionSignature(parser: OpParser, { allowVariadic = false } = {}): FunctionSignature {
  let variadic = false;
  function parseArgument(): Slot[] {
    if (variadic) fail(parser.location, "no argument may follow '...'");
    variadic = allowVariadic && parser.accept("...");
    return variadic ? [] : [parseSlot(parser, true)];
  }
  const args = parser.list("(", ")", parseArgument).flat();
  const results = parseResults(parser);
  return {
    inputs: typesOf(args),
    results: typesOf(results),
    variadic,
    names: args.flatMap((slot) => slot.name ?? []),
    attributes: { arg_attrs: slotAttributes(args), res_attrs: slotAttributes(results) },
  };
}

/** A declaration has an empty region. */
export function parseFunctionBody(parser: OpParser, { inputs, names }: FunctionSignature): Region {
  if (!parser.at("{")) return new Region();
  const { location } = parser;
  if (names.length > 0 && names.length < inputs.length) fail(location, "either all arguments have a name, or none");
  const body = parser.region(names.map((name, position) => ({ name, type: inputs[position] })));
  return body.blocks.length > 0 ? body : fail(location, "a function's body cannot be empty");
}

function printSlot(fn: Operation, list: AttributeName, type: Type, position: number): string {
  const entries = entriesOf(fn.elements(list)[position]);
  return spellType(type) + (entries.size > 0 ? ` ${spellDictionary(entries)}` : "");
}

/** It spells `function_type`, `arg_attrs` and `res_attrs`. */
export function printFunctionSignature(fn: Operation, printer: OpPrinter): string {
  const signature = signatureOf(fn);
  const args = signature.inputs.map((type, position) => {
    const name = hasBody(fn) ? `${printer.value(fn.body.args[position])}: ` : "";
    return name + printSlot(fn, "arg_attrs", type, position);
  });
  if (isVariadic(signature)) args.push("...");
  const [first] = signature.results;
  const results = signature.results.map((type, position) => printSlot(fn, "res_attrs", type, position)).join(", ");
  const isBare = first && first.kind !== "function" && results === spellType(first);
  return `(${args.join(", ")})${first ? ` -> ${isBare ? results : `(${results})`}` : ""}`;
}

export function printFunctionBody(fn: Operation, printer: OpPrinter): string {
  return hasBody(fn) ? ` ${printer.region(fn.regions[0], { entryArguments: false })}` : "";
}

/** The function must be known to have one region and a function type. */
export function verifyFunction(fn: Operation): void {
  const { inputs, results } = signatureOf(fn);
  for (const [name, { length }] of rowsOf({ arg_attrs: inputs, res_attrs: results })) {
    if (!fn.attributes.has(name)) continue;
    const lists = fn.attribute(name, "array")?.elements;
    if (lists?.length !== length || lists.some((list) => list.kind !== "dictionary")) {
      opError(fn, `attribute '${name}' must be an array of ${length} dictionaries`);
    }
  }
  if (hasBody(fn)) expectTypes(fn, "the entry block's arguments", fn.body.args, inputs);
}

/** `attributes {...}`, or nothing. */
export function parseKeywordDictionary(parser: OpParser): Record<string, Attribute> {
  if (!parser.accept("attributes")) return {};
  if (!parser.at("{")) parser.expect("{");
  return parser.attributeDictionary();
}

export function printKeywordDictionary(op: Operation, printer: OpPrinter, elided: AttributeName[] = []): string {
  const dictionary = printer.attributeDictionary(op, elided);
  return dictionary && ` attributes${dictionary}`;
}
