/** One reader for each instruction that computes a value or touches memory. Each starts after the opcode. */

import { constantInteger } from "../../../dialects/accessors.js";
import { typeAtPath } from "../../../dialects/llvm/aggregates.js";
import { fillerOf, membersOf, typedConstantAttr } from "../../../dialects/llvm/constants.js";
import { binaryOps, castOps } from "../../../dialects/llvm/equivalents.js";
import { type Attribute, integerAttr, integersAttr, stringAttr, typeAttr, unitAttr } from "../../../ir/attributes.js";
import { allDefinitions } from "../../../ir/definition.js";
import { opNamed } from "../../../ir/names.js";
import type { Block, Operation, Value } from "../../../ir/operation.js";
import { words } from "../../../ir/text.js";
import {
  i1,
  i32,
  index,
  laneType,
  pointerType,
  structType,
  type Type,
  type VectorType,
  withLaneType,
} from "../../../ir/types.js";
import { describeType } from "../print/types.js";
import { fastMathFlags, orderings, voidType } from "../vocabulary.js";
import type { Body } from "./body.js";
import { readTypedConstant } from "./constants.js";
import { unquote } from "./lexer.js";
import { buildBinary, buildCast, buildCompare, buildGep, flagAttributes } from "./operations.js";
import type { Reader } from "./reader.js";
import { readAddressSpace, readValueType } from "./types.js";

/** Gives the instruction's result, or its op. */
export type InstructionReader = (body: Body, opcode: string) => Value | Operation;

const flagsByOpcode = new Map<string, Set<string>>([
  ...allDefinitions().flatMap(({ instruction, flags }) =>
    instruction && flags ? [[instruction, new Set(flags)] as const] : [],
  ),
  ["getelementptr", words("inbounds nusw nuw")],
]);
const takesFastMath = /^(f(add|sub|mul|div|rem|neg|cmp|pext|ptrunc)|select|phi)$/;

const orderingWords = new Set(orderings.filter(Boolean));
const allocaFlags = words("inalloca swifterror");

function readFlags(reader: Reader, opcode: string): string[] {
  return reader.acceptAll(takesFastMath.test(opcode) ? fastMathFlags : (flagsByOpcode.get(opcode) ?? new Set()));
}

/** Such as `ppc_fp128`, which no op computes with. */
const isForeign = ({ kind }: Type): boolean => kind === "opaque";

function readPair(body: Body): Value[] {
  const first = body.typedValue();
  body.reader.expect(",");
  return [first, body.value(first.type)];
}

function readOperands(body: Body, count: number): Value[] {
  return Array.from({ length: count }, (_, position) => {
    if (position > 0) body.reader.expect(",");
    return body.typedValue();
  });
}

const readBinary: InstructionReader = (body, opcode) => {
  const flags = readFlags(body.reader, opcode);
  const operands = readPair(body);
  const { type } = operands[0];
  return isForeign(type) ? body.keep(opcode, type) : buildBinary(body.builder, opcode, flags, operands);
};

const readNegation: InstructionReader = (body, opcode) => {
  const attributes = flagAttributes("arith.negf", readFlags(body.reader, opcode));
  const value = body.typedValue();
  return isForeign(value.type) ? body.keep(opcode, value.type) : body.builder.apply("arith.negf", [value], attributes);
};

const readCast: InstructionReader = (body, opcode) => {
  const flags = readFlags(body.reader, opcode);
  const value = body.typedValue();
  body.reader.expect("to");
  const type = readValueType(body.reader);
  const isKept = isForeign(value.type) || isForeign(type) || !castOps.has(opcode);
  return isKept ? body.keep(opcode, type) : buildCast(body.builder, opcode, flags, value, type);
};

const readCompare: InstructionReader = (body, opcode) => {
  const flags = [...readFlags(body.reader, opcode), body.reader.take("word", "a predicate").text];
  const operands = readPair(body);
  return isForeign(operands[0].type) ? body.keep(opcode, i1) : buildCompare(body.builder, opcode, flags, operands);
};

