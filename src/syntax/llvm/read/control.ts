/** Branches, returns, and the instructions of exception handling, which are kept as text. */

import { denseAttr, type NumberAttr } from "../../../ir/attributes.js";
import type { Jump } from "../../../ir/operation.js";
import { words } from "../../../ir/text.js";
import { opaqueType, vectorType } from "../../../ir/types.js";
import { voidType } from "../vocabulary.js";
import type { Body } from "./body.js";
import { readTypedConstant } from "./constants.js";
import { each, type InstructionReader } from "./instructions.js";
import { readValueType } from "./types.js";

const tokenType = opaqueType("!llvm.token");
const clauses = words("catch filter");
const asTerminator = { isTerminator: true };

const readReturn: InstructionReader = (body) => {
  const isVoid = body.reader.peek(1).text !== "(" && body.reader.accept("void");
  return body.builder.create("llvm.return", { operands: isVoid ? [] : [body.typedValue()] });
};

const readBranch: InstructionReader = (body) => {
  const { reader, builder } = body;
  if (reader.at("label")) return builder.jump(body.label());
  const operands = [body.typedValue()];
  const successors = [0, 1].map(() => {
    reader.expect(",");
    return { block: body.label() };
  });
  return builder.create("cf.cond_br", { operands, successors });
};

const readSwitch: InstructionReader = (body) => {
  const { reader } = body;
  const flag = body.typedValue();
  reader.expect(",");
  const successors: Jump[] = [{ block: body.label() }];
  const cases = new Map<bigint, NumberAttr>();
  reader.expect("[");
  while (!reader.accept("]")) {
    const token = reader.peek();
    const { type, value } = readTypedConstant(reader);
    if (type !== flag.type || value.kind !== "integer") return reader.expected("a number of the switch's type", token);
    if (cases.has(value.value)) reader.fail(`duplicate case ${value.value}`, token);
    cases.set(value.value, value);
    reader.expect(",");
    successors.push({ block: body.label() });
  }
  const values = cases.size > 0 ? denseAttr(vectorType([cases.size], flag.type), [...cases.values()]) : undefined;
  return body.builder.create("cf.switch", { operands: [flag], successors, attributes: { case_values: values } });
};

const readIndirectBranch: InstructionReader = (body, opcode) => {
  body.typedValue();
  body.reader.expect(",");
  body.reader.list("[", "]", () => body.label());
  return body.keep(opcode, voidType, asTerminator);
};

const readResume: InstructionReader = (body, opcode) => {
  body.typedValue();
  return body.keep(opcode, voidType, asTerminator);
};

const readLandingPad: InstructionReader = (body, opcode) => {
  const type = readValueType(body.reader);
  body.reader.accept("cleanup");
  while (body.reader.acceptAny(clauses)) body.typedValue();
  return body.keep(opcode, type);
};

function readUnwindTarget(body: Body): void {
  body.reader.expect("unwind");
  if (body.reader.accept("to")) body.reader.expect("caller");
  else body.label();
}

const readPad: InstructionReader = (body, opcode) => {
  const isSwitch = opcode === "catchswitch";
  body.reader.expect("within");
  body.value(tokenType);
  body.reader.list("[", "]", () => (isSwitch ? body.label() : body.typedValue()));
  if (isSwitch) readUnwindTarget(body);
  return body.keep(opcode, tokenType, { isTerminator: isSwitch });
};

const readPadReturn: InstructionReader = (body, opcode) => {
  body.reader.expect("from");
  body.value(tokenType);
  if (opcode === "cleanupret") readUnwindTarget(body);
  else {
    body.reader.expect("to");
    body.label();
  }
  return body.keep(opcode, voidType, asTerminator);
};

export const controlInstructions: [string, InstructionReader][] = [
  ["ret", readReturn],
  ["br", readBranch],
  ["switch", readSwitch],
  ["unreachable", (body) => body.builder.create("llvm.unreachable")],
  ["indirectbr", readIndirectBranch],
  ["resume", readResume],
  ["landingpad", readLandingPad],
  ...each(["catchswitch", "catchpad", "cleanuppad"], readPad),
  ...each(["catchret", "cleanupret"], readPadReturn),
];
