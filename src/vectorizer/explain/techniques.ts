/** What `%why` says of a loop that was vectorized: one sentence for each technique that its plan uses. */
import { isCarriedFlow } from "../../analysis/dependences.js";
import { nameOf } from "../../analysis/naming.js";
import { staysInRegisters } from "../cost/memory.js";
import { isPolynomial } from "../cost/operations.js";
import { type Carried, reordersFloats } from "../legality/carried.js";
import { candidatesOf, type Selection } from "../legality/selections.js";
import { assumptionsOf } from "../lower/checks.js";
import type { LoopPlan } from "../plan/loop-plan.js";
import type { Recipe } from "../plan/plan.js";
import type { Decision } from "../planner.js";

type Technique = readonly [code: string, isUsed: (plan: LoopPlan, decision: Decision) => boolean, message: string];

function describeSelection({ key, payloads }: Selection): string {
  const names = payloads.map((chain) => nameOf(chain.argument)).join(" and ");
  if (!key) {
    const isAnyOf = payloads.flatMap(candidatesOf).every((value) => value.op?.has("constant"));
    return isAnyOf ? `${names} is an any-of, which keeps its last assignment` : `${names} keeps its last assignment`;
  }
  const extremum = `${nameOf(key.chain.argument)} is a ${key.better.endsWith("lt") ? "minimum" : "maximum"}`;
  if (payloads.length === 0) return extremum;
  return `${extremum}, and ${names} ${payloads.length > 1 ? "follow" : "follows"} it`;
}

function describeCarried(carried: Carried): string | undefined {
  if (carried.kind === "induction") return undefined;
  if (carried.kind === "selection") return describeSelection(carried.selection);
  const meanings = {
    "float-induction": "a float induction",
    recurrence: carried.chain.argument.isUsed ? "a fixed-order recurrence" : undefined,
    reduction: "a reduction, with a partial result in each lane",
    ordered: "a float reduction that runs in the order of the iterations",
    scan: "a prefix scan",
    held: "a scan that holds its last assignment",
    serial: "a serial recurrence, which runs lane by lane beside the vector code",
    cursor: "a cursor that compresses or expands the active lanes",
  };
  return meanings[carried.kind] && `${nameOf(carried.chain.argument)} is ${meanings[carried.kind]}`;
}

const hasRecipe =
  (matches: (recipe: Recipe) => boolean) =>
  ({ plan }: LoopPlan): boolean =>
    plan.recipes().some(matches);

const isByLane = (recipe: Recipe, opcode: string, flag: string): boolean =>
  recipe.has(flag) || (recipe.kind === "REPLICATE" && recipe.opcode === opcode);

function reordersStatements({ legality, vf }: LoopPlan): boolean {
  return legality.dependences.some(({ first, second, backward }) => first !== second && backward < vf);
}

function avoidsStall({ vf }: LoopPlan, { bound, record }: Decision): boolean {
  const wider = record.candidates.filter((candidate) => candidate.vf > vf);
  return bound !== "carried latency" && wider.length > 0 && wider.every((other) => other.bound === "memory latency");
}

function forwardsLanes(plan: LoopPlan, { stages }: Decision): boolean {
  const flows = plan.legality.dependences.filter(isCarriedFlow);
  return flows.some((flow) => staysInRegisters(flow, plan, stages[0].uf));
}

// biome-ignore format: a table
const TECHNIQUES: readonly Technique[] = [
  ["reorders-floats", ({ legality }) => legality.carried.some(reordersFloats),
    "floats are summed in another order, so the result may differ by rounding"],
  ["outer-loop", ({ legality }) => legality.steps.some((step) => step.inner),
    "each lane runs the inner loop, for its own iteration of this one"],
  ["unit-stride", ({ legality }) => legality.unitStrides.length > 0,
    "a runtime check confirms that a symbolic stride is 1"],
  ["no-wrap", ({ legality }) => assumptionsOf(legality).length > 0,
    "a runtime check confirms that a narrow index does not wrap"],
  ["reorders-statements", reordersStatements,
    "statements change places, so that a backward dependence runs forward"],
  ["avoids-stall", avoidsStall,
    "wider vectors are legal, but each load would wait for a recent store"],
  ["forwards-lanes", forwardsLanes,
    "a load takes its lanes from the registers that were just stored"],
  ["switch", ({ legality }) => legality.steps.some(({ op }) => op.name === "scf.index_switch"),
    "every case of the switch runs, under a mask of its own"],
  ["reverse", hasRecipe(({ opcode }) => opcode === "reverse"),
    "an access that runs backwards is one wide access, with its lanes reversed"],
  ["interleave-group", hasRecipe(({ kind }) => kind === "INTERLEAVE-GROUP"),
    "strided accesses share one wide access and shuffles"],
  ["same-work-on-fields", hasRecipe((recipe) => recipe.has("fields")),
    "all fields get the same work, so they stay in the order of memory and need no shuffle"],
  ["gather", hasRecipe((recipe) => isByLane(recipe, "load", "gather")),
    "a load takes each lane from an address of its own"],
  ["scatter", hasRecipe((recipe) => isByLane(recipe, "store", "scatter")),
    "a store puts each lane at an address of its own"],
  ["replicate-region", hasRecipe(({ kind }) => kind === "BRANCH-ON-MASK"),
    "some masked ops run lane by lane, behind a branch"],
  ["narrowing", ({ narrowsIntegers }) => narrowsIntegers,
    "integers are computed in the narrowest lanes that give the same bits"],
  ["saturation", hasRecipe(({ opcode, source }) => opcode.endsWith(".sat") && !source),
    "a clamped sum becomes a saturating instruction"],
  ["partial-reduction", hasRecipe(({ kind }) => kind === "PARTIAL-REDUCE"),
    "neighbouring lanes are summed before they reach the accumulator"],
  ["float-division", hasRecipe(({ opcode, source }) => opcode === "fdiv" && !source),
    "integers are divided as floats, which is exact at their size"],
  ["vector-math", hasRecipe(({ kind, opcode }) => kind.startsWith("WIDEN") && isPolynomial(opcode)),
    "a call of exp, log, sin, cos or tanh becomes a polynomial on all lanes, within 2 ULP"],
  ["early-exit", ({ legality }) => legality.readable !== undefined,
    "vectors skip ahead as far as memory is known to be readable, and scalar code takes the exit"],
  ["stops-at-nan", ({ legality }) => !legality.readable && legality.exits.length > 0,
    "scalar code takes over at the first NaN"],
  ["folded-tail", ({ foldsTail }) => foldsTail,
    "masks run the last partial vector, so there is no remainder loop"],
];

/** Pairs of a code and a message. */
export function explain(decision: Decision): [string, string][] {
  const [{ plan }] = decision.stages;
  const ofCarried = plan.legality.carried.flatMap((carried): [string, string][] => {
    const message = describeCarried(carried);
    return message ? [[carried.kind, message]] : [];
  });
  const used = TECHNIQUES.filter(([, isUsed]) => isUsed(plan, decision));
  return [...ofCarried, ...used.map(([code, , message]): [string, string] => [code, message])];
}
