/** Transfers, whose defaults the custom syntax leaves out, and `vector.mask`. */

import type { AffineExpr, AffineMap } from "../../ir/affine.js";
import { type Attribute, arrayAttr, boolAttr, sameAttribute } from "../../ir/attributes.js";
import { rowsOf } from "../../ir/names.js";
import { type Operation, typesOf } from "../../ir/operation.js";
import { i1, index, laneType, type Type, vectorType, withLaneType } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { mapAttribute, mapOf } from "../declaration/affine-maps.js";
import {
  anyType,
  anyVector,
  arrayAttribute,
  boolAttribute,
  declareOp,
  elementTypeOf,
  type Groups,
  type KnownTypes,
  type Piece,
  SEGMENT_SIZES,
  sameAs,
  spellResultTypes,
  spellType,
} from "../declaration/index.js";
import { declareYield, edgeInto, edgeOut, parseArrow, parseBody, verifyYieldingBody } from "../declaration/regions.js";
import { accesses, cannotTurn, memrefOrTensor, shapedOf, vectorOf, verifyAccess } from "../declaration/shapes.js";
import { maskVector } from "./masks.js";
import { writtenTensor } from "./memory.js";
import { ofAxes } from "./movement.js";

/** The axes of the vector that run along the memref; those of a vector element do not. */
function transferRank(base: Type, vector: Type): number | undefined {
  if (!("shape" in base) || vector.kind !== "vector") return undefined;
  return vector.shape.length - (base.element.kind === "vector" ? base.element.shape.length : 0);
}

/** The vector runs along the last axes. */
function defaultMap(base: Type, vector: Type): Attribute | undefined {
  const rank = transferRank(base, vector);
  if (rank === undefined || !("shape" in base)) return undefined;
  const dims = base.shape.length;
  if (rank < 0 || rank > dims) return undefined;
  const exprAt = (_: unknown, axis: number): AffineExpr => ({ kind: "dim", position: dims - rank + axis });
  return { kind: "affineMap", map: { dims, symbols: 0, results: Array.from({ length: rank }, exprAt) } };
}

const noneInBounds = ({ results }: AffineMap): Attribute => arrayAttr(results.map(() => boolAttr(false)));

/** The mask has the axes of the memref that the vector runs along, in the memref's order. */
function maskType(known: KnownTypes): Type | undefined {
  const [vector, permutation] = [known.types("vector")?.[0], known.attribute("permutation_map")];
  if (vector?.kind !== "vector" || permutation?.kind !== "affineMap") return undefined;
  const axes = permutation.map.results
    .flatMap((expr, axis) =>
      expr.kind === "dim" && axis < vector.shape.length ? [{ axis, position: expr.position }] : [],
    )
    .sort((a, b) => a.position - b.position);
  const along = axes.map(({ axis }) => axis);
  return along.length === 0 ? vectorType([1], i1) : withLaneType(ofAxes(vector, along), i1);
}

const dictionary: Piece = {
  parse(parser, draft) {
    for (const [name, value] of rowsOf(parser.attributeDictionary())) draft.attributes.set(name, value);
  },
  print(op, printer, { base, vector }) {
    const defaults = {
      permutation_map: defaultMap(base[0].type, vector[0].type),
      in_bounds: noneInBounds(mapOf(op, "permutation_map")),
    };
    const elided = rowsOf(defaults).filter(([name, value]) => sameAttribute(op.attributes.get(name), value));
    return printer.attributeDictionary(op, [SEGMENT_SIZES, ...elided.map(([name]) => name)]).trimStart();
  },
};

/** It has no text, and comes last since it needs the types. */
const defaults: Piece = {
  parse(_, { attributes, types: { base = [], vector = [] } }) {
    const permutation = attributes.get("permutation_map") ?? defaultMap(base[0], vector[0]);
    if (permutation?.kind !== "affineMap") return;
    attributes.set("permutation_map", permutation);
    if (!attributes.has("in_bounds")) attributes.set("in_bounds", noneInBounds(permutation.map));
  },
  print: () => "",
};

