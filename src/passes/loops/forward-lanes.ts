/**
 * In a vector loop, takes the lanes of a load from the vectors that were stored there, in this trip or in the last.
 *
 *   x = load c[i : i + 4]; store y, c[i + 5 : i + 9]   =>   x = shuffle(y of two parts ago, y of the last part)
 *
 * A load that spans two recent stores would have to wait until both have reached the cache.
 */
import { constantStride, type LoopAccess, loopAccess } from "../../analysis/accesses.js";
import { areDistinctObjects, isSameObject } from "../../analysis/objects.js";
import { ScalarEvolution } from "../../analysis/scalar-evolution.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { ownEffects } from "../../ir/effects.js";
import type { Operation, Value } from "../../ir/operation.js";
import { laneCount } from "../../ir/types.js";
import { carryLoad } from "./counted-loops.js";

const MAX_ACCESSES = 200;

interface Lane {
  readonly vector: Value;
  readonly lane: number;
}

/** A stored vector, and how many lanes after the load's first it starts. */
interface Written {
  readonly store: LoopAccess;
  readonly start: number;
  readonly isFromLastTrip: boolean;
}

/** The stores of the last trip, and those of this one up to the load, in order. Undefined if another may reach it. */
function writesBefore(load: LoopAccess, stores: readonly LoopAccess[]): Written[] | undefined {
  const laneSize = load.size / laneCount(load.type);
  const stride = constantStride(load) ?? 0;
  const related = stores.filter((store) => !areDistinctObjects(store.pointer, load.pointer));
  const starts = related.map((store) => {
    const isAlike =
      store.type === load.type && store.op.parent === load.op.parent && isSameObject(store.base, load.base);
    return isAlike ? Number(store.offset.minus(load.offset).constant) / laneSize : Number.NaN;
  });
  if (stride === 0 || ![stride / laneSize, ...starts].every(Number.isInteger)) return undefined;
  const inThisTrip = related.map((store, at) => ({ store, start: starts[at], isFromLastTrip: false }));
  return [
    ...inThisTrip.map(({ store, start }) => ({ store, start: start - stride / laneSize, isFromLastTrip: true })),
    ...inThisTrip.filter(({ store }) => store.op.isBefore(load.op)),
  ];
}

/** A lane that is undefined may be anything. */
function gather(builder: CoreBuilder, lanes: readonly (Lane | undefined)[]): Value {
  const [first, second = first] = new Set(lanes.flatMap((from) => from?.vector ?? []));
  const position = (from: Lane | undefined): number =>
    from ? from.lane + (from.vector === first ? 0 : lanes.length) : -1;
  return builder.shuffle(first, second, lanes.map(position));
}

function forwardTo(load: LoopAccess, stores: readonly LoopAccess[], loop: Operation): void {
  const count = laneCount(load.type);
  const writes = writesBefore(load, stores) ?? [];
  const latest = Array.from({ length: count }, (_, lane) =>
    writes.findLast(({ start }) => start <= lane && lane < start + count),
  );
  if (!latest.every((written) => written !== undefined) || new Set(latest).size > 2) return;

  const stored = latest.map(({ store, start }, lane) => ({ vector: store.op.operands[0], lane: lane - start }));
  const isCarried = (lane: number): boolean => latest[lane].isFromLastTrip;
  const forNextTrip = stored.map((from, lane) => (isCarried(lane) ? from : undefined));
  const carried = forNextTrip.some(Boolean)
    ? carryLoad(loop, load, gather(CoreBuilder.before(loop.body.terminator), forNextTrip))
    : undefined;
  const lanes = stored.map((from, lane) => (carried && isCarried(lane) ? { vector: carried, lane } : from));
  load.op.replaceWith([gather(CoreBuilder.before(load.op), lanes)]);
}

export function forwardLanesIn(loop: Operation): void {
  const effectful = loop.nested().filter((op) => ownEffects(op).length > 0);
  if (effectful.length > MAX_ACCESSES) return;
  const writing = effectful.filter((op) => ownEffects(op).some(({ kind }) => kind !== "read"));
  const evolution = new ScalarEvolution(loop);
  const describe = (op: Operation): LoopAccess[] =>
    [loopAccess(op, loop, evolution) ?? []].flat().filter(({ assumptions }) => assumptions.length === 0);
  const stores = writing.flatMap(describe);
  if (stores.length === 0 || stores.length < writing.length) return;
  const isWideLoad = (op: Operation): boolean => op.name === "llvm.load" && op.result.type.kind === "vector";
  for (const load of loop.body.ops().filter(isWideLoad).flatMap(describe)) forwardTo(load, stores, loop);
}
