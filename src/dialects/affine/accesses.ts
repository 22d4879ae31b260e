/** The `affine` ops without regions. Any `index` value may serve as a dimension or a symbol. */

import { type ByOp, type OpName, rowsOf } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { index } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { canSpellInline, mapAttribute, mapOf, mapPiece, verifyInputs } from "../declaration/affine-maps.js";
import {
  anyVector,
  type DeclaredOp,
  declareOp,
  elementTypeOf,
  type Groups,
  integersAttribute,
  unitAttribute,
} from "../declaration/index.js";
import { mixedPiece, verifyMixed } from "../declaration/mixed-lists.js";
import {
  accesses,
  memrefOf,
  rankedMemref,
  vectorOf,
  verifyIndexCount,
  verifySameElement,
} from "../declaration/shapes.js";
import { prefetchAttributes, prefetchHints } from "../memref/buffers.js";

const applications: ByOp<string> = {
  "affine.apply": "The value of an affine map with one result.",
  "affine.min": "The least result of an affine map.",
  "affine.max": "The greatest result of an affine map.",
};

for (const [name, doc] of rowsOf(applications)) {
  declareOp(name, {
    doc,
    traits: ["pure"],
    operands: { "inputs*": index },
    results: { result: index },
    attributes: { map: mapAttribute },
    format: "custom(map) attr-dict",
    custom: { map: mapPiece("map", "applied") },
    verify(op) {
      verifyInputs(op, "map", op.operands);
      const { length } = mapOf(op).results;
      if (length === 0 || (length > 1 && name === "affine.apply"))
        opError(op, `cannot take a map with ${length} results`);
    },
  });
}

function verifyAffineAccess(op: Operation, { memref, inputs, vector }: Groups): void {
  verifyInputs(op, "map", inputs);
  verifyIndexCount(op, memrefOf(memref), mapOf(op).results.length);
  if (vector) verifySameElement(op, memrefOf(memref), vectorOf(vector));
}

/** `stored` is the operand in front of the memref, if there is one. */
function declareAccess(name: OpName, { operands: stored, attributes, custom, ...rest }: DeclaredOp): void {
  declareOp(name, {
    ...rest,
    operands: { ...stored, memref: rankedMemref, "inputs*": index },
    attributes: { ...attributes, map: mapAttribute },
    custom: { ...custom, subscripts: mapPiece("map", "subscripts") },
    verify: verifyAffineAccess,
    canSpell: (op) => canSpellInline(mapOf(op), op.operands.slice(stored ? 2 : 1)),
  });
}

declareAccess("affine.load", {
  doc: "Reads the element of a memref at affine subscripts.",
  effects: accesses(0, "read"),
  results: { result: elementTypeOf("memref") },
  format: "$memref[custom(subscripts)] attr-dict : type($memref)",
});

declareAccess("affine.store", {
  doc: "Writes the element of a memref at affine subscripts.",
  effects: accesses(1, "write"),
  operands: { value: elementTypeOf("memref") },
  format: "$value, $memref[custom(subscripts)] attr-dict : type($memref)",
});

declareAccess("affine.vector_load", {
  doc: "Reads a vector from a memref, starting at affine subscripts.",
  effects: accesses(0, "read"),
  results: { vector: anyVector },
  format: "$memref[custom(subscripts)] attr-dict : type($memref), type($vector)",
});

declareAccess("affine.vector_store", {
  doc: "Writes a vector to a memref, starting at affine subscripts.",
  effects: accesses(1, "write"),
  operands: { vector: anyVector },
  format: "$vector, $memref[custom(subscripts)] attr-dict : type($memref), type($vector)",
});

declareAccess("affine.prefetch", {
  doc: "Hints that an element will be needed soon.",
  effects: () => [{ kind: "other" }],
  attributes: prefetchAttributes,
  custom: { hints: prefetchHints },
  format: "$memref[custom(subscripts)], custom(hints) attr-dict : type($memref)",
});

/** The outermost size may be left out of a basis, since nothing is divided by it. */
function verifyBasis(op: Operation, groups: Groups, count: number): void {
  const sizes = verifyMixed(op, "static_basis", groups.basis);
  if (count === 0 || (sizes.length !== count && sizes.length !== count - 1)) {
    opError(op, `has ${count} indices, which do not fit a basis of ${sizes.length}`);
  }
  if (op.name === "affine.delinearize_index" && sizes.some((size) => size !== null && size <= 0n)) {
    opError(op, "needs a basis that is positive");
  }
}

const basis = mixedPiece("static_basis", "basis");

declareOp("affine.delinearize_index", {
  doc: "Splits an index into its digits in a mixed basis.",
  traits: ["pure"],
  operands: { linear: index, "basis*": index },
  results: { "indices*": index },
  attributes: { static_basis: integersAttribute() },
  format: "$linear into (custom(basis)) attr-dict : type($indices)",
  custom: { basis },
  verify: (op, groups) => verifyBasis(op, groups, op.results.length),
});

declareOp("affine.linearize_index", {
  doc: "Joins digits in a mixed basis into one index.",
  traits: ["pure"],
  operands: { "indices*": index, "basis*": index },
  results: { linear: index },
  attributes: { static_basis: integersAttribute(), "disjoint?": unitAttribute },
  format: "{disjoint $disjoint} [$indices] by (custom(basis)) attr-dict : type($linear)",
  custom: { basis },
  verify: (op, groups) => verifyBasis(op, groups, groups.indices.length),
});
