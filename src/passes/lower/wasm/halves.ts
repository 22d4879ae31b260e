/**
 * Gives f16 and bf16 to a backend that has neither: a value is its 16 bits, and each op widens, computes and rounds.
 *
 * f32 has more than twice their precision, so rounding twice gives the same result as rounding once.
 */

import type { CoreBuilder } from "../../../dialects/core-builder.js";
import type { Replacement } from "../../../dialects/facts.js";
import { Numeric } from "../../../dialects/numeric-builder.js";
import { denseAttr, integerAttr, type NumberAttr } from "../../../ir/attributes.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { bf16, f16, f32, f64, i16, i32, laneType, type Type, withLaneType } from "../../../ir/types.js";
import { defineModulePass } from "../../pass.js";
import { dropIdentity, retype, unrealizedCast } from "../retype.js";
import { applyRewrite, rewriteOps } from "../rewrite.js";
import { refuseTypes } from "../support.js";
import { scalarizeReduction } from "./scalarize.js";

const isHalf = (type: Type): boolean => laneType(type) === f16 || laneType(type) === bf16;
const isOtherFloat = (type: Type): boolean =>
  laneType(type).kind === "float" && ![f16, bf16, f32, f64].some((known) => known === laneType(type));
const hasHalf = (op: Operation): boolean => op.operandsAndResults.some(({ type }) => isHalf(type));

function widen(builder: CoreBuilder, half: Value, lane: Type): Value {
  const n = new Numeric(builder, withLaneType(half.type, f32));
  const bits = builder.resize(builder.cast("arith.bitcast", half, i16), i32, "unsigned");
  let single = n.fromBits(n.op("shli", bits, 16n));
  if (laneType(half.type) === f16) {
    const magnitude = n.op("shli", n.op("andi", bits, 0x7fffn), 13n);
    const finite = n.mul(n.fromBits(magnitude), 2 ** (127 - 15));
    const special = n.fromBits(n.op("ori", magnitude, 0x7f80_0000n));
    single = n.flipSign(n.select(n.isInteger(magnitude, "slt", 0x7c00n << 13n), finite, special), n.bits(single));
  }
  return lane === f32 ? single : builder.cast("arith.extf", single, lane);
}

/** To nearest, ties to even. */
function narrow(builder: CoreBuilder, wide: Value, lane: Type): Value {
  const n = new Numeric(builder, wide.type);
  const [fractionBits, bias] = lane === f16 ? [10, 15] : [7, 127];
  const dropped = BigInt(n.fractionBits - fractionBits);
  const infinity = BigInt(2 * bias + 1) << BigInt(fractionBits);
  const size = n.abs(wide);
  const bits = n.bits(size);

  const rebias = BigInt(n.bias - bias) << BigInt(n.fractionBits);
  const isOdd = n.op("andi", n.op("shrui", bits, dropped), 1n);
  const rounded = n.op("addi", n.op("addi", bits, (1n << (dropped - 1n)) - 1n - rebias), isOdd);
  const normal = n.op("minui", n.op("shrui", rounded, dropped), infinity);
  // The last place of this number is the smallest subnormal, so an addition does the rounding.
  const anchor = 2 ** (1 - bias + Number(dropped));
  const subnormal = n.op("subi", n.bits(n.add(size, anchor)), n.bits(anchor));

  const number = n.select(n.is(size, "olt", 2 ** (1 - bias)), subnormal, normal);
  const magnitude = n.select(n.is(wide, "uno", wide), infinity | (1n << BigInt(fractionBits - 1)), number);
  const sign = n.op("shrui", n.signBit(n.bits(wide)), BigInt(n.width - 16));
  return builder.cast("arith.bitcast", builder.resize(n.op("ori", magnitude, sign), i16, "unsigned"), lane);
}

function constantBits(op: Operation, builder: CoreBuilder): Replacement {
  const constant = op.attributes.get("value");
  const type = withLaneType(op.result.type, i16);
  const bitsOf = (number: NumberAttr) => integerAttr(number.kind === "float" ? number.bits : number.value, i16);
  if (constant?.kind !== "float" && constant?.kind !== "dense") return undefined;
  const value = constant.kind === "float" ? bitsOf(constant) : denseAttr(type, constant.elements.map(bitsOf));
  return builder.cast("arith.bitcast", builder.constantFrom(value, type), laneType(op.result.type));
}

const onlyMovesBits = /^(arith\.(select|bitcast)|llvm\.(freeze|bitcast))$/;
/** These have exact results that f32 would round. */
const needsDouble = /^(math\.fma|arith\.[su]itofp)$/;

function computeWide(op: Operation, builder: CoreBuilder): Replacement {
  if (op.name === "arith.constant") return constantBits(op, builder);
  if (!op.has("lanewise") || onlyMovesBits.test(op.name)) return undefined;
  const isResize = op.is("arith.extf", "arith.truncf", "arith.convertf");
  const lane = needsDouble.test(op.name) || (isResize && laneType(op.result.type) === f64) ? f64 : f32;
  const operands = op.operands.map((value) => (isHalf(value.type) ? widen(builder, value, lane) : value));
  const resultTypes = op.results.map(({ type }) => (isHalf(type) ? withLaneType(type, lane) : type));
  const wide = isResize
    ? operands
    : builder.create(op.name, { operands, resultTypes, attributes: op.attributes }).results;
  return op.results.map(({ type }, at) => (isHalf(type) ? narrow(builder, wide[at], laneType(type)) : wide[at]));
}

export const expandHalves = defineModulePass(
  "expand-halves",
  "Computes f16 and bf16 in f32, and holds them as i16.",
  (module) => {
    const concerned = module.nested().filter(hasHalf);
    if (concerned.length === 0) return;
    refuseTypes(concerned, isOtherFloat);
    rewriteOps(module, {
      "vector.reduction": (op, builder) => (hasHalf(op) ? scalarizeReduction(op, builder) : undefined),
    });
    for (const op of module.nested().filter(hasHalf)) applyRewrite(op, computeWide);
    retype(module, {
      convert: (type) => (isHalf(type) ? withLaneType(type, i16) : type),
      adapts: (op) => op.name !== "llvm.extractvalue" && op.name !== "llvm.insertvalue",
      cast: unrealizedCast,
    });
    rewriteOps(module, { "arith.bitcast": dropIdentity, "llvm.bitcast": dropIdentity, "vector.bitcast": dropIdentity });
    refuseTypes(module.nested(), isHalf);
  },
);
