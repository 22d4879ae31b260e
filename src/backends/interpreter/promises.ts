/**
 * Finds broken ivdep promises: two accesses that are both scoped for a loop touch the same byte in different
 * iterations of it, and one of them writes. A call passes its scope on to the accesses of its callee.
 * Stack memory that may be private to an iteration or a lane is not covered, nor is what `lockstep.ts` allows.
 */

import { IVDEP, isScoped, LOCKSTEP, sourceLoopId } from "../../dialects/loop-attributes.js";
import { makesPromise, mayBePrivateSlot, parallelLoops } from "../../dialects/private-slots.js";
import { UndefinedBehavior } from "../../ir/definition.js";
import { type Diagnostic, note } from "../../ir/diagnostics.js";
import { getOrAdd, memoized } from "../../ir/lists.js";
import type { Location } from "../../ir/location.js";
import type { Operation, Use } from "../../ir/operation.js";
import { enclosingFunction } from "../../ir/symbols.js";
import { type AccessPath, Lockstep } from "./lockstep.js";
import type { Place } from "./memory.js";
import type { Values } from "./values.js";

/** A loop that is running, or a call that has not returned. */
export interface Activation {
  /** The call or the loop. For a loop in a CFG, the terminator of a latch. */
  readonly op: Operation;
  readonly location: Location;
  /** Counts from 0. A call has none. */
  iteration?: number;
  /** The values of the induction variables, where the loop has any. */
  inductions?: Values;
  readonly monitor?: PromiseMonitor;
}

interface Touch {
  readonly op: Operation;
  readonly path: AccessPath;
  readonly iteration: number;
  readonly writes: boolean;
}

/** Keeps one read and one write of each byte: the first, or in lockstep the one that is furthest down the body. */
interface Page {
  readonly reads: (Touch | undefined)[];
  readonly writes: (Touch | undefined)[];
}

const PAGE_SIZE = 64;
const emptyPage = (): Page => ({ reads: Array(PAGE_SIZE), writes: Array(PAGE_SIZE) });

/** Marks an access that measures the program and is no part of it, so that no promise covers it. */
export const UNWATCHED = "lanebook.unwatched";

const verb = ({ writes }: Touch): string => (writes ? "writes" : "reads");

export class BrokenPromise extends UndefinedBehavior {
  readonly notes: readonly Diagnostic[];

  constructor(loop: Activation, earlier: Touch, later: Touch) {
    const conflict = `iteration ${later.iteration} ${verb(later)} memory that iteration ${earlier.iteration} ${verb(earlier)}`;
    super(`${parallelLoops.has(loop.op.name) ? "data race" : "broken ivdep promise"}: ${conflict}`);
    this.notes = [
      note(earlier.op.location, `this '${earlier.op.name}' ${verb(earlier)} it in iteration ${earlier.iteration}`),
      note(loop.location, "this loop promises to carry no dependence between the two"),
    ];
  }
}

class PromiseMonitor {
  /** How many `lanebook.ivdep.begin` markers are open. */
  openMarkers = 0;
  private readonly pages = new Map<number, Page>();

  constructor(private readonly lockstep?: Lockstep) {}

  /** Gives the earlier access that this one conflicts with, if there is one. */
  record(touch: Touch, address: number, size: number): Touch | undefined {
    for (let byte = address; byte < address + size; byte++) {
      const { reads, writes } = getOrAdd(this.pages, Math.floor(byte / PAGE_SIZE), emptyPage);
      const at = byte % PAGE_SIZE;
      const [read, write] = [reads[at], writes[at]];
      if (write && this.conflicts(write, touch)) return write;
      if (read && touch.writes && this.conflicts(read, touch)) return read;
      const kept = touch.writes ? write : read;
      if (!kept || this.lockstep?.runsAhead(kept.path, touch.path)) (touch.writes ? writes : reads)[at] = touch;
    }
    return undefined;
  }

  private conflicts(earlier: Touch, later: Touch): boolean {
    return earlier.iteration !== later.iteration && !this.lockstep?.runsAhead(earlier.path, later.path);
  }
}

/** Gives what makes a monitor for each run of the loop, or of the latch of one, if it has a promise to watch. */
export function monitorMaker(loop: Operation): (() => PromiseMonitor) | undefined {
  if (!makesPromise(loop)) return undefined;
  if (!loop.attributes.has(LOCKSTEP)) return () => new PromiseMonitor();
  // Passes copy bodies, which puts an allowed dependence out of order.
  const isAsWritten = sourceLoopId(loop) === undefined && loop.successors.length > 0;
  if (!isAsWritten) return undefined;
  const lockstep = new Lockstep(loop);
  return () => new PromiseMonitor(lockstep);
}

function isPrivateTo(loop: Operation, slot: Operation | undefined): boolean {
  return slot !== undefined && mayBePrivateSlot(slot) && enclosingFunction(slot) === enclosingFunction(loop);
}

/** A stack slot that is only loaded and stored. Unoptimized clang tags the loop's own counter, which is one. */
const isVariable = memoized((slot: Operation): boolean => {
  const isPlainUse = ({ op, index }: Use): boolean =>
    op.name === "llvm.load" || (op.name === "llvm.store" && index === 1) || op.name.startsWith("llvm.intr.lifetime");
  return slot.name === "llvm.alloca" && [...slot.result.uses].every(isPlainUse);
});

/** Whether the op, or a region around it within `loop`, is marked as a scope. */
function isMarked(op: Operation, loop: Operation): boolean {
  for (let at: Operation | undefined = op; at && at !== loop && !at.has("isolated"); at = at.parentOp) {
    if (at.attributes.has(IVDEP) && !at.has("loop") && at.successors.length === 0) return true;
    if (at.parent?.parent === loop.parent?.parent && loop.successors.length > 0) break;
  }
  return false;
}

/** A scope as the user spells it belongs to the innermost loop around it that makes a promise. */
export function checkPromises(
  stack: readonly Activation[],
  op: Operation,
  { allocation, offset }: Place,
  size: number,
  writes: boolean,
): void {
  const isInVariable = allocation.source !== undefined && isVariable(allocation.source);
  if (isInVariable || op.name.endsWith("atomic_rmw") || op.attributes.has(UNWATCHED)) return;
  const sites = [op];
  let innerLoop: Operation | undefined;
  for (const activation of stack.toReversed()) {
    const { op: loop, iteration, monitor } = activation;
    if (iteration === undefined) sites.push(loop);
    if (iteration === undefined || !monitor) continue;
    const isInScope =
      parallelLoops.has(loop.name) ||
      monitor.openMarkers > 0 ||
      loop.attributes.has(IVDEP) ||
      sites.some((site) => isScoped(site, loop)) ||
      (innerLoop ? isMarked(innerLoop, loop) : sites.some((site) => isMarked(site, loop)));
    innerLoop = loop;
    if (!isInScope || isPrivateTo(loop, allocation.source)) continue;
    const touch = { op, path: sites.toReversed(), iteration, writes };
    const earlier = monitor.record(touch, allocation.base + offset, size);
    if (earlier) throw new BrokenPromise(activation, earlier, touch);
  }
}
