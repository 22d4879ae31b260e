/**
 * `llvm.call_intrinsic "name"(operands) {attributes} : type`
 *
 * Lanebook's own ops are written as such calls, so that `mlir-opt` reads them without knowing a `lanebook` dialect.
 */

import { integersAttr, stringAttr } from "../../ir/attributes.js";
import { defineOp } from "../../ir/definition.js";
import { opNamed } from "../../ir/names.js";
import { type Operation, typesOf } from "../../ir/operation.js";
import type { OpPrinter, OpSyntax } from "../../ir/syntax.js";
import { quote } from "../../ir/text.js";
import { i32 } from "../../ir/types.js";
import { printValues, resolveAll, SEGMENT_SIZES, spellSignature } from "../declaration/index.js";
import { checkedAttribute } from "./checks.js";

const CALL_INTRINSIC = "llvm.call_intrinsic";
const opsByIntrinsic = new Map<string, string>();

const parse: OpSyntax["parse"] = (parser) => {
  const intrinsic = parser.string();
  const names = parser.list("(", ")", () => parser.valueName());
  const written = parser.attributeDictionary();
  parser.expect(":");
  const types = parser.list("(", ")", () => parser.type());
  parser.expect("->");
  const state = { operands: resolveAll(parser, names, types), resultTypes: parser.resultTypes() };
  const name = opsByIntrinsic.get(intrinsic);
  if (name) return { ...state, name: opNamed(name), attributes: written };
  const sizes = { [SEGMENT_SIZES]: integersAttr([names.length, 0], i32), op_bundle_sizes: integersAttr([], i32) };
  return { ...state, attributes: { intrin: stringAttr(intrinsic), ...sizes, ...written } };
};

function print(op: Operation, printer: OpPrinter, intrinsic: string): string {
  const attributes = printer.attributeDictionary(op, ["intrin", SEGMENT_SIZES, "op_bundle_sizes"]);
  const signature = spellSignature(typesOf(op.operands), typesOf(op.results));
  return ` ${quote(intrinsic)}(${printValues(op.operands, printer)})${attributes} : ${signature}`;
}

/** The syntax of the op `name`, as a call of `intrinsic`. */
export function writtenAsIntrinsic(name: string, intrinsic: string): OpSyntax {
  opsByIntrinsic.set(intrinsic, name);
  return { writtenAs: CALL_INTRINSIC, parse, print: (op, printer) => print(op, printer, intrinsic) };
}

defineOp(CALL_INTRINSIC, {
  doc: "Calls an intrinsic of LLVM by its name. It may do anything.",
  verify: (op) => void checkedAttribute(op, "intrin", "string"),
  syntax: {
    parse,
    print: (op, printer) => print(op, printer, op.text("intrin") ?? ""),
    canSpell: (op) => op.integers("op_bundle_sizes").length === 0,
  },
});
