import { memberType } from "../../../dialects/llvm/aggregates.js";
import {
  type ConstantExpression,
  expressionOf,
  fillerOf,
  membersOf,
  type TypedConstant,
} from "../../../dialects/llvm/constants.js";
import { castOps } from "../../../dialects/llvm/equivalents.js";
import { type FloatAttr, floatAttr, type NumberAttr } from "../../../ir/attributes.js";
import { quoteBytes } from "../../../ir/text.js";
import { f64, type Type } from "../../../ir/types.js";
import type { ModulePrinter } from "./context.js";
import { spaced, spellName } from "./spelling.js";
import { flagsFor } from "./versions.js";

const hex = (bits: bigint, digits: number): string => bits.toString(16).toUpperCase().padStart(digits, "0");

/** A `float` is written as the `double` of the same value, and a NaN with its payload moved up. */
function doubleBits({ value, bits, type }: FloatAttr): bigint {
  if (type === f64) return bits;
  if (!Number.isNaN(value)) return floatAttr(value, f64).bits;
  return ((bits >> 31n) << 63n) | (0x7ffn << 52n) | (BigInt.asUintN(23, bits) << 29n);
}

function spellFloat(number: FloatAttr): string {
  const { value, bits, type } = number;
  if (type.name === "f128") return `0xL${hex(BigInt.asUintN(64, bits), 16)}${hex(bits >> 64n, 16)}`;
  const letter = { f16: "H", bf16: "R", f80: "K" }[type.name];
  if (letter) return `0x${letter}${hex(bits, type.width / 4)}`;
  const decimal = (Object.is(value, -0) ? "-" : "") + value.toExponential(6).replace(/([-+])(\d)$/, "$10$2");
  return Number.isFinite(value) && Number(decimal) === value ? decimal : `0x${hex(doubleBits(number), 16)}`;
}

export function spellNumber(number: NumberAttr): string {
  if (number.kind === "float") return spellFloat(number);
  return number.type.width === 1 ? String(number.value !== 0n) : String(number.value);
}

function spellZero(type: Type): string {
  if (type.kind === "opaque" && type.text === "!llvm.token") return "none";
  return type.kind === "pointer" ? "null" : "zeroinitializer";
}

function spellExpression(printer: ModulePrinter, expression: ConstantExpression, type: Type): string {
  const { opcode, flags, element, operands } = expression;
  const [first] = operands;
  if (!first) return opcode;
  if (opcode === "blockaddress") return printer.blockAddress(first.value, flags.join(" "));
  if (opcode === "no_cfi" || opcode === "dso_local_equivalent") return `${opcode} ${spellConstant(printer, first)}`;
  const parts = operands.map((operand) => spellTypedConstant(printer, operand));
  if (element) parts.unshift(printer.type(element));
  const target = castOps.has(opcode) || opcode === "ptrtoaddr" ? ` to ${printer.type(type)}` : "";
  return spaced(opcode, ...flagsFor(printer.llvm, opcode, flags), `(${parts.join(", ")}${target})`);
}

export function bracketed(type: Type, members: readonly string[]): string {
  const list = members.join(", ");
  if (type.kind === "struct") return type.packed ? `<{ ${list} }>` : `{ ${list} }`;
  return type.kind === "vector" ? `<${list}>` : `[${list}]`;
}

export function spellConstant(printer: ModulePrinter, constant: TypedConstant): string {
  const { type, value } = constant;
  if (value.kind === "integer" || value.kind === "float") return spellNumber(value);
  if (value.kind === "symbol") return `@${spellName(value.name)}`;
  if (value.kind === "string") return `c${quoteBytes(value.bytes)}`;
  const filler = fillerOf(value);
  if (filler) return filler === "zero" ? spellZero(type) : filler;
  const expression = expressionOf(value);
  if (expression) return spellExpression(printer, expression, type);
  if (value.kind === "dense" && value.elements.length === 1) {
    const [lane] = value.elements;
    if ((lane.kind === "float" ? lane.bits : lane.value) === 0n) return "zeroinitializer";
    const isShort = type.kind === "vector" && (type.scalable[0] || printer.has("splatConstants"));
    if (isShort) return `splat (${printer.type(type.element)} ${spellNumber(lane)})`;
  }
  const members = membersOf(constant) ?? printer.refuse("this constant");
  const spelled = members.map((member, position) =>
    spellTypedConstant(printer, { type: memberType(type, position) ?? type, value: member }),
  );
  return bracketed(type, spelled);
}

export function spellTypedConstant(printer: ModulePrinter, constant: TypedConstant): string {
  return `${printer.type(constant.type)} ${spellConstant(printer, constant)}`;
}
