/** `llvm.getelementptr`, in 32-bit arithmetic. */
import { gepParts } from "../../dialects/accessors.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i32, laneCount, laneType, type Type } from "../../ir/types.js";
import type { Node } from "./code.js";

import { resize, splat, withShortcut } from "./lanes.js";
import { type Handler, type Translation, unsupported } from "./translation.js";
import { Unit } from "./unit.js";
import { makeVector, type Vector } from "./values.js";

/** A `getelementptr` as a number of bytes plus multiples of values. */
function displacement({ linker: { layout } }: Translation, op: Operation): { bytes: number; terms: [Value, number][] } {
  const { element, indices } = gepParts(op);
  if (!layout.isSized(element)) unsupported(op, "an address in a type that has no fixed size");
  const terms: [Value, number][] = [];
  let bytes = 0;
  let type: Type | undefined;
  for (const index of indices) {
    if (type?.kind === "struct") {
      bytes += layout.fieldOffset(type, index as number);
      type = type.fields[index as number];
      continue;
    }
    type = type && "element" in type ? type.element : element;
    if (typeof index === "number") bytes = (bytes + Math.imul(index, layout.sizeOf(type))) | 0;
    else terms.push([index, layout.sizeOf(type)]);
  }
  return { bytes, terms };
}

function addUp(unit: Unit, base: Node, bytes: number, terms: readonly (readonly [Node, number])[]): Node {
  const scaled = terms.map(([node, size]) =>
    Number.isInteger(Math.log2(size)) && size < 2 ** 32
      ? unit.shift("shl", node, Math.log2(size))
      : unit.op("mul", node, unit.constant(size)),
  );
  return [...scaled, ...(bytes === 0 ? [] : [unit.constant(bytes)])].reduce((a, b) => unit.op("add", a, b), base);
}

export const getElementPointer: Handler = (translation, op) => {
  const { code } = translation;
  const { bytes, terms } = displacement(translation, op);
  const [base] = op.operands;
  const low = (value: Value, lane: number): Node =>
    translation.resize(translation.lane(value, lane), laneType(value.type), i32, "s");
  const laneAt = (lane: number): Node =>
    addUp(
      translation.unit(i32),
      low(base, lane),
      bytes,
      terms.map(([index, size]) => [low(index, lane), size]),
    );
  if (op.result.type.kind !== "vector") return laneAt(0);
  const lanes = laneCount(op.result.type);
  const words = (value: Value): Vector => {
    if (value.type.kind !== "vector") return splat(code, "i32x4", lanes, low(value, 0));
    return resize(code, translation.vector(value), 32, "s");
  };
  const [bases, ...indices] = [base, ...terms.map(([index]) => index)].map(words);
  const vector = makeVector("i32x4", lanes, (part) =>
    addUp(
      Unit.vector(code, "i32x4"),
      bases.parts[part],
      bytes,
      terms.map(([, size], at) => [indices[at].parts[part], size]),
    ),
  );
  const sources = op.operands.filter((operand) => operand.type.kind === "vector");
  return withShortcut(
    vector,
    sources.map((source) => translation.vector(source)),
    laneAt,
  );
};
