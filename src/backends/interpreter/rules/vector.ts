/** The `vector` ops of the core, on one dimension, and `vector.print`. */

import { combinerOf } from "../../../dialects/llvm/equivalents.js";
import { DYNAMIC_ENTRY } from "../../../ir/attributes.js";
import { POISON } from "../../../ir/definition.js";
import type { Operation } from "../../../ir/operation.js";
import { laneCount, laneType, type Type } from "../../../ir/types.js";
import { formatPrintf } from "../../../runtime/printf.js";
import { reinterpreter } from "../codecs.js";
import type { Rule, Rules } from "../scope.js";
import { defined, filled, type MaybePoison, type RuntimeValue, Unsupported, type Values } from "../values.js";
import { combiner } from "./lanes.js";

/** The lane that an extract or insert names, or undefined when it is poison or out of range. */
function laneFinder(op: Operation, vector: Type): (dynamic?: MaybePoison<bigint>) => number | undefined {
  const [position] = op.integers("static_position");
  if (position === undefined) throw new Unsupported("an empty position before it is lowered");
  const count = laneCount(vector);
  return (dynamic) => {
    const lane = position === DYNAMIC_ENTRY ? dynamic : position;
    return typeof lane === "bigint" && lane >= 0n && lane < count ? Number(lane) : undefined;
  };
}

const punctuation: Record<string, string> = { no_punctuation: "", newline: "\n", comma: ", ", open: "( ", close: " )" };

function spellLane(lane: RuntimeValue, type: Type): string {
  const value = defined(lane, "the printed value");
  if (typeof value === "number") return formatPrintf("%g", { float: () => value, integer: () => 0n, string: () => "" });
  const width = type.kind === "integer" ? type.width : 64;
  const isUnsigned = type.kind !== "integer" || type.signedness === "unsigned" || width === 1;
  return String(isUnsigned ? BigInt.asUintN(width, value as bigint) : value);
}

const rules: Rules = {
  "vector.broadcast"(op) {
    const count = laneCount(op.result.type);
    return (source: RuntimeValue) =>
      Array.isArray(source) && source.length === count ? source : Array(count).fill([source].flat()[0]);
  },
  "vector.from_elements":
    () =>
    (...lanes: RuntimeValue[]) =>
      lanes,
  "vector.step"(op) {
    const lanes = Array.from({ length: laneCount(op.result.type) }, (_, lane) => BigInt(lane));
    return () => lanes;
  },
  "vector.extract"(op) {
    const find = laneFinder(op, op.operands[0].type);
    return (lanes: Values, dynamic?: MaybePoison<bigint>) => lanes[find(dynamic) ?? -1] ?? POISON;
  },
  "vector.insert"(op) {
    const find = laneFinder(op, op.result.type);
    const poisoned = filled(op.result.type, () => POISON);
    return (value: RuntimeValue, lanes: Values, dynamic?: MaybePoison<bigint>) => {
      const lane = find(dynamic);
      return lane === undefined ? poisoned : lanes.with(lane, value);
    };
  },
  "vector.shuffle"(op) {
    const mask = op.numbers("mask");
    return (a: Values, b: Values) => mask.map((lane) => (lane < 0 ? POISON : (a[lane] ?? b[lane - a.length])));
  },
  "vector.reduction"(op) {
    const { type } = op.result;
    const combine = combiner(combinerOf(op.cases("kind")[0], type).name, type, op);
    return (lanes: Values, ...start: Values) => [...start, ...lanes].reduce((total, lane) => combine(total, lane));
  },
  "vector.bitcast": (op, { machine }) => reinterpreter(op.operands[0].type, op.result.type, machine.layout),
  "vector.print"(op, { machine }) {
    const literal = op.attribute("stringLiteral", "string")?.bytes;
    const ending = punctuation[op.cases("punctuation")[0] ?? "newline"];
    if (op.operands.length === 0) return () => machine.print(literal ?? ending);
    const type = laneType(op.operands[0].type);
    return (value: RuntimeValue) => {
      const spelled = [value].flat().map((lane) => spellLane(lane as RuntimeValue, type));
      machine.print((Array.isArray(value) ? `( ${spelled.join(", ")} )` : spelled[0]) + ending);
    };
  },
};

function inOneDimension(rule: Rule): Rule {
  return (op, scope) => {
    const isFlat = op.operandsAndResults.every(({ type }) => type.kind !== "vector" || type.shape.length === 1);
    if (!isFlat) throw new Unsupported("a vector that has not one dimension before it is lowered");
    return rule(op, scope);
  };
}

export const vectorRules: Rules = Object.fromEntries(
  Object.entries(rules).map(([name, rule]) => [name, inOneDimension(rule)]),
);