const readSelect: InstructionReader = (body, opcode) => {
  const attributes = flagAttributes("arith.select", readFlags(body.reader, opcode));
  const operands = readOperands(body, 3);
  return body.builder.value("arith.select", operands, operands[1].type, attributes);
};

/** A block argument has no place for fast-math flags. Leaving them out only allows less. */
const readPhi: InstructionReader = (body, opcode) => {
  const { reader } = body;
  const token = reader.peek(-1);
  readFlags(reader, opcode);
  const type = readValueType(reader);
  const incoming = new Map<Block, Value>();
  for (let isMore = reader.at("["); isMore; isMore = reader.acceptComma()) {
    reader.expect("[");
    const value = body.value(type);
    reader.expect(",");
    const from = body.blockReference();
    if ((incoming.get(from) ?? value) !== value) reader.fail(`this phi has two values for %${from.name}`, token);
    incoming.set(from, value);
    reader.expect("]");
  }
  return body.addPhi(token, type, incoming);
};

const readGep: InstructionReader = (body, opcode) => {
  const flags = readFlags(body.reader, opcode);
  const element = readValueType(body.reader);
  body.reader.expect(",");
  return buildGep(body.builder, flags, element, body.typedValues());
};

const readAlloca: InstructionReader = (body, opcode) => {
  const { reader, builder } = body;
  const flags = reader.acceptAll(allocaFlags);
  const element = readValueType(reader);
  let count = body.constants.get({ type: i32, value: integerAttr(1, i32) });
  let alignment: Attribute | undefined;
  let type = pointerType();
  while (reader.acceptComma()) {
    if (reader.accept("align")) alignment = integerAttr(reader.alignment());
    else if (reader.at("addrspace")) type = pointerType(readAddressSpace(reader));
    else count = body.typedValue();
  }
  if (flags.length > 0) return body.keep(`${opcode} ${flags[0]}`, type);
  return builder.value("llvm.alloca", [count], type, { elem_type: typeAttr(element), alignment });
};

/** What follows the operands of a memory access: its scope, orderings and alignment. */
function readAccessSuffix(reader: Reader, isAtomic: boolean): Record<string, Attribute> {
  const attributes: Record<string, Attribute> = {};
  if (isAtomic) {
    if (reader.accept("syncscope")) {
      attributes.syncscope = stringAttr(unquote(reader.parenthesized(() => reader.take("string", "a string")).text));
    }
    const [ordering = reader.expected("an ordering, such as 'seq_cst'")] = reader.acceptAll(orderingWords);
    attributes.ordering = integerAttr(orderings.indexOf(ordering));
  }
  if (reader.acceptComma()) {
    reader.expect("align");
    attributes.alignment = integerAttr(reader.alignment());
  }
  return attributes;
}

const readLoadOrStore: InstructionReader = (body, opcode) => {
  const { reader } = body;
  const isAtomic = reader.accept("atomic");
  const volatile_ = reader.accept("volatile") ? unitAttr : undefined;
  const resultTypes = opcode === "load" ? [readValueType(reader)] : [];
  const stored = opcode === "store" ? [body.typedValue()] : [];
  reader.expect(",");
  const operands = [...stored, body.typedValue()];
  const attributes = { volatile_, ...readAccessSuffix(reader, isAtomic) };
  return body.builder.create(opNamed(`llvm.${opcode}`), { operands, resultTypes, attributes });
};

const readAtomic: InstructionReader = (body, opcode) => {
  const { reader } = body;
  reader.accept("weak");
  reader.accept("volatile");
  if (opcode === "atomicrmw") reader.take("word", "an operation");
  const operands = opcode === "fence" ? [] : readOperands(body, opcode === "cmpxchg" ? 3 : 2);
  readAccessSuffix(reader, true);
  const type = operands.at(1)?.type ?? voidType;
  return body.keep(opcode, opcode === "cmpxchg" ? structType([type, i1]) : type);
};

