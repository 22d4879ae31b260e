/** The harder ops on integers of 65 to 128 bits, spelled with the simpler ones of `wide-words.ts`. */

import type { IntegerPredicate } from "../../../dialects/accessors.js";
import type { CoreBuilder, Operand } from "../../../dialects/core-builder.js";
import type { Rewrite } from "../../../dialects/facts.js";
import type { Value } from "../../../ir/operation.js";
import { f64, i32, i64, integerType, laneWidth, type Type } from "../../../ir/types.js";
import type { Rewrites } from "../rewrite.js";
import { WORD } from "./words.js";

const shift = (builder: CoreBuilder, name: "shli" | "shrui", value: Value, by: Operand): Value =>
  builder.apply(`arith.${name}`, [value, by]);

const isNegative = (builder: CoreBuilder, x: Value): Value => builder.cmpi("slt", x, 0);

function negateIf(builder: CoreBuilder, condition: Value, x: Value): Value {
  return builder.select(condition, builder.sub(0, x), x);
}

const magnitude = (builder: CoreBuilder, x: Value): Value => negateIf(builder, isNegative(builder, x), x);

/** Long division: the dividend's bits leave at the top while the quotient's enter at the bottom. */
function divide(builder: CoreBuilder, dividend: Value, divisor: Value): readonly Value[] {
  const { type } = dividend;
  const width = laneWidth(type);
  return builder.forLoop(
    0,
    builder.constant(width, i32),
    1,
    [dividend, builder.constant(0, type)],
    (body, [, bits, remainder]) => {
      const grown = body.or(shift(body, "shli", remainder, 1), shift(body, "shrui", bits, width - 1));
      const fits = body.or(isNegative(body, remainder), body.cmpi("uge", grown, divisor));
      const quotient = body.or(shift(body, "shli", bits, 1), body.resize(fits, type, "unsigned"));
      return [quotient, body.select(fits, body.sub(grown, divisor), grown)];
    },
  ).results;
}

function signedDivision(part: "quotient" | "remainder"): Rewrite {
  return ({ operands: [a, b] }, builder) => {
    const [quotient, remainder] = divide(builder, magnitude(builder, a), magnitude(builder, b));
    if (part === "remainder") return negateIf(builder, isNegative(builder, a), remainder);
    return negateIf(builder, isNegative(builder, builder.apply("arith.xori", [a, b])), quotient);
  };
}

function extreme(predicate: IntegerPredicate): Rewrite {
  return ({ operands: [a, b] }, builder) => builder.select(builder.cmpi(predicate, a, b), a, b);
}

/** The top 64 bits are rounded once; whether any bit below them is set survives in the lowest. */
function toFloat(builder: CoreBuilder, x: Value, float: Type): Value {
  const word = (value: Value): Value => builder.resize(value, i64, "unsigned");
  const excess = builder.sub(WORD, builder.apply("math.ctlz", [word(shift(builder, "shrui", x, WORD))]));
  const wideExcess = builder.resize(excess, x.type, "unsigned");
  const top = shift(builder, "shrui", x, wideExcess);
  const isInexact = builder.cmpi("ne", shift(builder, "shli", top, wideExcess), x);
  const half = shift(builder, "shrui", excess, 1);
  const powers = [half, builder.sub(excess, half)].map((bits) => builder.apply("arith.shli", [1, bits]));
  return [builder.or(word(top), word(isInexact)), ...powers]
    .map((factor) => builder.cast("arith.uitofp", factor, float))
    .reduce((a, b) => builder.apply("arith.mulf", [a, b]));
}

function fromFloat(builder: CoreBuilder, float: Value, type: Type): Value {
  const x = builder.apply("math.absf", [float.type === f64 ? float : builder.cast("arith.extf", float, f64)]);
  const scaled = (value: Value, by: number): Value => builder.apply("arith.mulf", [value, by]);
  const high = builder.apply("math.floor", [scaled(x, 2 ** -WORD)]);
  const low = builder.apply("arith.subf", [x, scaled(high, 2 ** WORD)]);
  const [lowWord, highWord] = [low, high].map((part) =>
    builder.resize(builder.cast("arith.fptoui", part, i64), type, "unsigned"),
  );
  return builder.or(lowWord, shift(builder, "shli", highWord, WORD));
}

