/** Changes to a module, just before it is printed, that decide what clang may and will do with it. */
import { keepFastMathFlags } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { dropFunctionAttributes } from "../../dialects/llvm/processor.js";
import { loopHints, loopVersion, setLoopHints } from "../../dialects/loop-attributes.js";
import type { Operation } from "../../ir/operation.js";

function splitMultiplyAdd(op: Operation): void {
  const builder = CoreBuilder.before(op);
  const [a, b, c] = op.operands;
  op.replaceWith([builder.apply("arith.addf", [builder.apply("arith.mulf", [a, b]), c])]);
}

/**
 * Fast-math flags would let clang reorder and approximate, which no verdict would tell of. Only promises about the
 * operands stay, the permission to fuse, and the order that a reduction has left open.
 */
export function dropFreedoms(module: Operation): void {
  for (const op of module.nested()) {
    if (op.name === "llvm.intr.fmuladd") splitMultiplyAdd(op);
    keepFastMathFlags(op, ["nnan", "ninf", op.name === "vector.reduction" ? "reassoc" : "contract"]);
    dropFunctionAttributes(op, /^"(unsafe-fp-math|no-signed-zeros-fp-math|approx-func-fp-math|reciprocal-estimates)"/);
  }
}

/** Unrolled once more, a loop that carries this many vectors spills the constants that its inductions add. */
const MANY_VECTORS = 5;

function carriesManyVectors({ successors }: Operation): boolean {
  return successors.some(({ args }) => args.filter(({ type }) => type.kind === "vector").length >= MANY_VECTORS);
}

/** What is left after a vector loop is too short to gain from unrolling. */
export function tuneLoops(module: Operation): void {
  for (const latch of module.nested()) {
    const version = loopVersion(latch);
    const isFull = version === "vector" && carriesManyVectors(latch);
    if (version !== "remainder" && version !== "epilogue" && !isFull) continue;
    const others = loopHints(latch).filter(({ name }) => !name.startsWith("unroll."));
    setLoopHints(latch, [...others, { name: "unroll.disable" }]);
  }
}
