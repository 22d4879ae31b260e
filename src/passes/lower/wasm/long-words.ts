/** The ops that work word by word, on integers of any length. Clang needs them for a packed run of bit-fields. */

import { constantInteger, integerPredicate } from "../../../dialects/accessors.js";
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import type { Rewrite } from "../../../dialects/facts.js";
import { range } from "../../../ir/lists.js";
import type { Value } from "../../../ir/operation.js";
import type { Signedness } from "../../../ir/ranges.js";
import { i64, integerType, laneWidth, type Type } from "../../../ir/types.js";
import type { Rewrites } from "../rewrite.js";
import { fromWords, toWords, WORD } from "./words.js";

/** Gives the word at any position: zero below the integer, and its extension above. */
type WordAt = (position: number) => Value;

const positionsIn = (type: Type): number[] => range(Math.ceil(laneWidth(type) / WORD));
const partType = (type: Type, position: number): Type => integerType(Math.min(WORD, laneWidth(type) - WORD * position));

export function split(builder: CoreBuilder, value: Value, extension: Signedness = "unsigned"): WordAt {
  const parts = laneWidth(value.type) > WORD ? toWords(builder, value) : [value];
  const words = parts.map((part, position) =>
    builder.resize(builder.resize(part, partType(value.type, position), extension), i64, extension),
  );
  const zero = builder.constant(0, i64);
  const above = extension === "signed" ? builder.apply("arith.shrsi", [words[words.length - 1], WORD - 1]) : zero;
  return (position) => words[position] ?? (position < 0 ? zero : above);
}

export function join(builder: CoreBuilder, type: Type, wordAt: WordAt): Value {
  if (laneWidth(type) <= WORD) return builder.resize(wordAt(0), type, "unsigned");
  return fromWords(builder, positionsIn(type).map(wordAt), type);
}

const bitwise: Rewrite = ({ name, operands, result }, builder) => {
  const [a, b] = operands.map((operand) => split(builder, operand));
  return join(builder, result.type, (position) => builder.apply(name, [a(position), b(position)]));
};

/** Only by a constant. */
const shift: Rewrite = ({ name, operands: [value, amount], result }, builder) => {
  const places = constantInteger(amount);
  if (places === undefined) return undefined;
  const source = split(builder, value, name === "arith.shrsi" ? "signed" : "unsigned");
  const firstBit = Number(name === "arith.shli" ? -places : places);
  const skipped = Math.floor(firstBit / WORD);
  const within = firstBit - WORD * skipped;
  return join(builder, result.type, (position) => {
    const [low, high] = [source(position + skipped), source(position + skipped + 1)];
    if (within === 0) return low;
    return builder.or(builder.apply("arith.shrui", [low, within]), builder.apply("arith.shli", [high, WORD - within]));
  });
};

/** Only for equality. */
const compare: Rewrite = (op, builder) => {
  const predicate = integerPredicate(op);
  if (predicate !== "eq" && predicate !== "ne") return undefined;
  const [a, b] = op.operands.map((operand) => split(builder, operand));
  const differences = positionsIn(op.operands[0].type).map((at) => builder.apply("arith.xori", [a(at), b(at)]));
  const any = differences.reduce((x, y) => builder.or(x, y));
  return builder.cmpi(predicate, any, 0);
};

const resize: Rewrite = ({ name, operands: [value], result }, builder) =>
  join(
    builder,
    result.type,
    split(builder, value, ["arith.extsi", "arith.index_cast"].includes(name) ? "signed" : "unsigned"),
  );

const load: Rewrite = ({ operands: [address], result: { type } }, builder) =>
  join(builder, type, (position) => {
    const part = builder.load(partType(type, position), builder.offsetBytes(address, 8 * position), 1);
    return builder.resize(part, i64, "unsigned");
  });

const store: Rewrite = ({ operands: [value, address] }, builder) => {
  const wordAt = split(builder, value);
  for (const position of positionsIn(value.type)) {
    const part = builder.resize(wordAt(position), partType(value.type, position), "unsigned");
    builder.store(part, builder.offsetBytes(address, 8 * position), 1);
  }
  return [];
};

export const longOps: Rewrites = {
  "arith.andi": bitwise,
  "arith.ori": bitwise,
  "arith.xori": bitwise,
  "arith.shli": shift,
  "arith.shrui": shift,
  "arith.shrsi": shift,
  "arith.cmpi": compare,
  "arith.extsi": resize,
  "arith.extui": resize,
  "arith.trunci": resize,
  "arith.index_cast": resize,
  "arith.index_castui": resize,
  "llvm.load": load,
  "llvm.store": store,
};

/** It runs after the others, since a shift needs to see its amount. */
export const longConstant: Rewrites = {
  "arith.constant": ({ result }, builder) => {
    const value = constantInteger(result) ?? 0n;
    return join(builder, result.type, (position) => builder.constant(value >> BigInt(WORD * position), i64));
  },
};
