import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { Replacement } from "../../dialects/facts.js";
import type { Operation } from "../../ir/operation.js";
import { definePass } from "../pass.js";
import { inlineBlock, rewriteOps } from "./rewrite.js";

export function inlineRegion(op: Operation, builder: CoreBuilder): Replacement {
  const isStraight = op.regions[0].blocks.length === 1 && op.body.terminator.name === "scf.yield";
  return isStraight ? inlineBlock(builder, op.body) : undefined;
}

export const inlineRegions = definePass("inline-regions", "Dissolves each scf.execute_region of one block.", (fn) =>
  rewriteOps(fn, { "scf.execute_region": inlineRegion }),
);
