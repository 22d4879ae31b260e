/** The `vector` ops that compute across lanes. */

import { type Attribute, arrayAttr, enumAttr, stringAttr, textOf } from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import { type AttributeName, attributeNamed } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { isInteger, laneType, type Type, type VectorType, vectorType } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { mapAttribute } from "../declaration/affine-maps.js";
import {
  anyType,
  anyVector,
  arrayAttribute,
  boolAttribute,
  elementTypeOf,
  enumAttribute,
  fastMathAttribute,
  integerAttribute,
  integersAttribute,
  type KnownTypes,
  type Piece,
  sameAs,
  spellDictionary,
  spellType,
} from "../declaration/index.js";
import { vectorOf, vectorWhere } from "../declaration/shapes.js";
import { defineValueOp, expectType, ofAxes } from "./movement.js";

const integerKinds = ["minui", "minsi", "maxui", "maxsi", "and", "or", "xor"];
const floatKinds = ["minnumf", "maxnumf", "minimumf", "maximumf"];
export const kindAttribute = enumAttribute("vector.kind", ["add", "mul", ...integerKinds, ...floatKinds]);

function verifyKind(op: Operation, lane: Type): void {
  const [name = "add"] = op.cases("kind");
  const fits = lane.kind === "float" ? !integerKinds.includes(name) : isInteger(lane) && !floatKinds.includes(name);
  if (!fits) opError(op, `cannot apply '${name}' to ${spellType(lane)}`);
}

defineValueOp("vector.fma", "Multiplies and adds in each lane, with one rounding.", {
  operands: {
    lhs: vectorWhere("a vector of floats", (type) => type.element.kind === "float"),
    rhs: sameAs("lhs"),
    acc: sameAs("lhs"),
  },
  results: { result: sameAs("lhs") },
  format: "$lhs, $rhs, $acc attr-dict : type($lhs)",
});

defineValueOp("vector.reduction", "Combines all lanes, and a start value if there is one, into a scalar.", {
  operands: {
    vector: vectorWhere("a vector of rank 0 or 1", (type) => type.shape.length <= 1),
    "acc?": elementTypeOf("vector"),
  },
  results: { result: elementTypeOf("vector") },
  attributes: { kind: kindAttribute, "fastmath?": fastMathAttribute },
  format: "$kind, $vector{, $acc} {fastmath$fastmath} attr-dict : type($vector) into type($result)",
  verify: (op) => verifyKind(op, op.result.type),
});

function withoutAxes(op: Operation, type: VectorType, reduced: readonly number[]): Type {
  if (reduced.some((axis) => !(axis in type.shape))) opError(op, `names an axis that ${spellType(type)} does not have`);
  const kept = [...type.shape.keys()].filter((axis) => !reduced.includes(axis));
  return ofAxes(type, kept);
}

defineValueOp("vector.multi_reduction", "Combines the lanes along some axes into an accumulator.", {
  operands: { source: anyVector, acc: sameAs("result") },
  results: { result: anyType },
  attributes: { kind: kindAttribute, reduction_dims: integersAttribute() },
  format: "$kind, $source, $acc attr-dict $reduction_dims : type($source) to type($result)",
  verify(op, { source, result }) {
    expectType(op, "the result", result, withoutAxes(op, vectorOf(source), op.numbers("reduction_dims")));
    verifyKind(op, vectorOf(source).element);
  },
});

defineValueOp("vector.scan", "The running combination of the lanes along one axis, and its last value.", {
  operands: { source: anyVector, initial: anyVector },
  results: { result: sameAs("source"), accumulated: sameAs("initial") },
  attributes: { kind: kindAttribute, reduction_dim: integerAttribute(), inclusive: boolAttribute },
  format: "$kind, $source, $initial attr-dict : type($source), type($initial)",
  verify(op, { source, initial }) {
    const rest = withoutAxes(op, vectorOf(source), [op.integer("reduction_dim") ?? 0]);
    expectType(op, "the initial value", initial, rest.kind === "vector" ? rest : vectorType([], rest));
    verifyKind(op, vectorOf(source).element);
  },
});

