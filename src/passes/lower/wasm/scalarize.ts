/** Runs a vector op one lane at a time. */

import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { combinerOf } from "../../../dialects/llvm/equivalents.js";
import { range } from "../../../ir/lists.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { laneCount, laneType } from "../../../ir/types.js";

export function lanesOf(builder: CoreBuilder, vector: Value): Value[] {
  return range(laneCount(vector.type)).map((lane) => builder.extractLane(vector, lane));
}

export function scalarizeLanewise(op: Operation, builder: CoreBuilder): Value[] {
  const resultTypes = op.results.map(({ type }) => laneType(type));
  const copies = range(laneCount(op.result.type)).map((lane) => {
    const operands = op.operands.map((value) =>
      value.type.kind === "vector" ? builder.extractLane(value, lane) : value,
    );
    return builder.create(op.name, { operands, resultTypes, attributes: op.attributes });
  });
  return op.results.map((_, at) => builder.fromElements(copies.map((copy) => copy.results[at])));
}

export function scalarizeReduction(op: Operation, builder: CoreBuilder): Value {
  const [vector, ...start] = op.operands;
  const combiner = combinerOf(op.cases("kind")[0], vector.type);
  return [...start, ...lanesOf(builder, vector)].reduce((total, lane) => builder.combine(combiner, total, lane));
}
