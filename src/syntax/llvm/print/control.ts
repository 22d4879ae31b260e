/** Branches, calls, returns, and the instructions that were kept as text. */

import { typedConstantOf } from "../../../dialects/llvm/constants.js";
import { callArguments, caseOf } from "../../../dialects/llvm/functions.js";
import { KEPT_INSTRUCTION, KEPT_TERMINATOR } from "../../../dialects/llvm/kept.js";
import { type Attribute, textOf } from "../../../ir/attributes.js";
import { fail } from "../../../ir/diagnostics.js";
import type { ByOp } from "../../../ir/names.js";
import { type Operation, typesOf } from "../../../ir/operation.js";
import { calleeName } from "../../../ir/symbols.js";
import { spellCallingConvention, spellFunctionAttributes, spellParameterAttributes } from "./attributes.js";
import { spellConstant, spellNumber } from "./constants.js";
import { type Emitter, flagsOf, type Operand, type OpPrinter, poison } from "./emitter.js";
import { spaced, spellName } from "./spelling.js";
import { returnType } from "./types.js";
import { firstWithIntrinsic } from "./versions.js";

const ASSERT_HELPER = `define internal void @lanebook.assert(i1 %holds) {
  br i1 %holds, label %passed, label %failed
passed:
  ret void
failed:
  call void @llvm.trap()
  unreachable
}`;

const printReturn: OpPrinter = ({ operands }, out) => {
  if (operands.length <= 1) return `ret ${out.list(operands) || "void"}`;
  const type = returnType(typesOf(operands));
  const insert = (whole: Operand, member: Operand, at: number): Operand =>
    out.temporary(type, `insertvalue ${out.list([whole, member])}, ${at}`);
  return `ret ${out.typed(operands.reduce(insert, poison(type)))}`;
};

const printSwitch: OpPrinter = (op, out) => {
  const [flag] = op.operands;
  const values = op.attribute("case_values", "dense")?.elements ?? [];
  const type = out.type(flag.type);
  const cases = values.map((value, at) => `    ${type} ${spellNumber(value)}, ${out.label(op, at + 1)}\n`);
  return `switch ${out.typed(flag)}, ${out.label(op, 0)} [\n${cases.join("")}  ]`;
};

/** `tail` says that the callee leaves the caller's stack alone, which inlining into another caller can make false. */
function tailMark(op: Operation, out: Emitter): string | undefined {
  const kind = caseOf(op, "TailCallKind");
  return kind === "none" || (kind === "tail" && out.hasStackSlots) ? undefined : kind;
}

/** An older LLVM would take an intrinsic that it does not know for a function, and miss it only when linking. */
function checkIntrinsic(op: Operation, name: string, llvm: number): void {
  const [prefix, stem] = name.split(".");
  const first = prefix === "llvm" ? firstWithIntrinsic(stem) : 0;
  if (llvm < first) fail(op.location, `@${name} needs clang ${first} or later, and the one in use has LLVM ${llvm}`);
}

const printCall: OpPrinter = (op, out) => {
  const { printer } = out;
  const name = calleeName(op);
  if (name !== undefined) checkIntrinsic(op, name, printer.llvm);
  const result = returnType(typesOf(op.results));
  const declared = name === undefined ? undefined : printer.symbols.get(name)?.attribute("function_type", "type");
  const signature = (op.attribute("var_callee_type", "type") ?? declared)?.type;
  const args = callArguments(op).map((arg, position) =>
    spaced(out.type(arg.type), spellParameterAttributes(printer, op, "arg_attrs", position), out.name(arg)),
  );
  const call = spaced(
    tailMark(op, out),
    "call",
    flagsOf(op),
    spellCallingConvention(op),
    op.results.length === 1 && spellParameterAttributes(printer, op, "res_attrs", 0),
    out.type(signature?.kind === "llvmFunction" && signature.variadic ? signature : result),
    `${name === undefined ? out.name(op.operands[0]) : `@${spellName(name)}`}(${args.join(", ")})`,
    spellFunctionAttributes(printer, op),
  );
  if (op.results.length <= 1) return call;
  const packed = out.typed(out.temporary(result, call));
  return op.results.map((_, position) => `extractvalue ${packed}, ${position}`);
};

const printAssert: OpPrinter = (op, out) => {
  out.printer.provide("llvm.trap", "declare void @llvm.trap()");
  return `call void ${out.printer.provide("lanebook.assert", ASSERT_HELPER)}(${out.list(op.operands)})`;
};

/** Text is itself, and a number is the operand at that position. */
function fillHole(op: Operation, out: Emitter, piece: Attribute): string {
  if (piece.kind === "string") return textOf(piece);
  if (piece.kind === "type") return out.type(piece.type);
  if (piece.kind === "symbol") return `@${spellName(piece.name)}`;
  const operand = piece.kind === "integer" ? op.operands[Number(piece.value)] : undefined;
  if (operand) return out.name(operand);
  const constant = typedConstantOf(piece);
  if (constant) return spellConstant(out.printer, constant);
  const [[role, content] = []] = piece.kind === "dictionary" ? piece.entries : [];
  if (role === "metadata" && content) return out.metadata.data(content);
  const successor = content?.kind === "integer" ? op.successors[Number(content.value)] : undefined;
  return successor ? out.name(successor.block) : out.printer.refuse("this template");
}

const printKept: OpPrinter = (op, out) => {
  const pieces = op.elements("template").map((piece) => fillHole(op, out, piece));
  return pieces.join("");
};

export const controlPrinters: ByOp<OpPrinter> = {
  "func.return": printReturn,
  "llvm.return": printReturn,
  "llvm.unreachable": () => "unreachable",
  "cf.br": (op, out) => `br ${out.label(op, 0)}`,
  "cf.cond_br": (op, out) => `br ${out.list(op.operands)}, ${out.label(op, 0)}, ${out.label(op, 1)}`,
  "cf.switch": printSwitch,
  "cf.assert": printAssert,
  "func.call": printCall,
  "llvm.call": printCall,
  [KEPT_INSTRUCTION]: printKept,
  [KEPT_TERMINATOR]: printKept,
};
