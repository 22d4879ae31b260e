/** Ops that give or choose a value and compute nothing: constants, poison, select and freeze. */
import { type Attribute, boolAttr, integerAttr } from "../../ir/attributes.js";
import { defineOp, POISON, type Trait } from "../../ir/definition.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import type { OpParser, OpPrinter } from "../../ir/syntax.js";
import { i1, index, laneType, type Type, withLaneType } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { attributeType } from "../syntax/index.js";
import { ruledOutBy } from "./floats.js";
import { form, oneOf } from "./forms.js";
import { defineArithmetic } from "./meaning.js";
import { anything, expectCounts, onIndices, sameOperands, type Typing, typeAfter } from "./typings.js";

const total: Trait[] = ["pure", "speculatable"];

interface ConstantKind {
  readonly doc: string;
  /** The only type that it gives. */
  readonly type?: Type;
  parse(parser: OpParser): Attribute;
  print(op: Operation, printer: OpPrinter): string;
}

const constants: Record<string, ConstantKind> = {
  "arith.constant": {
    doc: "A number, or a vector or tensor of numbers.",
    parse: (parser) => parser.attribute(),
    print: (op, printer) => printer.attribute(op.attributes.get("value") as Attribute),
  },
  "index.constant": {
    doc: "An index.",
    type: index,
    parse: (parser) => integerAttr(parser.integer(), index),
    print: (op) => String(op.attribute("value", "integer")?.value),
  },
  "index.bool.constant": {
    doc: "True or false.",
    type: i1,
    parse: (parser) => boolAttr(oneOf(parser, ["true", "false"]) === "true"),
    print: (op) => String(op.integer("value") !== 0),
  },
};

for (const [name, kind] of Object.entries(constants)) {
  defineOp(name, {
    doc: kind.doc,
    traits: [...total, "constant"],
    syntax: {
      parse(parser) {
        const attributes = parser.attributeDictionary();
        const { location } = parser;
        const value = kind.parse(parser);
        const type = attributeType(value) ?? fail(location, "expected a constant with a type");
        return { resultTypes: [type], attributes: { ...attributes, value } };
      },
      print: (op, printer) => `${printer.attributeDictionary(op, ["value"])} ${kind.print(op, printer)}`,
    },
    verify(op) {
      expectCounts(op, 0, 1);
      const { type } = op.result;
      if (attributeType(op.attributes.get("value")) !== type) opError(op, "requires a 'value' of the result's type");
      if (kind.type && type !== kind.type) opError(op, "has the wrong result type");
      if (type.kind === "integer" && type.signedness !== "signless") opError(op, "integer result must be signless");
    },
  });
}

defineArithmetic(
  "index.sizeof",
  { doc: "The number of bits in an index.", traits: total, ...form(onIndices(0)) },
  () => () => BigInt(index.width),
);

defineOp("ub.poison", {
  doc: "Poison: it spreads through arithmetic, and is undefined behavior in a branch or an address.",
  traits: [...total, "constant"],
  syntax: {
    parse(parser) {
      const attributes = parser.attributeDictionary();
      const [value] = parser.at("<") ? parser.list("<", ">", () => parser.attribute()) : [];
      return { resultTypes: [typeAfter(parser, ":")], attributes: { ...attributes, value } };
    },
    print(op, printer) {
      const value = op.attributes.get("value");
      const spelled = value ? printer.attribute(value) : "#ub.poison";
      const kind = spelled === "#ub.poison" ? "" : ` <${spelled}>`;
      return `${printer.attributeDictionary(op, ["value"])}${kind} : ${printer.type(op.result.type)}`;
    },
  },
  verify: (op) => expectCounts(op, 0, 1),
});

defineOp("ub.unreachable", {
  doc: "Reaching it is undefined behavior.",
  traits: ["terminator"],
  syntax: {
    parse: (parser) => ({ attributes: parser.attributeDictionary() }),
    print: (op, printer) => printer.attributeDictionary(op),
  },
  verify: (op) => expectCounts(op, 0, 0),
});

const selection: Typing = {
  operands: 3,
  results: 1,
  parse(parser) {
    const first = typeAfter(parser, ":");
    const [condition, type] = parser.accept(",") ? [first, parser.type()] : [i1, first];
    return { inputs: [condition, type, type], results: [type] };
  },
  print(op, printer) {
    const condition = op.operands[0].type;
    return ` : ${condition === i1 ? "" : `${printer.type(condition)}, `}${printer.type(op.result.type)}`;
  },
  verify(op) {
    const [condition, ...choices] = op.operands;
    const { type } = op.result;
    if (choices.some((choice) => choice.type !== type)) opError(op, "requires both choices to have the result's type");
    if (condition.type !== i1 && condition.type !== withLaneType(type, i1)) {
      opError(op, "condition must be an i1, or have one i1 for each lane of the result");
    }
  },
};

defineArithmetic(
  "arith.select",
  {
    doc: "Chooses one of two values. Poison in the other one does no harm.",
    traits: [...total, "lanewise"],
    ...form(selection),
  },
  (op) => {
    const isRuledOut = ruledOutBy(op);
    return (condition, ifTrue, ifFalse) => {
      const chosen = condition === 0n ? ifFalse : ifTrue;
      return condition === POISON || isRuledOut?.(chosen) ? POISON : chosen;
    };
  },
);

defineArithmetic(
  "llvm.freeze",
  {
    doc: "Turns poison into some fixed value, and keeps any other.",
    traits: [...total, "lanewise"],
    ...form(sameOperands(1, anything)),
  },
  (op) => {
    const zero = laneType(op.result.type).kind === "float" ? 0 : 0n;
    return (lane) => (lane === POISON ? zero : lane);
  },
);
