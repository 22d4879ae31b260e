/**
 * Lowers a plan's blocks and regions.
 *
 * Interleaving repeats the whole body for each part, one after the other, with an accumulator for each part. So a
 * dependence limits only the width, never the interleave count, and few values are live at once.
 */

import type { CoreBuilder } from "../../dialects/core-builder.js";
import { copyLoopAttributes } from "../../dialects/loop-attributes.js";
import type { Stretch } from "../../edits/iterations.js";
import { unitAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import { range } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, i64 } from "../../ir/types.js";
import { type LoweringState, typeOf } from "../plan/lowering.js";
import { blocksOf, PlanBlock, type PlanNode, type PlanRegion } from "../plan/plan.js";
import type { PlanValue, Recipe } from "../plan/recipe.js";
import { branchOnAny, exitIfAny } from "../recipes/control.js";
import { endsOf, isHeaderPhi, type LoopPlan } from "../recipes/loop-plan.js";
import { byResult, lowerOneLane } from "../recipes/operations.js";

function lowerRecipe(state: LoweringState, recipe: Recipe): void {
  const { builder } = state;
  const { lower, name } = recipe.kind;
  if (typeof lower === "object") return;
  const outer = builder.source;
  builder.source = recipe.source ?? outer;
  const lowered = required(lower, `lowering of ${name}`)(state, recipe);
  builder.source = outer;
  for (const [index, result] of recipe.results.entries()) {
    for (const value of [lowered[index]].flat()) value.name ??= result.source?.name;
    state.set(result, lowered[index]);
  }
}

function lowerReplicateRegion(state: LoweringState, region: PlanRegion): void {
  const [branch, recipe, ...phis] = blocksOf(region.nodes).flatMap((block) => block.recipes);
  const lanes = state.eachLane.map((lane) => {
    const taken = (inner: CoreBuilder): Value[] => {
      inner.source = recipe.source ?? inner.source;
      return state.within(inner, () => lowerOneLane(state, recipe, lane));
    };
    const skipped = (inner: CoreBuilder): Value[] => phis.map((phi) => inner.poison(typeOf(phi.result)));
    return state.builder.ifThen(state.lane(branch.operands[0], lane), taken, phis.length > 0 ? skipped : undefined)
      .results;
  });
  for (const [index, values] of byResult(recipe, lanes).entries()) state.set(phis[index].result, values);
}

type Trip = (builder: CoreBuilder, args: readonly Value[]) => Value[];

function noLaneLeaves({ exitMasks }: LoweringState, builder: CoreBuilder): Value {
  const leaving = exitMasks.reduce((a, b) => builder.or(a, b));
  return builder.not(builder.reduce("or", leaving));
}

/**
 * A loop that ends, with the values that it had, in front of the first trip in which a lane would leave. Its first
 * result is the iteration at which that trip starts.
 */
function emitSkippingLoop(
  state: LoweringState,
  [from, end, stride]: readonly Value[],
  inits: readonly Value[],
  trip: Trip,
): Operation {
  const tryTrip = (builder: CoreBuilder, args: readonly Value[]): Value[] => {
    const next = trip(builder, args);
    return [noLaneLeaves(state, builder), ...next];
  };
  const before = (builder: CoreBuilder, args: readonly Value[]): Value[] => {
    const [index, ...carried] = args;
    const atEnd = (inner: CoreBuilder): Value[] => [inner.constant(0, i1), ...carried];
    const isInside = builder.cmpi("slt", index, end);
    const [goesOn, ...next] = builder.ifThen(isInside, (inner) => tryTrip(inner, args), atEnd).results;
    return [goesOn, ...args, ...next];
  };
  const after: Trip = (builder, [index, ...rest]) => [builder.add(index, stride), ...rest.slice(inits.length)];
  return state.builder.whileLoop([from, ...inits], before, after);
}

/** A loop that runs once, and again as long as any lane of `mask` is on after a trip. Its first result is the count. */
function emitLoopUntilIdle(state: LoweringState, mask: PlanValue, inits: readonly Value[], trip: Trip): Operation {
  const before: Trip = (builder, args) => {
    const next = trip(builder, args);
    const isOn = state.within(builder, () => state.vector(mask));
    return [builder.reduce("or", isOn), builder.add(args[0], 1), ...next];
  };
  return state.builder.whileLoop([state.builder.constant(0, i64), ...inits], before, (_, args) => args);
}

