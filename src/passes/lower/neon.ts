/** Gives the lane ops that NEON has an instruction for to that instruction, one register at a time. */

import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { Rewrite } from "../../dialects/facts.js";
import { mangle } from "../../dialects/llvm/overloads.js";
import { concatenate, slice } from "../../dialects/vector/shuffles.js";
import { range } from "../../ir/lists.js";
import type { Value } from "../../ir/operation.js";
import { laneCount, laneType, laneWidth, type Type, vectorType } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { rewriteOps } from "./rewrite.js";
import { Runtime } from "./runtime.js";

const [HALF_REGISTER, REGISTER] = [64, 128];

export const useNeonInstructions = defineModulePass(
  "use-neon-instructions",
  "Adds pairs of lanes, and products of bytes, with NEON's own instructions.",
  (module, { options: { target } }) => {
    const runtime = new Runtime(module);
    const byRegister =
      (instruction: string, startOf: (builder: CoreBuilder, type: Type) => Value[]): Rewrite =>
      (op, builder) => {
        const [{ type }] = op.operands;
        const bits = laneCount(type) * laneWidth(type);
        if (bits < HALF_REGISTER) return undefined;
        const count = Math.ceil(bits / REGISTER);
        const lanes = laneCount(type) / count;
        const result = vectorType([laneCount(op.result.type) / count], laneType(op.result.type));
        const sign = op.attributes.has("lanebook.signed") ? "s" : "u";
        const parts = range(count).flatMap((part) => {
          const pieces = op.operands.map((operand) => slice(builder, operand, part * lanes, lanes));
          const name = `llvm.aarch64.neon.${sign}${instruction}.${mangle(result)}.${mangle(pieces[0].type)}`;
          return runtime.call(builder, name, [...startOf(builder, result), ...pieces], [result]);
        });
        return concatenate(builder, parts);
      };
    if (target.addsPairs) rewriteOps(module, { "lanes.pair_sum": byRegister("addlp", () => []) });
    if (target.cpu.dotsBytes)
      rewriteOps(module, { "lanes.byte_dot": byRegister("dot", (builder, type) => [builder.constant(0, type)]) });
  },
);
