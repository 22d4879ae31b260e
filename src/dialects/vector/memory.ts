/** The `vector` ops that read and write memory, and `vector.print`. */

import { rowsOf } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import {
  DYNAMIC,
  index,
  isInteger,
  laneCount,
  laneType,
  memrefType,
  type Type,
  vectorType,
  withLaneType,
} from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import {
  anyVector,
  type DerivedType,
  declareOp,
  derivedFrom,
  enumAttribute,
  type Groups,
  maskOf,
  type Piece,
  sameAs,
  stringAttribute,
  typeOfKind,
} from "../declaration/index.js";
import {
  accesses,
  cannotTurn,
  memrefOrTensor,
  rankedMemref,
  shapedOf,
  vectorOf,
  vectorWhere,
  verifyAccess,
  verifySameElement,
} from "../declaration/shapes.js";
import { accessAttributes } from "../memref/buffers.js";
import { expectType } from "./movement.js";

function verifyVectorAccess(op: Operation, groups: Groups): void {
  verifyAccess(op, groups);
  const [base, vector] = [shapedOf(groups.base), vectorOf(groups.vector)];
  if (base.element !== vector) verifySameElement(op, base, vector);
}

function verifyContiguousAccess(op: Operation, groups: Groups): void {
  verifyVectorAccess(op, groups);
  const [base, vector] = [shapedOf(groups.base), vectorOf(groups.vector)];
  const stride = base.kind === "memref" && base.layout?.kind === "strided" ? base.layout.strides.at(-1) : 1n;
  if (stride !== undefined && stride !== 1n && laneCount(vector) > 1)
    opError(op, "needs a memref whose last axis has stride 1");
}

const address = { base: rankedMemref, "indices*": index };
const attributes = accessAttributes;

declareOp("vector.load", {
  doc: "Reads a vector of neighboring elements.",
  effects: accesses(0, "read"),
  operands: address,
  results: { vector: anyVector },
  attributes,
  format: "$base[$indices] attr-dict : type($base), type($vector)",
  verify: verifyContiguousAccess,
});

declareOp("vector.store", {
  doc: "Writes a vector to neighboring elements.",
  effects: accesses(1, "write"),
  operands: { vector: anyVector, ...address },
  attributes,
  format: "$vector, $base[$indices] attr-dict : type($base), type($vector)",
  verify: verifyContiguousAccess,
});

const maskedLoads = {
  "vector.maskedload": "Reads the lanes that the mask selects, and takes the others from a second vector.",
  "vector.expandload":
    "Reads neighboring elements into the lanes that the mask selects, and takes the others from a second vector.",
};

for (const [name, doc] of rowsOf(maskedLoads)) {
  declareOp(name, {
    doc,
    effects: accesses(0, "read"),
    operands: { ...address, mask: maskOf("vector"), passThrough: sameAs("vector") },
    results: { vector: anyVector },
    attributes,
    format:
      "$base[$indices], $mask, $passThrough attr-dict : type($base), type($mask), type($passThrough) into type($vector)",
    verify: verifyVectorAccess,
  });
}

const maskedStores = {
  "vector.maskedstore": "Writes the lanes that the mask selects.",
  "vector.compressstore": "Writes the lanes that the mask selects to neighboring elements.",
};

for (const [name, doc] of rowsOf(maskedStores)) {
  declareOp(name, {
    doc,
    effects: accesses(0, "write"),
    operands: { ...address, mask: maskOf("vector"), vector: anyVector },
    attributes,
    format: "$base[$indices], $mask, $vector attr-dict : type($base), type($mask), type($vector)",
    verify: verifyVectorAccess,
  });
}

const scattered = {
  base: memrefOrTensor,
  "indices*": index,
  offsets: vectorWhere("a vector of integers", (type) => isInteger(type.element)),
  mask: maskOf("vector"),
};

function verifyScattered(op: Operation, groups: Groups): void {
  verifyVectorAccess(op, groups);
  expectType(op, "'offsets'", groups.offsets, withLaneType(vectorOf(groups.vector), vectorOf(groups.offsets).element));
}

/** A write to a tensor gives a new one. */
export const writtenTensor: DerivedType = derivedFrom("base", (type) => (type.kind === "tensor" ? [type] : []));

declareOp("vector.gather", {
  doc: "Reads each lane that the mask selects at its own offset from one element.",
  effects: accesses(0, "read"),
  operands: { ...scattered, passThrough: sameAs("vector") },
  results: { vector: anyVector },
  attributes,
  format:
    "$base[$indices] [$offsets], $mask, $passThrough attr-dict : type($base), type($offsets), type($mask), type($passThrough) into type($vector)",
  verify: verifyScattered,
});

declareOp("vector.scatter", {
  doc: "Writes each lane that the mask selects at its own offset from one element.",
  effects: accesses(0, "write"),
  operands: { ...scattered, vector: anyVector },
  results: { "result?": writtenTensor },
  attributes,
  format:
    "$base[$indices] [$offsets], $mask, $vector attr-dict : type($base), type($offsets), type($mask), type($vector) {-> type($result)}",
  verify: verifyScattered,
});

function asOneVector(type: Type): Type | undefined {
  if (type.kind !== "memref" || type.shape.includes(DYNAMIC)) return undefined;
  const inner = type.element.kind === "vector" ? type.element.shape : [];
  return memrefType([], vectorType([...type.shape, ...inner], laneType(type.element)), undefined, type.memorySpace);
}

declareOp("vector.type_cast", {
  doc: "A memref of scalars as a memref of vectors.",
  traits: ["pure"],
  operands: { source: rankedMemref },
  results: { result: rankedMemref },
  format: "$source attr-dict : type($source) to type($result)",
  verify(op) {
    const [from, to] = [op.operands[0].type, op.result.type];
    if (!asOneVector(from) || asOneVector(from) !== asOneVector(to))
      cannotTurn(op, from, to, "both need the same static shape and scalars");
  },
});

const punctuationRule = enumAttribute("vector.punctuation", ["no_punctuation", "newline", "comma", "open", "close"]);

/** A newline is the default, but a bare `vector.print` would take the next op's result for its operand. */
const punctuation: Piece = {
  spells: ["punctuation"],
  parse(parser, draft) {
    if (parser.accept("punctuation"))
      draft.attributes.set("punctuation", punctuationRule.parse?.(parser) ?? parser.attribute());
  },
  print(op) {
    const [mark = "newline"] = op.cases("punctuation");
    const isBare = op.operands.length === 0 && !op.attributes.has("stringLiteral");
    return mark !== "newline" || isBare ? `punctuation <${mark}>` : "";
  },
};

declareOp("vector.print", {
  doc: "Prints a number, a vector or a string, and then punctuation.",
  effects: () => [{ kind: "other" }],
  operands: { "source?": typeOfKind("a number or a vector", "integer", "index", "float", "complex", "vector") },
  attributes: { "punctuation?": punctuationRule, "stringLiteral?": stringAttribute },
  format: "{$source : type($source)} {str $stringLiteral} custom(punctuation) attr-dict",
  custom: { punctuation },
});
