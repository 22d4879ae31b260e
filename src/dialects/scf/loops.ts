import { unitAttr } from "../../ir/attributes.js";
import { fail } from "../../ir/diagnostics.js";
import { typesOf, type Value } from "../../ir/operation.js";
import type { OpParser, ValueName } from "../../ir/syntax.js";
import { i1, index, laneWidth } from "../../ir/types.js";
import { forParts } from "../accessors.js";
import { parseKeywordDictionary, printKeywordDictionary } from "../declaration/functions.js";
import {
  anyType,
  declareOp,
  expectTypes,
  integerOrIndex,
  sameAs,
  spellSignature,
  spellType,
  unitAttribute,
} from "../declaration/index.js";
import {
  bindAssignments,
  loopEdges,
  parseAssignments,
  parseBody,
  parseCarried,
  printAssignments,
  printBody,
  printCarried,
  tripsOf,
  verifyBody,
  verifyParent,
  verifyYieldingBody,
} from "../declaration/regions.js";

function valueAfter(parser: OpParser, token: string): ValueName {
  parser.expect(token);
  return parser.valueName();
}

declareOp("scf.for", {
  doc: "Counts from a lower bound up to, but not including, an upper bound, and carries values between iterations.",
  traits: ["loop", "recursiveEffects"],
  operands: {
    lowerBound: integerOrIndex,
    upperBound: sameAs("lowerBound"),
    step: sameAs("lowerBound"),
    "inits*": anyType,
  },
  results: { "results*": { derive: (known) => known.types("inits") } },
  attributes: { "unsignedCmp?": unitAttribute },
  regions: 1,
  verify: (op, { lowerBound, inits }) =>
    verifyYieldingBody(op, op.regions[0], typesOf([...lowerBound, ...inits]), "scf.yield"),
  syntax: {
    parse(parser) {
      const unsignedCmp = parser.accept("unsigned") ? unitAttr : undefined;
      const name = parser.valueName();
      const names = ["=", "to", "step"].map((token) => valueAfter(parser, token));
      const { args, inits, types } = parseCarried(parser, "iter_args");
      const type = parser.accept(":") ? parser.type() : index;
      return {
        operands: [...names.map((bound) => parser.resolve(bound, type)), ...inits],
        resultTypes: types,
        regions: [parseBody(parser, "scf.yield", [{ name, type }, ...args])],
        attributes: { unsignedCmp, ...parser.attributeDictionary() },
      };
    },
    print(op, printer) {
      const { isUnsigned, inductionVariable } = forParts(op);
      const [lower, upper, step] = op.operands.map((operand) => printer.value(operand));
      return [
        `${isUnsigned ? " unsigned" : ""} ${printer.value(inductionVariable)} = ${lower} to ${upper} step ${step}`,
        printCarried(op, "iter_args", printer),
        inductionVariable.type === index ? "" : ` : ${spellType(inductionVariable.type)}`,
        printBody(op.regions[0], printer),
        printer.attributeDictionary(op, ["unsignedCmp"]),
      ].join("");
    },
  },
  regionEdges(op, from, constantOf) {
    const { lower, upper, step, inits, isUnsigned } = forParts(op);
    const width = laneWidth(lower.type);
    function numberOf(value: Value): bigint | undefined {
      const constant = constantOf(value);
      return isUnsigned && constant !== undefined ? BigInt.asUintN(width, constant) : constant;
    }
    return loopEdges(op, from, tripsOf(numberOf(lower), numberOf(upper), numberOf(step)), inits);
  },
});

declareOp("scf.condition", {
  doc: "Ends the first region of an `scf.while`. Its values go to the second region if the condition holds, or else to the results.",
  traits: ["terminator", "pure"],
  operands: { condition: i1, "args*": anyType },
  format: "($condition) attr-dict {$args : type($args)}",
  verify: (op) => verifyParent(op, "scf.while"),
});

declareOp("scf.while", {
  doc: "Runs its first region, then its second and the first again for as long as the first one's condition holds.",
  traits: ["loop", "recursiveEffects"],
  operands: { "inits*": anyType },
  results: { "results*": anyType },
  regions: 2,
  verify(op) {
    const [inputs, outputs] = [typesOf(op.operands), typesOf(op.results)];
    const condition = verifyBody(op, op.regions[0], inputs, "scf.condition");
    expectTypes(condition, "forwarded values, like the loop's results,", condition.operands.slice(1), outputs);
    const last = verifyBody(op, op.regions[1], outputs, "scf.yield");
    expectTypes(last, "operands, like the loop's operands,", last.operands, inputs);
  },
  syntax: {
    parse(parser) {
      const assignments = parser.at("(") ? parseAssignments(parser) : [];
      parser.expect(":");
      const { location } = parser;
      const type = parser.type();
      if (type.kind !== "function") fail(location, "expected a function type, such as (i32) -> i32");
      const { args, inits } = bindAssignments(parser, assignments, type.inputs);
      const before = parser.region(args);
      parser.expect("do");
      const regions = [before, parser.region()];
      return { operands: inits, resultTypes: type.results, regions, attributes: parseKeywordDictionary(parser) };
    },
    print(op, printer) {
      const [before, after] = op.regions;
      return [
        op.operands.length > 0 ? ` ${printAssignments(op.body.args, op.operands, printer)}` : "",
        ` : ${spellSignature(typesOf(op.operands), typesOf(op.results))}`,
        ` ${printer.region(before, { entryArguments: false })} do ${printer.region(after)}`,
        printKeywordDictionary(op, printer),
      ].join("");
    },
  },
  regionEdges(op, from, constantOf) {
    const [before, after] = op.regions;
    if (from?.name !== "scf.condition") {
      return [
        { to: before, forwarded: (from ?? op).operands, inputs: before.entry.args, label: from && "next iteration" },
      ];
    }
    const [condition, ...forwarded] = from.operands;
    const goOn = { to: after, forwarded, inputs: after.entry.args, label: "true" };
    const leave = { to: undefined, forwarded, inputs: op.results, label: "false" };
    const known = constantOf(condition);
    return known === undefined ? [goOn, leave] : [known === 0n ? leave : goOn];
  },
});
