/** The simple ops on integers of 65 to 128 bits, on their two words. */

import { constantInteger, type IntegerPredicate, integerPredicate } from "../../../dialects/accessors.js";
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import type { Rewrite } from "../../../dialects/facts.js";
import type { Suffix } from "../../../ir/names.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i64, integerType, laneWidth, type Type } from "../../../ir/types.js";
import type { Rewrites } from "../rewrite.js";
import { fromWords, isWide, toWords, WORD } from "./words.js";

type Extension = "signed" | "unsigned";
type Pair = readonly [low: Value, high: Value];

const word = (builder: CoreBuilder, value: number | bigint): Value => builder.constant(value, i64);

function op2(builder: CoreBuilder, name: Suffix<"arith.">, a: Value, b: Value | number): Value {
  return builder.apply(`arith.${name}`, [a, typeof b === "number" ? word(builder, b) : b]);
}

/** Any integer, extended to 128 bits. */
function split(builder: CoreBuilder, value: Value, extension: Extension = "unsigned"): Pair {
  if (!isWide(value.type)) {
    const low = builder.resize(value, i64, extension);
    return [low, extension === "signed" ? op2(builder, "shrsi", low, WORD - 1) : word(builder, 0)];
  }
  const [low, high] = toWords(builder, value);
  const meaningful = builder.resize(high, integerType(laneWidth(value.type) - WORD), extension);
  return [low, builder.resize(meaningful, i64, extension)];
}

/** Truncates to any integer type. */
function join(builder: CoreBuilder, pair: Pair, type: Type): Value {
  return isWide(type) ? fromWords(builder, pair, type) : builder.resize(pair[0], type, "unsigned");
}

type Formula = (builder: CoreBuilder, operands: readonly Pair[], op: Operation) => Pair;

function onWords(formula: Formula, extension?: Extension): Rewrite {
  return (op, builder) => {
    const operands = op.operands.map((value) => split(builder, value, extension));
    return join(builder, formula(builder, operands, op), op.result.type);
  };
}

const flag = (builder: CoreBuilder, condition: Value): Value => builder.resize(condition, i64, "unsigned");

const bitwise = onWords((builder, [a, b], { name }) => [
  builder.apply(name, [a[0], b[0]]),
  builder.apply(name, [a[1], b[1]]),
]);

const add: Formula = (builder, [a, b]) => {
  const low = builder.add(a[0], b[0]);
  return [low, builder.add(builder.add(a[1], b[1]), flag(builder, builder.cmpi("ult", low, a[0])))];
};

const subtract: Formula = (builder, [a, b]) => [
  builder.sub(a[0], b[0]),
  builder.sub(builder.sub(a[1], b[1]), flag(builder, builder.cmpi("ult", a[0], b[0]))),
];

/** The high word of the low words' product comes from their 32-bit halves. */
const multiply: Formula = (builder, [a, b]) => {
  const bottom = (value: Value): Value => op2(builder, "andi", value, 0xffff_ffff);
  const top = (value: Value): Value => op2(builder, "shrui", value, 32);
  const [a0, a1, b0, b1] = [bottom(a[0]), top(a[0]), bottom(b[0]), top(b[0])];
  const first = builder.add(builder.mul(a1, b0), top(builder.mul(a0, b0)));
  const second = builder.add(builder.mul(a0, b1), bottom(first));
  const terms = [builder.mul(a1, b1), top(first), top(second), builder.mul(a[0], b[1]), builder.mul(a[1], b[0])];
  return [builder.mul(a[0], b[0]), terms.reduce((x, y) => builder.add(x, y))];
};

/** `leading` is the word that bits leave first. */
function shift(name: "shli" | "shrui" | "shrsi"): Formula {
  return (builder, [value, [amount]]) => {
    const isLeft = name === "shli";
    const [leading, trailing] = isLeft ? value : [value[1], value[0]];
    const [forward, backward] = isLeft ? (["shli", "shrui"] as const) : (["shrui", "shli"] as const);
    const within = op2(builder, "andi", amount, WORD - 1);
    const crossing = op2(builder, backward, op2(builder, backward, leading, 1), op2(builder, "xori", within, WORD - 1));
    const moved = op2(builder, name, leading, within);
    const fill = name === "shrsi" ? op2(builder, name, leading, WORD - 1) : word(builder, 0);
    const isFar = builder.cmpi("uge", amount, word(builder, WORD));
    const newLeading = builder.select(isFar, fill, moved);
    const newTrailing = builder.select(isFar, moved, builder.or(op2(builder, forward, trailing, within), crossing));
    return isLeft ? [newLeading, newTrailing] : [newTrailing, newLeading];
  };
}

const compare: Rewrite = (op, builder) => {
  const predicate = integerPredicate(op);
  const [a, b] = op.operands.map((value) => split(builder, value, predicate.startsWith("s") ? "signed" : "unsigned"));
  const byLow = builder.cmpi(predicate.replace(/^s/, "u") as IntegerPredicate, a[0], b[0]);
  return builder.select(builder.cmpi("eq", a[1], b[1]), byLow, builder.cmpi(predicate, a[1], b[1]));
};

const countBits: Formula = (builder, [[low, high]], { name, result }) => {
  const highPart = builder.resize(high, integerType(laneWidth(result.type) - WORD), "unsigned");
  const [inLow, inHigh] = [low, highPart].map((part) => builder.resize(builder.apply(name, [part]), i64, "unsigned"));
  const both = builder.add(inLow, inHigh);
  if (name === "math.ctpop") return [both, word(builder, 0)];
  const [first, inFirst] = name === "math.ctlz" ? [high, inHigh] : [low, inLow];
  return [builder.select(builder.cmpi("eq", first, word(builder, 0)), both, inFirst), word(builder, 0)];
};

const highType = (type: Type): Type => integerType(laneWidth(type) - WORD);

const load: Rewrite = ({ operands: [address], result: { type } }, builder) => {
  const high = builder.load(highType(type), builder.offsetBytes(address, 8), 1);
  return join(builder, [builder.load(i64, address, 1), builder.resize(high, i64, "unsigned")], type);
};

const store: Rewrite = ({ operands: [value, address] }, builder) => {
  const [low, high] = split(builder, value);
  builder.store(low, address, 1);
  return builder.store(builder.resize(high, highType(value.type), "unsigned"), builder.offsetBytes(address, 8), 1)
    .results;
};

const resize = (extension: Extension): Rewrite => onWords((_, [pair]) => pair, extension);

export const wordOps: Rewrites = {
  "arith.constant": ({ result }, builder) => {
    const value = constantInteger(result) ?? 0n;
    return join(builder, [word(builder, value), word(builder, value >> BigInt(WORD))], result.type);
  },
  "arith.andi": bitwise,
  "arith.ori": bitwise,
  "arith.xori": bitwise,
  "arith.addi": onWords(add),
  "arith.subi": onWords(subtract),
  "arith.muli": onWords(multiply),
  "arith.shli": onWords(shift("shli")),
  "arith.shrui": onWords(shift("shrui")),
  "arith.shrsi": onWords(shift("shrsi"), "signed"),
  "arith.cmpi": compare,
  "arith.extsi": resize("signed"),
  "arith.extui": resize("unsigned"),
  "arith.trunci": resize("unsigned"),
  "arith.index_cast": resize("signed"),
  "arith.index_castui": resize("unsigned"),
  "math.ctlz": onWords(countBits),
  "math.cttz": onWords(countBits),
  "math.ctpop": onWords(countBits),
  "llvm.load": load,
  "llvm.store": store,
};
