/** Changes to a module, just before it is printed, that decide what clang may and will do with it. */
import { keepFastMathFlags } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { FUNCTION_ATTRIBUTES, stringsAttr, stringsOf } from "../../dialects/llvm/functions.js";
import { OWN_PROCESSOR } from "../../dialects/llvm/processor.js";
import { loopHints, loopVersion, setLoopHints } from "../../dialects/loop-attributes.js";
import type { Operation } from "../../ir/operation.js";

function dropFunctionAttributes(op: Operation, pattern: RegExp): void {
  if (!op.attributes.has(FUNCTION_ATTRIBUTES)) return;
  const kept = stringsOf(op, FUNCTION_ATTRIBUTES).filter((name) => !pattern.test(name));
  op.attributes.set(FUNCTION_ATTRIBUTES, stringsAttr(kept));
}

/** Forgets the machine that the module was written for, but for a processor that the user's flags chose. */
export function retarget(module: Operation): void {
  module.attributes.delete("llvm.target_triple");
  module.attributes.delete("llvm.data_layout");
  for (const op of module.body.ops()) {
    const isChosen = op.attributes.has(OWN_PROCESSOR);
    dropFunctionAttributes(
      op,
      isChosen ? /^"(probe-stack|min-legal-vector-width)/ : /^"(target-|tune-cpu|probe-stack)/,
    );
  }
}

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
