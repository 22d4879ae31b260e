/**
 * Loops that may stop early. The vector loop only skips ahead: it stops in front of the first vector in which a lane
 * would leave, and the scalar loop goes on from there. So it may have no effects, and it reads lanes that the scalar
 * loop might never reach, which is right only as far as memory is known to be readable.
 */

import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import type { Blocker } from "../../analysis/blocker.js";
import { isReachedInBounds, readableSizes } from "../../analysis/dereferenceable.js";
import { describeAccess, describeOp, nameOf } from "../../analysis/naming.js";
import type { Polynomial } from "../../analysis/polynomial.js";
import type { Value } from "../../ir/operation.js";
import { isBranch, type Step } from "./body.js";
import { type Carried, type CarriedQuery, partialChains } from "./carried.js";
import { isSafeForAllLanes, needsSafeDivisor } from "./operations.js";

export interface Exit {
  readonly value: Value;
  readonly leavesWhen: boolean | "NaN";
}

export interface Search {
  readonly exits: readonly Exit[];
  /** Whether the running program can ask how much memory there is, as it can on wasm. */
  readonly knowsMemorySize?: boolean;
}

/** For each load of a search, sizes past its base that are readable. */
export type ReadableSizes = ReadonlyMap<LoopAccess, readonly Polynomial[]>;

interface Basis extends Pick<CarriedQuery, "loop" | "steps" | "accessOf" | "evolution"> {
  readonly carried: readonly Carried[];
  readonly needsScalarTail: boolean;
}

/** All that an early exit stands in the way of has this one cause. */
export const EXIT_TIES = { subject: "exit" };

function stepBlocker(
  { op, inner }: Step,
  { accessOf }: Basis,
  readable: ReadableSizes,
  search: Search,
): Omit<Blocker, "code" | "location"> | undefined {
  const access = accessOf.get(op);
  if (access?.writes) return { message: `the ${describeAccess(access)} must not happen in the lanes after an exit` };
  if (access) {
    const isKnown = search.knowsMemorySize || (readable.get(access)?.length ?? 0) > 0;
    if (constantStride(access) !== undefined && isKnown) return undefined;
    const message = `the ${describeAccess(access)} could fault in the lanes after an exit`;
    return { message, worthTrying: access.linear ? ["array-size"] : [] };
  }
  const isSafe = isBranch(op) || (!inner && isSafeForAllLanes(op) && !needsSafeDivisor(op));
  return isSafe ? undefined : { message: `${describeOp(op)} must not run in the lanes after an exit` };
}

/** A load that runs backwards, in front of every exit, shows by its first address that all from the base on is one object. */
function sizeBelowStart(load: LoopAccess, { loop }: Basis, { exits }: Search): Polynomial[] {
  const { op, linear, pointer, base, size } = load;
  const followsLoad = ({ value }: Exit): boolean =>
    value.op?.parent === loop.body && (value.op === op || op.isBefore(value.op));
  const runsAtOnce = op.parent === loop.body && exits.every(followsLoad);
  const isBackwards = linear && (constantStride(load) ?? 0) < 0;
  return runsAtOnce && isBackwards && isReachedInBounds(pointer, base) ? [linear.start.plus(size)] : [];
}

/** False where what is known to be readable ends before the search has gone two steps. */
function leavesRoomForVector(size: Polynomial, load: LoopAccess): boolean {
  const room = load.linear && size.minus(load.linear.start).constant;
  return room === undefined || room >= Math.max(0, constantStride(load) ?? 0) + load.size;
}

export function analyzeSearch(basis: Basis, search: Search): { readable: ReadableSizes; blockers: Blocker[] } {
  const { loop, steps, accessOf, evolution, carried } = basis;
  const loads = [...accessOf.values()].filter((access) => access.linear);
  const sizesFor = (load: LoopAccess): Polynomial[] => [
    ...readableSizes(load.base, loop, evolution).filter((size) => leavesRoomForVector(size, load)),
    ...sizeBelowStart(load, basis, search),
  ];
  const readable = new Map(loads.map((load) => [load, sizesFor(load)]));
  const blockers = steps.flatMap((step): Blocker[] => {
    const found = stepBlocker(step, basis, readable, search);
    return found ? [{ code: "early-exit", location: step.op.location, ties: EXIT_TIES, ...found }] : [];
  });
  for (const { argument, reach } of carried.flatMap(partialChains)) {
    if (!basis.needsScalarTail && !search.exits.some(({ value }) => reach.has(value))) continue;
    const message = `${nameOf(argument)} is needed in full at the exit, and lanes hold only parts of it`;
    blockers.push({ code: "early-exit", message, location: loop.location, ties: EXIT_TIES });
  }
  return { readable, blockers };
}
