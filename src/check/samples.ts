/** Sample values of each number type. */

import type { Scalar } from "../ir/definition.js";
import { roundFloat } from "../ir/floats.js";
import { laneWidth, type Type } from "../ir/types.js";
import type { Random } from "./random.js";

/**
 * `positive` values make safe indices and divisors, `small` ones repeat and change sign, `wide` ones fill the type, and
 * `edgy` ones are small with NaN, -0, infinities and extremes among them.
 */
export type Flavor = "positive" | "small" | "wide" | "edgy";

const EDGE_SHARE = 0.25;
const floatEdges = [Number.NaN, Number.NaN, -0, -0, 0, Infinity, -Infinity, 3.4e38, -3.4e38, 1.7e308, 1e-45, 5e-324];

function sampleFloat(flavor: Flavor, random: Random): number {
  if (flavor === "positive") return random.between(1, 16) / 2;
  if (flavor === "wide") return (random.bits() / 2 ** 31 - 1) * 2 ** random.between(-4, 12);
  return flavor === "edgy" && random.chance(EDGE_SHARE) ? random.pick(floatEdges) : random.between(-16, 16) / 4;
}

function sampleInteger(bits: number, flavor: Flavor, random: Random): bigint {
  if (flavor === "positive") return BigInt(random.between(1, 7));
  if (flavor === "wide") return (BigInt(random.bits()) << 32n) | BigInt(random.bits());
  if (flavor === "small" || !random.chance(EDGE_SHARE)) return BigInt(random.between(-6, 9));
  const smallest = -(1n << BigInt(bits - 1));
  return random.pick([smallest, smallest + 1n, -smallest - 1n, -1n, 0n, 127n, 128n, 255n, 32767n, 65535n]);
}

export function sampleScalar(type: Type, flavor: Flavor, random: Random): Scalar {
  if (type.kind === "float") return roundFloat(sampleFloat(flavor, random), type);
  const bits = laneWidth(type);
  return BigInt.asIntN(bits, sampleInteger(bits, flavor, random));
}
