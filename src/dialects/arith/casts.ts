/** Conversions between number types. */
import { POISON, type Trait } from "../../ir/definition.js";
import { index, laneType, laneWidth, type Type } from "../../ir/types.js";
import { typeOfKind, typeWhere } from "../declaration/index.js";
import { floatLanes } from "./floats.js";
import {
  type Clause,
  conversion,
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
import { defineArithmetic, exactFloatType, type Meaning, strict } from "./meaning.js";
import { bitsOfFloat, floatOfBits, roundExact, rounderOf, roundInMode, roundingModes } from "./rounding.js";

const wider = (from: Type, to: Type) => laneWidth(to) <= laneWidth(from) && "result must be wider than the operand";
const narrower = (from: Type, to: Type) =>
  laneWidth(to) >= laneWidth(from) && "result must be narrower than the operand";
const equallyWide = (from: Type, to: Type) => laneWidth(to) !== laneWidth(from) && "requires types of the same width";
const oneIndex = (from: Type, to: Type) => (from === index) === (to === index) && "must convert to or from an index";

const numbers = orMemRefOf(
  typeWhere(
    "a signless integer or a float, or a vector or tensor of them",
    (type) => fixedIntegers.accepts(type) || floats.accepts(type),
  ),
);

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
const indexCast = conversion(orMemRefOf(integers), orMemRefOf(integers), oneIndex);
const scaling = twoTypes(floats, floats, floats);

// biome-ignore format: a table
const casts: [name: string, doc: string, typing: Typing, meaning: Meaning, ...clauses: Clause[]][] = [
  ["extsi", "Widens an integer with its sign bit.", conversion(fixedIntegers, fixedIntegers, wider), resizing("signed")],
  ["extui", "Widens an integer with zeros.", conversion(fixedIntegers, fixedIntegers, wider), resizing("unsigned")],
  ["trunci", "Keeps the low bits.", conversion(fixedIntegers, fixedIntegers, narrower), resizing("signed"), overflow],
  ["index_cast", "Converts to or from an index, as signed.", indexCast, resizing("signed")],
  ["index_castui", "Converts to or from an index, as unsigned.", indexCast, resizing("unsigned")],
  ["extf", "Widens a float.", conversion(floats, floats, wider), floatToFloat(), optionalFastmath],
  ["truncf", "Rounds a float to a narrower type.", conversion(floats, floats, narrower), floatToFloat(), rounding, optionalFastmath],
  ["sitofp", "The float nearest to a signed integer.", conversion(fixedIntegers, floats), integerToFloat(asIntN)],
  ["uitofp", "The float nearest to an unsigned integer.", conversion(fixedIntegers, floats), integerToFloat(asUintN)],
  ["fptosi", "Rounds toward zero to a signed integer. Out of range is poison.", conversion(floats, fixedIntegers), floatToInteger(asIntN)],
  ["fptoui", "Rounds toward zero to an unsigned integer. Out of range is poison.", conversion(floats, fixedIntegers), floatToInteger(asUintN)],
  ["bitcast", "Reads the bits as another type.", conversion(numbers, numbers, equallyWide), bitcast],
  ["scaling_extf", "Widens a float and multiplies it by a power of two.", scaling, floatToFloat((x, scale) => x * powerOfTwoIn(scale)), optionalFastmath],
  ["scaling_truncf", "Divides a float by a power of two and narrows it.", scaling, floatToFloat((x, scale) => x / powerOfTwoIn(scale)), rounding, optionalFastmath],
];

const total: Trait[] = ["pure", "speculatable"];

for (const [name, doc, typing, meaning, ...clauses] of casts) {
  defineArithmetic(`arith.${name}`, { doc, traits: [...total, "lanewise"], ...form(typing, { clauses }) }, meaning);
}

const anyInteger = typeOfKind("an integer or an index", "integer", "index");
const scalarIndexCast = conversion(anyInteger, anyInteger, oneIndex);

for (const signedness of ["signed", "unsigned"] as const) {
  const doc = `Converts to or from an index, as ${signedness}.`;
  defineArithmetic(
    `index.cast${signedness[0]}`,
    { doc, traits: total, ...form(scalarIndexCast) },
    resizing(signedness),
  );
}