function lowerLoop(state: LoweringState, region: PlanRegion, uf: number): Operation {
  const { header, latch } = endsOf(region);
  const [counter, ...phis] = header.recipes.filter(isHeaderPhi);
  const branch = latch.recipes[latch.recipes.length - 1];
  const [increment, end] = branch.operands;
  const from = state.lane(counter.operands[0]);
  const carrying = phis.map((phi) => required(phi.carrying, "phi"));
  const inits = phis.map((phi, position) => carrying[position].start(state, phi, from, uf));
  const regroup = (values: readonly Value[]): Value[][] => {
    const rest = [...values];
    return inits.map((parts) => rest.splice(0, parts.length));
  };

  const exit = region.nodes.findIndex((node) => blocksOf([node])[0].recipes.some(({ kind }) => kind === exitIfAny));
  const mayLeave = exit >= 0;
  const behindExit = mayLeave ? region.nodes.slice(exit + 1) : [];
  const ahead = region.nodes.filter((node) => !behindExit.includes(node));
  const finishPart: Trip = (builder, args) =>
    state.within(builder, () => {
      lowerNodes(state, behindExit, 1);
      return regroup(args).flatMap((values, position) => carrying[position].advance(state, phis[position], values));
    });

  const trip: Trip = (builder, [index, ...args]) => {
    let carried = regroup(args);
    index.name = counter.result.source?.name ?? "index";
    for (const [position, phi] of phis.entries()) {
      for (const value of carried[position]) value.name = phi.result.source?.name;
    }
    for (const part of range(uf)) {
      state.set(counter.result, part === 0 ? index : builder.add(index, state.lanesTimes(part, index.type)));
      for (const [position, phi] of phis.entries()) state.set(phi.result, carried[position][0]);
      lowerNodes(state, ahead, 1);
      const before = carried.flat();
      const ifAllStay = (): Value[] =>
        builder.ifThen(
          noLaneLeaves(state, builder),
          (inner) => finishPart(inner, before),
          () => before,
        ).results;
      carried = regroup(behindExit.length > 0 ? ifAllStay() : finishPart(builder, before));
    }
    return carried.flat();
  };
  const inside: Trip = (builder, args) => state.within(builder, () => trip(builder, args));
  const emitLoop = (): Operation => {
    if (branch.kind === branchOnAny) return emitLoopUntilIdle(state, end, inits.flat(), inside);
    const [to, stride] = [state.lane(end), state.lane(required(increment.recipe, "increment").operands[1])];
    if (mayLeave) return emitSkippingLoop(state, [from, to, stride], inits.flat(), inside);
    return state.builder.forLoop(from, to, stride, inits.flat(), inside);
  };
  const loop = emitLoop();

  if (mayLeave) state.set(end, loop.result);
  for (const [position, values] of regroup(loop.results.slice(loop.name === "scf.while" ? 1 : 0)).entries())
    state.set(phis[position].result, values);
  if (counter.source) {
    copyLoopAttributes(counter.source, loop);
    if (counter.source.attributes.has("unsignedCmp")) loop.attributes.set("unsignedCmp", unitAttr);
  }
  return loop;
}

/** Gives the loops that it made directly. */
function lowerNodes(state: LoweringState, nodes: readonly PlanNode[], uf: number): Operation[] {
  const loops: Operation[] = [];
  for (const node of nodes) {
    if (node instanceof PlanBlock) {
      for (const recipe of node.recipes) lowerRecipe(state, recipe);
    } else if (node.kind === "loop") loops.push(lowerLoop(state, node, uf));
    else lowerReplicateRegion(state, node);
  }
  return loops;
}

/** Emits a vector loop over a stretch of iterations, and gives the iteration at which it stops, and the carried values there. */
export function lowerPlan(
  state: LoweringState,
  loopPlan: LoopPlan,
  uf: number,
  { from, end, starts }: Stretch,
): { loop: Operation; reached: Value; finals: Value[] } {
  const { plan, bounds, scalarPreheader } = loopPlan;
  state.set(bounds.from, from);
  state.set(bounds.end, end);
  state.set(bounds.stride, state.lanesTimes(uf, from.type));
  for (const [index, start] of loopPlan.starts.entries()) state.set(start, starts[index]);
  const nodes = plan.nodes.filter((node) => node !== scalarPreheader);
  const [loop] = lowerNodes(state, nodes, uf);
  const finals = scalarPreheader.recipes.map((resume) => state.lane(resume.operands[0]));
  return { loop, reached: state.lane(bounds.end), finals };
}
