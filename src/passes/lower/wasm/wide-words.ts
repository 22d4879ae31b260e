/** The simple ops on integers of 65 to 128 bits that carry from one of the two words into the other. */

import { type IntegerPredicate, integerPredicate } from "../../../dialects/accessors.js";
import type { CoreBuilder, Operand } from "../../../dialects/core-builder.js";
import type { Rewrite } from "../../../dialects/facts.js";
import type { Suffix } from "../../../ir/names.js";
import type { Operation, Value } from "../../../ir/operation.js";
import type { Signedness } from "../../../ir/ranges.js";
import { i64, integerType, laneWidth } from "../../../ir/types.js";
import type { Rewrites } from "../rewrite.js";
import { join, longConstant, longOps, split } from "./long-words.js";
import { WORD } from "./words.js";

type Pair = readonly [low: Value, high: Value];

function pairOf(builder: CoreBuilder, value: Value, extension?: Signedness): Pair {
  const wordAt = split(builder, value, extension);
  return [wordAt(0), wordAt(1)];
}

type Formula = (builder: CoreBuilder, operands: readonly Pair[], op: Operation) => Pair;

function onWords(formula: Formula, extension?: Signedness): Rewrite {
  return (op, builder) => {
    const operands = op.operands.map((value) => pairOf(builder, value, extension));
    const words = formula(builder, operands, op);
    return join(builder, op.result.type, (position) => words[position]);
  };
}

const flag = (builder: CoreBuilder, condition: Value): Value => builder.resize(condition, i64, "unsigned");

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
  const bottom = (value: Value): Value => builder.and(value, 0xffff_ffff);
  const top = (value: Value): Value => builder.apply("arith.shrui", [value, 32]);
  const [a0, a1, b0, b1] = [bottom(a[0]), top(a[0]), bottom(b[0]), top(b[0])];
  const first = builder.add(builder.mul(a1, b0), top(builder.mul(a0, b0)));
  const second = builder.add(builder.mul(a0, b1), bottom(first));
  const terms = [builder.mul(a1, b1), top(first), top(second), builder.mul(a[0], b[1]), builder.mul(a[1], b[0])];
  return [builder.mul(a[0], b[0]), terms.reduce((x, y) => builder.add(x, y))];
};

/** `leading` is the word that bits leave first. */
function shift(name: "shli" | "shrui" | "shrsi"): Formula {
  return (builder, [value, [amount]]) => {
    const op = (suffix: Suffix<"arith.">, a: Value, b: Operand): Value => builder.apply(`arith.${suffix}`, [a, b]);
    const isLeft = name === "shli";
    const [leading, trailing] = isLeft ? value : [value[1], value[0]];
    const [forward, backward] = isLeft ? (["shli", "shrui"] as const) : (["shrui", "shli"] as const);
    const within = op("andi", amount, WORD - 1);
    const crossing = op(backward, op(backward, leading, 1), op("xori", within, WORD - 1));
    const moved = op(name, leading, within);
    const fill = name === "shrsi" ? op(name, leading, WORD - 1) : 0;
    const isFar = builder.cmpi("uge", amount, WORD);
    const newLeading = builder.select(isFar, fill, moved);
    const newTrailing = builder.select(isFar, moved, builder.or(op(forward, trailing, within), crossing));
    return isLeft ? [newLeading, newTrailing] : [newTrailing, newLeading];
  };
}

const compare: Rewrite = (op, builder) => {
  const predicate = integerPredicate(op);
  const [a, b] = op.operands.map((value) => pairOf(builder, value, predicate.startsWith("s") ? "signed" : "unsigned"));
  const byLow = builder.cmpi(predicate.replace(/^s/, "u") as IntegerPredicate, a[0], b[0]);
  return builder.select(builder.cmpi("eq", a[1], b[1]), byLow, builder.cmpi(predicate, a[1], b[1]));
};

const countBits: Formula = (builder, [[low, high]], { name, result }) => {
  const highPart = builder.resize(high, integerType(laneWidth(result.type) - WORD), "unsigned");
  const [inLow, inHigh] = [low, highPart].map((part) => builder.resize(builder.apply(name, [part]), i64, "unsigned"));
  const both = builder.add(inLow, inHigh);
  if (name === "math.ctpop") return [both, builder.constant(0, i64)];
  const [first, inFirst] = name === "math.ctlz" ? [high, inHigh] : [low, inLow];
  return [builder.select(builder.cmpi("eq", first, 0), both, inFirst), builder.constant(0, i64)];
};

export const wordOps: Rewrites = {
  ...longOps,
  ...longConstant,
  "arith.addi": onWords(add),
  "arith.subi": onWords(subtract),
  "arith.muli": onWords(multiply),
  "arith.shli": onWords(shift("shli")),
  "arith.shrui": onWords(shift("shrui")),
  "arith.shrsi": onWords(shift("shrsi"), "signed"),
  "arith.cmpi": compare,
  "math.ctlz": onWords(countBits),
  "math.cttz": onWords(countBits),
  "math.ctpop": onWords(countBits),
};
