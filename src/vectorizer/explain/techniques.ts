import { nameOf } from "../../analysis/naming.js";
import { type Carried, reordersFloats } from "../legality/carried.js";
import { candidatesOf, type Selection } from "../legality/selections.js";
import { assumptionsOf } from "../lower/checks.js";
import type { Decision } from "../planner.js";
import type { LoopPlan } from "../recipes/loop-plan.js";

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

function reordersStatements({ legality, mostLanes }: LoopPlan): boolean {
  return legality.dependences.some(({ first, second, backward }) => first !== second && backward < mostLanes);
}

function avoidsStall({ width }: LoopPlan, { bound, record }: Decision): boolean {
  const wider = record.candidates.filter((candidate) => candidate.vf > width.lanes);
  return bound !== "carried latency" && wider.length > 0 && wider.every((other) => other.bound === "memory latency");
}

// biome-ignore format: a table
const TECHNIQUES: readonly Technique[] = [
  ["scalable", ({ width }) => width.isScalable,
    "the vectors are as long as the machine's, which is known only at run time"],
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
  ["switch", ({ legality }) => legality.steps.some(({ op }) => op.name === "scf.index_switch"),
    "every case of the switch runs, under a mask of its own"],
  ["narrowing", ({ narrowsIntegers }) => narrowsIntegers,
    "integers are computed in the narrowest lanes that give the same bits"],
  ["early-exit", ({ legality }) => legality.readable !== undefined,
    "vectors skip ahead as far as memory is known to be readable, and scalar code takes the exit"],
  ["behind-exit", ({ legality }) => legality.aheadOfExit !== undefined,
    "all lanes are tested for the exit first, and the rest of the body runs only if none leaves"],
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
  const ofRecipes = new Map(
    plan.plan.recipes().flatMap((recipe) => [recipe.kind.explain?.(recipe)].filter((pair) => pair !== undefined)),
  );
  return [...ofCarried, ...used.map(([code, , message]): [string, string] => [code, message]), ...ofRecipes];
}
