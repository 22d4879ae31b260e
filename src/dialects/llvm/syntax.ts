/** MLIR's custom syntax for the `llvm` ops within a function. */

import { type Attribute, enumAttr, integerAttr, integersAttr, symbolAttr, typeAttr } from "../../ir/attributes.js";
import { defineOp, type OpDefinition } from "../../ir/definition.js";
import { fail } from "../../ir/diagnostics.js";
import { type ByOp, type OpName, rowsOf } from "../../ir/names.js";
import { typesOf } from "../../ir/operation.js";
import { calleeName } from "../../ir/symbols.js";
import type { OpParser, OpSyntax, ValueName } from "../../ir/syntax.js";
import { i32, type Type } from "../../ir/types.js";
import { DYNAMIC_GEP_INDEX, gepFlags, gepParts, integerPredicates } from "../accessors.js";
import {
  anyAttribute,
  anyType,
  type Declaration,
  declare,
  keywordAttribute,
  maskOf,
  parseChoice,
  parseTypedValues,
  printTypedValues,
  printValues,
  resolveAll,
  SEGMENT_SIZES,
  sameAs,
  spellSignature,
  symbolAttribute,
  typeAttribute,
  unitAttribute,
} from "../declaration/index.js";
import { parseIntegers } from "../declaration/lists.js";
import { parseNames } from "../declaration/regions.js";
import { typeAtPath } from "./aggregates.js";
import { callArguments, caseOf } from "./functions.js";

/** Only the syntax of a declaration: these ops have verifiers of their own. */
function format(text: string, operands: string[], parts: Declaration = {}): OpSyntax | undefined {
  const anyTypes = Object.fromEntries(operands.map((name) => [name, anyType]));
  return declare({ format: text, operands: anyTypes, results: { result: anyType }, ...parts }).syntax;
}

export function acceptAny(parser: OpParser, words: readonly string[]): string | undefined {
  return words.find((word) => parser.accept(word));
}

/** `: (inputs) -> results`, or without the colon. */
function parseTypesOfCall(parser: OpParser): { inputs: Type[]; resultTypes: Type[]; argumentAttributes: Attribute[] } {
  const argumentAttributes: Attribute[] = [];
  const slot = (): Type => {
    const type = parser.type();
    argumentAttributes.push({ kind: "dictionary", entries: new Map(rowsOf(parser.attributeDictionary())) });
    return type;
  };
  const inputs = parser.list("(", ")", slot);
  parser.expect("->");
  const resultTypes = parser.at("(") ? parser.list("(", ")", slot) : [parser.type()];
  return { inputs, resultTypes, argumentAttributes: argumentAttributes.slice(0, inputs.length) };
}

const gep: OpSyntax = {
  parse(parser) {
    let bits = 0;
    for (let isMore = !parser.atValue(); isMore; isMore = parser.accept("|")) {
      bits |= gepFlags[parseChoice(parser, Object.keys(gepFlags)) as keyof typeof gepFlags];
    }
    const names: ValueName[] = [parser.valueName()];
    const raw = parser.list("[", "]", () => {
      if (!parser.atValue()) return parser.integer();
      names.push(parser.valueName());
      return DYNAMIC_GEP_INDEX;
    });
    const written = parser.attributeDictionary();
    parser.expect(":");
    const { inputs, resultTypes } = parseTypesOfCall(parser);
    parser.expect(",");
    const attributes = {
      ...written,
      elem_type: typeAttr(parser.type()),
      rawConstantIndices: integersAttr(raw, i32),
      noWrapFlags: bits ? integerAttr(bits, i32) : undefined,
    };
    return { operands: resolveAll(parser, names, inputs), resultTypes, attributes };
  },
  print(op, printer) {
    const { base, element, indices, inbounds } = gepParts(op);
    const bits = op.integer("noWrapFlags") ?? 0;
    const flags = [inbounds ? "inbounds" : bits & gepFlags.nusw && "nusw", bits & gepFlags.nuw && "nuw"].filter(
      Boolean,
    );
    const path = indices.map((index) => (typeof index === "number" ? index : printer.value(index))).join(", ");
    const attributes = printer.attributeDictionary(op, ["elem_type", "rawConstantIndices", "noWrapFlags"]);
    const types = `${spellSignature(typesOf(op.operands), typesOf(op.results))}, ${printer.type(element)}`;
    return `${flags.length > 0 ? ` ${flags.join("|")}` : ""} ${printer.value(base)}[${path}]${attributes} : ${types}`;
  },
};

