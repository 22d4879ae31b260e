/** MLIR's custom syntax for `llvm.func` and `llvm.mlir.global`. */

import {
  type Attribute,
  arrayAttr,
  enumAttr,
  integerAttr,
  sameAttribute,
  stringAttr,
  typeAttr,
  unitAttr,
} from "../../ir/attributes.js";
import { type AttributeName, namesIn } from "../../ir/names.js";
import { type Operation, Region } from "../../ir/operation.js";
import { hasBody, symbolName } from "../../ir/symbols.js";
import type { OpParser, OpSyntax } from "../../ir/syntax.js";
import { arrayType, i8, llvmFunctionType, type Type } from "../../ir/types.js";
import {
  parseFunctionBody,
  parseFunctionSignature,
  parseKeywordDictionary,
  printFunctionBody,
  printFunctionSignature,
  printKeywordDictionary,
} from "../declaration/functions.js";
import { fillerOf, zeroConstant } from "./constants.js";
import { caseOf, linkageOf, linkages } from "./functions.js";
import { globalType } from "./globals.js";
import { acceptAny, callingConventions } from "./syntax.js";

/** The keyword at position i stands for the number i + 1. */
const numberedKeywords = { visibility_: ["hidden", "protected"], unnamed_addr: ["local_unnamed_addr", "unnamed_addr"] };

/** The keywords in front of a symbol's name, in any order. */
function parseKeywords(parser: OpParser): Record<string, Attribute> {
  const attributes: Record<string, Attribute> = {
    linkage: enumAttr("llvm.linkage", [acceptAny(parser, linkages) ?? "external"]),
  };
  while (!parser.atSymbol()) {
    const numbered = Object.entries(numberedKeywords).find(([, words]) => words.some((word) => parser.at(word)));
    const convention = acceptAny(parser, callingConventions);
    if (convention) attributes.CConv = enumAttr("llvm.cconv", [convention]);
    else if (numbered) attributes[numbered[0]] = integerAttr(numbered[1].indexOf(parser.keyword()) + 1);
    else if (parser.accept("thread_local")) attributes.thread_local_ = unitAttr;
    else if (parser.accept("constant")) attributes.constant = unitAttr;
    else break;
  }
  return { ...attributes, sym_name: stringAttr(parser.symbol()) };
}

const KEYWORD_ATTRIBUTES = [
  "sym_name",
  "linkage",
  "CConv",
  "thread_local_",
  "constant",
  ...namesIn(numberedKeywords),
] as const;

function printKeywords(op: Operation): string {
  const numbered = (name: keyof typeof numberedKeywords): string => numberedKeywords[name][(op.integer(name) ?? 0) - 1];
  const words = [
    caseOf(op, "linkage"),
    numbered("visibility_"),
    numbered("unnamed_addr"),
    op.attributes.has("thread_local_") && "thread_local",
    op.attributes.has("constant") && "constant",
    caseOf(op, "CConv"),
  ];
  const isDefault = (word: string): boolean => word === "ccc" || (word === "external" && op.has("function"));
  return words.map((word) => (word && !isDefault(word) ? ` ${word}` : "")).join("");
}

export const functionSyntax: OpSyntax = {
  parse(parser) {
    const keywords = parseKeywords(parser);
    const signature = parseFunctionSignature(parser, { allowVariadic: true });
    const function_type = typeAttr(llvmFunctionType(signature.inputs, signature.results, signature.variadic));
    const attributes = { ...keywords, ...signature.attributes, function_type, ...parseKeywordDictionary(parser) };
    return { attributes, regions: [parseFunctionBody(parser, signature)] };
  },
  print(op, printer) {
    const head = `${printKeywords(op)} ${printer.symbol(symbolName(op))}${printFunctionSignature(op, printer)}`;
    const spelled: AttributeName[] = [...KEYWORD_ATTRIBUTES, "function_type", "arg_attrs", "res_attrs"];
    return head + printKeywordDictionary(op, printer, spelled) + printFunctionBody(op, printer);
  },
  canSpell: (op) => callingConventions.includes(caseOf(op, "CConv") ?? "ccc"),
};

/** MLIR wants a `common` global to be zero, and takes this for zero, but not `#llvm.zero`. */
const COMMON_ZERO = arrayAttr([]);

/** A string gives its own type. */
function parseGlobalType(parser: OpParser, value: Attribute | undefined): Type {
  if (value?.kind === "string" && !parser.at(":")) return arrayType(value.bytes.length, i8);
  parser.expect(":");
  return parser.type();
}

export const globalSyntax: OpSyntax = {
  parse(parser) {
    const keywords = parseKeywords(parser);
    const spelled = parser.list("(", ")", () => parser.attribute()).at(0);
    const value = sameAttribute(spelled, COMMON_ZERO) ? zeroConstant : spelled;
    const written = parser.attributeDictionary();
    const global_type = typeAttr(parseGlobalType(parser, value));
    const regions = [parser.at("{") ? parser.region() : new Region()];
    return { attributes: { ...keywords, value, global_type, ...written }, regions };
  },
  print(op, printer) {
    const held = op.attributes.get("value");
    const value = held && fillerOf(held) && linkageOf(op) === "common" ? COMMON_ZERO : held;
    return [
      `${printKeywords(op)} ${printer.symbol(symbolName(op))}(${value ? printer.attribute(value) : ""})`,
      printer.attributeDictionary(op, [...KEYWORD_ATTRIBUTES, "value", "global_type"]),
      value?.kind === "string" ? "" : ` : ${printer.type(globalType(op))}`,
      hasBody(op) ? ` ${printer.region(op.regions[0])}` : "",
    ].join("");
  },
};
