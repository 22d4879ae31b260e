import { denseAttr, type IntegerAttr } from "../ir/attributes.js";
import { counted, fail } from "../ir/diagnostics.js";
import { rowsOf } from "../ir/names.js";
import type { Operation, Successor } from "../ir/operation.js";
import type { OpParser, OpPrinter } from "../ir/syntax.js";
import { i1, i32, vectorType } from "../ir/types.js";
import { opError } from "../ir/verifier.js";
import {
  attributeOfKind,
  type Draft,
  declareOp,
  integersAttribute,
  type Piece,
  parseJump,
  printJump,
  spellType,
  stringAttribute,
  typeOfKind,
} from "./declaration/index.js";

// The `llvm` dialect has the same branches, but writes a switch in its own way.
for (const dialect of ["cf", "llvm"] as const) {
  declareOp(`${dialect}.br`, {
    doc: "Jumps to a block.",
    traits: ["terminator", "pure"],
    successors: 1,
    format: "successor(0) attr-dict",
  });

  declareOp(`${dialect}.cond_br`, {
    doc: "Jumps to the first block if the condition is true, and otherwise to the second.",
    traits: ["terminator", "pure"],
    operands: { condition: i1 },
    attributes: { "branch_weights?": integersAttribute(i32) },
    successors: 2,
    format: "$condition {weights($branch_weights)}, successor(0), successor(1) attr-dict",
    verify(op) {
      if (![0, 2].includes(op.integers("branch_weights").length)) opError(op, "needs one weight for each successor");
    },
  });
}

/** The cases of a `cf.switch`. Its first successor is the default. */
export function switchCases(op: Operation): { value: bigint; edge: Successor }[] {
  const values = op.attribute("case_values", "dense")?.elements ?? [];
  return op.successors.slice(1).map((edge, index) => ({ value: BigInt((values[index] ?? values[0]).value), edge }));
}

/** Reads `value: ^block` for as long as `hasMore` says, then the closing bracket. */
function parseCases(parser: OpParser, draft: Draft, hasMore: (count: number) => boolean): void {
  const [type] = draft.types.flag ?? [];
  const values: IntegerAttr[] = [];
  while (hasMore(values.length)) {
    const { location } = parser;
    const value = parser.attribute(type);
    values.push(value.kind === "integer" ? value : fail(location, "expected an integer"));
    parser.expect(":");
    draft.successors.push(parseJump(parser));
  }
  parser.expect("]");
  if (values.length > 0) draft.attributes.set("case_values", denseAttr(vectorType([values.length], type), values));
}

/** With `first` at 1, the default is left out. */
function printCases(op: Operation, printer: OpPrinter, first: number): string {
  const labels = ["default", ...switchCases(op).map(({ value }) => value)];
  const lines = op.successors.map(
    (successor, at) => `${printer.newline}  ${labels[at]}: ${printJump(successor, printer)}`,
  );
  return `[${lines.slice(first).join(",")}${printer.newline}]`;
}

const casesByDialect: Record<"cf" | "llvm", Piece> = {
  cf: {
    parse(parser, draft) {
      for (const token of ["[", "default", ":"]) parser.expect(token);
      draft.successors.push(parseJump(parser));
      parseCases(parser, draft, () => parser.accept(","));
    },
    print: (op, printer) => printCases(op, printer, 0),
  },
  llvm: {
    parse(parser, draft) {
      draft.successors.push(parseJump(parser));
      parser.expect("[");
      parseCases(parser, draft, (count) => (count === 0 ? !parser.at("]") : parser.accept(",")));
    },
    print: (op, printer) => `${printJump(op.successors[0], printer)} ${printCases(op, printer, 1)}`,
  },
};

for (const [dialect, cases] of rowsOf(casesByDialect)) {
  declareOp(`${dialect}.switch`, {
    doc: "Jumps to the block of the case that equals the flag, or to the default, which is the first successor.",
    traits: ["terminator", "pure"],
    operands: { flag: typeOfKind("an integer", "integer") },
    attributes: { "case_values?": attributeOfKind("dense", "a dense vector") },
    successors: "any",
    format: "$flag : type($flag), custom(cases) attr-dict",
    custom: { cases: { ...cases, spells: ["case_values"] } },
    verify(op, { flag: [{ type }] }) {
      const count = op.successors.length - 1;
      if (count < 0) opError(op, "needs a default successor");
      if (op.attribute("case_values", "dense")?.type !== (count > 0 ? vectorType([count], type) : undefined)) {
        opError(op, `needs 'case_values' with ${counted(count, "value")} of type ${spellType(type)}`);
      }
    },
    // MLIR reads a case as a 64-bit integer.
    canSpell: (op) => switchCases(op).every(({ value }) => BigInt.asIntN(64, value) === value),
  });
}

declareOp("cf.assert", {
  doc: "Stops the program with a message if the condition is false.",
  effects: () => [{ kind: "other" }],
  operands: { condition: i1 },
  attributes: { msg: stringAttribute },
  format: "$condition, $msg attr-dict",
});