function memberAccess(isInsertion: boolean): OpSyntax {
  return {
    parse(parser) {
      const member = isInsertion ? parser.valueName() : undefined;
      if (member) parser.expect(",");
      const aggregate = parser.valueName();
      const path = parseIntegers(parser);
      const attributes = { ...parser.attributeDictionary(), position: integersAttr(path) };
      parser.expect(":");
      const type = parser.type();
      const inner = typeAtPath(type, path) ?? fail(aggregate.location, "this position lies outside the aggregate");
      const operands = [parser.resolve(aggregate, type), ...(member ? [parser.resolve(member, inner)] : [])];
      return { operands, resultTypes: [member ? type : inner], attributes };
    },
    print(op, printer) {
      const place = `${printValues(op.operands.toReversed(), printer)}[${op.integers("position").join(", ")}]`;
      return ` ${place}${printer.attributeDictionary(op, ["position"])} : ${printer.type(op.operands[0].type)}`;
    },
  };
}

export const callingConventions = ["ccc", "fastcc", "coldcc", "swiftcc", "tailcc", "preserve_mostcc", "preserve_allcc"];
const CALL_WORDS = ["callee", "var_callee_type", "CConv", "TailCallKind"] as const;
const tailKinds = ["none", "tail", "musttail", "notail"];

const call: OpSyntax = {
  parse(parser) {
    const convention = acceptAny(parser, callingConventions);
    const tailKind = acceptAny(parser, tailKinds);
    const address = parser.atValue() ? [parser.valueName()] : [];
    const callee = address.length > 0 ? undefined : symbolAttr(parser.symbol());
    const names = [...address, ...parseNames(parser)];
    const variadicType = parser.accept("vararg") ? parser.list("(", ")", () => typeAttr(parser.type()))[0] : undefined;
    const written = parser.attributeDictionary();
    parser.expect(":");
    const addressType = callee ? [] : [parser.type()];
    if (!callee) parser.expect(",");
    const { inputs, resultTypes, argumentAttributes: elements } = parseTypesOfCall(parser);
    const isAnnotated = elements.some((entry) => entry.kind === "dictionary" && entry.entries.size > 0);
    const attributes: Record<string, Attribute | undefined> = {
      callee,
      var_callee_type: variadicType,
      CConv: convention ? enumAttr("llvm.cconv", [convention]) : undefined,
      TailCallKind: tailKind && tailKind !== "none" ? enumAttr("llvm.tailcallkind", [tailKind]) : undefined,
      arg_attrs: isAnnotated ? { kind: "array", elements } : undefined,
      [SEGMENT_SIZES]: integersAttr([names.length, 0], i32),
      op_bundle_sizes: integersAttr([], i32),
      ...written,
    };
    return { operands: resolveAll(parser, names, [...addressType, ...inputs]), resultTypes, attributes };
  },
  print(op, printer) {
    const name = calleeName(op);
    const args = callArguments(op);
    const variadicType = op.attribute("var_callee_type", "type");
    const keywords = [caseOf(op, "CConv"), caseOf(op, "TailCallKind")].filter((word) => word && word !== "ccc");
    return [
      ...keywords.map((word) => ` ${word}`),
      ` ${name === undefined ? printer.value(op.operands[0]) : printer.symbol(name)}(${printValues(args, printer)})`,
      variadicType ? ` vararg(${printer.type(variadicType.type)})` : "",
      `${printer.attributeDictionary(op, [...CALL_WORDS, SEGMENT_SIZES, "op_bundle_sizes"])} : `,
      name === undefined ? `${printer.type(op.operands[0].type)}, ` : "",
      spellSignature(typesOf(args), typesOf(op.results)),
    ].join("");
  },
  canSpell: (op) =>
    callingConventions.includes(caseOf(op, "CConv") ?? "ccc") && op.integers("op_bundle_sizes").length === 0,
};

