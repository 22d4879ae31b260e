/**
 * The ops across lanes that the vectorizer emits. None lists its lanes, so each means the same at any length. They
 * stay whole until a backend needs them, which takes its own instruction for one, or else its expansion.
 */

import { defineOps, type OpDefinition } from "../../ir/definition.js";
import type { Operation } from "../../ir/operation.js";
import { i1, i8, i16, i64, laneCount, type Type } from "../../ir/types.js";
import { floatPredicates } from "../accessors.js";
import {
  anyVector,
  type Declaration,
  declare,
  derivedFrom,
  integerAttribute,
  keywordAttribute,
  maskOf,
  sameAs,
} from "../declaration/index.js";
import { vectorWhere } from "../declaration/shapes.js";
import { spellType } from "../declaration/spell.js";
import type { Rewrite } from "../facts.js";
import { kindAttribute } from "../vector/reductions.js";
import * as expansions from "./expansions.js";

function laneOp(doc: string, expand: Rewrite | undefined, declaration: Declaration): Omit<OpDefinition, "name"> {
  return { doc, expand, traits: ["pure", "speculatable"], ...declare(declaration) };
}

const vectorsOf = (lane: Type, multiple: number) =>
  vectorWhere(
    `a vector of ${spellType(lane)} with a multiple of ${multiple} lanes`,
    (type) => type.element === lane && laneCount(type) % multiple === 0,
  );

/** Two vectors, in which each `count` neighbouring lanes give one lane of the result. */
function summing(lane: Type, count: number): Declaration {
  const result = derivedFrom("a", (type) => expansions.joinedLanes(type, count));
  return { operands: { a: vectorsOf(lane, count), b: sameAs("a") }, results: { result } };
}

const oneVector = { operands: { a: anyVector }, results: { result: sameAs("a") } };

// biome-ignore format: a table
export const laneOps = {
  "lanes.vscale": laneOp("The factor by which the machine multiplies the lanes of a scalable vector.", undefined,
    { results: { result: i64 } }),
  "lanes.step": laneOp("The number of each lane.", expansions.step, { results: { result: anyVector } }),
  "lanes.field": laneOp("One field of each struct, from a vector that holds their fields in turn.", expansions.field,
    { operands: { a: anyVector }, results: { result: anyVector }, attributes: { position: integerAttribute() } }),
  "lanes.interleave": laneOp("The first lanes of all the vectors, then their second lanes, and so on.", expansions.interleave,
    { operands: { "fields*": anyVector }, results: { result: anyVector } }),
  "lanes.reverse": laneOp("The lanes in the opposite order.", expansions.reverse, oneVector),
  "lanes.splice": laneOp("The last `count` lanes of one vector, followed by the first lanes of another.", expansions.splice,
    { ...oneVector, operands: { a: anyVector, b: sameAs("a") }, attributes: { count: integerAttribute() } }),
  "lanes.splat_last": laneOp("The last lane, in every lane.", expansions.splatLast, oneVector),
  "lanes.active": laneOp("On in each lane whose number, added to `first`, is below `end`.", expansions.activeLanes,
    { operands: { first: i64, end: i64 }, results: { mask: vectorsOf(i1, 1) } }),
  "lanes.scan": laneOp("Each lane combined with all below it. With a predicate, a lane wins if it compares so.", expansions.scan,
    { ...oneVector, attributes: { kind: kindAttribute, "predicate?": keywordAttribute(floatPredicates) } }),
  "lanes.fill_forward": laneOp("In each lane, the nearest active lane at or below it, and whether there is one.", expansions.fillForward,
    { operands: { a: anyVector, mask: maskOf("a") }, results: { values: sameAs("a"), found: maskOf("a") } }),
  "lanes.dot": laneOp("The signed products of the lanes, added in pairs.", expansions.dot, summing(i16, 2)),
  "lanes.pair_sum": laneOp("The lanes added in pairs, at twice the width. They are unsigned without `lanebook.signed`.", expansions.pairSum,
    { operands: { a: anyVector }, results: { result: derivedFrom("a", (type) => expansions.joinedLanes(type, 2)) } }),
  "lanes.byte_dot": laneOp("The products of bytes, added in fours. They are unsigned without `lanebook.signed`.", expansions.byteDot, summing(i8, 4)),
  "lanes.byte_sum": laneOp("The distances between unsigned bytes, added in eights.", expansions.byteSum, summing(i8, 8)),
};

defineOps(laneOps);

export const isLaneOp = ({ name }: Operation): boolean => Object.hasOwn(laneOps, name);
