/**
 * Splits a loop around the iterations that store to an element which every iteration loads.
 *
 *   for j < n { p[j] = min(p[j], p[via] + q[j]) }
 *
 * Only iteration `via` changes p[via]. So the iterations before it, and those after it, each load it once, and then
 * carry nothing. Which iteration that is follows from the two addresses, at run time.
 */

import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import { separateObjects } from "../../analysis/dependences.js";
import { isInnermostFor } from "../../analysis/loops.js";
import { describeElement } from "../../analysis/naming.js";
import { isSameObject } from "../../analysis/objects.js";
import { isPowerOfTwo } from "../../analysis/patterns.js";
import type { Polynomial } from "../../analysis/polynomial.js";
import { constantInteger, forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion, setLoopVersion } from "../../dialects/loop-attributes.js";
import { emitRuns, expandInteger, expandTripCount } from "../../edits/expand.js";
import { counterAt } from "../../edits/iterations.js";
import { Mapping } from "../../ir/clone.js";
import { hasLastingEffect } from "../../ir/effects.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i64, integerType } from "../../ir/types.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import { analyzeLegality } from "../../vectorizer/legality/index.js";
import { hasTransformHints } from "../hints/fates.js";
import { defineLoopPass, type PassContext } from "../pass.js";
import { attempt, succeeded } from "../vectorize/attempts.js";

interface Crossing {
  readonly load: LoopAccess;
  readonly store: LoopAccess;
  /** In bytes: the store's step, and how far past its start the load lies. */
  readonly stride: number;
  readonly gap: Polynomial;
}

function loadsAtFixedAddress(loop: Operation): boolean {
  return loop.body.ops().some((op) => op.name === "llvm.load" && !loop.defines(op.operands[0]));
}

/** A load that every iteration makes at one address, and the only store that may reach it. */
function findCrossing(loop: Operation): Crossing | undefined {
  const { dependences, unitStrides, accessOf } = analyzeLegality(loop, { mayReorderFloats: false });
  const isExact = ({ linear, assumptions, mayLag }: LoopAccess): boolean =>
    linear !== undefined && assumptions.length === 0 && !mayLag;
  const writers = loop.nested().filter((op) => !op.has("recursiveEffects") && hasLastingEffect(op));
  if (unitStrides.length > 0 || writers.some((op) => !accessOf.has(op))) return undefined;

  for (const load of accessOf.values()) {
    if (load.writes || load.op.parentOp !== loop || loop.defines(load.pointer)) continue;
    const stores = [...accessOf.values()].filter((other) => other.writes && !separateObjects(other, load, loop));
    const store = stores.length === 1 ? stores[0] : undefined;
    if (!store?.linear || !load.linear || !isExact(load) || !isExact(store)) continue;
    const isOpen = dependences.some(
      ({ first, second, status }) => status !== "safe" && [first, second].every((end) => end === load || end === store),
    );
    const stride = constantStride(store) ?? 0;
    const distance = Math.abs(stride);
    const passesQuickly = distance >= Math.max(load.size, store.size) && isPowerOfTwo(BigInt(distance));
    if (isOpen && passesQuickly && isSameObject(load.base, store.base))
      return { load, store, stride, gap: load.linear.start.minus(store.linear.start) };
  }
  return undefined;
}

/** The first iteration whose store may reach the load, and the first after it that cannot. Both are at most `trips`. */
function emitMeeting(builder: CoreBuilder, { load, store, stride, gap }: Crossing, trips: Value): Value[] {
  const offsetType = integerType(dataLayoutOf(load.op).indexBits(0));
  const ahead = builder.resize(expandInteger(builder, gap.scaled(Math.sign(stride)), offsetType), i64, "signed");
  const distance = Math.abs(stride);
  // Backwards, all is mirrored, and the two sizes change roles.
  const [near, far] = stride > 0 ? [store.size, load.size] : [load.size, store.size];
  const iterationAt = (shift: number): Value => {
    const floored = builder.apply("arith.shrsi", [builder.add(ahead, shift), Math.log2(distance)]);
    return builder.apply("arith.minsi", [builder.apply("arith.maxsi", [floored, 0]), trips]);
  };
  return [iterationAt(distance - near), iterationAt(distance + far - 1)];
}

/** A copy of the loop for some iterations, with the load in front of it. The loop as a whole must run. */
function emitWithLoadInFront(builder: CoreBuilder, loop: Operation, load: Operation): Operation {
  const once = builder.clone(load).result;
  const mapping = new Mapping();
  const part = builder.clone(loop, mapping);
  mapping.get(load.result).op?.replaceWith([once]);
  return part;
}

function splitIn(loop: Operation, { options, remarks }: PassContext): boolean {
  const isOpen = isInnermostFor(loop) && !loopVersion(loop) && !hasTransformHints(loop) && options.vf !== 1;
  if (!isOpen || constantInteger(forParts(loop).step) !== 1n || !loadsAtFixedAddress(loop)) return false;
  const crossing = findCrossing(loop);
  if (!crossing) return false;

  const { lower, upper, step, inits } = forParts(loop);
  const outside = CoreBuilder.before(loop);
  const parts: Operation[] = [];
  const emitParts = (builder: CoreBuilder): readonly Value[] => {
    const meeting = emitMeeting(builder, crossing, expandTripCount(builder, loop));
    const ends = [lower, ...meeting.map((iteration) => counterAt(builder, loop, iteration, 0)), upper];
    for (const place of [0, 1, 2]) {
      const part = place === 1 ? builder.clone(loop) : emitWithLoadInFront(builder, loop, crossing.load.op);
      part.setOperands([ends[place], ends[place + 1], step, ...(parts.at(-1)?.results ?? inits)]);
      parts.push(part);
    }
    return parts[2].results;
  };
  const split = outside.ifThen(emitRuns(outside, loop), emitParts, () => inits);
  setLoopVersion(parts[1], "remainder");
  if (!succeeded(attempt(parts[0], options))) {
    split.erase();
    return false;
  }
  const message = `the iteration that stores to ${describeElement(crossing.load.op)} runs alone, so the others load it only once`;
  remarks.applied(loop, "split-iterations", message);
  loop.replaceWith(split.results);
  return true;
}

export const splitIterations = defineLoopPass(
  "split-iterations",
  "Splits off the iteration that changes an element which all iterations load.",
  splitIn,
);
