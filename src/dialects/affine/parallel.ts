/** `affine.parallel` keeps the bounds of all its axes in one map per side, and says how many results each axis has. */

import type { AffineExpr, AffineMap } from "../../ir/affine.js";
import { type Attribute, arrayAttr, denseAttr, integerAttr } from "../../ir/attributes.js";
import { sum } from "../../ir/lists.js";
import { namesIn } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import type { OpParser, OpPrinter } from "../../ir/syntax.js";
import { i32, index, laneCount, laneType, tensorType } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import {
  type Applied,
  canSpellInline,
  inputCount,
  mapAttribute,
  mapOf,
  parseInline,
  printInline,
} from "../declaration/affine-maps.js";
import { type AttributeRule, anyType, arrayAttribute, declareOp, parseChoice } from "../declaration/index.js";
import {
  indexArguments,
  loopEdges,
  nestTrips,
  parseArrow,
  parseBody,
  parseNames,
  printArrow,
  printBody,
  printList,
  verifyYieldingBody,
} from "../declaration/regions.js";
import { integerListAttribute } from "../declaration/shapes.js";
import { atomicKindAttribute, atomicKinds, verifyAtomicKind } from "../memref/atomics.js";
import { knownBound, resolveInputs, type Side, sides } from "./bounds.js";

const groupsAttribute: AttributeRule = {
  description: "a dense tensor of i32",
  accepts: (attribute) => attribute.kind === "dense" && laneType(attribute.type) === i32,
};

const attributes = {
  reductions: arrayAttribute(atomicKindAttribute),
  lowerBoundsMap: mapAttribute,
  lowerBoundsGroups: groupsAttribute,
  upperBoundsMap: mapAttribute,
  upperBoundsGroups: groupsAttribute,
  steps: integerListAttribute,
};

const stepsOf = (op: Operation): number[] => op.numbers("steps");

function groupSizes(op: Operation, { groups }: Side): number[] {
  const elements = op.attribute(groups, "dense")?.elements ?? [];
  return stepsOf(op).map((_, axis) => Number((elements[axis] ?? elements[0]).value));
}

function inputsOf(op: Operation, side: Side): Value[] {
  const split = inputCount(mapOf(op, "lowerBoundsMap"));
  return side === sides[0] ? op.operands.slice(0, split) : op.operands.slice(split);
}

/** One map for each axis. */
function axisMaps(op: Operation, side: Side): AffineMap[] {
  const map = mapOf(op, side.parallelMap);
  const rest = [...map.results];
  return groupSizes(op, side).map((size) => ({ ...map, results: rest.splice(0, size) }));
}

function parseBounds(parser: OpParser, { keyword, extreme }: Side): Applied & { groups: Attribute } {
  parser.expect(keyword);
  let axes: AffineExpr[][] = [];
  const applied = parseInline(parser, (readExpr) => {
    axes = parser.list("(", ")", () => (parser.accept(extreme) ? parser.list("(", ")", readExpr) : [readExpr()]));
    return axes.flat();
  });
  const sizes = axes.map((exprs) => integerAttr(exprs.length, i32));
  return { ...applied, groups: denseAttr(tensorType([sizes.length], i32), sizes) };
}

function printBounds(op: Operation, side: Side, printer: OpPrinter): string {
  const axes = axisMaps(op, side).map((map) => printInline(map, inputsOf(op, side), printer));
  const spelled = axes.map((exprs) => (exprs.length === 1 ? exprs[0] : `${side.extreme}(${exprs.join(", ")})`));
  return ` ${side.keyword} (${spelled.join(", ")})`;
}

function verifyBounds(op: Operation, side: Side): void {
  const type = op.attribute(side.groups, "dense")?.type;
  if (!type || laneCount(type) !== stepsOf(op).length)
    opError(op, "needs as many lower bounds as upper bounds and steps");
  const sizes = groupSizes(op, side);
  const total = sum(sizes);
  if (sizes.some((size) => size < 1) || total !== mapOf(op, side.parallelMap).results.length) {
    opError(op, `attribute '${side.groups}' does not split the results of '${side.parallelMap}'`);
  }
}

declareOp("affine.parallel", {
  doc: "A nest of loops with affine bounds whose iterations may run in any order. It reduces the values that they yield.",
  traits: ["loop", "recursiveEffects"],
  operands: { "inputs*": index },
  results: { "results*": anyType },
  attributes,
  regions: 1,
  verify(op) {
    for (const side of sides) verifyBounds(op, side);
    const needed = inputCount(mapOf(op, "lowerBoundsMap")) + inputCount(mapOf(op, "upperBoundsMap"));
    if (needed !== op.operands.length)
      opError(op, `needs ${needed} operands for its bounds, but has ${op.operands.length}`);
    if (stepsOf(op).some((step) => step <= 0)) opError(op, "needs steps that are positive");
    const kinds = op.numbers("reductions");
    if (kinds.length !== op.results.length) opError(op, "needs one reduction for each result");
    for (const result of op.results) verifyAtomicKind(op, kinds[result.index], laneType(result.type));
    verifyYieldingBody(op, op.regions[0], Array(stepsOf(op).length).fill(index), "affine.yield");
  },
  syntax: {
    parse(parser) {
      const args = indexArguments(parseNames(parser));
      const [lower, upper] = sides.map((side) => parseBounds(parser, side));
      const steps = parser.accept("step") ? parser.list("(", ")", () => parser.integer()) : args.map(() => 1n);
      const kinds = parser.accept("reduce") ? parser.list("(", ")", () => parseChoice(parser, atomicKinds)) : [];
      return {
        operands: [...resolveInputs(parser, lower), ...resolveInputs(parser, upper)],
        resultTypes: parseArrow(parser),
        regions: [parseBody(parser, "affine.yield", args)],
        attributes: {
          ...parser.attributeDictionary(),
          reductions: arrayAttr(kinds.map((kind) => integerAttr(atomicKinds.indexOf(kind)))),
          lowerBoundsMap: lower.attribute,
          lowerBoundsGroups: lower.groups,
          upperBoundsMap: upper.attribute,
          upperBoundsGroups: upper.groups,
          steps: arrayAttr(steps.map((step) => integerAttr(step))),
        },
      };
    },
    print(op, printer) {
      const kinds = op.numbers("reductions").map((kind) => `"${atomicKinds[kind]}"`);
      return [
        ` ${printList(op.body.args, printer)}`,
        ...sides.map((side) => printBounds(op, side, printer)),
        stepsOf(op).every((step) => step === 1) ? "" : ` step (${stepsOf(op).join(", ")})`,
        kinds.length > 0 ? ` reduce (${kinds.join(", ")})${printArrow(op)}` : "",
        printBody(op.regions[0], printer),
        printer.attributeDictionary(op, namesIn(attributes)),
      ].join("");
    },
    canSpell: (op) =>
      stepsOf(op).every(Number.isSafeInteger) &&
      sides.every((side) => canSpellInline(mapOf(op, side.parallelMap), inputsOf(op, side))),
  },
  regionEdges(op, from, constantOf) {
    const [lower, upper] = sides.map((side) =>
      axisMaps(op, side).map((map) => knownBound(side, map, inputsOf(op, side), constantOf)),
    );
    return loopEdges(op, from, nestTrips(lower, upper, stepsOf(op).map(BigInt)));
  },
});
