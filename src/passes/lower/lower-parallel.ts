/**
 * Turns `scf.parallel` and `scf.forall` into nests of `scf.for`, with the reductions inlined.
 *
 * What the source promised stays on the nest: each loop is `lanebook.simd`, and lists a new access group that the
 * body's loads and stores join. Atomic updates may meet in memory, and so may two iterations' own buffers once one is
 * freed, so neither joins. The innermost loop stands for the source loop. A `forall` with shared tensors stays.
 */

import { underlyingObject } from "../../analysis/objects.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import type { Replacement } from "../../dialects/facts.js";
import { copyLoopAttributes, parallelGroups, SIMD, setParallelGroups } from "../../dialects/loop-attributes.js";
import { forallBounds } from "../../dialects/scf/parallel.js";
import { inlineBlock } from "../../edits/blocks.js";
import { unitAttr } from "../../ir/attributes.js";
import { Mapping } from "../../ir/clone.js";
import type { Operation, Value } from "../../ir/operation.js";
import { index } from "../../ir/types.js";
import { defineModulePass } from "../pass.js";
import { ExtentMath } from "./extents.js";
import { freshGroups, joinGroups, plainlyAccessed } from "./groups.js";
import { rewriteOps } from "./rewrite.js";

/** Whether the op is a load or store of memory that surely exists before the loop starts. */
function accessesSharedMemory(op: Operation, loop: Operation): boolean {
  const roots = /load|store|gather|scatter|transfer/.test(op.name)
    ? (plainlyAccessed(op) ?? []).map(underlyingObject)
    : [];
  return roots.length > 0 && roots.every((root) => !loop.defines(root) || root.op?.name === "memref.get_global");
}

/** Moves the body into the innermost loop, and returns the next value of each reduction. */
function inlineBody(builder: CoreBuilder, op: Operation, counters: Value[], partials: readonly Value[]): Value[] {
  const { terminator } = op.body;
  return inlineBlock(builder, op.body, counters).map((value, at) => {
    const reduction = terminator.regions[at].entry;
    return builder.cloneBody(reduction, new Mapping().setAll(reduction.args, [partials[at], value]))[0];
  });
}

function lowerNest(op: Operation, [lowers, uppers, steps, inits]: Value[][], newGroup: () => number): Value[] {
  const groups = lowers.map(() => newGroup());
  for (const inner of op.nested()) {
    if (accessesSharedMemory(inner, op)) joinGroups(inner, groups);
  }

  const nest = (builder: CoreBuilder, counters: Value[], partials: readonly Value[]): Value[] => {
    const dim = counters.length;
    if (dim === lowers.length) return inlineBody(builder, op, counters, partials);
    const loop = builder.forLoop(lowers[dim], uppers[dim], steps[dim], partials, (inner, [counter, ...carried]) =>
      nest(inner, [...counters, counter], carried),
    );
    if (dim === lowers.length - 1) copyLoopAttributes(op, loop);
    loop.attributes.set(SIMD, unitAttr);
    setParallelGroups(loop, [...parallelGroups(op), groups[dim]]);
    return loop.results;
  };
  return nest(CoreBuilder.before(op), [], inits);
}

function lowerForall(op: Operation, builder: CoreBuilder, newGroup: () => number): Replacement {
  if (op.results.length > 0) return undefined;
  const math = new ExtentMath(builder, index);
  const bounds = forallBounds(op).map((entries) => entries.map((bound) => math.value(bound)));
  return lowerNest(op, [...bounds, []], newGroup);
}

export const lowerParallel = defineModulePass(
  "lower-parallel",
  "Turns scf.parallel and scf.forall into nests of scf.for that promise independent iterations.",
  (module) => {
    const newGroup = freshGroups(module);
    rewriteOps(module, {
      "scf.parallel": (op) => lowerNest(op, op.segments(), newGroup),
      "scf.forall": (op, builder) => lowerForall(op, builder, newGroup),
    });
  },
);