function funnelShift(direction: "left" | "right"): Rewrite {
  return ({ operands: [high, low, amount] }, builder) => {
    const width = laneWidth(high.type);
    const by =
      width === 2 * WORD
        ? builder.and(amount, width - 1)
        : divide(builder, amount, builder.constant(width, amount.type))[1];
    const rest = builder.sub(width - 1, by);
    return direction === "left"
      ? builder.or(shift(builder, "shli", high, by), shift(builder, "shrui", shift(builder, "shrui", low, 1), rest))
      : builder.or(shift(builder, "shli", shift(builder, "shli", high, 1), rest), shift(builder, "shrui", low, by));
  };
}

/** Byte swaps and bit reversals: each word is reversed, and the two change places. */
const reversal: Rewrite = ({ name, operands: [x] }, builder) => {
  const highBits = laneWidth(x.type) - WORD;
  const reversed = (part: Value, bits: number): Value =>
    builder.resize(builder.apply(name, [builder.resize(part, integerType(bits), "unsigned")]), x.type, "unsigned");
  const high = shift(builder, "shli", reversed(x, WORD), highBits);
  return builder.or(high, reversed(shift(builder, "shrui", x, WORD), highBits));
};

function signedSaturation(name: "arith.addi" | "arith.subi"): Rewrite {
  return ({ operands: [a, b] }, builder) => {
    const wrapped = builder.apply(name, [a, b]);
    const goesDown = builder.cmpi(name === "arith.addi" ? "slt" : "sgt", b, 0);
    const overflows = builder.cmpi("ne", builder.cmpi("slt", wrapped, a), goesDown);
    const least = builder.constant(1n << BigInt(laneWidth(a.type) - 1), a.type);
    return builder.select(overflows, builder.select(goesDown, least, builder.not(least)), wrapped);
  };
}

export const derivedOps: Rewrites = {
  "arith.divui": ({ operands: [a, b] }, builder) => divide(builder, a, b)[0],
  "arith.remui": ({ operands: [a, b] }, builder) => divide(builder, a, b)[1],
  "arith.divsi": signedDivision("quotient"),
  "arith.remsi": signedDivision("remainder"),
  "arith.minsi": extreme("slt"),
  "arith.maxsi": extreme("sgt"),
  "arith.minui": extreme("ult"),
  "arith.maxui": extreme("ugt"),
  "math.absi": ({ operands: [x] }, builder) => magnitude(builder, x),
  "arith.uitofp": ({ operands: [x], result }, builder) => toFloat(builder, x, result.type),
  "arith.sitofp": ({ operands: [x], result }, builder) => {
    const size = toFloat(builder, magnitude(builder, x), result.type);
    return builder.select(isNegative(builder, x), builder.apply("arith.negf", [size]), size);
  },
  "arith.fptoui": ({ operands: [x], result }, builder) => fromFloat(builder, x, result.type),
  "arith.fptosi": ({ operands: [x], result }, builder) =>
    negateIf(builder, builder.cmpf("olt", x, 0), fromFloat(builder, x, result.type)),
  "llvm.intr.fshl": funnelShift("left"),
  "llvm.intr.fshr": funnelShift("right"),
  "llvm.intr.bswap": reversal,
  "llvm.intr.bitreverse": reversal,
  "llvm.intr.sadd.sat": signedSaturation("arith.addi"),
  "llvm.intr.ssub.sat": signedSaturation("arith.subi"),
  "llvm.intr.uadd.sat": ({ operands: [a, b] }, builder) =>
    builder.select(builder.cmpi("ugt", b, builder.not(a)), -1, builder.add(a, b)),
  "llvm.intr.usub.sat": ({ operands: [a, b] }, builder) =>
    builder.select(builder.cmpi("ugt", b, a), 0, builder.sub(a, b)),
};
