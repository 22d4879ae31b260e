/** The `memref` ops that make, free, read and write memory. */

import { boolAttr, typeAttr, unitAttr } from "../../ir/attributes.js";
import { counted, fail, required } from "../../ir/diagnostics.js";
import { namesIn, rowsOf } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { DYNAMIC, i32, index, type MemRefType, type TensorType, type Type, tensorType } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import {
  alignmentAttribute,
  anyAttribute,
  anyType,
  attributeType,
  boolAttribute,
  declareOp,
  elementTypeOf,
  integerAttribute,
  keywordAttribute,
  type Piece,
  parseChoice,
  spellAttribute,
  spellSymbol,
  spellType,
  symbolAttribute,
  symbolNameAttribute,
  typeAttribute,
  unitAttribute,
} from "../declaration/index.js";
import {
  declareYield,
  parseArrow,
  parseBody,
  printArrow,
  printBody,
  runOnceEdges,
  verifyYieldingBody,
} from "../declaration/regions.js";
import {
  accesses,
  anyMemref,
  bufferWhere,
  cannotTurn,
  hasIdentityLayout,
  memrefOf,
  rankedMemref,
  shapesAgree,
  verifyAccess,
  verifyDynamicSizes,
  verifySameElement,
} from "../declaration/shapes.js";
import { lookUpSymbol } from "../declaration/symbol-lookup.js";
import { visibilityAttribute } from "../func.js";

function layoutSymbols({ layout }: MemRefType): number {
  if (layout?.kind === "strided") return [layout.offset, ...layout.strides].filter((entry) => entry === null).length;
  return layout?.kind === "affineMap" ? layout.map.symbols : 0;
}

const allocations = {
  "memref.alloc": "Allocates a memref on the heap.",
  "memref.alloca": "Allocates a memref on the stack, until the function or `memref.alloca_scope` ends.",
};

for (const [name, doc] of rowsOf(allocations)) {
  declareOp(name, {
    doc,
    effects: (op) => [{ kind: "allocate", on: op.result }],
    operands: { "sizes*": index, "symbols*": index },
    results: { result: rankedMemref },
    attributes: { "alignment?": integerAttribute() },
    format: "($sizes){[$symbols]} attr-dict : type($result)",
    verify(op, { sizes, symbols, result }) {
      verifyDynamicSizes(op, memrefOf(result), sizes);
      const needed = layoutSymbols(memrefOf(result));
      if (symbols.length !== needed)
        opError(op, `needs ${counted(needed, "symbol")} for its layout, but has ${symbols.length}`);
    },
  });
}

const plainBuffer = bufferWhere("a memref of rank 1 with no layout", (type) => hasIdentityLayout(type));

declareOp("memref.realloc", {
  doc: "Changes the size of an allocation and keeps its elements. The old memref may not be used again.",
  effects: (op) => [
    ...accesses(0, "read", "free")(op),
    { kind: "allocate", on: op.result },
    { kind: "write", on: op.result },
  ],
  operands: { source: plainBuffer, "size?": index },
  results: { result: plainBuffer },
  attributes: { "alignment?": integerAttribute() },
  format: "$source{($size)} attr-dict : type($source) to type($result)",
  verify(op, { source, size, result }) {
    verifySameElement(op, memrefOf(source), memrefOf(result));
    verifyDynamicSizes(op, memrefOf(result), size);
  },
});

declareOp("memref.dealloc", {
  doc: "Frees what `memref.alloc` allocated.",
  effects: accesses(0, "free"),
  operands: { memref: anyMemref },
  format: "$memref attr-dict : type($memref)",
});

declareOp("memref.alloca_scope", {
  doc: "Runs its region once, and frees what `memref.alloca` allocated in it.",
  traits: ["recursiveEffects"],
  results: { "results*": anyType },
  regions: 1,
  verify: (op) => verifyYieldingBody(op, op.regions[0], [], "memref.alloca_scope.return"),
  syntax: {
    parse: (parser) => ({
      resultTypes: parseArrow(parser),
      regions: [parseBody(parser, "memref.alloca_scope.return")],
      attributes: parser.attributeDictionary(),
    }),
    print: (op, printer) => printArrow(op) + printBody(op.regions[0], printer) + printer.attributeDictionary(op),
  },
  regionEdges: runOnceEdges,
});

declareYield("memref.alloca_scope.return", "Gives the results of `memref.alloca_scope`.", ["memref.alloca_scope"]);

export const accessAttributes = { "nontemporal?": boolAttribute, "alignment?": alignmentAttribute };

declareOp("memref.load", {
  doc: "Reads an element.",
  effects: accesses(0, "read"),
  operands: { base: rankedMemref, "indices*": index },
  results: { result: elementTypeOf("base") },
  attributes: accessAttributes,
  format: "$base[$indices] attr-dict : type($base)",
  verify: verifyAccess,
});

