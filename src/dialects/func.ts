import { stringAttr, textOf, typeAttr } from "../ir/attributes.js";
import { note, required } from "../ir/diagnostics.js";
import type { AttributeName } from "../ir/names.js";
import { type Operation, typesOf } from "../ir/operation.js";
import { hasBody, signatureOf, symbolName } from "../ir/symbols.js";
import { functionType, type Type } from "../ir/types.js";
import { opError } from "../ir/verifier.js";
import {
  parseFunctionBody,
  parseFunctionSignature,
  parseKeywordDictionary,
  printFunctionBody,
  printFunctionSignature,
  printKeywordDictionary,
  verifyFunction,
} from "./declaration/functions.js";
import {
  type AttributeRule,
  anyType,
  declareOp,
  derivedFrom,
  spellSymbol,
  spellType,
  stringAttribute,
  symbolAttribute,
  typeOfKind,
} from "./declaration/index.js";
import { verifyParent, verifyYielded } from "./declaration/regions.js";
import { lookUpSymbol } from "./declaration/symbol-lookup.js";

const visibilities = ["public", "private", "nested"];

export const visibilityAttribute: AttributeRule = {
  ...stringAttribute,
  description: '"public", "private" or "nested"',
  accepts: (attribute) => attribute.kind === "string" && visibilities.includes(textOf(attribute)),
};

const functionTypeAttribute: AttributeRule = {
  description: "a function type",
  accepts: (attribute) => attribute.kind === "type" && attribute.type.kind === "function",
};

const anyFunction = typeOfKind("a function", "function");

declareOp("func.func", {
  doc: "A function. Without a body, it declares one that is defined elsewhere.",
  traits: ["function", "isolated"],
  attributes: {
    sym_name: stringAttribute,
    function_type: functionTypeAttribute,
    "sym_visibility?": visibilityAttribute,
  },
  regions: 1,
  verify(op) {
    verifyFunction(op);
    const isPublic = (op.text("sym_visibility") ?? "public") === "public";
    if (isPublic && !hasBody(op)) opError(op, "has no body, so it must be declared 'private'");
  },
  syntax: {
    parse(parser) {
      const visibility = visibilities.find((word) => parser.accept(word));
      const name = parser.symbol();
      const signature = parseFunctionSignature(parser);
      const attributes = {
        ...signature.attributes,
        sym_visibility: visibility ? stringAttr(visibility) : undefined,
        ...parseKeywordDictionary(parser),
        sym_name: stringAttr(name),
        function_type: typeAttr(functionType(signature.inputs, signature.results)),
      };
      return { attributes, regions: [parseFunctionBody(parser, signature)] };
    },
    print(op, printer) {
      const visibility = op.text("sym_visibility");
      return [
        `${visibility ? ` ${visibility}` : ""} ${spellSymbol(symbolName(op))}`,
        printFunctionSignature(op, printer),
        printKeywordDictionary(op, printer, ["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"]),
        printFunctionBody(op, printer),
      ].join("");
    },
  },
});

declareOp("func.return", {
  doc: "Returns from the function.",
  traits: ["terminator", "pure"],
  operands: { "values*": anyType },
  format: "attr-dict {$values : type($values)}",
  verify(op) {
    verifyParent(op, "func.func");
    const fn = required(op.parentOp, "function");
    verifyYielded(op, spellSymbol(symbolName(fn)), signatureOf(fn).results);
  },
});

function verifyReference(op: Operation, attribute: AttributeName, type: Type): void {
  const { name } = op.required(attribute, "symbol");
  const fn = lookUpSymbol(op, name);
  if (fn?.name !== "func.func") opError(op, `refers to ${spellSymbol(name)}, which is no 'func.func' of this module`);
  const declared = fn.attribute("function_type", "type")?.type;
  if (!declared || declared === type) return;
  const message = `uses ${spellSymbol(name)} as ${spellType(type)}, but its type is ${spellType(declared)}`;
  opError(op, message, note(fn.location, "it is defined here"));
}

declareOp("func.call", {
  doc: "Calls a function of the module by its name.",
  cost: "call",
  operands: { "args*": anyType },
  results: { "results*": anyType },
  attributes: { callee: symbolAttribute },
  format: "$callee($args) attr-dict : functional-type",
  verify: (op) => verifyReference(op, "callee", functionType(typesOf(op.operands), typesOf(op.results))),
});

declareOp("func.constant", {
  doc: "A function of the module as a value.",
  traits: ["speculatable"],
  results: { result: anyFunction },
  attributes: { value: symbolAttribute },
  format: "attr-dict $value : type($result)",
  verify: (op) => verifyReference(op, "value", op.result.type),
});

declareOp("func.call_indirect", {
  doc: "Calls a function value.",
  operands: {
    callee: anyFunction,
    "args*": derivedFrom("callee", (type) => (type.kind === "function" ? type.inputs : undefined)),
  },
  results: { "results*": derivedFrom("callee", (type) => (type.kind === "function" ? type.results : undefined)) },
  format: "$callee($args) attr-dict : type($callee)",
});