function verifyTransfer(op: Operation, groups: Groups): void {
  verifyAccess(op, groups);
  const [base, vector] = [shapedOf(groups.base), vectorOf(groups.vector)];
  const rowBits = (type: Type): number => {
    const lane = laneType(type);
    return ("width" in lane ? lane.width : 64) * (type.kind === "vector" ? (type.shape.at(-1) ?? 1) : 1);
  };
  if (rowBits(vector) % rowBits(base.element) !== 0)
    cannotTurn(op, base, vector, "a row is no whole number of elements");

  const { dims, symbols, results } = mapOf(op, "permutation_map");
  if (dims !== base.shape.length || symbols > 0 || results.length !== transferRank(base, vector)) {
    opError(op, `needs a permutation_map from the axes of ${spellType(base)} to those of ${spellType(vector)}`);
  }
  const mayBroadcast = op.name === "vector.transfer_read" || dims === 0;
  const moving = results.filter((expr) => !(mayBroadcast && expr.kind === "constant" && expr.value === 0n));
  const axes = new Set(moving.flatMap((expr) => (expr.kind === "dim" ? [expr.position] : [])));
  if (axes.size < moving.length)
    opError(op, `needs a permutation_map whose results are distinct dimensions${mayBroadcast ? " or 0" : ""}`);
  if (op.attribute("in_bounds", "array")?.elements.length !== results.length)
    opError(op, `needs ${results.length} entries in 'in_bounds'`);
}

const transfer = {
  attributes: { permutation_map: mapAttribute, in_bounds: arrayAttribute(boolAttribute) },
  custom: { dictionary, defaults },
  verify: verifyTransfer,
};

declareOp("vector.transfer_read", {
  doc: "Reads a vector along any axes. Lanes that are masked off or out of bounds take the padding value.",
  effects: accesses(0, "read"),
  ...transfer,
  operands: { base: memrefOrTensor, "indices*": index, padding: elementTypeOf("base"), "mask?": { derive: maskType } },
  results: { vector: anyVector },
  format: "$base[$indices], $padding{, $mask} custom(dictionary) : type($base), type($vector) custom(defaults)",
});

declareOp("vector.transfer_write", {
  doc: "Writes a vector along any axes, but not the lanes that are masked off or out of bounds.",
  effects: accesses(1, "write"),
  ...transfer,
  operands: { vector: anyVector, base: memrefOrTensor, "indices*": index, "mask?": { derive: maskType } },
  results: { "result?": writtenTensor },
  format: "$vector, $base[$indices]{, $mask} custom(dictionary) : type($vector), type($base) custom(defaults)",
});

declareYield("vector.yield", "Gives the results of `vector.mask`.", ["vector.mask"]);

/** Without a terminator, the region yields the results of its op. */
const body: Piece = {
  parse(parser, draft) {
    draft.regions.push(parseBody(parser, "vector.yield", [], ({ last }) => ({ operands: last?.results })));
  },
  print: (op, printer) => printer.region(op.regions[0]),
};

const arrow: Piece = {
  parse(parser, draft) {
    draft.types.results = parseArrow(parser);
  },
  print: ({ results }) => (results.length > 0 ? `-> ${spellResultTypes(typesOf(results))}` : ""),
};

declareOp("vector.mask", {
  doc: "Applies a mask to the one op in its region.",
  traits: ["recursiveEffects"],
  operands: { mask: maskVector, "passThrough?": sameAs("results") },
  results: { "results*": anyType },
  regions: 1,
  format: "$mask{, $passThrough} custom(body) attr-dict : type($mask) custom(arrow)",
  custom: { body, arrow },
  verify(op) {
    verifyYieldingBody(op, op.regions[0], [], "vector.yield");
    if (op.body.ops().length > 2) opError(op, "can mask only one op");
  },
  // The mask changes the lanes, so the yielded values are not the results.
  regionEdges: (op, from) => [from ? edgeOut(op) : edgeInto(op.regions[0])],
});
