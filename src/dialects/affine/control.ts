import type { AffineExpr } from "../../ir/affine.js";
import { type Attribute, integerAttr, segmentSizes } from "../../ir/attributes.js";
import type { ConstantLookup } from "../../ir/definition.js";
import { fail } from "../../ir/diagnostics.js";
import type { OpName } from "../../ir/names.js";
import { type Operation, typesOf, type Value } from "../../ir/operation.js";
import type { OpParser, OpPrinter } from "../../ir/syntax.js";
import { index } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import {
  type Applied,
  mapAttribute,
  mapOf,
  parseApplied,
  printApplied,
  verifyInputs,
} from "../declaration/affine-maps.js";
import { anyType, attributeOfKind, declareOp, integerAttribute, SEGMENT_SIZES } from "../declaration/index.js";
import * as bodies from "../declaration/regions.js";
import { knownBound, knownValue, resolveInputs, type Side, sides } from "./bounds.js";

const YIELD = "affine.yield";

const yielding: OpName[] = ["affine.for", "affine.if", "affine.parallel"];
bodies.declareYield(YIELD, "Ends a region and hands values to the op around it.", yielding);

function singleResult(expr: AffineExpr): Attribute {
  return { kind: "affineMap", map: { dims: 0, symbols: expr.kind === "symbol" ? 1 : 0, results: [expr] } };
}

function parseForBound(parser: OpParser, { keyword, extreme }: Side): Applied {
  parser.expect(keyword);
  const hasExtreme = parser.accept(extreme);
  if (parser.atValue())
    return { attribute: singleResult({ kind: "symbol", position: 0 }), names: [parser.valueName()] };
  const { location } = parser;
  const attribute = parser.attribute(index);
  if (attribute.kind === "integer")
    return { attribute: singleResult({ kind: "constant", value: attribute.value }), names: [] };
  if (attribute.kind !== "affineMap") fail(location, "expected a bound: an integer, a value or an affine map");
  if (attribute.map.results.length > 1 && !hasExtreme)
    fail(location, `a bound with several results needs '${extreme}'`);
  return parseApplied(parser, attribute);
}

function printForBound(op: Operation, { forMap, extreme }: Side, operands: Value[], printer: OpPrinter): string {
  const [first, second] = mapOf(op, forMap).results;
  if (second) return `${extreme} ${printApplied(op, forMap, operands, printer)}`;
  if (first.kind === "constant" && operands.length === 0) return String(first.value);
  return first.kind === "symbol" && operands.length === 1
    ? printer.value(operands[0])
    : printApplied(op, forMap, operands, printer);
}

const stepOf = (op: Operation): bigint => op.attribute("step", "integer")?.value ?? 1n;

declareOp("affine.for", {
  doc: "Counts by a constant step between affine bounds, and carries values between iterations.",
  traits: ["loop", "recursiveEffects"],
  operands: { "lowerInputs*": index, "upperInputs*": index, "inits*": anyType },
  results: { "results*": { derive: (known) => known.types("inits") } },
  attributes: { lowerBoundMap: mapAttribute, upperBoundMap: mapAttribute, step: integerAttribute(index) },
  regions: 1,
  verify(op, { lowerInputs, upperInputs, inits }) {
    verifyInputs(op, "lowerBoundMap", lowerInputs);
    verifyInputs(op, "upperBoundMap", upperInputs);
    if (sides.some(({ forMap }) => mapOf(op, forMap).results.length === 0)) opError(op, "has a bound with no result");
    if (stepOf(op) <= 0n) opError(op, "needs a step that is positive");
    bodies.verifyYieldingBody(op, op.regions[0], [index, ...typesOf(inits)], YIELD);
  },
  syntax: {
    parse(parser) {
      const name = parser.valueName();
      const [lower, upper] = sides.map((side) => parseForBound(parser, side));
      const step = integerAttr(parser.accept("step") ? parser.integer() : 1, index);
      const { args, inits, types } = bodies.parseCarried(parser, "iter_args");
      const groups = [resolveInputs(parser, lower), resolveInputs(parser, upper), inits];
      const regions = [bodies.parseBody(parser, YIELD, [{ name, type: index }, ...args])];
      const attributes = {
        ...parser.attributeDictionary(),
        lowerBoundMap: lower.attribute,
        upperBoundMap: upper.attribute,
        step,
        [SEGMENT_SIZES]: segmentSizes(groups),
      };
      return { operands: groups.flat(), resultTypes: types, regions, attributes };
    },
    print(op, printer) {
      const groups = op.segments();
      const [lower, upper] = sides.map((side, at) => printForBound(op, side, groups[at], printer));
      return [
        ` ${printer.value(op.body.args[0])} = ${lower} to ${upper}${stepOf(op) === 1n ? "" : ` step ${stepOf(op)}`}`,
        bodies.printCarried(op, "iter_args", printer),
        bodies.printBody(op.regions[0], printer),
        printer.attributeDictionary(op, ["lowerBoundMap", "upperBoundMap", "step", SEGMENT_SIZES]),
      ].join("");
    },
  },
  regionEdges(op, from, constantOf) {
    const groups = op.segments();
    const [lower, upper] = sides.map((side, at) => knownBound(side, mapOf(op, side.forMap), groups[at], constantOf));
    return bodies.loopEdges(op, from, bodies.tripsOf(lower, upper, stepOf(op)), groups[2]);
  },
});

function knownCondition(op: Operation, constantOf: ConstantLookup): boolean | undefined {
  const { dims = 0, constraints = [] } = op.attribute("condition", "integerSet")?.set ?? {};
  const outcomes = constraints.map(({ expr, equality }) => {
    const value = knownValue(expr, dims, op.operands, constantOf);
    return value === undefined ? undefined : equality ? value === 0n : value >= 0n;
  });
  if (outcomes.includes(false)) return false;
  return outcomes.includes(undefined) ? undefined : true;
}

declareOp("affine.if", {
  doc: "Runs the first region if the operands lie in an integer set, and otherwise the second.",
  traits: ["recursiveEffects"],
  operands: { "inputs*": index },
  results: { "results*": anyType },
  attributes: { condition: attributeOfKind("integerSet", "an integer set") },
  regions: 2,
  verify(op) {
    verifyInputs(op, "condition", op.operands);
    bodies.verifyBranches(op, YIELD);
  },
  syntax: {
    parse(parser) {
      const condition = parseApplied(parser);
      return {
        operands: resolveInputs(parser, condition),
        resultTypes: bodies.parseArrow(parser),
        regions: bodies.parseBranches(parser, YIELD),
        attributes: { ...parser.attributeDictionary(), condition: condition.attribute },
      };
    },
    print(op, printer) {
      const head = ` ${printApplied(op, "condition", op.operands, printer)}${bodies.printArrow(op)}`;
      return head + bodies.printBranches(op, printer) + printer.attributeDictionary(op, ["condition"]);
    },
  },
  regionEdges: (op, from, constantOf) => bodies.branchEdges(op, from, knownCondition(op, constantOf)),
});
