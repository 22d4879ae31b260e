/** Intrinsics that compilers emit for everyday code and that have no op: each is spelled out in `arith`. */

import { constantInteger } from "../../../dialects/accessors.js";
import type { CoreBuilder } from "../../../dialects/core-builder.js";
import { haveSameShape } from "../../../dialects/llvm/checks.js";
import { floatAttr } from "../../../ir/attributes.js";
import { opNamed } from "../../../ir/names.js";
import type { Value } from "../../../ir/operation.js";
import { i1, integerType, laneType, laneWidth, structType, type Type, withLaneType } from "../../../ir/types.js";

const IDENTITY = /^(expect|expect\.with\.probability|threadlocal\.address)$/;

const hasLanesOf = (kind: Type["kind"], type: Type): boolean => laneType(type).kind === kind;

function overflows(builder: CoreBuilder, name: string, a: Value, b: Value, result: Value): Value {
  const xor = (x: Value, y: Value): Value => builder.apply("arith.xori", [x, y]);
  const isNegative = (value: Value): Value => builder.cmpi("slt", value, 0);
  if (name === "uadd") return builder.cmpi("ult", result, a);
  if (name === "usub") return builder.cmpi("ult", a, b);
  if (name === "sadd") return isNegative(builder.and(xor(result, a), xor(result, b)));
  if (name === "ssub") return isNegative(builder.and(xor(a, b), xor(result, a)));
  const isSigned = name === "smul";
  const state = { operands: [a, b], resultTypes: [a.type, a.type] };
  const product = builder.create(`arith.mul${isSigned ? "si" : "ui"}_extended`, state);
  const signBits = (): Value => builder.apply("arith.shrsi", [result, laneWidth(a.type) - 1]);
  return builder.cmpi("ne", product.results[1], isSigned ? signBits() : builder.constant(0, a.type));
}

function withOverflow(builder: CoreBuilder, name: string, [a, b]: readonly Value[], type: Type): Value | undefined {
  const fits = a.type === b?.type && type === structType([a.type, withLaneType(a.type, i1)]);
  if (!fits || !hasLanesOf("integer", a.type)) return undefined;
  const result = builder.apply(opNamed(`arith.${name.slice(1)}i`), [a, b]);
  return builder.aggregate(type, [result, overflows(builder, name, a, b, result)]);
}

function compare(builder: CoreBuilder, sign: "s" | "u", [a, b]: readonly Value[], type: Type): Value | undefined {
  if (a.type !== b?.type || !hasLanesOf("integer", a.type) || !hasLanesOf("integer", type)) return undefined;
  const holds = (order: "gt" | "lt"): Value =>
    builder.cast("arith.extui", builder.cmpi(`${sign}${order}`, a, b), laneType(type));
  return builder.sub(holds("gt"), holds("lt"));
}

/** The conversion is poison outside the range, but a select passes on only the poison that it chooses. */
function saturate(builder: CoreBuilder, isSigned: boolean, value: Value, type: Type): Value {
  const bits = laneWidth(type) - Number(isSigned);
  const limit = 1n << BigInt(bits);
  const converted = builder.value(isSigned ? "arith.fptosi" : "arith.fptoui", [value], type);
  const bound = (predicate: "oge" | "ole", at: bigint, result: bigint, otherwise: Value): Value =>
    builder.select(builder.cmpf(predicate, value, Number(at)), result, otherwise);
  const least = isSigned ? -limit : 0n;
  const clamped = bound("ole", least, least, bound("oge", limit, limit - 1n, converted));
  return builder.select(builder.cmpf("uno", value, value), builder.constant(0, type), clamped);
}

/** Read as unsigned numbers, the bits of each class of floats form one range for each sign. */
function isInClass(builder: CoreBuilder, value: Value, mask: bigint | undefined): Value | undefined {
  const lane = laneType(value.type);
  if (lane.kind !== "float" || lane.width > 64 || mask === undefined) return undefined;
  const infinity = floatAttr(Number.POSITIVE_INFINITY, lane).bits;
  const leastNormal = infinity & -infinity;
  const sign = 1n << BigInt(lane.width - 1);
  const starts = [0n, 1n, leastNormal, infinity, infinity + 1n, infinity + leastNormal / 2n, sign];
  // The bit of the mask for each range: zero, subnormal, normal, infinite, signaling and quiet NaN.
  const maskBits = [
    { offset: 0n, bits: [6n, 7n, 8n, 9n, 0n, 1n] },
    { offset: sign, bits: [5n, 4n, 3n, 2n, 0n, 1n] },
  ];
  const ranges: { start: bigint; end: bigint }[] = [];
  for (const { offset, bits } of maskBits) {
    bits.forEach((bit, position) => {
      if (((mask >> bit) & 1n) === 0n) return;
      const [start, end] = [offset + starts[position], offset + starts[position + 1]];
      const previous = ranges.at(-1);
      if (previous?.end === start) previous.end = end;
      else ranges.push({ start, end });
    });
  }
  const bits = builder.cast("arith.bitcast", value, integerType(lane.width));
  const tests = ranges.map(({ start, end }) => builder.cmpi("ule", builder.sub(bits, start), end - start - 1n));
  if (tests.length === 0) return builder.constant(0, withLaneType(value.type, i1));
  return tests.reduce((a, b) => builder.or(a, b));
}

/** The fraction and the whole part, both with the sign of the value. An infinity has no fraction. */
function splitAtPoint(builder: CoreBuilder, value: Value): Value[] {
  const whole = builder.apply("math.trunc", [value]);
  const rest = builder.apply("arith.subf", [value, whole]);
  const fraction = builder.select(builder.cmpf("oeq", value, whole), builder.constant(0, value.type), rest);
  return [builder.apply("math.copysign", [fraction, value]), whole];
}

export function expandIntrinsic(builder: CoreBuilder, name: string, args: Value[], type: Type): Value | undefined {
  const [first] = args;
  if (!first) return undefined;
  if (/^[su](add|sub|mul)\.with\.overflow$/.test(name)) return withOverflow(builder, name.slice(0, 4), args, type);
  // No is always a right answer.
  if (name === "is.constant") return builder.constant(0, type);
  if (name === "sincos") {
    return builder.aggregate(type, [builder.apply("math.sin", [first]), builder.apply("math.cos", [first])]);
  }
  if (name === "modf" && hasLanesOf("float", first.type)) return builder.aggregate(type, splitAtPoint(builder, first));
  if (!haveSameShape(first.type, type)) return undefined;
  if (name === "scmp" || name === "ucmp") return compare(builder, name === "scmp" ? "s" : "u", args, type);
  if (IDENTITY.test(name)) return builder.value("llvm.bitcast", [first], type);
  if (!hasLanesOf("float", first.type) || !hasLanesOf("integer", type)) return undefined;
  if (name === "is.fpclass" && args.length === 2) return isInClass(builder, first, constantInteger(args[1]));
  if (/^fpto[su]i\.sat$/.test(name)) return saturate(builder, name === "fptosi.sat", first, type);
  if (!/^ll?(rint|round)$/.test(name)) return undefined;
  // Out of range, these give an arbitrary value rather than poison.
  const rounded = builder.apply(name.endsWith("rint") ? "math.roundeven" : "math.round", [first]);
  return builder.apply("llvm.freeze", [builder.value("arith.fptosi", [rounded], type)]);
}
