/** The `vector` ops that make masks and lane numbers, and those for scalable vectors. */

import type { Operation, Value } from "../../ir/operation.js";
import { i1, index, laneType } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";
import { integerAttribute, integersAttribute, sameAs, typeWhere } from "../declaration/index.js";
import { flatVector, vectorOf, vectorWhere, verifySameElement } from "../declaration/shapes.js";
import { defineValueOp } from "./movement.js";

function verifyScalablePart(op: Operation, part: readonly Value[], whole: readonly Value[]): void {
  verifySameElement(op, vectorOf(part), vectorOf(whole));
  const [size] = vectorOf(part).shape;
  if ((op.integer("pos") ?? 0) % size !== 0) opError(op, `needs a position that is a multiple of ${size}`);
}

defineValueOp("vector.scalable.extract", "A run of lanes of a scalable vector.", {
  operands: { source: flatVector },
  results: { result: flatVector },
  attributes: { pos: integerAttribute() },
  format: "$source[$pos] attr-dict : type($result) from type($source)",
  verify: (op, { source, result }) => verifyScalablePart(op, result, source),
});

defineValueOp("vector.scalable.insert", "A scalable vector with a run of lanes replaced.", {
  operands: { value: flatVector, dest: flatVector },
  results: { result: sameAs("dest") },
  attributes: { pos: integerAttribute() },
  format: "$value, $dest[$pos] attr-dict : type($value) into type($dest)",
  verify: (op, { value, dest }) => verifyScalablePart(op, value, dest),
});

defineValueOp("vector.vscale", "The factor by which the machine multiplies the size of a scalable axis.", {
  results: { result: index },
  format: "attr-dict",
});

defineValueOp("vector.step", "The lanes 0, 1, 2 and so on.", {
  results: {
    result: typeWhere("a vector of index with rank 1", (type) => flatVector.accepts(type) && laneType(type) === index),
  },
  format: "attr-dict : type($result)",
});

export const maskVector = vectorWhere("a vector of i1", (type) => type.element === i1);

function verifyMaskBounds(op: Operation, count: number): void {
  const rank = Math.max(1, vectorOf(op.results).shape.length);
  if (count !== rank) opError(op, `needs one bound for each of its ${rank} axes, but has ${count}`);
}

defineValueOp("vector.create_mask", "A mask that is true below a bound on every axis.", {
  operands: { "bounds*": index },
  results: { result: maskVector },
  format: "$bounds attr-dict : type($result)",
  verify: (op) => verifyMaskBounds(op, op.operands.length),
});

defineValueOp("vector.constant_mask", "A mask that is true below a constant bound on every axis.", {
  results: { result: maskVector },
  attributes: { mask_dim_sizes: integersAttribute() },
  format: "$mask_dim_sizes attr-dict : type($result)",
  verify(op, { result }) {
    const bounds = op.integers("mask_dim_sizes");
    verifyMaskBounds(op, bounds.length);
    const { shape } = vectorOf(result);
    if (bounds.some((bound, axis) => bound < 0n || bound > (shape[axis] ?? 1)))
      opError(op, "has a bound outside its vector");
  },
});
