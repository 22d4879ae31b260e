/** Reads constants into the attributes that `dialects/llvm/constants.ts` describes. */
import { floatPredicates, integerPredicates } from "../../../dialects/accessors.js";
import { memberCount, memberType } from "../../../dialects/llvm/aggregates.js";
import {
  expressionAttr,
  poisonConstant,
  type TypedConstant,
  undefConstant,
  zeroConstant,
} from "../../../dialects/llvm/constants.js";
import { binaryOps, castOps } from "../../../dialects/llvm/equivalents.js";
import {
  type Attribute,
  arrayAttr,
  denseAttr,
  floatAttr,
  floatAttrFromBits,
  integerAttr,
  type NumberAttr,
  symbolAttr,
} from "../../../ir/attributes.js";
import { words } from "../../../ir/text.js";
import { type FloatType, f64, i1, i8, ptr, type Type, tensorType } from "../../../ir/types.js";
import { describeType } from "../print/types.js";
import { bytesOf, nameOf, type Token } from "./lexer.js";
import type { Reader } from "./reader.js";
import { readValueType } from "./types.js";

const fillers = new Map([
  ["zeroinitializer", zeroConstant],
  ["undef", undefConstant],
  ["poison", poisonConstant],
]);
const otherExpressions = words("getelementptr icmp fcmp select extractelement insertelement shufflevector ptrauth");
const expressionFlags = new Set([...words("inbounds nusw nuw nsw exact"), ...integerPredicates, ...floatPredicates]);
/** The letter after `0x` in the bits of a float that is not written as a double. */
const hexLetters: Record<string, string | undefined> = { f16: "H", bf16: "R", f80: "K", f128: "L" };

export const isNumber = (constant: Attribute): constant is NumberAttr =>
  constant.kind === "integer" || constant.kind === "float";

function integerValue(text: string): bigint | undefined {
  if (/^-?\d+$/.test(text)) return BigInt(text);
  if (!/^[us]0x[\da-f]+$/i.test(text)) return undefined;
  const bits = BigInt(text.slice(1));
  return text[0] === "u" ? bits : BigInt.asIntN(bits.toString(2).length, bits);
}

/** A NaN keeps its sign and the top of its payload, which going through a number would lose. */
function narrowDouble(bits: bigint, type: FloatType): NumberAttr | undefined {
  const double = floatAttrFromBits(bits, f64);
  if (type === f64) return double;
  if (!Number.isNaN(double.value) || type.width > 64) {
    const narrow = floatAttr(double.value, type);
    return Object.is(narrow.value, double.value) ? narrow : undefined;
  }
  const infinity = floatAttr(Number.POSITIVE_INFINITY, type).bits;
  const fractionBits = (infinity & -infinity).toString(2).length - 1;
  const payload = BigInt.asUintN(52, bits) >> BigInt(52 - fractionBits);
  return floatAttrFromBits(((bits >> 63n) << BigInt(type.width - 1)) | infinity | payload, type);
}

function floatValue(text: string, type: FloatType): NumberAttr | undefined {
  if (/^[-+]?\d+\.\d*(e[-+]?\d+)?$/i.test(text)) return narrowDouble(floatAttr(Number(text), f64).bits, type);
  const [, letter, digits] = /^0x([HRKL]?)([\dA-Fa-f]+)$/.exec(text) ?? [];
  if (letter === "") return digits.length <= 16 ? narrowDouble(BigInt(`0x${digits}`), type) : undefined;
  if (!letter || letter !== hexLetters[type.name] || digits.length * 4 > type.width) return undefined;
  // The low half of an fp128 is written first.
  return floatAttrFromBits(BigInt(`0x${letter === "L" ? digits.slice(16) + digits.slice(0, 16) : digits}`), type);
}

function literal({ text }: Token, type: Type): Attribute | undefined {
  if (type.kind === "integer") {
    if (type === i1 && (text === "true" || text === "false")) return integerAttr(text === "true" ? 1 : 0, i1);
    const value = integerValue(text);
    if (value !== undefined) return integerAttr(value, type);
  }
  if (text === "null") return type.kind === "pointer" ? zeroConstant : undefined;
  if (text === "none") return type.kind === "opaque" ? zeroConstant : undefined;
  if (type.kind === "opaque" && /^0xM[\dA-F]{32}$/i.test(text)) {
    return expressionAttr({ opcode: text, flags: [], operands: [] });
  }
  return fillers.get(text) ?? (type.kind === "float" ? floatValue(text, type) : undefined);
}

