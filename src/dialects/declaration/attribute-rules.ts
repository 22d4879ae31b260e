/** What a signature may say about an attribute, and how a format spells it. */

import {
  type Attribute,
  type AttributeOf,
  arrayAttr,
  enumAttr,
  integerAttr,
  integersAttr,
  stringAttr,
  symbolAttr,
  textOf,
  typeAttr,
  unitAttr,
} from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import type { OpParser } from "../../ir/syntax.js";
import { type IndexType, type IntegerType, i1, i64 } from "../../ir/types.js";
import { parseIntegers } from "./lists.js";
import { spellSymbol, spellType } from "./spell.js";

/** Without `parse` and `print`, a format spells the attribute in full. */
export interface AttributeRule<Accepted extends Attribute = Attribute> {
  /** Completes "must be ...". */
  readonly description: string;
  accepts(attribute: Attribute): boolean;
  parse?(parser: OpParser): Attribute;
  print?(attribute: Accepted): string;
  /** Whether the attribute comes next. An optional group that starts with the attribute needs this. */
  isNext?(parser: OpParser): boolean;
  /** An optional group leaves out a default value. */
  isDefault?(attribute: Accepted): boolean;
}

export function attributeOfKind(kind: Attribute["kind"], description: string): AttributeRule {
  return { description, accepts: (attribute) => attribute.kind === kind };
}

export const anyAttribute: AttributeRule = { description: "an attribute", accepts: () => true };

/** It has no text of its own: `{exact $isExact}`. */
export const unitAttribute: AttributeRule = {
  ...attributeOfKind("unit", "a unit attribute"),
  parse: () => unitAttr,
  print: () => "",
};

export const boolAttribute: AttributeRule = {
  description: "true or false",
  accepts: (attribute) => attribute.kind === "integer" && attribute.type === i1,
};

export const stringAttribute: AttributeRule = {
  ...attributeOfKind("string", "a string"),
  parse: (parser) => ({ kind: "string", bytes: parser.string() }),
  isNext: (parser) => parser.atString(),
};

/** A string that a format spells as `@name`. */
export const symbolNameAttribute: AttributeRule<AttributeOf<"string">> = {
  ...attributeOfKind("string", "a string"),
  parse: (parser) => stringAttr(parser.symbol()),
  print: (attribute) => spellSymbol(textOf(attribute)),
  isNext: (parser) => parser.atSymbol(),
};

export const symbolAttribute: AttributeRule = {
  description: "a symbol",
  accepts: (attribute) => attribute.kind === "symbol" && !attribute.nested?.length,
  parse: (parser) => symbolAttr(parser.symbol()),
  isNext: (parser) => parser.atSymbol(),
};

export const typeAttribute: AttributeRule = {
  ...attributeOfKind("type", "a type"),
  parse: (parser) => typeAttr(parser.type()),
};

/** Spelled as a bare number. */
export function integerAttribute(type: IntegerType | IndexType = i64): AttributeRule<AttributeOf<"integer">> {
  return {
    description: `an integer of type ${spellType(type)}`,
    accepts: (attribute) => attribute.kind === "integer" && attribute.type === type,
    parse: (parser) => parser.attribute(type),
    print: ({ value }) => String(value),
  };
}

export const alignmentAttribute: AttributeRule = {
  description: "an i64 that is a power of two",
  accepts: (attribute) =>
    attribute.kind === "integer" && attribute.type === i64 && /^10*$/.test(attribute.value.toString(2)),
};

/** `array<i64: 1, 2>`, spelled `[1, 2]`. */
export function integersAttribute(element: IntegerType = i64): AttributeRule<AttributeOf<"denseArray">> {
  return {
    description: `an array<${spellType(element)}>`,
    accepts: (attribute) => attribute.kind === "denseArray" && attribute.element === element,
    parse: (parser) => integersAttr(parseIntegers(parser), element),
    print: ({ elements }) => `[${elements.map(({ value }) => value).join(", ")}]`,
  };
}

export function arrayAttribute(element: AttributeRule): AttributeRule {
  return {
    description: `an array in which each element is ${element.description}`,
    accepts: (attribute) => attribute.kind === "array" && attribute.elements.every(element.accepts),
    parse: (parser) => arrayAttr(parser.list("[", "]", () => parser.attribute())),
  };
}

/** One of the words, bare or in quotes. */
export function parseChoice(parser: OpParser, choices: readonly string[]): string {
  const { location } = parser;
  const word = parser.atString() ? parser.string() : parser.keyword();
  if (!choices.includes(word)) fail(location, `expected one of ${choices.join(", ")}, but found '${word}'`);
  return word;
}

/** An integer that is spelled as a word: a predicate. `words[n]` spells n. */
export function keywordAttribute(
  words: readonly string[],
  { type = i64, quoted = false }: { type?: IntegerType; quoted?: boolean } = {},
): AttributeRule<AttributeOf<"integer">> {
  return {
    description: `an ${spellType(type)} from 0 to ${words.length - 1}`,
    accepts: (attribute) => attribute.kind === "integer" && attribute.type === type && !!words[Number(attribute.value)],
    parse: (parser) => integerAttr(words.indexOf(parseChoice(parser, words)), type),
    print: ({ value }) => (quoted ? `"${words[Number(value)]}"` : words[Number(value)]),
    isNext: (parser) => words.some((word) => parser.at(word)),
  };
}

/** `#name<a,b>` with any number of the cases, spelled `<a,b>`. `none` is the default. */
export function flagsAttribute(name: string, cases: readonly string[]): AttributeRule<AttributeOf<"enum">> {
  return {
    description: `#${name}<...> of ${cases.join(", ")}`,
    accepts: (attribute) =>
      attribute.kind === "enum" && attribute.name === name && attribute.cases.every((word) => cases.includes(word)),
    parse(parser) {
      if (!parser.at("<")) return parser.attribute();
      const words = parser.list("<", ">", () => parseChoice(parser, ["none", ...cases]));
      const flags = words.filter((word) => word !== "none");
      return enumAttr(name, flags);
    },
    print: (attribute) => `<${attribute.cases.join(",") || "none"}>`,
    isDefault: (attribute) => attribute.cases.length === 0,
  };
}

/** `#name<a>` with exactly one of the cases, spelled `<a>`, or `a` when it is `bare`. */
export function enumAttribute(
  name: string,
  cases: readonly string[],
  { bare = false } = {},
): AttributeRule<AttributeOf<"enum">> {
  const flags = flagsAttribute(name, cases);
  const rule = {
    ...flags,
    accepts: (attribute: Attribute) =>
      attribute.kind === "enum" && attribute.cases.length === 1 && flags.accepts(attribute),
  };
  if (!bare) return rule;
  return {
    ...rule,
    parse: (parser) => enumAttr(name, [parseChoice(parser, cases)]),
    print: (attribute) => attribute.cases[0],
    isNext: (parser) => cases.some((word) => parser.at(word)),
  };
}

const fastMathFlags = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "fast"];
export const fastMathAttribute = flagsAttribute("arith.fastmath", fastMathFlags);
