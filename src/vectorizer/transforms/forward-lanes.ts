/**
 * Takes the lanes of a load from the vectors that were stored there. A load that spans two recent stores would have to
 * wait until both have reached the cache.
 *
 *   x = load c[i - 9]; store y, c[i]   =>   x = delay(splice(delay(y, 1 trip), y, 1 lane), 2 trips), at a width of 4
 *
 * The splice makes up for the lanes that are left over, and the outer delay for the whole vectors. The delays start
 * with what is in memory. That lies between the first load and the first store, so it can be read if the loop runs.
 */
import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import { reachingStore } from "../../analysis/dependences.js";
import { required } from "../../ir/diagnostics.js";
import { range } from "../../ir/lists.js";
import { i1, i8 } from "../../ir/types.js";
import type { PlanBlock } from "../plan/plan.js";
import type { PlanValue, Recipe } from "../plan/recipe.js";
import { derivedInduction, expansion } from "../recipes/control.js";
import { endsOf, type LoopPlan, loopRegions } from "../recipes/loop-plan.js";
import { consecutive, loadIfRunning } from "../recipes/memory.js";
import { splice } from "../recipes/movement.js";
import { delayPhi } from "../recipes/phis.js";
import { rewrite } from "./rewrite.js";

/** Each waiting vector takes a register. */
const MAX_DELAY = 8;

/** Gives a function for the vector that the load will read `ahead` iterations into the loop, as it is before the loop. */
function firstVectors({ factory, preheader, bounds, vf }: LoopPlan, load: LoopAccess): (ahead: number) => PlanValue {
  const emit = factory.emitter((recipe) => preheader.recipes.push(recipe));
  const stride = required(constantStride(load), "stride");
  const detail = { expansion: { base: load.base, value: required(load.linear, "linear offset").start } };
  const origin = emit(expansion, [], load.base.type, { detail });
  const runs = emit("arith.cmpi", [bounds.from, bounds.end], i1, { flags: ["slt"] });
  return (ahead) => {
    const lowest = stride < 0 ? ahead + vf - 1 : ahead;
    const offset = emit(derivedInduction, [BigInt(lowest * stride), bounds.from, BigInt(stride)]);
    const address = emit("llvm.getelementptr", [origin, offset], undefined, { detail: { element: i8 } });
    return emit(loadIfRunning, [address, runs], load.type);
  };
}

/** The value that the load would give. Vectors are in the order of memory, so backwards the newer one comes first. */
function forwarded(
  loopPlan: LoopPlan,
  header: PlanBlock,
  load: LoopAccess,
  store: Recipe,
  distance: number,
): PlanValue {
  const { factory, preheader, vf } = loopPlan;
  const [trips, lanes] = [Math.floor(distance / vf), distance % vf];
  const isBackward = (constantStride(load) ?? 0) < 0;
  const atStart = firstVectors(loopPlan, load);
  const delay = (next: PlanValue, [first, ...others]: readonly PlanValue[]): PlanValue =>
    factory.emitter((phi) => header.recipes.splice(1, 0, phi))(delayPhi, [first, next, ...others]);

  let value = store.operands[1];
  if (lanes > 0) {
    const count = isBackward ? vf - lanes : lanes;
    const leftOver = atStart(trips * vf);
    const beforeLoop = factory.emitter((recipe) => preheader.recipes.push(recipe));
    const first = beforeLoop(splice, [leftOver, leftOver], load.type, { detail: { distance: vf - count } });
    const older = delay(value, [first]);
    const atStore = factory.emitter((recipe) => header.recipes.splice(header.recipes.indexOf(store), 0, recipe));
    value = atStore(splice, isBackward ? [value, older] : [older, value], load.type, { detail: { distance: count } });
  }
  const starts = range(trips).map((trip) => atStart(trip * vf));
  return trips > 0 ? delay(value, starts) : value;
}

export function forwardStoredLanes(loopPlan: LoopPlan): void {
  const { plan, legality, vf, width, forwardedLoads } = loopPlan;
  if (width.isScalable) return;
  const { header } = endsOf(loopRegions(plan.nodes)[0]);
  const plain = header.recipes.filter((recipe) => recipe.kind === consecutive && !recipe.mask && !recipe.has("fields"));
  const replacements = new Map<Recipe, PlanValue>();
  for (const recipe of plain) {
    const load = recipe.source && legality.accessOf.get(recipe.source);
    const reaching = load && !load.writes ? reachingStore(load, legality.dependences, legality.loop) : undefined;
    const store = reaching && plain.find(({ source }) => source === reaching.store.op);
    if (!load || !store || reaching.distance > MAX_DELAY * vf) continue;
    const lanes = loopPlan.factory.at(recipe.location, () =>
      forwarded(loopPlan, header, load, store, reaching.distance),
    );
    replacements.set(recipe, lanes);
    forwardedLoads.add(load.op);
  }
  if (replacements.size > 0) rewrite(loopPlan, (recipe) => replacements.get(recipe));
}
