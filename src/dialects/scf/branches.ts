/** The `scf` ops that are not loops. */

import { integersAttr, unitAttr } from "../../ir/attributes.js";
import { counted } from "../../ir/diagnostics.js";
import type { OpName } from "../../ir/names.js";
import { type Region, typesOf } from "../../ir/operation.js";
import { i1, index } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { anyType, declareOp, integersAttribute, type Piece, unitAttribute } from "../declaration/index.js";
import * as bodies from "../declaration/regions.js";

const yielding: OpName[] = ["scf.for", "scf.if", "scf.while", "scf.index_switch", "scf.execute_region"];
bodies.declareYield("scf.yield", "Ends a region and hands values to the op around it.", yielding);

declareOp("scf.if", {
  doc: "Runs the first region if the condition is true, and otherwise the second.",
  traits: ["recursiveEffects"],
  operands: { condition: i1 },
  results: { "results*": anyType },
  regions: 2,
  verify: (op) => bodies.verifyBranches(op, "scf.yield"),
  syntax: {
    parse: (parser) => ({
      operands: [parser.resolve(parser.valueName(), i1)],
      resultTypes: bodies.parseArrow(parser),
      regions: bodies.parseBranches(parser, "scf.yield"),
      attributes: parser.attributeDictionary(),
    }),
    print: (op, printer) =>
      ` ${printer.value(op.operands[0])}${bodies.printArrow(op)}${bodies.printBranches(op, printer)}${printer.attributeDictionary(op)}`,
  },
  regionEdges(op, from, constantOf) {
    const condition = constantOf(op.operands[0]);
    return bodies.branchEdges(op, from, condition === undefined ? undefined : condition !== 0n);
  },
});

const cases: Piece = {
  spells: ["cases"],
  parse(parser, draft) {
    const values: bigint[] = [];
    while (parser.accept("case")) {
      values.push(parser.integer());
      draft.regions.push(bodies.parseBody(parser, "scf.yield"));
    }
    parser.expect("default");
    draft.regions.unshift(bodies.parseBody(parser, "scf.yield"));
    draft.attributes.set("cases", integersAttr(values));
  },
  print(op, printer) {
    const line = (label: string, region: Region): string => `${printer.newline}${label} ${printer.region(region)}`;
    const lines = op.integers("cases").map((value, position) => line(`case ${value}`, op.regions[position + 1]));
    return lines.join("") + line("default", op.regions[0]);
  },
};

declareOp("scf.index_switch", {
  doc: "Runs the region of the case that equals the operand, or the default, which is the first region.",
  traits: ["recursiveEffects"],
  operands: { selector: index },
  results: { "results*": anyType },
  attributes: { cases: integersAttribute() },
  regions: "any",
  format: "$selector attr-dict {-> type($results)}custom(cases)",
  custom: { cases },
  verify(op) {
    const values = op.integers("cases");
    if (op.regions.length !== values.length + 1) {
      opError(op, `has ${counted(values.length, "case")} and a default, but ${counted(op.regions.length, "region")}`);
    }
    if (new Set(values).size < values.length) opError(op, "has a case value twice");
    for (const region of op.regions) bodies.verifyYieldingBody(op, region, [], "scf.yield");
  },
  regionEdges(op, from, constantOf) {
    if (from) return [bodies.edgeOut(op, from)];
    const values = op.integers("cases");
    const edges = op.regions.map((region, at) =>
      bodies.edgeInto(region, at === 0 ? "default" : `case ${values[at - 1]}`),
    );
    const selector = constantOf(op.operands[0]);
    return selector === undefined ? edges : [edges[values.indexOf(selector) + 1]];
  },
});

declareOp("scf.execute_region", {
  doc: "Runs its region once. The region may have many blocks.",
  traits: ["recursiveEffects"],
  results: { "results*": anyType },
  attributes: { "no_inline?": unitAttribute },
  regions: 1,
  verify(op) {
    if (!op.body || op.body.args.length > 0) opError(op, "needs an entry block with no arguments");
    for (const { terminator } of op.regions[0].blocks) {
      if (terminator.name === "scf.yield") bodies.verifyYielded(terminator, `'${op.name}'`, typesOf(op.results));
    }
  },
  syntax: {
    parse(parser) {
      const resultTypes = bodies.parseArrow(parser);
      const noInline = parser.accept("no_inline") ? unitAttr : undefined;
      const regions = [parser.region()];
      return { resultTypes, regions, attributes: { no_inline: noInline, ...parser.attributeDictionary() } };
    },
    print(op, printer) {
      const head = bodies.printArrow(op) + (op.attributes.has("no_inline") ? " no_inline" : "");
      return `${head} ${printer.region(op.regions[0])}${printer.attributeDictionary(op, ["no_inline"])}`;
    },
  },
  // A branch stays within the region, and `llvm.unreachable` goes nowhere.
  regionEdges: (op, from) => (from && from.name !== "scf.yield" ? [] : bodies.runOnceEdges(op, from)),
});
