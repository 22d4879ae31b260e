/** Gives each op that a backend lacks the target's instruction for it, or else the expansion in its entry. */

import type { Rewrite } from "../../dialects/facts.js";
import { isLaneOp } from "../../dialects/lanes/ops.js";
import type { OpName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import { laneCount } from "../../ir/types.js";
import { defineModulePass, definePass } from "../pass.js";
import { applyRewrite, rewriteOps } from "./rewrite.js";
import { Runtime } from "./runtime.js";
import { isFixed } from "./vector/lanes.js";

function expandAllBut(fn: Operation, ...kept: OpName[]): void {
  for (const op of fn.nested()) {
    const expand = isLaneOp(op) && isFixed(op.result.type) && !op.is(...kept) ? op.definition?.expand : undefined;
    if (expand) applyRewrite(op, expand);
  }
}

export const expandLanes = definePass("expand-lanes", "Spells the lane ops as shuffles.", (fn) => expandAllBut(fn));

export const expandLanesForWasm = definePass(
  "expand-lanes-for-wasm",
  "Spells the lane ops as shuffles, but for the dot product, which wasm has.",
  (fn) => expandAllBut(fn, "lanes.dot"),
);

/** By the number of bytes. */
const BYTE_SUMS: Record<number, string | undefined> = {
  16: "llvm.x86.sse2.psad.bw",
  32: "llvm.x86.avx2.psad.bw",
  64: "llvm.x86.avx512.psad.bw.512",
};

export const useByteSums = defineModulePass(
  "use-byte-sums",
  "Adds eight bytes with one x86 instruction.",
  (module, { options }) => {
    const runtime = new Runtime(module);
    const useInstruction: Rewrite = ({ operands, result }, builder) => {
      const bytes = laneCount(operands[0].type);
      const intrinsic = 8 * bytes <= options.target.vectorBits && BYTE_SUMS[bytes];
      return intrinsic ? runtime.call(builder, intrinsic, operands, [result.type]) : undefined;
    };
    if (options.target.sumsBytes) rewriteOps(module, { "lanes.byte_sum": useInstruction });
  },
);

export const expandArith = definePass(
  "expand-arith",
  "Spells rounded divisions, extended arithmetic and float classes with plainer ops.",
  (fn) => {
    for (const op of fn.nested()) {
      if (op.definition?.expand && op.has("lanewise")) applyRewrite(op, op.definition.expand);
    }
  },
);
