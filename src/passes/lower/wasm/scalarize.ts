/** Runs a vector op one lane at a time. */

import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { combinerOf } from "../../../dialects/llvm/equivalents.js";
import { range } from "../../../ir/lists.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { i64, laneCount, laneType, laneWidth } from "../../../ir/types.js";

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

/** A branch for each lane of a masked access. Undefined where lanes in a row are not whole bytes. */
export function scalarizeMasked(op: Operation, builder: CoreBuilder): Value[] | undefined {
  const writes = op.results.length === 0;
  const [data, place, mask] = writes ? op.operands : [op.operands[2] ?? builder.poison(op.result.type), ...op.operands];
  const [type, bytes] = [laneType(data.type), laneWidth(data.type) / 8];
  const isScattered = place.type.kind === "vector";
  const isPacked = op.is("llvm.intr.masked.compressstore", "llvm.intr.masked.expandload");
  if (!isScattered && !Number.isInteger(bytes)) return undefined;
  let next = place;
  const lanes = lanesOf(builder, data).flatMap((value, lane) => {
    const [isOn, address] = [builder.extractLane(mask, lane), isScattered ? builder.extractLane(place, lane) : next];
    if (!isScattered)
      next = builder.offsetBytes(address, isPacked ? builder.mul(builder.resize(isOn, i64, "unsigned"), bytes) : bytes);
    if (writes) return builder.ifThen(isOn, (inner) => inner.store(value, address, 1).results).results;
    return builder.ifThen(
      isOn,
      (inner) => [inner.load(type, address, 1)],
      () => [value],
    ).results;
  });
  return writes ? [] : [builder.fromElements(lanes)];
}
