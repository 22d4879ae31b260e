/**
 * Loops that may stop early. The vector loop only skips ahead: it stops in front of the first vector in which a lane
 * would leave, and the scalar loop goes on from there.
 *
 *   for i { if (s[i] == 0) break; d[i] = s[i] }   =>   while (no lane of s[i : i + 8] is 0) { d[i : i + 8] = ...; i += 8 }
 *
 * What runs ahead of that test may have no effects, and it reads lanes that the scalar loop might never reach, which is
 * right only as far as memory is known to be readable. Behind the test all lanes go on, as in any other loop.
 */

import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import type { Blocker } from "../../analysis/blocker.js";
import type { Dependence } from "../../analysis/dependences.js";
import { isReachedInBounds, readableSizes } from "../../analysis/dereferenceable.js";
import { describeAccess, describeOp, nameOf } from "../../analysis/naming.js";
import type { Polynomial } from "../../analysis/polynomial.js";
import type { Operation, Value } from "../../ir/operation.js";
import { isBranch, type Step } from "./body.js";
import { type Carried, type CarriedQuery, partialChains } from "./carried.js";
import { isSafeForAllLanes, needsSafeDivisor } from "./operations.js";
import { neededFor } from "./schedule.js";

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
  readonly dependences: readonly Dependence[];
  /** Those of the search, and those at a NaN. */
  readonly exits: readonly Exit[];
  readonly needsScalarTail: boolean;
}

/** The ops and carried arguments that run ahead of the test for an exit. */
export type AheadOfExit = ReadonlySet<Operation | Value>;

export interface Searching {
  readonly readable: ReadableSizes;
  /** Absent where the whole body can. */
  readonly aheadOfExit?: AheadOfExit;
  readonly dependences: readonly Dependence[];
  readonly blockers: readonly Blocker[];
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

/** Whether, within one vector, a load ahead of the exit must wait for a store behind it. */
export function waitsAcrossExit(
  { first, second, forward, backward }: Dependence,
  ahead: AheadOfExit,
  vf: number,
): boolean {
  return ahead.has(first.op) ? backward < vf : ahead.has(second.op) && forward < vf;
}

/** A check of the distance can as well show that a load may overtake the store in front of it. */
function withLoadFirst(pair: Dependence, ahead: AheadOfExit): Dependence {
  const overtakes = pair.check === "difference" && ahead.has(pair.second.op);
  return overtakes
    ? { ...pair, reason: "their distance is checked at run time", forward: Infinity, backward: 1 }
    : pair;
}

function pairBlocker(pair: Dependence, ahead: AheadOfExit): Blocker | undefined {
  const { first, second, status, check } = pair;
  const [store, other] = first.writes ? [first, second] : [second, first];
  const common = {
    code: "early-exit",
    location: store.op.location,
    ties: EXIT_TIES,
    worthTrying: ["restrict"],
  } as const;
  if (status !== "blocking" && waitsAcrossExit(pair, ahead, 2))
    return {
      ...common,
      message: `the exit depends on the ${describeAccess(other)}, which may follow the ${describeAccess(store)}`,
    };
  // Iterations that never run promise nothing, so their addresses could wrap around.
  const isUnbounded = check === "overlap" && [first, second].some((access) => constantStride(access) === undefined);
  if (!isUnbounded) return undefined;
  return {
    ...common,
    message: `the ${describeAccess(store)} and the ${describeAccess(other)} may meet, at a stride that no check can bound`,
  };
}

function chainBlockers({ loop, carried, needsScalarTail }: Basis, { exits }: Search): Blocker[] {
  const chains = carried.flatMap(partialChains);
  return chains
    .filter(({ reach }) => needsScalarTail || exits.some(({ value }) => reach.has(value)))
    .map(({ argument }) => {
      const message = `${nameOf(argument)} is needed in full at the exit, and lanes hold only parts of it`;
      return { code: "early-exit", message, location: loop.location, ties: EXIT_TIES };
    });
}

/** With these steps in all lanes, also in those after an exit. */
function runningAhead(steps: readonly Step[], basis: Basis, search: Search): Pick<Searching, "readable" | "blockers"> {
  const { loop, accessOf, evolution } = basis;
  const loads = steps.flatMap(({ op }) => accessOf.get(op) ?? []).filter(({ linear, writes }) => linear && !writes);
  const sizesFor = (load: LoopAccess): Polynomial[] => [
    ...readableSizes(load.base, loop, evolution).filter((size) => leavesRoomForVector(size, load)),
    ...sizeBelowStart(load, basis, search),
  ];
  const readable = new Map(loads.map((load) => [load, sizesFor(load)]));
  const blockers = steps.flatMap((step): Blocker[] => {
    const found = stepBlocker(step, basis, readable, search);
    return found ? [{ code: "early-exit", location: step.op.location, ties: EXIT_TIES, ...found }] : [];
  });
  return { readable, blockers };
}

export function analyzeSearch(basis: Basis, search: Search): Searching {
  const ofChains = chainBlockers(basis, search);
  const whole = runningAhead(basis.steps, basis, search);
  // Scalar code may leave at once, before it has made a store that the vector loop left to it.
  if (whole.blockers.length === 0 || basis.needsScalarTail)
    return { ...whole, dependences: basis.dependences, blockers: [...whole.blockers, ...ofChains] };

  const aheadOfExit = neededFor(
    basis,
    basis.exits.map(({ value }) => value),
  );
  const early = basis.steps.filter(({ op, inner }) => inner || aheadOfExit.has(op));
  const { readable, blockers } = runningAhead(early, basis, search);
  const dependences = basis.dependences.map((pair) => withLoadFirst(pair, aheadOfExit));
  const ofPairs = dependences.flatMap((pair) => pairBlocker(pair, aheadOfExit) ?? []);
  return { readable, aheadOfExit, dependences, blockers: [...blockers, ...ofPairs, ...ofChains] };
}
