/** Finds sums of eight neighbouring bytes, which x86 has one instruction for and LLVM does not recognize. */
import { definedBy } from "../../analysis/patterns.js";
import { constantInteger } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";

import type { Value } from "../../ir/operation.js";
import { i64, laneCount, laneType, laneWidth } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { Runtime } from "./runtime.js";

/** By the number of bytes. Each sums the absolute differences of its two operands. */
const INTRINSICS: Record<number, string | undefined> = { 16: "llvm.x86.sse2.psad.bw", 32: "llvm.x86.avx2.psad.bw" };

/** The vector whose neighbouring lanes, read as unsigned, are added in each lane of the value. */
function halvesAddedIn(value: Value | undefined): Value | undefined {
  const [low, high] = (value && definedBy(value, "arith.addi")?.operands) ?? [];
  const [pairs, mask] = (low && definedBy(low, "arith.andi")?.operands) ?? [];
  const [shifted, places] = (high && definedBy(high, "arith.shrui")?.operands) ?? [];
  const source = pairs && pairs === shifted ? definedBy(pairs, "vector.bitcast")?.operands[0] : undefined;
  if (!source || laneType(source.type).kind !== "integer") return undefined;
  const bits = BigInt(laneWidth(source.type));
  const splitsInHalf = constantInteger(places) === bits && constantInteger(mask) === (1n << bits) - 1n;
  return splitsInHalf && laneWidth(pairs.type) === 2 * laneWidth(source.type) ? source : undefined;
}

/** `a` and `b`, if the bytes are `max(a, b) - min(a, b)`. */
function distanceBetween(bytes: Value): readonly Value[] | undefined {
  const [larger, smaller] = definedBy(bytes, "arith.subi")?.operands ?? [];
  const pair = larger && definedBy(larger, "arith.maxui")?.operands;
  const isSamePair = pair && definedBy(smaller, "arith.minui")?.operands.every((value, side) => value === pair[side]);
  return isSamePair ? pair : undefined;
}

export const useByteSums = defineModulePass(
  "use-byte-sums",
  "Adds eight bytes with one x86 instruction.",
  (module, { options }) => {
    for (const op of module.nested()) {
      if (op.name !== "arith.addi" || laneType(op.result.type) !== i64) continue;
      const bytes = halvesAddedIn(halvesAddedIn(halvesAddedIn(op.result)));
      const intrinsic = bytes && INTRINSICS[laneCount(bytes.type)];
      if (!intrinsic || !options.target.sumsBytes) continue;
      const builder = CoreBuilder.before(op);
      const operands = distanceBetween(bytes) ?? [bytes, builder.constant(0, bytes.type)];
      op.replaceWith(new Runtime(module).call(builder, intrinsic, operands, [op.result.type]));
    }
  },
);
