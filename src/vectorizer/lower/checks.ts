/** The conditions under which a vector loop is right, where only the running program can tell. */

import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import type { Dependence } from "../../analysis/dependences.js";
import { globalName } from "../../analysis/objects.js";
import { counterOf, Polynomial } from "../../analysis/polynomial.js";
import type { NoWrap } from "../../analysis/scalar-evolution.js";
import { constantInteger, forParts } from "../../dialects/accessors.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { expandInteger, expandTripCount } from "../../edits/expand.js";
import { required } from "../../ir/diagnostics.js";
import { groupBy } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { larger, rangeOfBits, smaller } from "../../ir/ranges.js";
import { type ElementCount, i64, integerType, laneWidth } from "../../ir/types.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import type { Legality } from "../legality/index.js";
import type { LoopPlan } from "../recipes/loop-plan.js";

/** Leaves room for the lanes past the end, so that an iteration's number plus 1 fits in 32 bits. */
const MAX_STAMPED_TRIPS = 2n ** 32n - 2n ** 22n;
const ONE_LANE: ElementCount = { lanes: 1, isScalable: false };

const baseKey = ({ base }: LoopAccess): string => globalName(base) ?? String(base.id);
const startOf = (access: LoopAccess): Polynomial => required(access.linear, "linear offset").start;

/** How many pairs of arrays are compared at run time. */
export function countAliasChecks({ dependences }: Legality): number {
  const checked = dependences.filter((pair) => pair.status === "checked");
  return groupBy(checked, ({ first, second }) => [baseKey(first), baseKey(second)].sort().join()).size;
}

/** The no-wrap assumptions that the plan rests on. */
export function assumptionsOf({ accessOf }: Legality): NoWrap[] {
  const all = [...accessOf.values()].flatMap((access) => (access.linear ? access.assumptions : []));
  const kinds = groupBy(all, ({ value, bits, extension }) => `${value.key} ${bits} ${extension}`);
  return Array.from(kinds.values(), ([first]) => first);
}

/** Accesses of one array that differ only by a constant share one computation of their address. */
function familyKey(access: LoopAccess): string {
  const moving = access.offset.minus(Polynomial.of(access.offset.constantTerm));
  return `${baseKey(access)} ${moving.key}`;
}

/** Without its constant, this is no real address, and as a pointer it could wrap around where pointers are short. */
function familyAddress(builder: CoreBuilder, access: LoopAccess): Value {
  const { base, op } = access;
  const bits = base.type.kind === "pointer" ? dataLayoutOf(op).indexBits(base.type.addressSpace) : 64;
  const offset = builder.resize(expandInteger(builder, startOf(access).symbolicPart), integerType(bits), "signed");
  return builder.add(builder.cast("llvm.ptrtoint", base, i64), builder.resize(offset, i64, "signed"));
}

function isOutside(builder: CoreBuilder, value: Value, low: bigint, high: bigint): Value {
  return builder.cmpi("ugt", builder.sub(value, low), high - low);
}

const isWithin = (builder: CoreBuilder, value: Value, low: bigint, high: bigint): Value =>
  builder.not(isOutside(builder, value, low, high));

/**
 * The distances between the two families at which `second` would meet `first` of one of the next `vf - 1` iterations.
 * Where `second` is to overtake `first`, it is this iteration and those before.
 */
function unsafeDistances({ first, second, forward }: Dependence, vf: number): { low: bigint; high: bigint } {
  const stride = constantStride(first) ?? 0;
  const travels = forward === Infinity ? [0, stride * (1 - vf)] : [stride, stride * (vf - 1)];
  const shift = startOf(second).constantTerm - startOf(first).constantTerm;
  return {
    low: BigInt(Math.min(...travels) - second.size + 1) - shift,
    high: BigInt(Math.max(...travels) + first.size - 1) - shift,
  };
}

/** Each lane beyond the second makes one more stride unsafe. */
function scalableDifferenceCheck(builder: CoreBuilder, distance: Value, pair: Dependence, width: ElementCount): Value {
  const [two, three] = [2, 3].map((lanes) => unsafeDistances(pair, lanes));
  const further = builder.apply("llvm.intr.usub.sat", [builder.laneTotal(width), 2]);
  const [low, high] = (["low", "high"] as const).map((end) =>
    builder.add(builder.mul(further, three[end] - two[end]), two[end]),
  );
  return builder.cmpi("ugt", builder.sub(distance, low), builder.sub(high, low));
}

function differenceChecks(builder: CoreBuilder, pairs: readonly Dependence[], width: ElementCount): Value[] {
  const distance = builder.sub(familyAddress(builder, pairs[0].second), familyAddress(builder, pairs[0].first));
  if (width.isScalable) return pairs.map((pair) => scalableDifferenceCheck(builder, distance, pair, width));
  const merged: { low: bigint; high: bigint }[] = [];
  for (const range of pairs.map((pair) => unsafeDistances(pair, width.lanes)).sort((a, b) => Number(a.low - b.low))) {
    const last = merged.at(-1);
    if (!last || range.low > last.high + 1n) merged.push(range);
    else if (range.high > last.high) last.high = range.high;
  }
  return merged.map(({ low, high }) => isOutside(builder, distance, low, high));
}