function readMembers(reader: Reader, type: Type): Attribute {
  const start = reader.peek();
  const isPacked = type.kind === "struct" && type.packed;
  if (isPacked) reader.expect("<");
  const [open, close] = type.kind === "struct" ? "{}" : type.kind === "array" ? "[]" : "<>";
  const members = reader.list(open, close, (position) => {
    const token = reader.peek();
    const member = readTypedConstant(reader);
    if (member.type !== memberType(type, position)) reader.fail(`${describeType(type)} has no such member`, token);
    return member.value;
  });
  if (isPacked) reader.expect(">");
  if (members.length !== memberCount(type)) {
    reader.fail(`${describeType(type)} has ${memberCount(type)} members, not ${members.length}`, start);
  }
  if (type.kind === "struct" || members.length === 0 || !members.every(isNumber)) return arrayAttr(members);
  return denseAttr(type.kind === "array" ? tensorType([type.count], type.element) : type, members);
}

function readString(reader: Reader, type: Type): Attribute {
  const token = reader.take("string", "a string");
  const bytes = bytesOf(token.text);
  if (type.kind === "array" && type.element === i8 && type.count === bytes.length) return { kind: "string", bytes };
  return reader.fail(`this string has type [${bytes.length} x i8], not ${describeType(type)}`, token);
}

/** `inrange` only promises more about the address, so it may be left out. */
function skipInRange(reader: Reader): void {
  if (reader.accept("inrange") && reader.at("(")) reader.skipGroup();
}

function readExpression(reader: Reader, type: Type): Attribute {
  const opcode = reader.next().text;
  const flags = reader.acceptAll(expressionFlags);
  skipInRange(reader);
  reader.expect("(");
  const element = opcode === "getelementptr" ? readValueType(reader) : undefined;
  const operands = element ? [] : [readTypedConstant(reader)];
  while (reader.accept(",")) {
    skipInRange(reader);
    operands.push(readTypedConstant(reader));
  }
  if (castOps.has(opcode) || opcode === "ptrtoaddr") {
    reader.expect("to");
    const token = reader.peek();
    if (readValueType(reader) !== type) reader.expected(describeType(type), token);
  }
  if (operands.length === 0) reader.expected("','");
  reader.expect(")");
  const [first] = operands;
  if (opcode === "bitcast" && first.type === type) return first.value;
  if (opcode === "splat" && (type.kind !== "vector" || type.element !== first.type)) {
    reader.fail(`this splat does not have type ${describeType(type)}`, reader.peek(-1));
  }
  if (opcode === "splat" && isNumber(first.value)) return denseAttr(type, [first.value]);
  return expressionAttr({ opcode, flags, element, operands });
}

function readSymbol(reader: Reader): TypedConstant {
  const token = reader.take("global", "a global");
  const name = nameOf(token);
  if (!reader.definitions.mentions.has(name)) reader.definitions.mentions.set(name, token);
  return { type: ptr, value: symbolAttr(name) };
}

function readBlockAddress(reader: Reader): Attribute {
  return reader.parenthesized(() => {
    const fn = readSymbol(reader);
    reader.expect(",");
    return expressionAttr({ opcode: "blockaddress", flags: [nameOf(reader.take("local", "a label"))], operands: [fn] });
  });
}

export function readConstant(reader: Reader, type: Type): Attribute {
  const token = reader.peek();
  const { kind, text } = token;
  const simple = kind === "word" && literal(token, type);
  if (simple) {
    reader.next();
    return simple;
  }
  if (type.kind === "pointer") {
    if (kind === "global") return readSymbol(reader).value;
    if (reader.accept("blockaddress")) return readBlockAddress(reader);
    if (reader.accept("dso_local_equivalent") || reader.accept("no_cfi")) {
      return expressionAttr({ opcode: text, flags: [], operands: [readSymbol(reader)] });
    }
  }
  if (reader.accept("c")) return readString(reader, type);
  const isExpression = binaryOps.has(text) || castOps.has(text) || otherExpressions.has(text);
  if (isExpression || text === "splat" || text === "ptrtoaddr")
    return reader.nested(() => readExpression(reader, type));
  const isAggregate = type.kind === "struct" || type.kind === "array" || type.kind === "vector";
  if (isAggregate && kind === "punctuation") return reader.nested(() => readMembers(reader, type));
  return reader.expected(`a value of type ${describeType(type)}`);
}

export function readTypedConstant(reader: Reader): TypedConstant {
  const type = readValueType(reader);
  return { type, value: readConstant(reader, type) };
}