const readVaArg: InstructionReader = (body, opcode) => {
  body.typedValue();
  body.reader.expect(",");
  return body.keep(opcode, readValueType(body.reader));
};

const readMemberAccess: InstructionReader = (body, opcode) => {
  const { reader } = body;
  const operands = readOperands(body, opcode === "insertvalue" ? 2 : 1);
  const path: number[] = [];
  while (reader.acceptComma()) path.push(reader.count());
  const aggregate = operands[0].type;
  const member = typeAtPath(aggregate, path);
  if (!member) return reader.fail(`${describeType(aggregate)} has no member ${path.join(", ")}`, reader.peek(-1));
  const type = opcode === "insertvalue" ? aggregate : member;
  return body.builder.value(opNamed(`llvm.${opcode}`), operands, type, { position: integersAttr(path) });
};

function vectorTypeOf(body: Body, { type }: Value): VectorType {
  const opcode = body.reader.tokens[body.instructionStart];
  return type.kind === "vector" ? type : body.reader.fail(`${opcode.text} needs a vector`, opcode);
}

const readLaneAccess: InstructionReader = (body, opcode) => {
  const { builder, reader } = body;
  const operands = readOperands(body, opcode === "insertelement" ? 3 : 2);
  const [vector, scalar] = operands;
  const written = operands[operands.length - 1];
  if (written.type.kind !== "integer") reader.fail("a lane is selected by an integer", reader.peek(-1));
  const constant = constantInteger(written) ?? -1n;
  const isInRange = constant >= 0n && constant < vectorTypeOf(body, vector).shape[0];
  const lane = isInRange ? Number(constant) : builder.resize(written, index, "unsigned");
  return opcode === "insertelement" ? builder.insertLane(scalar, vector, lane) : builder.extractLane(vector, lane);
};

const readShuffle: InstructionReader = (body, opcode) => {
  const { reader } = body;
  const operands = readOperands(body, 2);
  reader.expect(",");
  const token = reader.peek();
  const start = reader.position;
  const mask = readTypedConstant(reader);
  if (mask.type.kind !== "vector" || operands[0].type !== operands[1].type) {
    return reader.fail("shufflevector needs two vectors of one type and a vector of lanes", token);
  }
  const type = withLaneType(mask.type, laneType(vectorTypeOf(body, operands[0])));
  if (mask.type.scalable[0]) {
    reader.markHole(reader.holes.find((hole) => hole.start === start)?.end ?? start, typedConstantAttr(mask));
    return body.keep(`scalable ${opcode}`, type);
  }
  const members = membersOf(mask) ?? Array<Attribute>(mask.type.shape[0]).fill(mask.value);
  const lanes = members.map((lane) => (lane.kind === "integer" ? lane.value : fillerOf(lane) === "zero" ? 0 : -1));
  return body.builder.value("vector.shuffle", operands, type, { mask: integersAttr(lanes) });
};

/** Gives each of the opcodes the same reader. */
export function each(opcodes: Iterable<string>, read: InstructionReader): [string, InstructionReader][] {
  return Array.from(opcodes, (opcode) => [opcode, read]);
}

export const valueInstructions: [string, InstructionReader][] = [
  ...each(binaryOps.keys(), readBinary),
  ...each([...castOps.keys(), "ptrtoaddr"], readCast),
  ...each(["icmp", "fcmp"], readCompare),
  ...each(["load", "store"], readLoadOrStore),
  ...each(["fence", "cmpxchg", "atomicrmw"], readAtomic),
  ...each(["extractvalue", "insertvalue"], readMemberAccess),
  ...each(["extractelement", "insertelement"], readLaneAccess),
  ["fneg", readNegation],
  ["select", readSelect],
  ["phi", readPhi],
  ["freeze", (body) => body.builder.freeze(body.typedValue())],
  ["getelementptr", readGep],
  ["alloca", readAlloca],
  ["va_arg", readVaArg],
  ["shufflevector", readShuffle],
];
