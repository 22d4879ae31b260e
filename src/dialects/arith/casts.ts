/** Conversions between number types. */

import { defineOp, defineOps, POISON } from "../../ir/definition.js";
import { rowsOf } from "../../ir/names.js";
import { index, laneType, laneWidth, type Type } from "../../ir/types.js";
import { typeOfKind, typeWhere } from "../declaration/index.js";
import { floatLanes } from "./float-meanings.js";
import {
  conversion,
  type Form,
  fixedIntegers,
  floats,
  form,
  integers,
  optionalFastmath,
  orMemRefOf,
  overflow,
  rounding,
  type Typing,
  twoTypes,
} from "./forms.js";
import { resizing } from "./integer-meanings.js";
import { arithmetic, type Entry, exactFloatType, type Meaning, onScalars, strict, total } from "./meaning.js";
import * as ranges from "./range-rules.js";
import { bitsOfFloat, floatOfBits, roundExact, rounderOf, roundInMode, roundingModes } from "./rounding.js";

const wider = (from: Type, to: Type) => laneWidth(to) <= laneWidth(from) && "result must be wider than the operand";
const narrower = (from: Type, to: Type) =>
  laneWidth(to) >= laneWidth(from) && "result must be narrower than the operand";
const equallyWide = (from: Type, to: Type) => laneWidth(to) !== laneWidth(from) && "requires types of the same width";
const oneIndex = (from: Type, to: Type) => (from === index) === (to === index) && "must convert to or from an index";

const isNumber = (type: Type): boolean => fixedIntegers.accepts(type) || floats.accepts(type);
const numbers = orMemRefOf(typeWhere("a signless integer or a float, or a vector or tensor of them", isNumber));

function floatToInteger(wrap: typeof BigInt.asIntN): Meaning {
  return (op) => {
    exactFloatType(op.operands[0].type);
    const bits = laneWidth(op.result.type);
    return strict<number>((x) => {
      if (!Number.isFinite(x)) return POISON;
      const whole = BigInt(Math.trunc(x));
      return wrap(bits, whole) === whole ? BigInt.asIntN(bits, whole) : POISON;
    });
  };
}

function integerToFloat(read: typeof BigInt.asIntN): Meaning {
  return (op) => {
    const bits = laneWidth(op.operands[0].type);
    const type = exactFloatType(op.result.type);
    const toType = rounderOf(type);
    const nneg = op.attributes.has("lanebook.nneg");
    return strict<bigint>((a) => {
      if (nneg && a < 0n) return POISON;
      const whole = read(bits, a);
      return Number.isSafeInteger(Number(whole)) ? toType(Number(whole)) : roundExact(whole, 0, type);
    });
  };
}

/** `scaled` gives the exact value to convert. */
function floatToFloat(scaled = (x: number, _scale: number) => x): Meaning {
  return (op) => {
    for (const operand of op.operands) exactFloatType(operand.type);
    const type = exactFloatType(op.result.type);
    const mode = roundingModes[op.integer("roundingmode") ?? 0];
    return floatLanes(op, (x, scale) => roundInMode(scaled(x, scale), type, mode));
  };
}

/** Only the exponent of a scale counts. */
function powerOfTwoIn(scale: number): number {
  const power = 2 ** Math.round(Math.log2(Math.abs(scale)));
  return power > Math.abs(scale) ? power / 2 : power;
}

const bitcast: Meaning = (op) => {
  const [from, to] = [op.operands[0], op.result].map(({ type }) =>
    laneType(type).kind === "float" ? exactFloatType(type) : undefined,
  );
  return strict<number | bigint>((a) => {
    const bits = from ? bitsOfFloat(a as number, from) : (a as bigint);
    return to ? floatOfBits(bits, to) : bits;
  });
};