declareOp("memref.store", {
  doc: "Writes an element.",
  effects: accesses(1, "write"),
  operands: { value: elementTypeOf("base"), base: rankedMemref, "indices*": index },
  attributes: accessAttributes,
  format: "$value, $base[$indices] attr-dict : type($base)",
  verify: verifyAccess,
});

declareOp("memref.copy", {
  doc: "Copies all elements to a memref of the same shape.",
  effects: (op) => [...accesses(0, "read")(op), ...accesses(1, "write")(op)],
  operands: { source: anyMemref, target: anyMemref },
  format: "$source, $target attr-dict : type($source) to type($target)",
  verify(op, { source, target }) {
    const [from, to] = [memrefOf(source), memrefOf(target)];
    verifySameElement(op, from, to);
    if (!shapesAgree(from, to)) cannotTurn(op, from, to, "the shapes differ");
  },
});

export const prefetchAttributes = {
  isWrite: boolAttribute,
  localityHint: keywordAttribute(["0", "1", "2", "3"], { type: i32 }),
  isDataCache: boolAttribute,
};

/** `read, locality<3>, data` */
export const prefetchHints: Piece = {
  spells: namesIn(prefetchAttributes),
  parse(parser, { attributes }) {
    attributes.set("isWrite", boolAttr(parseChoice(parser, ["read", "write"]) === "write"));
    for (const token of [",", "locality", "<"]) parser.expect(token);
    attributes.set("localityHint", parser.attribute(i32));
    for (const token of [">", ","]) parser.expect(token);
    attributes.set("isDataCache", boolAttr(parseChoice(parser, ["data", "instr"]) === "data"));
  },
  print(op) {
    const [purpose, cache] = [op.integer("isWrite") ? "write" : "read", op.integer("isDataCache") ? "data" : "instr"];
    return `${purpose}, locality<${op.integer("localityHint")}>, ${cache}`;
  },
};

declareOp("memref.prefetch", {
  doc: "Hints that an element will be needed soon.",
  effects: () => [{ kind: "other" }],
  operands: { base: rankedMemref, "indices*": index },
  attributes: prefetchAttributes,
  format: "$base[$indices], custom(hints) attr-dict : type($base)",
  custom: { hints: prefetchHints },
  verify: verifyAccess,
});

/** The type of the initial value of a global, if the global's type is fit for one. */
function contentsType(type: Type | undefined): TensorType | undefined {
  return type?.kind === "memref" && !type.shape.includes(DYNAMIC) ? tensorType(type.shape, type.element) : undefined;
}

const globalType = (op: Operation): Type => op.required("type", "type").type;

/** `memref<2xf32> = dense<1.0>`. The initial value goes without its type, and a unit value is `uninitialized`. */
const contents: Piece = {
  spells: ["type", "initial_value"],
  parse(parser, { attributes }) {
    const { location } = parser;
    const type = parser.type();
    const valueType = contentsType(type) ?? fail(location, "a global must be a memref with a static shape");
    attributes.set("type", typeAttr(type));
    if (parser.accept("="))
      attributes.set("initial_value", parser.accept("uninitialized") ? unitAttr : parser.attribute(valueType));
  },
  print(op) {
    const value = op.attributes.get("initial_value");
    const type = spellType(globalType(op));
    if (!value) return type;
    const suffix = ` : ${spellType(required(contentsType(globalType(op)), "static shape"))}`;
    return `${type} = ${value.kind === "unit" ? "uninitialized" : spellAttribute(value).slice(0, -suffix.length)}`;
  },
};

declareOp("memref.global", {
  doc: "A memref that lives as long as the program.",
  attributes: {
    sym_name: symbolNameAttribute,
    "sym_visibility?": visibilityAttribute,
    type: typeAttribute,
    "initial_value?": anyAttribute,
    "constant?": unitAttribute,
    "alignment?": alignmentAttribute,
  },
  format: "{$sym_visibility} {constant $constant} $sym_name : custom(contents) attr-dict",
  custom: { contents },
  verify(op) {
    const type = contentsType(globalType(op)) ?? opError(op, "must be a memref with a static shape");
    const value = op.attributes.get("initial_value");
    if (!value || value.kind === "unit" || (value.kind !== "string" && attributeType(value) === type)) return;
    opError(op, `needs an initial value of type ${spellType(type)}`);
  },
});

declareOp("memref.get_global", {
  doc: "The memref of a `memref.global`.",
  traits: ["speculatable"],
  results: { result: rankedMemref },
  attributes: { name: symbolAttribute },
  format: "$name : type($result) attr-dict",
  verify(op) {
    const { name } = op.required("name", "symbol");
    const global = lookUpSymbol(op, name);
    if (global?.name !== "memref.global")
      opError(op, `refers to ${spellSymbol(name)}, which is no 'memref.global' of this module`);
    const type = global.attribute("type", "type")?.type;
    if (type && type !== op.result.type) opError(op, `must have the type of ${spellSymbol(name)}, ${spellType(type)}`);
  },
});