const assume: OpSyntax = {
  parse: (parser) => ({ operands: parseTypedValues(parser), attributes: { op_bundle_sizes: integersAttr([], i32) } }),
  print: (op, printer) => ` ${printTypedValues(op.operands, printer)}`,
};

const noResult = { results: {} };
const access = { attributes: { "volatile_?": unitAttribute, "invariant?": unitAttribute } };
const cast = format("$value attr-dict : type($value) to type($result)", ["value"]);
const filler = format("attr-dict : type($result)", []);
const lifetime = format("$slot attr-dict : type($slot)", ["slot"], noResult);
const MASKED_STORE = "$value, $address, $mask attr-dict : type($value), type($mask) into type($address)";
const maskedStore = format(MASKED_STORE, ["value", "address", "mask"], noResult);
const bare = format("attr-dict", [], noResult);

const syntaxByName: ByOp<OpSyntax> = {
  "llvm.call": call,
  "llvm.return": format("attr-dict {$value : type($value)}", ["value?"], noResult),
  "llvm.unreachable": bare,
  "llvm.intr.trap": bare,
  "llvm.getelementptr": gep,
  "llvm.extractvalue": memberAccess(false),
  "llvm.insertvalue": memberAccess(true),
  "llvm.alloca": format("$count x $elem_type attr-dict : functional-type", ["count"], {
    attributes: { elem_type: typeAttribute },
  }),
  "llvm.load": format(
    "{volatile$volatile_} $address {invariant$invariant} attr-dict : type($address) -> type($result)",
    ["address"],
    access,
  ),
  "llvm.store": format(
    "{volatile$volatile_} $value, $address attr-dict : type($value), type($address)",
    ["value", "address"],
    { ...access, ...noResult },
  ),
  "llvm.icmp": format("$predicate $lhs, $rhs attr-dict : type($lhs)", [], {
    operands: { lhs: anyType, rhs: sameAs("lhs") },
    results: { result: maskOf("lhs") },
    attributes: { predicate: keywordAttribute(integerPredicates, { quoted: true }) },
  }),
  "llvm.mlir.addressof": format("$global_name attr-dict : type($result)", [], {
    attributes: { global_name: symbolAttribute },
  }),
  "llvm.mlir.constant": format("($value) attr-dict : type($result)", [], { attributes: { value: anyAttribute } }),
  "llvm.mlir.zero": filler,
  "llvm.mlir.undef": filler,
  "llvm.mlir.poison": filler,
  "llvm.ptrtoint": cast,
  "llvm.inttoptr": cast,
  "llvm.addrspacecast": cast,
  "llvm.bitcast": cast,
  "llvm.intr.lifetime.start": lifetime,
  "llvm.intr.lifetime.end": lifetime,
  "llvm.intr.assume": assume,
  "llvm.intr.masked.load": format("$inputs attr-dict : functional-type", ["inputs*"]),
  "llvm.intr.masked.gather": format("$inputs attr-dict : functional-type", ["inputs*"]),
  "llvm.intr.masked.store": maskedStore,
  "llvm.intr.masked.scatter": maskedStore,
};

/** Defines the op with its syntax from the table above, if it has one there. */
export function defineLlvmOp(name: OpName, parts: Omit<OpDefinition, "name">): void {
  defineOp(name, { syntax: syntaxByName[name], ...parts });
}
