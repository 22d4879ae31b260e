import type { OpName } from "../../ir/names.js";
import type { Operation } from "../../ir/operation.js";
import type { ElementCount } from "../../ir/types.js";
import type { Legality } from "../legality/index.js";
import { type Plan, PlanBlock, type PlanNode, PlanRegion } from "../plan/plan.js";
import type { PlanValue, Recipe } from "../plan/recipe.js";
import type { PlanFactory } from "./factory.js";

/** A plan for one of our loops at one width, and what ties it to the code around it. */
export interface LoopPlan {
  readonly plan: Plan;
  readonly factory: PlanFactory;
  readonly legality: Legality;
  readonly width: ElementCount;
  /** The lanes that costs reckon with, and the most that a machine may have. For a fixed width both are `width.lanes`. */
  readonly vf: number;
  readonly mostLanes: number;
  /** Whether masks run the last, partial vector, so that no remainder loop is needed. */
  readonly foldsTail: boolean;
  readonly preheader: PlanBlock;
  /** Holds one recipe for each carried value, whose operand is the value from which the scalar loop goes on. */
  readonly scalarPreheader: PlanBlock;
  /** The vector loop runs the iterations from `from` up to `end`, `stride` at a time. */
  readonly bounds: { readonly from: PlanValue; readonly end: PlanValue; readonly stride: PlanValue };
  /** Each carried value as it is at iteration `from`. */
  readonly starts: readonly PlanValue[];
  /** Whether iterations are counted in 32-bit lanes. */
  hasNarrowStamps: boolean;
  /** Whether a transform has put arithmetic into narrower lanes than the input has. */
  narrowsIntegers: boolean;
  /** The loads that take their lanes from the vectors that were stored there. */
  readonly forwardedLoads: Set<Operation>;
}

/** Outer loops come first. */
export function loopRegions(nodes: readonly PlanNode[]): PlanRegion[] {
  return nodes.flatMap((node) =>
    node instanceof PlanRegion && node.kind === "loop" ? [node, ...loopRegions(node.nodes)] : [],
  );
}

/** The first and the last block of a loop region. */
export function endsOf(region: PlanRegion): { header: PlanBlock; latch: PlanBlock } {
  const blocks = region.nodes.filter((node) => node instanceof PlanBlock);
  return { header: blocks[0], latch: blocks[blocks.length - 1] };
}

const WIDE_POINTER_OPS = new Set<OpName>([
  "llvm.getelementptr",
  "llvm.icmp",
  "llvm.ptrtoint",
  "llvm.inttoptr",
  "llvm.addrspacecast",
  "llvm.freeze",
]);

export function hasVectorForm(op: Operation): boolean {
  // LLVM's powi takes one exponent for all lanes.
  return (op.has("lanewise") || WIDE_POINTER_OPS.has(op.name)) && op.name !== "math.fpowi";
}

export const isHeaderPhi = (recipe: Recipe): boolean => recipe.carrying !== undefined;
