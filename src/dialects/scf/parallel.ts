/** The parallel loops of `scf`. Their results come from their terminators' regions, so no edge carries a value. */

import { integersAttr, segmentSizes } from "../../ir/attributes.js";
import { counted } from "../../ir/diagnostics.js";
import { Block, type Operation, type OpState, Region, typesOf, type Value } from "../../ir/operation.js";
import type { OpParser } from "../../ir/syntax.js";
import { index } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import {
  anyType,
  declareOp,
  expectTypes,
  integersAttribute,
  type Piece,
  parseSeparated,
  resolveAll,
  SEGMENT_SIZES,
} from "../declaration/index.js";
import { type Mixed, mixedEntries, parseMixed, printMixed, verifyMixed } from "../declaration/mixed-lists.js";
import * as bodies from "../declaration/regions.js";
import { rankedTensor } from "../declaration/shapes.js";

const boundKeywords = ["=", "to", "step"];

declareOp("scf.parallel", {
  doc: "A nest of counted loops whose iterations may run in any order. `scf.reduce` combines values across them.",
  traits: ["loop", "recursiveEffects"],
  operands: { "lowerBounds*": index, "upperBounds*": index, "steps*": index, "inits*": anyType },
  results: { "results*": { derive: (known) => known.types("inits") } },
  regions: 1,
  verify(op, { lowerBounds, upperBounds, steps }) {
    if (steps.length === 0 || lowerBounds.length !== steps.length || upperBounds.length !== steps.length) {
      opError(op, "needs as many lower bounds as upper bounds and steps, and at least one");
    }
    const reduce = bodies.verifyBody(op, op.regions[0], typesOf(steps), "scf.reduce");
    expectTypes(reduce, "operands, like the loop's results,", reduce.operands, typesOf(op.results));
  },
  syntax: {
    parse(parser) {
      const args = bodies.indexArguments(bodies.parseNames(parser));
      const bounds = boundKeywords.map((keyword) => {
        parser.expect(keyword);
        return bodies.parseIndices(parser);
      });
      const inits = parser.accept("init") ? bodies.parseNames(parser) : [];
      const resultTypes = bodies.parseArrow(parser);
      const groups = [...bounds, resolveAll(parser, inits, resultTypes)];
      const regions = [bodies.parseBody(parser, "scf.reduce", args)];
      const attributes = { ...parser.attributeDictionary(), [SEGMENT_SIZES]: segmentSizes(groups) };
      return { operands: groups.flat(), resultTypes, regions, attributes };
    },
    print(op, printer) {
      const [lower, upper, steps, inits] = op.segments().map((group) => bodies.printList(group, printer));
      return [
        ` ${bodies.printList(op.body.args, printer)} = ${lower} to ${upper} step ${steps}`,
        op.results.length > 0 ? ` init ${inits}${bodies.printArrow(op)}` : "",
        bodies.printBody(op.regions[0], printer),
        printer.attributeDictionary(op, [SEGMENT_SIZES]),
      ].join("");
    },
  },
  regionEdges(op, from, constantOf) {
    const [lower, upper, steps] = op.segments().map((group) => group.map((value) => constantOf(value)));
    return bodies.loopEdges(op, from, bodies.nestTrips(lower, upper, steps));
  },
});

const reductions: Piece = {
  parse(parser, draft) {
    if (!draft.operands.values) return;
    for (const region of parseSeparated(parser, () => parser.region())) draft.regions.push(region);
  },
  print: (op, printer) => op.regions.map((region) => printer.region(region)).join(", "),
};

declareOp("scf.reduce", {
  doc: "Ends an iteration of `scf.parallel`. Each region combines one operand with the running result, in any order.",
  traits: ["terminator", "recursiveEffects"],
  operands: { "values*": anyType },
  regions: "any",
  format: "{($values : type($values))} custom(reductions) attr-dict",
  custom: { reductions },
  verify(op) {
    bodies.verifyParent(op, "scf.parallel");
    if (op.regions.length !== op.operands.length) {
      opError(op, `has ${counted(op.operands.length, "operand")} but ${counted(op.regions.length, "region")}`);
    }
    op.operands.forEach(({ type }, position) => {
      const last = bodies.verifyBody(op, op.regions[position], [type, type], "scf.reduce.return");
      expectTypes(last, "operands", last.operands, [type]);
    });
  },
  regionEdges: (op, from) =>
    from || op.regions.length === 0
      ? [bodies.edgeOut(op)]
      : op.regions.map((region) => bodies.edgeInto(region, "reduce")),
});

declareOp("scf.reduce.return", {
  doc: "Gives the combination of a reduction region's two arguments.",
  traits: ["terminator", "pure"],
  operands: { value: anyType },
  format: "$value attr-dict : type($value)",
  verify: (op) => bodies.verifyParent(op, "scf.reduce"),
});

