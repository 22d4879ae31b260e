/**
 * LLVM instructions that are kept but not understood: `invoke`, atomics, inline assembly and the like.
 * `opcode` names the instruction, and `template` is its text, with holes for types, operands and successors.
 */
import { defineOp } from "../../ir/definition.js";
import type { Operation } from "../../ir/operation.js";
import { check, checkedAttribute } from "./checks.js";
import { writtenAsIntrinsic } from "./intrinsic-syntax.js";

export const KEPT_INSTRUCTION = "lanebook.instruction";
export const KEPT_TERMINATOR = "lanebook.terminator";

export function isKept(op: Operation): boolean {
  return op.name === KEPT_INSTRUCTION || op.name === KEPT_TERMINATOR;
}

/** What to call the op in a message: `invoke` or `inline assembly` for a kept instruction, else its name. */
export function instructionName(op: Operation): string {
  return (isKept(op) && op.text("opcode")) || op.name;
}

function verify(op: Operation): void {
  checkedAttribute(op, "opcode", "string");
  checkedAttribute(op, "template", "array");
  check(op, op.results.length <= 1, "gives at most one result");
}

defineOp(KEPT_INSTRUCTION, {
  doc: "An LLVM instruction that is kept as it was written. It may do anything.",
  syntax: writtenAsIntrinsic(KEPT_INSTRUCTION, "llvm.lanebook.instruction"),
  verify,
});

defineOp(KEPT_TERMINATOR, {
  doc: "An LLVM terminator that is kept as it was written. Its function stays a CFG.",
  traits: ["terminator"],
  verify,
});
