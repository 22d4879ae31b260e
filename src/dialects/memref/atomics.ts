import { definitionOf, type OpDefinition, type Scalar } from "../../ir/definition.js";
import { opNamed } from "../../ir/names.js";
import { type Operation, typesOf } from "../../ir/operation.js";
import { index, type Type } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { anyType, declareOp, elementTypeOf, keywordAttribute, type Piece, spellType } from "../declaration/index.js";
import { edgeInto, edgeOut, verifyParent, verifyYieldingBody } from "../declaration/regions.js";
import { accesses, rankedMemref, verifyAccess } from "../declaration/shapes.js";
import { identityOf } from "../llvm/equivalents.js";

/** In the order of MLIR's numbering. `affine.parallel` names its reductions by these too. */
// biome-ignore format: a list of names
export const atomicKinds = [
  "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu",
  "minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori",
];

export const atomicKindAttribute = keywordAttribute(atomicKinds);

/** The op behind a kind. `assign` has none. */
export function atomicCombiner(kind: number): OpDefinition | undefined {
  return definitionOf(opNamed(`arith.${atomicKinds[kind].replace(/^(min|max)[su]$/, "$&i")}`));
}

/** What an `affine.parallel` with no iteration gives. MLIR's empty sum is +0. */
export function emptyReduction(kind: number, type: Type): Scalar {
  const combiner = atomicCombiner(kind);
  if (combiner && combiner.name !== "arith.addf") return identityOf(combiner, type);
  return type.kind === "float" ? 0 : 0n;
}

export function verifyAtomicKind(op: Operation, number: number, type: Type): void {
  const kind = atomicKinds[number];
  const fits = kind === "assign" || type.kind === (kind.endsWith("f") ? "float" : "integer");
  if (!fits) opError(op, `cannot apply '${kind}' to ${spellType(type)}`);
}

declareOp("memref.atomic_rmw", {
  doc: "Combines an element with a value in one indivisible step, and gives the element as it was before.",
  effects: accesses(1, "read", "write"),
  operands: { value: elementTypeOf("base"), base: rankedMemref, "indices*": index },
  results: { result: elementTypeOf("base") },
  attributes: { kind: atomicKindAttribute },
  format: "$kind $value, $base[$indices] attr-dict : (type($value), type($base)) -> type($result)",
  verify(op, groups) {
    verifyAccess(op, groups);
    verifyAtomicKind(op, op.integer("kind") ?? 0, op.result.type);
  },
});

const body: Piece = {
  parse: (parser, draft) => void draft.regions.push(parser.region()),
  print: (op, printer) => printer.region(op.regions[0]),
};

declareOp("memref.generic_atomic_rmw", {
  doc: "Replaces an element with what its region computes from it, in one indivisible step.",
  effects: accesses(0, "read", "write"),
  operands: { base: rankedMemref, "indices*": index },
  results: { result: elementTypeOf("base") },
  regions: 1,
  format: "$base[$indices] : type($base) custom(body) attr-dict",
  custom: { body },
  verify(op, groups) {
    verifyAccess(op, groups);
    verifyYieldingBody(op, op.regions[0], typesOf(op.results), "memref.atomic_yield");
  },
  regionEdges: (op, from) => [from ? edgeOut(op) : edgeInto(op.regions[0])],
});

declareOp("memref.atomic_yield", {
  doc: "Gives the new value of the element.",
  traits: ["terminator", "pure"],
  operands: { value: anyType },
  format: "$value attr-dict : type($value)",
  verify: (op) => verifyParent(op, "memref.generic_atomic_rmw"),
});