/** The lowest address that the accesses of one family touch, and the one past their highest. */
function familyBounds(builder: CoreBuilder, family: readonly LoopAccess[], trips: Value): [Value, Value] {
  const { stride, inner } = required(family[0].linear, "linear offset");
  const origin = familyAddress(builder, family[0]);
  const lows = family.map((access) => startOf(access).constantTerm);
  const highs = family.map((access, index) => lows[index] + BigInt(access.size));
  let low = builder.add(origin, lows.reduce(smaller));
  let high = builder.add(origin, highs.reduce(larger));
  const within = inner.map((dimension) => ({ ...dimension, trips: expandTripCount(builder, dimension.loop) }));
  for (const dimension of [{ trips, stride }, ...within]) {
    const last = builder.sub(dimension.trips, 1);
    const travel = builder.mul(last, expandInteger(builder, dimension.stride));
    const sign = dimension.stride.constant;
    if (sign === undefined || sign < 0n)
      low = builder.add(low, sign ? travel : builder.apply("arith.minsi", [travel, 0]));
    if (sign === undefined || sign > 0n)
      high = builder.add(high, sign ? travel : builder.apply("arith.maxsi", [travel, 0]));
  }
  return [low, high];
}

function overlapCheck(builder: CoreBuilder, pairs: readonly Dependence[], trips: Value): Value {
  const familyOf = (side: "first" | "second"): LoopAccess[] => pairs.map((pair) => pair[side]);
  const [lowA, highA] = familyBounds(builder, familyOf("first"), trips);
  const [lowB, highB] = familyBounds(builder, familyOf("second"), trips);
  return builder.or(builder.cmpi("sle", highA, lowB), builder.cmpi("sle", highB, lowA));
}

function strideCheck(builder: CoreBuilder, pairs: readonly Dependence[]): Value {
  const size = BigInt(Math.max(...pairs.flatMap(({ first, second }) => [first.size, second.size])));
  const stride = expandInteger(builder, required(pairs[0].first.linear, "linear offset").stride);
  return builder.and(
    isOutside(builder, stride, 1n - size, size - 1n),
    isWithin(builder, stride, -(2n ** 40n), 2n ** 40n),
  );
}

function aliasChecks(builder: CoreBuilder, { dependences }: Legality, width: ElementCount, trips: Value): Value[] {
  const checked = dependences.filter((pair) => pair.status === "checked");
  const keyOf = ({ check, first, second }: Dependence): string =>
    // Ranges within one family are apart only access by access.
    `${check} ${familyKey(first)} ${familyKey(second)} ${familyKey(first) === familyKey(second) ? [first.op.id, second.op.id] : ""}`;
  return [...groupBy(checked, keyOf).values()].flatMap((pairs) => {
    if (pairs[0].check === "difference") return differenceChecks(builder, pairs, width);
    return pairs[0].check === "stride" ? strideCheck(builder, pairs) : overlapCheck(builder, pairs, trips);
  });
}

/** With the step and the trip count both below 2 ** 31, the last value cannot overflow 64 bits on the way. */
function noWrapChecks(builder: CoreBuilder, assumption: NoWrap, loop: Operation, trips: Value): Value[] {
  const { low, high } = rangeOfBits(assumption.bits, assumption.extension);
  const start = expandInteger(builder, assumption.value.given(counterOf(loop), 0n));
  const step = expandInteger(builder, required(assumption.value.slope(counterOf(loop)), "step"));
  const last = builder.add(start, builder.mul(step, builder.sub(trips, 1)));
  const bound = 2n ** 31n;
  return [
    isWithin(builder, start, low, high),
    isWithin(builder, last, low, high),
    isWithin(builder, step, -bound, bound),
    isWithin(builder, trips, 0n, bound),
  ];
}

export function hasShortTripCount(loop: Operation): boolean {
  const { lower, isUnsigned } = forParts(loop);
  return (
    laneWidth(lower.type) < 32 || (laneWidth(lower.type) === 32 && !isUnsigned && (constantInteger(lower) ?? -1n) >= 0n)
  );
}

/** Undefined when the plan needs no check. */
export function emitChecks(
  builder: CoreBuilder,
  { legality, width = ONE_LANE, hasNarrowStamps }: Pick<LoopPlan, "legality"> & Partial<LoopPlan>,
  trips: Value,
): Value | undefined {
  const { loop, unitStrides } = legality;
  const conditions = [
    ...unitStrides.map((atom) => builder.cmpi("eq", expandInteger(builder, Polynomial.atom(atom)), 1)),
    ...assumptionsOf(legality).flatMap((assumption) => noWrapChecks(builder, assumption, loop, trips)),
    ...(hasNarrowStamps && !hasShortTripCount(loop) ? [isWithin(builder, trips, 0n, MAX_STAMPED_TRIPS)] : []),
    ...aliasChecks(builder, legality, width, trips),
  ];
  // An address that no iteration uses may be poison. Each condition is frozen alone, so that it cannot void the others.
  return builder.all(conditions.map((condition) => builder.freeze(condition)));
}
