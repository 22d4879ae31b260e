/** The lane ops as shuffles and arithmetic, for vectors of a fixed length. */

import { required } from "../../ir/diagnostics.js";
import { range } from "../../ir/lists.js";
import type { OpName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { rangeOfBits, type Signedness } from "../../ir/ranges.js";
import { i16, i32, integerType, laneCount, laneType, laneWidth, type Type, vectorType } from "../../ir/types.js";
import { bitsOf } from "../../targets/op-costs.js";
import { constantInteger, type FloatPredicate, floatPredicate } from "../accessors.js";
import type { CoreBuilder } from "../core-builder.js";
import type { Rewrite } from "../facts.js";
import { combinerOf, identityOf } from "../llvm/equivalents.js";
import { concatenate } from "../vector/shuffles.js";

/** x86 moves lanes cheaply only within this many bits. */
const SHUFFLE_BLOCK_BITS = 128;

export const reverse: Rewrite = ({ operands: [vector] }, builder) =>
  builder.permute(vector, vector, (lane) => laneCount(vector.type) - 1 - lane);

export const splice: Rewrite = (op, builder) => {
  const [earlier, later] = op.operands;
  const first = laneCount(earlier.type) - required(op.integer("count"), "count");
  return builder.permute(earlier, later, (lane) => first + lane);
};

export const step: Rewrite = ({ result: { type } }, builder) =>
  builder.constantVector(range(laneCount(type)), laneType(type));

export const field: Rewrite = (op, builder) => {
  const [whole] = op.operands;
  const [count, position] = [laneCount(op.result.type), required(op.integer("position"), "position")];
  return builder.permute(whole, whole, (lane) => (lane * laneCount(whole.type)) / count + position, count);
};

export const interleave: Rewrite = ({ operands, result }, builder) => {
  const [all, count] = [concatenate(builder, operands), laneCount(operands[0].type)];
  const from = (lane: number): number => (lane % operands.length) * count + Math.floor(lane / operands.length);
  return builder.permute(all, all, from, laneCount(result.type));
};

export const splatLast: Rewrite = ({ operands: [vector] }, builder) =>
  builder.permute(vector, vector, () => laneCount(vector.type) - 1);

export const activeLanes: Rewrite = ({ operands: [first, end], result }, builder) => {
  const count = laneCount(result.type);
  const left = builder.apply("arith.minsi", [builder.sub(end, first), builder.constant(count, first.type)]);
  const numbers = builder.constantVector(range(count), i32);
  return builder.cmpi("slt", numbers, builder.broadcast(builder.resize(left, i32, "signed"), count));
};

/**
 * The shuffles of a scan, each of which brings a lane the result for earlier lanes, or else a lane of a neutral vector.
 * They shift within each 128 bits, and then hand the last lane of each block to the blocks above it.
 */
function scanShuffles(type: Type): ((lane: number) => number)[] {
  const count = laneCount(type);
  const block = Math.min(count, 2 ** Math.floor(Math.log2(Math.max(1, SHUFFLE_BLOCK_BITS / laneWidth(type)))));
  return range(Math.ceil(Math.log2(count))).map((step) => {
    const span = 2 ** step;
    if (span < block) return (lane) => (lane % block >= span ? lane - span : count + lane);
    return (lane) => (lane % (2 * span) >= span ? lane - (lane % span) - 1 : count + lane);
  });
}

export const scan: Rewrite = (op, builder) => {
  const [terms] = op.operands;
  const combiner = combinerOf(op.cases("kind")[0], terms.type);
  const predicate = op.attributes.has("predicate") ? floatPredicate(op) : undefined;
  const identity = predicate ? keptIdentity(predicate) : identityOf(combiner, terms.type);
  const neutral = builder.constant(identity, terms.type);
  const addEarlier = (prefixes: Value, from: (lane: number) => number): Value => {
    const earlier = builder.permute(prefixes, neutral, from);
    return predicate ? builder.keepIf(predicate, earlier, prefixes) : builder.combine(combiner, earlier, prefixes);
  };
  return scanShuffles(terms.type).reduce(addEarlier, terms);
};

/** What never compares so with another value. */
export const keptIdentity = (predicate: FloatPredicate): number => (predicate === "ogt" ? -Infinity : Infinity);

export const fillForward: Rewrite = ({ operands: [input, mask] }, builder) => {
  // As wide as the values, the marks move by the same instructions.
  const bits = bitsOf(laneType(input.type));
  let [values, marks] = [input, builder.resize(mask, integerType([8, 16, 32].includes(bits) ? bits : 64), "signed")];
  const none = builder.constant(0, marks.type);
  const isMarked = (): Value => builder.cmpi("slt", marks, none);
  for (const from of scanShuffles(marks.type)) {
    values = builder.select(isMarked(), values, builder.permute(values, values, from));
    marks = builder.or(marks, builder.permute(marks, none, from));
  }
  return [values, isMarked()];
};

/** LLVM knows the even lanes plus the odd lanes of a product as a dot product. */
export const dot: Rewrite = ({ operands, result }, builder) => {
  const [a, b] = operands.map((factor) => builder.resize(factor, laneType(result.type), "signed"));
  const products = builder.mul(a, b);
  const half = (first: number): Value =>
    builder.permute(products, products, (lane) => 2 * lane + first, laneCount(result.type));
  return builder.add(half(0), half(1));
};

/** Each pair of lanes is read as one of twice the width, and its halves are added, which needs no shuffle. */
export function addPairs(builder: CoreBuilder, vector: Value, signedness: Signedness): Value {
  const bits = laneWidth(vector.type);
  const pairs = builder.value("vector.bitcast", [vector], joinedLanes(vector.type, 2));
  const shift = (name: OpName, value: Value): Value => builder.apply(name, [value, bits]);
  if (signedness === "signed")
    return builder.add(shift("arith.shrsi", shift("arith.shli", pairs)), shift("arith.shrsi", pairs));
  const low = builder.and(pairs, rangeOfBits(bits, "unsigned").high);
  return builder.add(low, shift("arith.shrui", pairs));
}

const signednessOf = (op: Operation): Signedness => (op.attributes.has("lanebook.signed") ? "signed" : "unsigned");

export const pairSum: Rewrite = (op, builder) => addPairs(builder, op.operands[0], signednessOf(op));

/** A product of two bytes fits 16 bits. */
export const byteDot: Rewrite = (op, builder) => {
  const signedness = signednessOf(op);
  const [a, b] = op.operands.map((factor) => builder.resize(factor, i16, signedness));
  const pairs = addPairs(builder, builder.mul(a, b), signedness);
  return builder.resize(addPairs(builder, pairs, signedness), i32, signedness);
};

export const byteSum: Rewrite = ({ operands: [a, b] }, builder) => {
  const extreme = (name: OpName): Value => builder.apply(name, [a, b]);
  let sums = constantInteger(b) === 0n ? a : builder.sub(extreme("arith.maxui"), extreme("arith.minui"));
  while (laneWidth(sums.type) < 64) sums = addPairs(builder, sums, "unsigned");
  return sums;
};

/** The vector of integers in which `count` neighbouring lanes have become one. */
export function joinedLanes(type: Type, count: number): Type {
  const lane = integerType(count * laneWidth(type));
  return vectorType([laneCount(type) / count], lane, type.kind === "vector" ? [...type.scalable] : undefined);
}
