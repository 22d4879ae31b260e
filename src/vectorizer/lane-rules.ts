/** For each kind of recipe: when its result is one scalar, and which lanes of its inputs it reads. */
import { isBinary, isCast, isIntrinsic } from "./opcodes.js";
import type { Recipe } from "./plan/plan.js";

/** In LLVM a broadcast of a single scalar is itself one, although it is a vector. For us it is not. */
export type BroadcastRule = "lanebook" | "llvm";

/** `own` passes on whatever is read of the recipe's result. */
export type LaneDemand = "first" | "scalars" | "vector" | "own";

const set = (words: string): ReadonlySet<string> => new Set(words.split(/, ?/));

const SCALAR_KINDS = set(
  "CLONE, EMIT-SCALAR, CANONICAL-INDUCTION, EXPLICIT-VECTOR-LENGTH-BASED-IV-PHI, EXPAND SCEV, IR, vector-pointer, vector-end-pointer, REDUCE",
);
const SCALAR_IF_OPERANDS_ARE = set("WIDEN-GEP, DERIVED-IV, BLEND");
const VECTOR_TO_SCALAR = set(
  "last-scalar, extract-lane, extract-last-lane, extract-last-element, extract-penultimate-element, any-of, first-active-lane, last-active-lane, count-active-lanes, compute-reduction-result, compute-anyof-result, compute-find-iv-result, compute-selection-result",
);
const LANEWISE = set("getelementptr, icmp, fcmp, select, not, ptradd");
const OUR_LANEWISE = set("fneg, freeze, logical-and, phi, keep-ogt, keep-olt");
const FIRST_LANE_KINDS = set(
  "CLONE, EMIT-SCALAR, CANONICAL-INDUCTION, EXPLICIT-VECTOR-LENGTH-BASED-IV-PHI, IR, vector-pointer, vector-end-pointer, DERIVED-IV, SCALAR-STEPS, WIDEN-INDUCTION, WIDEN-POINTER-INDUCTION, WIDEN-CANONICAL-INDUCTION",
);
const FIRST_LANE_OPCODES = set(
  "broadcast, repeat, branch-on-count, branch-on-cond, branch-on-two-conds, active lane mask, reduction-start-vector, wide-iv-step, resume-for-epilogue",
);
const HEADER_PHIS = set("WIDEN-REDUCTION-PHI, FIRST-ORDER-RECURRENCE-PHI");
const POINTER_KINDS = set("CLONE, EMIT, EMIT-SCALAR, vector-pointer, vector-end-pointer");

/** Whether equal operands in all lanes give equal results in all lanes. */
export function isLanewise({ kind, opcode }: Recipe): boolean {
  if (isBinary(opcode) || isCast(opcode) || LANEWISE.has(opcode)) return true;
  return kind === "EMIT" && (OUR_LANEWISE.has(opcode) || isIntrinsic(opcode));
}

export function singleScalarRule(
  recipe: Recipe,
  inReplicateRegion: boolean,
  broadcastRule: BroadcastRule,
): "always" | "if operands are" | "never" {
  const { kind, opcode } = recipe;
  if (SCALAR_KINDS.has(kind) || VECTOR_TO_SCALAR.has(opcode)) return "always";
  if (SCALAR_IF_OPERANDS_ARE.has(kind)) return "if operands are";
  const preservesUniformity = opcode === "broadcast" ? broadcastRule === "llvm" : isLanewise(recipe);
  const follows = kind === "WIDEN" || kind === "EMIT" || (kind === "REPLICATE" && !inReplicateRegion);
  return preservesUniformity && follows ? "if operands are" : "never";
}

/** A dump does not say so, but a consecutive access is one whose address comes from a scalar recipe. */
function isConsecutive(access: Recipe): boolean {
  if (access.text === undefined) return !access.has("gather") && !access.has("scatter");
  const address = access.operands[0]?.recipe;
  return !address || POINTER_KINDS.has(address.kind);
}

/** The operand of a select, or of a blend, that chooses. */
function isCondition({ kind, opcode, operands }: Recipe, position: number): boolean {
  if (kind === "BLEND") return position > 0 && position % 2 === 0 && operands.length % 2 === 1;
  return opcode === "select" && position === 0;
}

/** What the recipe reads of the input at `position`, given whether that input is a single scalar. */
export function laneDemand(recipe: Recipe, position: number, isSingleScalar: boolean): LaneDemand {
  const { kind, opcode, operands } = recipe;
  // A reader of each lane of a single scalar reads lane 0 over and over.
  const eachLane = isSingleScalar ? "first" : "scalars";
  if (kind === "SERIAL" || opcode === "last-scalar") return eachLane;
  if (VECTOR_TO_SCALAR.has(opcode)) return opcode === "extract-lane" && position === 0 ? "first" : "vector";
  if (FIRST_LANE_KINDS.has(kind) || FIRST_LANE_OPCODES.has(opcode)) return "first";
  if (kind === "REPLICATE" || kind === "BRANCH-ON-MASK" || kind === "PHI-PREDICATED-INSTRUCTION") return eachLane;
  if (opcode === "buildvector") return operands.length > 1 ? "first" : "vector";
  if (isCondition(recipe, position) && isSingleScalar) return "first";
  if (kind === "EMIT" && isLanewise(recipe)) return "own";
  if (position !== 0) return "vector";
  if (HEADER_PHIS.has(kind) || kind === "REDUCE" || kind === "INTERLEAVE-GROUP") return "first";
  return kind === "WIDEN" && (opcode === "load" || opcode === "store") && isConsecutive(recipe) ? "first" : "vector";
}
