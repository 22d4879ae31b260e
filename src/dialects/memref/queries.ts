/** The `memref` ops that ask about a memref, or promise something about it. */

import { i32, index, memrefType, type Type } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { declareOp, derivedFrom, integerAttribute, sameAs } from "../declaration/index.js";
import { anyMemref, rankedMemref } from "../declaration/shapes.js";

declareOp("memref.assume_alignment", {
  doc: "The same memref, with a promise that it starts at a multiple of so many bytes.",
  traits: ["pure"],
  operands: { source: rankedMemref },
  results: { result: sameAs("source") },
  attributes: { alignment: integerAttribute(i32) },
  format: "$source, $alignment attr-dict : type($source)",
  verify(op) {
    if (!Number.isInteger(Math.log2(op.integer("alignment") ?? 0)))
      opError(op, "needs an alignment that is a power of two");
  },
});

declareOp("memref.distinct_objects", {
  doc: "The same memrefs, with a promise that no two of them overlap.",
  traits: ["pure"],
  operands: { "sources*": rankedMemref },
  results: { "results*": { derive: (known) => known.types("sources") } },
  format: "$sources attr-dict : type($sources)",
  verify(op) {
    if (op.operands.length === 0) opError(op, "expects at least one operand");
  },
});

declareOp("memref.dim", {
  doc: "The size of one axis.",
  traits: ["pure"],
  operands: { source: anyMemref, axis: index },
  results: { result: index },
  format: "attr-dict $source, $axis : type($source)",
});

declareOp("memref.rank", {
  doc: "The number of axes.",
  traits: ["speculatable"],
  operands: { source: anyMemref },
  results: { result: index },
  format: "$source attr-dict : type($source)",
});

declareOp("memref.extract_aligned_pointer_as_index", {
  doc: "The address of the allocation, without the memref's offset.",
  traits: ["speculatable"],
  operands: { source: anyMemref },
  results: { result: index },
  format: "$source : type($source) -> type($result) attr-dict",
});

function metadataTypes(type: Type): Type[] | undefined {
  if (type.kind !== "memref") return undefined;
  const numbers = Array(1 + 2 * type.shape.length).fill(index);
  return [memrefType([], type.element, undefined, type.memorySpace), ...numbers];
}

declareOp("memref.extract_strided_metadata", {
  doc: "The allocation, the offset, the sizes and the strides of a memref.",
  traits: ["speculatable"],
  operands: { source: rankedMemref },
  results: { "results*": derivedFrom("source", metadataTypes) },
  format: "$source : type($source) -> type($results) attr-dict",
});
