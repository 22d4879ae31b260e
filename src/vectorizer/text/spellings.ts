/** LLVM's words for our recipes, since plans are printed and read in the form of its dumps. */

import { entryOf, type LaneOp } from "../legality/operators.js";
import type { Recipe, RecipeKind, Spelling } from "../plan/recipe.js";
import * as control from "../recipes/control.js";
import * as memory from "../recipes/memory.js";
import * as operations from "../recipes/operations.js";
import * as phis from "../recipes/phis.js";
import * as reductions from "../recipes/reductions.js";

/** Of kinds with one keyword, a dump is read as the first. */
// biome-ignore format: a table
const keywords = new Map<RecipeKind, string>([
  [operations.undecided, "EMIT"], [operations.single, "CLONE"], [operations.replicate, "REPLICATE"], [operations.widen, "WIDEN"],
  [operations.blend, "BLEND"], [operations.serial, "SERIAL"],
  [memory.consecutive, "WIDEN"], [memory.indexed, "WIDEN"], [memory.packed, "WIDEN"], [memory.interleaveGroup, "INTERLEAVE-GROUP"],
  [phis.canonicalInduction, "CANONICAL-INDUCTION"], [phis.wideInduction, "WIDEN-INDUCTION"], [phis.scalarPhi, "EMIT-SCALAR"],
  [phis.widePhi, "WIDEN-PHI"], [phis.delayPhi, "DELAY-PHI"],
  [phis.reductionPhi, "WIDEN-REDUCTION-PHI"], [phis.recurrencePhi, "FIRST-ORDER-RECURRENCE-PHI"],
  [control.expansion, "EXPAND SCEV"], [control.derivedInduction, "DERIVED-IV"], [control.scalarSteps, "SCALAR-STEPS"],
  [control.branchOnMask, "BRANCH-ON-MASK"], [control.predicatedPhi, "PHI-PREDICATED-INSTRUCTION"], [control.resume, "EMIT-SCALAR"],
  [reductions.orderedReduction, "REDUCE"], [reductions.pairSums, "PARTIAL-REDUCE"], [reductions.dotProduct, "PARTIAL-REDUCE"],
  [reductions.byteSums, "PARTIAL-REDUCE"], [reductions.pairwiseSums, "PARTIAL-REDUCE"], [reductions.byteDotProduct, "PARTIAL-REDUCE"],
]);

export function kindWithKeyword(keyword: string): RecipeKind | undefined {
  return [...keywords].find(([, word]) => word === keyword)?.[0];
}

// biome-ignore format: a table
const OTHER_OPCODES: Partial<Record<LaneOp, string>> = {
  "llvm.getelementptr": "getelementptr", "llvm.load": "load", "llvm.store": "store", "llvm.call": "call", "func.call": "call",
};

/** An op that LLVM lacks keeps its own name. */
function opcodeOf(op: LaneOp): string {
  const { instruction, intrinsic } = entryOf(op) ?? {};
  return instruction ?? (intrinsic ? `llvm.${intrinsic}` : (OTHER_OPCODES[op] ?? op));
}

function wideKeyword(op: LaneOp): string {
  if (op === "llvm.getelementptr") return "WIDEN-GEP";
  if (entryOf(op)?.traits?.includes("cast")) return "WIDEN-CAST";
  return opcodeOf(op).includes(".") ? "WIDEN-INTRINSIC" : "WIDEN";
}

/** The word that tells a kind from others with its keyword. */
function qualifierOf({ kind, op }: Recipe): string | undefined {
  if (kind === memory.indexed) return op === "llvm.load" ? "gather" : "scatter";
  if (kind === memory.packed) return op === "llvm.load" ? "expand" : "compress";
  const { dotProduct, byteDotProduct, byteSums } = reductions;
  if ([dotProduct, byteDotProduct, byteSums].includes(kind)) return kind.name;
  return kind === reductions.orderedReduction ? "ordered" : undefined;
}

export function spellingOf(recipe: Recipe): Spelling {
  const { kind, op, source, detail } = recipe;
  if (detail.pasted) return detail.pasted;
  const opcode = op ? opcodeOf(op) : "";
  const fastMath = op === source?.name ? (source?.cases("fastmath") ?? []) : [];
  const own = [qualifierOf(recipe) ?? [], recipe.flags, fastMath].flat();
  const keyword = op && kind === operations.widen ? wideKeyword(op) : keywords.get(kind);
  // The op with which these join lanes stands among their flags.
  const flags = opcode ? [opcode, ...own] : own;
  if (!keyword || kind === control.resume) return { keyword: keyword ?? "EMIT", opcode: kind.name, flags };
  if (kind === phis.reductionPhi) return { keyword, opcode: "", flags };
  return { keyword, opcode: kind === phis.scalarPhi ? "phi" : opcode, flags: own };
}
