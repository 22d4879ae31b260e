/** V8 compiles each select and each comparison as it stands, so this does what another code generator would. */

import { definedBy, inversePredicates } from "../../../analysis/patterns.js";
import { constantInteger, integerPredicate } from "../../../dialects/accessors.js";
import type { Rewrite } from "../../../dialects/facts.js";
import type { Value } from "../../../ir/operation.js";
import { i1, laneWidth } from "../../../ir/types.js";
import { definePass } from "../../pass.js";
import { rewriteOps } from "../rewrite.js";

/** `c ? x + 1 : x` is `x + c`. */
const countWithoutSelect: Rewrite = ({ operands: [condition, ifTrue, ifFalse] }, builder) => {
  const sum = definedBy(ifTrue, "arith.addi")?.operands;
  if (ifTrue.type.kind !== "integer" || sum?.[0] !== ifFalse || constantInteger(sum[1]) !== 1n) return undefined;
  return builder.add(ifFalse, builder.resize(condition, ifFalse.type, "unsigned"));
};

interface Limit {
  readonly tested: Value;
  readonly isSigned: boolean;
  readonly isUpper: boolean;
  /** Inclusive. */
  readonly value: bigint;
}

/** What a comparison with a constant says where it comes out as `truth`. */
function limitOf(condition: Value, truth: boolean): Limit | undefined {
  const comparison = definedBy(condition, "arith.cmpi");
  const constant = comparison && constantInteger(comparison.operands[1]);
  if (!comparison || constant === undefined) return undefined;
  const written = integerPredicate(comparison);
  const predicate = truth ? written : inversePredicates[written];
  if (predicate === "eq" || predicate === "ne") return undefined;
  const [tested] = comparison.operands;
  const [isSigned, isUpper] = [predicate[0] === "s", predicate[1] === "l"];
  const bound = isSigned ? constant : BigInt.asUintN(laneWidth(tested.type), constant);
  return { tested, isSigned, isUpper, value: predicate[2] === "e" ? bound : bound + (isUpper ? -1n : 1n) };
}

/** `x >= 97 && x <= 122` is `x - 97 <= 25` without signs, and likewise its opposite. */
const testRangeOnce: Rewrite = ({ operands: [condition, ifTrue, ifFalse], result }, builder) => {
  const side = [ifTrue, ifFalse].findIndex((arm) => constantInteger(arm) !== undefined);
  if (side < 0 || result.type !== i1) return undefined;
  const [outside, other] = side === 0 ? [ifTrue, ifFalse] : [ifFalse, ifTrue];
  const holdsInside = constantInteger(outside) === 0n;
  const [first, second] = [limitOf(condition, side === 1), limitOf(other, holdsInside)];
  if (!first || first.tested !== second?.tested) return undefined;
  const [lower, upper] = first.isUpper ? [second, first] : [first, second];
  if (lower.isUpper || !upper.isUpper || lower.isSigned !== upper.isSigned || lower.value > upper.value)
    return undefined;
  return builder.cmpi(holdsInside ? "ule" : "ugt", builder.sub(first.tested, lower.value), upper.value - lower.value);
};

export const simplifySelects = definePass("simplify-selects", "Turns counts and range tests into arithmetic.", (fn) =>
  rewriteOps(fn, { "arith.select": (op, builder) => countWithoutSelect(op, builder) ?? testRangeOnce(op, builder) }),
);
