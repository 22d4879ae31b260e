import type { Value } from "../ir/operation.js";
import type { Bound } from "./cost/index.js";
import type { Plan } from "./plan/plan.js";

/** One width and interleave count that the cost model weighed. */
export interface Candidate {
  readonly vf: number;
  readonly uf: number;
  /** Estimated cycles for each iteration of the scalar loop. */
  readonly cost: number;
  /** What limits the speed of the vector loop. */
  readonly bound: Bound;
  /** Whether the planner took it as the best. */
  readonly isBest: boolean;
  /** For one that is cheaper than the best: the rule by which it lost, as a clause. */
  readonly lostBecause?: string;
  /** With a cost on each recipe. */
  readonly plan: Plan;
}

/** How a loop's plan came about. */
export interface PlanRecord {
  /** The plan that was lowered, or the best one when the scalar loop was cheaper. */
  readonly plan: Plan;
  /** With snapshots: what each value of that plan became, by name. It holds until the next pass changes the IR. */
  readonly trace?: ReadonlyMap<string, readonly Value[]>;
  /** Whether the candidates' widths are multiples of `vscale`. */
  readonly isScalable: boolean;
  /** Where the costs come from. */
  readonly costOrigin: string;
  readonly scalarCost: number;
  /** How likely the runtime checks are taken to pass. The candidates' costs hold when they do. */
  readonly likelihood: number;
  readonly candidates: readonly Candidate[];
  /** Why the plan won over what is no candidate, such as the scalar loop, where cost alone does not say. As sentences. */
  readonly reasons: readonly string[];
  /** That plan after each transform, when snapshots were asked for. */
  readonly steps: readonly { readonly transform: string; readonly plan: Plan }[];
}
