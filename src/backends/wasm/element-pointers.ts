/** `llvm.getelementptr`, in 32-bit arithmetic. */

import { type Displacement, displacementOf } from "../../analysis/patterns.js";
import { required } from "../../ir/diagnostics.js";
import type { Value } from "../../ir/operation.js";
import { i32, laneCount, laneType } from "../../ir/types.js";
import type { Node } from "./code.js";

import { resize, splat, withShortcut } from "./lanes.js";
import { type Handler, unsupported } from "./translation.js";
import { Unit } from "./unit.js";
import { makeVector, type Vector } from "./values.js";

/** `nodeOf` gives the base or an index as a scalar or as a part, whichever the unit works on. */
function addUp(unit: Unit, base: Value, { bytes, terms }: Displacement, nodeOf: (value: Value) => Node): Node {
  const start = nodeOf(base);
  const scaled = terms.map(([index, size]) =>
    Number.isInteger(Math.log2(size)) && size < 2 ** 32
      ? unit.shift("shl", nodeOf(index), Math.log2(size))
      : unit.op("mul", nodeOf(index), size),
  );
  const constant = BigInt.asIntN(32, bytes) === 0n ? [] : [unit.constant(bytes)];
  return [...scaled, ...constant].reduce((a, b) => unit.op("add", a, b), start);
}

export const getElementPointer: Handler = (translation, op) => {
  const { code, linker } = translation;
  const displacement =
    displacementOf(op, linker.layout) ?? unsupported(op, "an address in a type that has no fixed size");
  const [base] = op.operands;
  const low = (value: Value, lane: number): Node =>
    translation.resize(translation.lane(value, lane), laneType(value.type), i32, "s");
  const laneAt = (lane: number): Node => addUp(translation.unit(i32), base, displacement, (value) => low(value, lane));
  if (op.result.type.kind !== "vector") return laneAt(0);
  const lanes = laneCount(op.result.type);
  const words = (value: Value): Vector => {
    if (value.type.kind !== "vector") return splat(code, "i32x4", lanes, low(value, 0));
    return resize(code, translation.vector(value), 32, "s");
  };
  const held = new Map(op.operands.map((value) => [value, words(value).parts]));
  const partAt = (part: number): Node =>
    addUp(Unit.vector(code, "i32x4"), base, displacement, (value) => required(held.get(value), "index")[part]);
  const sources = op.operands.filter(({ type }) => type.kind === "vector").map((source) => translation.vector(source));
  return withShortcut(makeVector("i32x4", lanes, partAt), sources, laneAt);
};
