/** Which plans can be lowered without knowing how many lanes there are. */

import { required } from "../ir/diagnostics.js";
import { f32, f64, type Type } from "../ir/types.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { entryOf } from "./legality/operators.js";
import type { Recipe } from "./plan/recipe.js";
import type { LoopPlan } from "./recipes/loop-plan.js";
import { consecutive, indexed } from "./recipes/memory.js";
import { widen } from "./recipes/operations.js";
import { orderedReduction, reductionResult } from "./recipes/reductions.js";

function isScalableLane(type: Type | undefined): boolean {
  if (type?.kind === "integer") return [1, 8, 16, 32, 64].includes(type.width);
  return type === undefined || type.kind === "pointer" || type === f32 || type === f64;
}

/** The machine's masked accesses take only lanes at their natural alignment. */
function isMisaligned({ kind, mask, source, operands, result }: Recipe): boolean {
  if (!source || !(kind === indexed || (kind === consecutive && mask))) return false;
  const size = dataLayoutOf(source).sizeOf(required((operands[1] ?? result).type, "type of an access"));
  return (source.integer("alignment") ?? size) < size;
}

/** LLVM would run these lane by lane, which it cannot do for a scalable vector. */
function hasNoInstruction({ kind, op }: Recipe): boolean {
  if (kind === reductionResult || kind === orderedReduction) return op === "arith.muli" || op === "arith.mulf";
  // A large angle goes to the C library.
  return kind === widen && (entryOf(op)?.cost === "call" || op === "math.sin" || op === "math.cos");
}

function needsFixedWidth(recipe: Recipe): boolean {
  const { kind, results, operands } = recipe;
  const hasOddLanes =
    kind.gives !== "one scalar" && ![...results, ...operands].every(({ type }) => isScalableLane(type));
  const listsLanes = kind.listsLanes === true || kind.reads.includes("scalars");
  return listsLanes || hasOddLanes || isMisaligned(recipe) || hasNoInstruction(recipe);
}

export const canScale = ({ plan }: LoopPlan): boolean => !plan.recipes().some(needsFixedWidth);