/** A scalar on the right scales the vector on the left. */
function outerProductType(known: KnownTypes): Type | undefined {
  const [lhs, rhs] = [known.types("lhs")?.[0], known.types("rhs")?.[0]];
  if (lhs?.kind !== "vector" || lhs.shape.length !== 1 || !rhs || laneType(rhs) !== lhs.element) return undefined;
  if (rhs.kind !== "vector") return lhs;
  return rhs.shape.length === 1
    ? vectorType([...lhs.shape, ...rhs.shape], lhs.element, [...lhs.scalable, ...rhs.scalable])
    : undefined;
}

defineValueOp("vector.outerproduct", "Each lane of a vector times each of another, combined into an accumulator.", {
  operands: { lhs: anyVector, rhs: anyType, "acc?": sameAs("result") },
  results: { result: { derive: outerProductType } },
  attributes: { "kind?": kindAttribute },
  format: "$lhs, $rhs{, $acc} attr-dict : type($lhs), type($rhs)",
  verify: (op) => verifyKind(op, laneType(op.result.type)),
});

const traitNames: AttributeName[] = ["indexing_maps", "iterator_types", "kind"];

function mapIterators(name: string, list: Attribute, convert: (iterator: Attribute) => Attribute): Attribute {
  return name === "iterator_types" && list.kind === "array" ? arrayAttr(list.elements.map(convert)) : list;
}

/** The leading dictionary, which may be an alias. It spells the iterator types as strings. */
const trait: Piece = {
  spells: traitNames,
  parse(parser, draft) {
    const { location } = parser;
    const dictionary = parser.attribute();
    if (dictionary.kind !== "dictionary") fail(location, "expected a dictionary with indexing_maps and iterator_types");
    const toEnum = (word: Attribute): Attribute =>
      word.kind === "string" ? enumAttr("vector.iterator_type", [textOf(word)]) : word;
    for (const [name, value] of dictionary.entries)
      draft.attributes.set(attributeNamed(name), mapIterators(name, value, toEnum));
  },
  print(op) {
    const toWord = (iterator: Attribute): Attribute =>
      iterator.kind === "enum" ? stringAttr(iterator.cases[0]) : iterator;
    const entries = [...op.attributes].filter(([name]) => traitNames.includes(name));
    return spellDictionary(entries.map(([name, value]) => [name, mapIterators(name, value, toWord)]));
  },
};

/** Each operand's map must pick distinct loops, one for each of its axes, and all must agree on each loop's size. */
function verifyContraction(op: Operation): void {
  const iterators = op.elements("iterator_types");
  const maps = op.elements("indexing_maps");
  if (maps.length !== 3) opError(op, "needs an indexing map for each of its three operands");
  const sizes = new Map<number, number>();
  op.operands.forEach(({ type }, position) => {
    const map = maps[position];
    const shape = type.kind === "vector" ? type.shape : [];
    const isPlain = map.kind === "affineMap" && map.map.dims === iterators.length && map.map.symbols === 0;
    const loops = isPlain ? map.map.results.map((expr) => (expr.kind === "dim" ? expr.position : -1)) : [-1];
    if (loops.includes(-1) || loops.length !== shape.length || new Set(loops).size < loops.length) {
      opError(op, `needs indexing map #${position} to pick ${shape.length} of its ${iterators.length} loops`);
    }
    const disagrees = loops.some((loop, axis) => (sizes.get(loop) ?? shape[axis]) !== shape[axis]);
    if (disagrees) opError(op, `has operands that disagree on the size of a loop, in ${spellType(type)}`);
    for (const [axis, loop] of loops.entries()) sizes.set(loop, shape[axis]);
  });
  if (sizes.size < iterators.length) opError(op, "has a loop that no operand uses");
  verifyKind(op, laneType(op.result.type));
}

defineValueOp("vector.contract", "Sums products of lanes into an accumulator, as a matrix product does.", {
  operands: { lhs: anyVector, rhs: anyVector, acc: sameAs("result") },
  results: { result: anyType },
  attributes: {
    indexing_maps: arrayAttribute(mapAttribute),
    iterator_types: arrayAttribute(enumAttribute("vector.iterator_type", ["parallel", "reduction"])),
    "kind?": kindAttribute,
  },
  format: "custom(trait) $lhs, $rhs, $acc attr-dict : type($lhs), type($rhs) into type($result)",
  custom: { trait },
  verify: verifyContraction,
});