const { asIntN, asUintN } = BigInt;
const widening = form(conversion(fixedIntegers, fixedIntegers, wider));
const truncation = form(conversion(fixedIntegers, fixedIntegers, narrower), { clauses: [overflow] });
const indexCast = form(conversion(orMemRefOf(integers), orMemRefOf(integers), oneIndex));
const [toFloat, toInteger] = [form(conversion(fixedIntegers, floats)), form(conversion(floats, fixedIntegers))];
const exactly = (typing: Typing): Form => form(typing, { clauses: [optionalFastmath] });
const rounded = (typing: Typing): Form => form(typing, { clauses: [rounding, optionalFastmath] });
const scaling = twoTypes(floats, floats, floats);
const [signed, unsigned] = [ranges.same, ranges.unsigned(ranges.same)];

function cast(doc: string, parts: Form, meaning: Meaning, facts: Partial<Entry>): Entry {
  return arithmetic(doc, parts, meaning, { traits: [...total, "cast"], ...facts });
}

// biome-ignore format: a table
export const conversionOps = {
  "arith.extsi": cast("Widens an integer with its sign bit.", widening, resizing("signed"),
    { instruction: "sext", range: signed, cost: "addressing" }),
  "arith.extui": cast("Widens an integer with zeros.", widening, resizing("unsigned"),
    { instruction: "zext", flags: ["nneg"], range: unsigned, cost: "addressing" }),
  "arith.trunci": cast("Keeps the low bits.", truncation, resizing("signed"),
    { instruction: "trunc", flags: ["nsw", "nuw"], range: signed, cost: "addressing" }),
  "arith.index_cast": cast("Converts to or from an index, as signed.", indexCast, resizing("signed"),
    { range: signed, cost: "addressing" }),
  "arith.index_castui": cast("Converts to or from an index, as unsigned.", indexCast, resizing("unsigned"),
    { range: unsigned, cost: "addressing" }),
  "arith.extf": cast("Widens a float.", exactly(conversion(floats, floats, wider)), floatToFloat(),
    { instruction: "fpext" }),
  "arith.truncf": cast("Rounds a float to a narrower type.", rounded(conversion(floats, floats, narrower)), floatToFloat(),
    { instruction: "fptrunc" }),
  "arith.sitofp": cast("The float nearest to a signed integer.", toFloat, integerToFloat(asIntN),
    { instruction: "sitofp", cost: "conversion" }),
  "arith.uitofp": cast("The float nearest to an unsigned integer.", toFloat, integerToFloat(asUintN),
    { instruction: "uitofp", flags: ["nneg"], cost: "conversion" }),
  "arith.fptosi": cast("Rounds toward zero to a signed integer. Out of range is poison.", toInteger, floatToInteger(asIntN),
    { instruction: "fptosi", cost: "conversion" }),
  "arith.fptoui": cast("Rounds toward zero to an unsigned integer. Out of range is poison.", toInteger, floatToInteger(asUintN),
    { instruction: "fptoui", cost: "conversion" }),
  "arith.bitcast": cast("Reads the bits as another type.", form(conversion(numbers, numbers, equallyWide)), bitcast,
    { instruction: "bitcast", cost: "free" }),
  "arith.scaling_extf": arithmetic("Widens a float and multiplies it by a power of two.", exactly(scaling),
    floatToFloat((x, scale) => x * powerOfTwoIn(scale))),
  "arith.scaling_truncf": arithmetic("Divides a float by a power of two and narrows it.", rounded(scaling),
    floatToFloat((x, scale) => x / powerOfTwoIn(scale))),
};

defineOps(conversionOps);

const anyInteger = typeOfKind("an integer or an index", "integer", "index");
const scalarIndexCast = form(conversion(anyInteger, anyInteger, oneIndex));

for (const [name, signedness] of rowsOf({ "index.casts": "signed", "index.castu": "unsigned" } as const)) {
  const doc = `Converts to or from an index, as ${signedness}.`;
  defineOp(name, arithmetic(doc, scalarIndexCast, resizing(signedness), onScalars));
}
