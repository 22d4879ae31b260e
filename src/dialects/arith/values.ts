/** Ops that give or choose a value and compute nothing: constants, poison, select and freeze. */

import { defineOp, defineOps, POISON } from "../../ir/definition.js";
import { i1, index, laneType, withLaneType } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import {
  anyAttribute,
  anyType,
  boolAttribute,
  declare,
  declareOp,
  integerAttribute,
  type Piece,
  sameAs,
  typeOfAttribute,
} from "../declaration/index.js";
import { ruledOutBy } from "./float-meanings.js";
import { form, onIndices, sameOperands } from "./forms.js";
import { arithmetic, type Entry, type Meaning, onScalars } from "./meaning.js";
import * as ranges from "./range-rules.js";

const constant: Partial<Entry> = { traits: ["pure", "speculatable", "constant"], cost: "free" };

const constants = [
  ["arith.constant", "A number, or a vector or tensor of numbers.", anyAttribute],
  ["index.constant", "An index.", integerAttribute(index)],
  ["index.bool.constant", "True or false.", boolAttribute],
] as const;

for (const [name, doc, value] of constants) {
  declareOp(name, {
    doc,
    ...constant,
    results: { result: typeOfAttribute("value") },
    attributes: { value },
    format: "attr-dict $value",
    verify(op) {
      const { type } = op.result;
      if (type.kind === "integer" && type.signedness !== "signless") opError(op, "integer result must be signless");
    },
  });
}

const indexWidth: Meaning = () => () => BigInt(index.width);
defineOp("index.sizeof", arithmetic("The number of bits in an index.", form(onIndices(0)), indexWidth, onScalars));

/** `<#kind>`, which is left out for plain poison. */
const poisonKind: Piece = {
  spells: ["value"],
  parse(parser, { attributes }) {
    if (!parser.accept("<")) return;
    attributes.set("value", parser.attribute());
    parser.expect(">");
  },
  print(op, printer) {
    const value = op.attributes.get("value");
    return !value || printer.attribute(value) === "#ub.poison" ? "" : `<${printer.attribute(value)}>`;
  },
};

declareOp("ub.poison", {
  doc: "Poison: it spreads through arithmetic, and is undefined behavior in a branch or an address.",
  ...constant,
  results: { result: anyType },
  format: "attr-dict custom(poisonKind) : type($result)",
  custom: { poisonKind },
});

declareOp("ub.unreachable", { doc: "Reaching it is undefined behavior.", traits: ["terminator"], format: "attr-dict" });

/** The type of the condition is written only when it is not `i1`. */
const selectTypes: Piece = {
  parse(parser, { types }) {
    const first = parser.type();
    [types.condition, types.result] = parser.accept(",") ? [[first], [parser.type()]] : [[i1], [first]];
  },
  print(op, printer) {
    const condition = op.operands[0].type;
    return `${condition === i1 ? "" : `${printer.type(condition)}, `}${printer.type(op.result.type)}`;
  },
};

const selection = declare({
  operands: { condition: anyType, ifTrue: sameAs("result"), ifFalse: sameAs("result") },
  results: { result: anyType },
  format: "$condition, $ifTrue, $ifFalse attr-dict : custom(selectTypes)",
  custom: { selectTypes },
  verify(op, { condition: [{ type }] }) {
    if (type === i1 || type === withLaneType(op.result.type, i1)) return;
    opError(op, "'condition' must be an i1, or have one i1 for each lane of the result");
  },
});

const select: Meaning = (op) => {
  const isRuledOut = ruledOutBy(op);
  return (condition, ifTrue, ifFalse) => {
    const chosen = condition === 0n ? ifFalse : ifTrue;
    return condition === POISON || isRuledOut?.(chosen) ? POISON : chosen;
  };
};

const freeze: Meaning = (op) => {
  const zero = laneType(op.result.type).kind === "float" ? 0 : 0n;
  return (lane) => (lane === POISON ? zero : lane);
};

// biome-ignore format: a table
export const choosingOps = {
  "arith.select": arithmetic("Chooses one of two values. Poison in the other one does no harm.", selection, select,
    { instruction: "select", range: ranges.chosen, cost: "select" }),
  "llvm.freeze": arithmetic("Turns poison into some fixed value, and keeps any other.", form(sameOperands(1, anyType)), freeze,
    { instruction: "freeze", cost: "free" }),
};

defineOps(choosingOps);
