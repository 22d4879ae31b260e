/** How many iterations of a search stay within memory that is known to be readable. */
import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { expandInteger } from "../../edits/expand.js";
import { required } from "../../ir/diagnostics.js";
import type { Value } from "../../ir/operation.js";
import { i64 } from "../../ir/types.js";
import type { ReadableSizes } from "../legality/exits.js";

/** Emits the number of bytes from a pointer to the end of memory. */
export type MemorySize = (builder: CoreBuilder, pointer: Value) => Value;

function tripsWithin(builder: CoreBuilder, load: LoopAccess, bytes: Value, trips: Value): Value {
  const stride = required(constantStride(load), "stride");
  const start = builder.freeze(expandInteger(builder, required(load.linear, "linear offset").start));
  const lastStart = builder.sub(bytes, load.size);
  const startsInside = builder.and(builder.cmpi("sge", start, 0), builder.cmpi("sle", start, lastStart));
  const room = stride > 0 ? builder.sub(lastStart, start) : start;
  const steps = (): Value => builder.add(builder.apply("arith.divui", [room, Math.abs(stride)]), 1);
  return builder.select(startsInside, stride === 0 ? trips : builder.apply("arith.minui", [trips, steps()]), 0);
}

export function readableTrips(
  builder: CoreBuilder,
  readable: ReadableSizes,
  trips: Value,
  memorySize: MemorySize | undefined,
): Value {
  let limited = trips;
  for (const [load, known] of readable) {
    const sizes = known.map((size) => expandInteger(builder, size));
    if (memorySize) sizes.push(memorySize(builder, load.base));
    const largerSize = (a: Value, b: Value): Value => builder.apply("arith.maxsi", [a, builder.freeze(b)]);
    const bytes = sizes.reduce(largerSize, builder.constant(0, i64));
    limited = tripsWithin(builder, load, bytes, limited);
  }
  return limited;
}
