/** An n-D vector is its lanes in row-major order. These helpers move between the two views. */

import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { pick } from "../../../dialects/vector/shuffles.js";
import { range } from "../../../ir/lists.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { index, laneCount, type Type, vectorType } from "../../../ir/types.js";
import type { Extent } from "../extents.js";

export type Shape = readonly number[];

/** False for scalable vectors and tensors, which have no lowering. */
export function isFixed(type: Type): boolean {
  if (type.kind === "vector") return !type.scalable.includes(true);
  return type.kind !== "tensor" && type.kind !== "unrankedTensor";
}

/** A shuffle lists every lane, so a vector beyond this would take too long to lower. */
const MOST_LANES = 2 ** 16;

export function hasListableLanes({ operandsAndResults }: Operation): boolean {
  return operandsAndResults.every(({ type }) => isFixed(type) && laneCount(type) <= MOST_LANES);
}

export function shapeOf({ type }: { type: Type }): Shape {
  return type.kind === "vector" ? type.shape : [];
}

export function flatType(type: Type): Type {
  if (type.kind !== "vector" || type.shape.length === 1 || !isFixed(type)) return type;
  return vectorType([laneCount(type)], type.element);
}

export function reshape(builder: CoreBuilder, vector: Value, type: Type): Value {
  return vector.type === type ? vector : builder.value("vector.shape_cast", [vector], type);
}

/** A 1-D vector; a scalar becomes one lane. */
export function flatten(builder: CoreBuilder, value: Value): Value {
  return value.type.kind === "vector" ? reshape(builder, value, flatType(value.type)) : builder.broadcast(value, 1);
}

/** Every position in a shape, in row-major order. */
export function positions(shape: Shape): number[][] {
  const extended = (outer: number[][], size: number) =>
    outer.flatMap((prefix) => range(size).map((last) => [...prefix, last]));
  return shape.reduce(extended, [[]]);
}

export function laneNumber(shape: Shape, position: Shape): number {
  return shape.reduce((lane, size, dim) => lane * size + position[dim], 0);
}

/** A flat vector of `shape`, each of whose positions takes the lane of `source` that `from` names. */
export function rearrange(builder: CoreBuilder, source: Value, shape: Shape, from: (at: Shape) => Shape): Value {
  const sourceShape = shapeOf(source);
  const lanes = positions(shape).map((at) => laneNumber(sourceShape, from(at)));
  return pick(builder, flatten(builder, source), lanes);
}

export function lanePosition(builder: CoreBuilder, lane: Extent): number | Value {
  return typeof lane === "bigint" ? Number(lane) : builder.resize(lane, index, "signed");
}

export function laneAt(builder: CoreBuilder, vector: Value, lane: Extent): Value {
  return builder.extractLane(vector, lanePosition(builder, lane));
}
