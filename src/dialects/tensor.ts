/** The `tensor` ops that `scf.forall` needs. A tensor is a value, so they have no effects. */

import type { OpName } from "../ir/names.js";
import { DYNAMIC, index } from "../ir/types.js";
import { opError } from "../ir/verifier.js";
import { type Declaration, declareOp, elementTypeOf, sameAs, typeOfKind, typeWhere } from "./declaration/index.js";
import { verifyParent } from "./declaration/regions.js";
import {
  cannotTurn,
  rankedTensor,
  SLICE,
  shapedOf,
  shapesAgree,
  sliceOperands,
  sliceSyntax,
  verifyAccess,
  verifyDynamicSizes,
  verifyElementCount,
  verifySameElement,
  verifySlice,
} from "./declaration/shapes.js";

const anyTensor = typeOfKind("a tensor", "tensor", "unrankedTensor");

const staticTensor = typeWhere(
  "a tensor with a static shape",
  (type) => type.kind === "tensor" && !type.shape.includes(DYNAMIC),
);

function definePure(name: OpName, doc: string, declaration: Declaration): void {
  declareOp(name, { doc, traits: ["pure"], ...declaration });
}

definePure("tensor.empty", "A tensor whose elements are not specified.", {
  operands: { "sizes*": index },
  results: { result: rankedTensor },
  format: "($sizes) attr-dict : type($result)",
  verify: (op, { sizes, result }) => verifyDynamicSizes(op, shapedOf(result), sizes),
});

definePure("tensor.splat", "A tensor with one value in every element.", {
  operands: { value: elementTypeOf("result"), "sizes*": index },
  results: { result: rankedTensor },
  format: "$value{[$sizes]} attr-dict : type($result)",
  verify: (op, { sizes, result }) => verifyDynamicSizes(op, shapedOf(result), sizes),
});

definePure("tensor.from_elements", "A tensor of the operands, in row-major order.", {
  operands: { "elements*": elementTypeOf("result") },
  results: { result: staticTensor },
  format: "$elements attr-dict : type($result)",
  verify: verifyElementCount,
});

definePure("tensor.extract", "One element.", {
  operands: { base: rankedTensor, "indices*": index },
  results: { result: elementTypeOf("base") },
  format: "$base[$indices] attr-dict : type($base)",
  verify: verifyAccess,
});

definePure("tensor.insert", "A tensor with one element replaced.", {
  operands: { value: elementTypeOf("base"), base: rankedTensor, "indices*": index },
  results: { result: sameAs("base") },
  format: "$value into $base[$indices] attr-dict : type($base)",
  verify: verifyAccess,
});

definePure("tensor.dim", "The size of one axis.", {
  operands: { source: anyTensor, axis: index },
  results: { result: index },
  format: "attr-dict $source, $axis : type($source)",
});

definePure("tensor.cast", "The same tensor, with more or less of its shape in its type.", {
  operands: { source: anyTensor },
  results: { result: anyTensor },
  format: "$source attr-dict : type($source) to type($result)",
  verify(op, { source, result }) {
    const [from, to] = [shapedOf(source), shapedOf(result)];
    verifySameElement(op, from, to);
    if (!shapesAgree(from, to)) cannotTurn(op, from, to, "the shapes differ");
  },
});

definePure("tensor.extract_slice", "A slice of a tensor, by an offset, a size and a stride on each axis.", {
  ...sliceSyntax,
  operands: { source: rankedTensor, ...sliceOperands },
  results: { result: rankedTensor },
  format: `$source${SLICE} attr-dict : type($source) to type($result)`,
  verify: (op, groups) => void verifySlice(op, groups, shapedOf(groups.source), shapedOf(groups.result)),
});

const insertion: Declaration = {
  ...sliceSyntax,
  operands: { source: rankedTensor, dest: rankedTensor, ...sliceOperands },
  format: `$source into $dest${SLICE} attr-dict : type($source) into type($dest)`,
  verify: (op, groups) => void verifySlice(op, groups, shapedOf(groups.dest), shapedOf(groups.source)),
};

definePure("tensor.insert_slice", "A tensor with a slice replaced.", {
  ...insertion,
  results: { result: sameAs("dest") },
});

declareOp("tensor.parallel_insert_slice", {
  doc: "Puts one iteration's slice into a shared tensor of `scf.forall`.",
  effects: (op) => [{ kind: "write", on: op.operands[1] }],
  ...insertion,
  verify(op, groups) {
    verifyParent(op, "scf.forall.in_parallel");
    if (groups.dest[0].owner !== op.parentOp?.parent) opError(op, "may only insert into an output block argument");
    insertion.verify?.(op, groups);
  },
});
