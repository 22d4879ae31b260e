/**
 * Gives rows that are too short for any vector, such as the three channels of a pixel, a nest of their own.
 *
 *   for r { vector loop to e1; epilogue to e2; remainder }
 *     =>   if (e1 == 0 && e2 == 0) { for r { remainder } } else { as before }
 *
 * Otherwise every such row tests its way past each vector loop, and moves their pointers on. The copy is the same nest
 * with 0 in the place of those bounds, so the clean-up is what removes its vector loops.
 */

import { loopsWithin, parentLoop } from "../../analysis/loops.js";
import { constantInteger, forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion } from "../../dialects/loop-attributes.js";
import { Mapping } from "../../ir/clone.js";
import type { Operation, Value } from "../../ir/operation.js";
import { defineLoopPass } from "../pass.js";

const MAX_OPS = 1000;

/** Of the vector loops of a row, where those are its only loops but for scalar copies, and all rows have one length. */
function vectorBounds(outer: Operation): Value[] {
  const inner = loopsWithin(outer);
  const isRow = inner.every((loop) => loop.name === "scf.for" && parentLoop(loop) === outer && loopVersion(loop));
  if (!isRow || !inner.some((loop) => loopVersion(loop) === "remainder")) return [];
  const vectors = inner.filter((loop) => loopVersion(loop) === "vector" || loopVersion(loop) === "epilogue");
  const bounds = [...new Set(vectors.map((loop) => forParts(loop).upper))];
  return bounds.every((bound) => !outer.defines(bound) && constantInteger(bound) === undefined) ? bounds : [];
}

function versionRows(outer: Operation): boolean {
  const bounds = outer.name === "scf.for" && outer.nested().length <= MAX_OPS ? vectorBounds(outer) : [];
  const builder = CoreBuilder.before(outer);
  // A bound may be poison where its loop is not reached, which must say nothing about the others.
  const areZero = builder.all(bounds.map((bound) => builder.freeze(builder.cmpi("eq", bound, 0))));
  if (!areZero) return false;
  const zeros = bounds.map((bound) => builder.constant(0, bound.type));
  const branch = builder.ifThen(
    areZero,
    (short) => short.clone(outer, new Mapping().setAll(bounds, zeros)).results,
    (long) => long.clone(outer).results,
  );
  outer.replaceWith(branch.results);
  return true;
}

export const versionShortRows = defineLoopPass(
  "version-short-rows",
  "Gives rows that are too short for any vector a scalar nest of their own.",
  versionRows,
);