const staticBounds = ["staticLowerBound", "staticUpperBound", "staticStep"] as const;

/** The lower bounds, the upper bounds and the steps. */
export function forallBounds(op: Operation): (Value | bigint)[][] {
  const groups = op.segments();
  return staticBounds.map((name, position) => mixedEntries(op, name, groups[position]));
}

/** `in (upper)` counts from 0 by 1. */
function parseForallBounds(parser: OpParser, rank: number): Mixed[] {
  function listAfter(keyword: string): Mixed {
    parser.expect(keyword);
    parser.expect("(");
    const list = parseMixed(parser);
    parser.expect(")");
    return list;
  }
  const all = (value: number): Mixed => ({ statics: integersAttr(new Array(rank).fill(value)), names: [] });
  return parser.at("in") ? [all(0), listAfter("in"), all(1)] : boundKeywords.map(listAfter);
}

declareOp("scf.forall", {
  doc: "A nest of counted loops whose iterations may run at once, and may each fill a slice of the shared tensors.",
  traits: ["loop", "recursiveEffects"],
  operands: { "lowerBounds*": index, "upperBounds*": index, "steps*": index, "outputs*": rankedTensor },
  results: { "results*": { derive: (known) => known.types("outputs") } },
  attributes: Object.fromEntries(staticBounds.map((name) => [name, integersAttribute()])),
  regions: 1,
  verify(op, { lowerBounds, upperBounds, steps, outputs }) {
    const rank = verifyMixed(op, "staticUpperBound", upperBounds).length;
    verifyMixed(op, "staticLowerBound", lowerBounds, rank);
    const strides = verifyMixed(op, "staticStep", steps, rank);
    if (strides.some((step) => step !== null && step <= 0n)) opError(op, "needs steps that are positive");
    bodies.verifyBody(op, op.regions[0], [...strides.map(() => index), ...typesOf(outputs)], "scf.forall.in_parallel");
  },
  syntax: {
    parse(parser) {
      const inductions = bodies.indexArguments(bodies.parseNames(parser));
      const bounds = parseForallBounds(parser, inductions.length);
      const { args, inits, types } = bodies.parseCarried(parser, "shared_outs");
      const dynamic = bounds.map(({ names }) => names.map((name) => parser.resolve(name, index)));
      const groups = [...dynamic, inits];
      const noSlices = (): OpState => ({ regions: [new Region([new Block()])] });
      const body = bodies.parseBody(parser, "scf.forall.in_parallel", [...inductions, ...args], noSlices);
      const statics = Object.fromEntries(staticBounds.map((name, position) => [name, bounds[position].statics]));
      const attributes = { ...parser.attributeDictionary(), ...statics, [SEGMENT_SIZES]: segmentSizes(groups) };
      return { operands: groups.flat(), resultTypes: types, regions: [body], attributes };
    },
    print(op, printer) {
      const bounds = forallBounds(op);
      const [lower, upper, steps] = bounds.map((entries) => `(${printMixed(entries, printer)})`);
      const isNormalized = bounds[0].every((entry) => entry === 0n) && bounds[2].every((entry) => entry === 1n);
      return [
        ` ${bodies.printList(op.body.args.slice(0, bounds[0].length), printer)}`,
        isNormalized ? ` in ${upper}` : ` = ${lower} to ${upper} step ${steps}`,
        bodies.printCarried(op, "shared_outs", printer),
        bodies.printBody(op.regions[0], printer),
        printer.attributeDictionary(op, [SEGMENT_SIZES, ...staticBounds]),
      ].join("");
    },
  },
  regionEdges(op, from, constantOf) {
    const known = (entry: Value | bigint): bigint | undefined =>
      typeof entry === "bigint" ? entry : constantOf(entry);
    const [lower, upper, steps] = forallBounds(op).map((entries) => entries.map(known));
    return bodies.loopEdges(op, from, bodies.nestTrips(lower, upper, steps));
  },
});

declareOp("scf.forall.in_parallel", {
  doc: "Ends an iteration of `scf.forall` with the slices that it puts into the shared tensors.",
  traits: ["terminator", "recursiveEffects", "graphRegions"],
  regions: 1,
  verify(op) {
    bodies.verifyParent(op, "scf.forall");
    bodies.verifyPlainBlock(op);
  },
  syntax: {
    parse: (parser) => ({ regions: [bodies.parsePlainBlock(parser)], attributes: parser.attributeDictionary() }),
    print: (op, printer) =>
      ` ${printer.region(op.regions[0], { entryArguments: false })}${printer.attributeDictionary(op)}`,
  },
  // The region has no terminator to leave by, so the way on starts at the op.
  regionEdges: (op, from) => (from ? [bodies.edgeOut(op)] : [bodies.edgeInto(op.regions[0]), bodies.edgeOut(op)]),
});
