/** The ops behind the kinds of reductions and atomic updates. */
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { atomicKinds } from "../../dialects/memref/atomics.js";
import type { Value } from "../../ir/operation.js";
import { laneType, laneWidth, type Type } from "../../ir/types.js";

/** The name of an `arith` op without its dialect, or `assign`. */
export type Combiner = string;

export function atomicCombiner(kind: number): Combiner {
  return atomicKinds[kind].replace(/^(min|max)[su]$/, "$&i");
}

/** `kind` is a case of `#vector.kind`. */
export function vectorCombiner(kind: string, type: Type): Combiner {
  if (kind.startsWith("min") || kind.startsWith("max")) return kind;
  return `${kind}${laneType(type).kind === "float" ? "f" : "i"}`;
}

export function combine(builder: CoreBuilder, combiner: Combiner, accumulator: Value, value: Value): Value {
  return combiner === "assign" ? value : builder.apply(`arith.${combiner}`, [accumulator, value]);
}

/** The value that leaves any other as it is. */
export function neutralValue(builder: CoreBuilder, combiner: Combiner, type: Type): Value {
  const signBit = 1n << BigInt(laneWidth(type) - 1);
  const neutrals: Record<Combiner, bigint | number> = {
    addf: -0,
    mulf: 1,
    muli: 1,
    andi: -1,
    minui: -1,
    maxsi: signBit,
    minsi: signBit - 1n,
    maximumf: -Infinity,
    minimumf: Infinity,
    maxnumf: Number.NaN,
    minnumf: Number.NaN,
  };
  return builder.constant(neutrals[combiner] ?? 0, type);
}
