import { denseAttr, type IntegerAttr, type NumberAttr } from "../../ir/attributes.js";
import { defineOp } from "../../ir/definition.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import { i1, i32, vectorType } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import {
  attributeOfKind,
  counted,
  declare,
  integersAttribute,
  type Piece,
  parseJump,
  printJump,
  spellType,
  stringAttribute,
  typeOfKind,
} from "../syntax/index.js";

defineOp("cf.br", {
  doc: "Jumps to a block.",
  traits: ["terminator", "pure"],
  ...declare({ successors: 1, format: "successor(0) attr-dict" }),
});

defineOp("cf.cond_br", {
  doc: "Jumps to the first block if the condition is true, and otherwise to the second.",
  traits: ["terminator", "pure"],
  ...declare({
    operands: { condition: i1 },
    attributes: { "branch_weights?": integersAttribute(i32) },
    successors: 2,
    format: "$condition {weights($branch_weights)}, successor(0), successor(1) attr-dict",
    verify(op) {
      if (![0, 2].includes(op.integers("branch_weights").length)) opError(op, "needs one weight for each successor");
    },
  }),
});

function caseValues(op: Operation): NumberAttr[] {
  const elements = op.attribute("case_values", "dense")?.elements ?? [];
  return op.successors.slice(1).map((_, position) => elements[position] ?? elements[0]);
}

const cases: Piece = {
  spells: ["case_values"],
  parse(parser, draft) {
    const [type] = draft.types.flag ?? [];
    const values: IntegerAttr[] = [];
    parser.expect("[");
    parser.expect("default");
    parser.expect(":");
    draft.successors.push(parseJump(parser));
    while (parser.accept(",")) {
      const { location } = parser;
      const value = parser.attribute(type);
      values.push(value.kind === "integer" ? value : fail(location, "expected an integer"));
      parser.expect(":");
      draft.successors.push(parseJump(parser));
    }
    parser.expect("]");
    if (values.length > 0) draft.attributes.set("case_values", denseAttr(vectorType([values.length], type), values));
  },
  print(op, printer) {
    const labels = ["default", ...caseValues(op).map(({ value }) => value)];
    const lines = op.successors.map(
      (successor, at) => `${printer.newline}  ${labels[at]}: ${printJump(successor, printer)}`,
    );
    return `[${lines.join(",")}${printer.newline}]`;
  },
};

defineOp("cf.switch", {
  doc: "Jumps to the block of the case that equals the flag, or to the default, which is the first successor.",
  traits: ["terminator", "pure"],
  ...declare({
    operands: { flag: typeOfKind("an integer", "integer") },
    attributes: { "case_values?": attributeOfKind("dense", "a dense vector") },
    successors: "any",
    format: "$flag : type($flag), custom(cases) attr-dict",
    custom: { cases },
    verify(op, { flag: [{ type }] }) {
      const count = op.successors.length - 1;
      if (count < 0) opError(op, "needs a default successor");
      if (op.attribute("case_values", "dense")?.type !== (count > 0 ? vectorType([count], type) : undefined)) {
        opError(op, `needs 'case_values' with ${counted(count, "value")} of type ${spellType(type)}`);
      }
    },
    // MLIR reads a case as a 64-bit integer.
    canSpell: (op) => caseValues(op).every(({ value }) => BigInt.asIntN(64, BigInt(value)) === value),
  }),
});

defineOp("cf.assert", {
  doc: "Stops the program with a message if the condition is false.",
  effects: () => [{ kind: "other" }],
  ...declare({
    operands: { condition: i1 },
    attributes: { msg: stringAttribute },
    format: "$condition, $msg attr-dict",
  }),
});
