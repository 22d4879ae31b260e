/** The kind of recipe that a line of a dump stands for. For those that only LLVM has, its own rules give the lanes. */

import { binaryOps, castOps } from "../../dialects/llvm/equivalents.js";
import { words } from "../../ir/text.js";
import { type LaneOp, planOpNamed } from "../legality/operators.js";
import { type Lanes, type RecipeParts, recipeKindNamed, type Spelling } from "../plan/recipe.js";
import * as memory from "../recipes/memory.js";
import { foreign, undecided, widen } from "../recipes/operations.js";
import { kindWithKeyword } from "./spellings.js";

const SCALAR: Lanes = { gives: "one scalar", reads: ["first"] };
const FROM_SCALARS: Lanes = { gives: "vector", reads: ["first"] };
const TO_SCALAR: Lanes = { gives: "one scalar", reads: ["vector"] };

/** By keyword or opcode. */
// biome-ignore format: a table
const foreignLanes = new Map<string, Lanes>(Object.entries({
  "EXPLICIT-VECTOR-LENGTH-BASED-IV-PHI": SCALAR, IR: SCALAR, "vector-pointer": SCALAR, "vector-end-pointer": SCALAR,
  "WIDEN-POINTER-INDUCTION": FROM_SCALARS, "WIDEN-CANONICAL-INDUCTION": FROM_SCALARS, "branch-on-cond": FROM_SCALARS,
  "branch-on-two-conds": FROM_SCALARS, "reduction-start-vector": FROM_SCALARS, "wide-iv-step": FROM_SCALARS,
  "extract-last-element": TO_SCALAR, "extract-penultimate-element": TO_SCALAR, "any-of": TO_SCALAR, "first-active-lane": TO_SCALAR,
  "last-active-lane": TO_SCALAR, "compute-anyof-result": TO_SCALAR, "compute-find-iv-result": TO_SCALAR,
}));

// biome-ignore format: a table
const OTHER_OPS = new Map<string, LaneOp>([
  ["getelementptr", "llvm.getelementptr"], ["ptradd", "llvm.getelementptr"], ["icmp", "arith.cmpi"], ["fcmp", "arith.cmpf"],
  ["select", "arith.select"], ["not", "not"], ["load", "llvm.load"], ["store", "llvm.store"],
]);

/** The recipes that give the address of a consecutive access. A dump tells such an access by nothing else. */
const POINTER_KEYWORDS = words("CLONE EMIT EMIT-SCALAR vector-pointer vector-end-pointer");

type Reading = Pick<RecipeParts, "kind" | "op"> & { readonly lanes?: Lanes };

/** `addressKeyword` is that of the recipe that gives the first operand, if one does. */
export function readKind(
  { keyword, opcode }: Spelling,
  operandCount: number,
  addressKeyword: string | undefined,
): Reading {
  const op = (binaryOps.get(opcode) ?? castOps.get(opcode))?.name ?? OTHER_OPS.get(opcode);
  const lanes = foreignLanes.get(keyword) ?? (keyword === "EMIT" ? foreignLanes.get(opcode) : undefined);
  if (lanes) return { kind: foreign, lanes };
  if (keyword === "EMIT") {
    if (opcode === "buildvector" && operandCount > 1) return { kind: foreign, lanes: FROM_SCALARS };
    const isLanewise = op || planOpNamed(opcode) || opcode.includes(".") || opcode === "fneg" || opcode === "freeze";
    return isLanewise ? { kind: undecided, op } : { kind: recipeKindNamed(opcode) ?? foreign };
  }
  if (keyword === "WIDEN" && (op === "llvm.load" || op === "llvm.store")) {
    return { kind: POINTER_KEYWORDS.has(addressKeyword ?? "CLONE") ? memory.consecutive : memory.indexed, op };
  }
  if (keyword === "WIDEN-GEP" || keyword === "WIDEN-SELECT") return { kind: widen, op };
  return { kind: kindWithKeyword(keyword) ?? foreign, op };
}
