/** Decides whether a counted loop may be vectorized and what that takes. It collects every blocker, not the first. */

import type { LoopAccess } from "../../analysis/accesses.js";
import type { Blocker } from "../../analysis/blocker.js";
import { type Dependence, findDependences } from "../../analysis/dependences.js";
import { nameOf } from "../../analysis/naming.js";
import type { Atom } from "../../analysis/polynomial.js";
import { evolutionOf, type ScalarEvolution } from "../../analysis/scalar-evolution.js";
import { forParts } from "../../dialects/accessors.js";
import type { Operation } from "../../ir/operation.js";
import { laneWidth } from "../../ir/types.js";
import { allSteps, flatten, type Step } from "./body.js";
import { type Carried, classifyCarried, isRepeatedStore, partialChains } from "./carried.js";
import { keptInOrder, stepsLaneByLane } from "./collisions.js";
import { dependenceBlocker } from "./dependence-blockers.js";
import { type AheadOfExit, analyzeSearch, type Exit, type ReadableSizes, type Search } from "./exits.js";
import { gatherAccesses, speculatableLoads } from "./memory.js";
import { blockerOf, isHint, isLaneType } from "./operations.js";
import { type ScheduleQuery, schedule } from "./schedule.js";

export interface LegalityOptions {
  readonly mayReorderFloats: boolean;
  /** Whether chains that fit no pattern, and accesses that may collide, may run lane by lane. */
  readonly allowsSerial?: boolean;
  /** Leaves out the guesses that only make accesses cheaper: strides of 1, and narrow indices that do not wrap. */
  readonly avoidsGuesses?: boolean;
  readonly aliasChecks?: "difference" | "overlap";
  /** For a loop that stands for the iterations of an `scf.while` that go on. */
  readonly search?: Search;
}

export interface Legality extends ScheduleQuery {
  readonly loop: Operation;
  readonly evolution: ScalarEvolution;
  readonly accessOf: ReadonlyMap<Operation, LoopAccess>;
  readonly unitStrides: readonly Atom[];
  readonly speculatable: ReadonlySet<Operation>;
  /** The scalar loop must run the last iteration, because it makes a value or a store that the vector loop leaves out. */
  readonly needsScalarTail: boolean;
  /** The vector loop stops in front of a vector in which one of these holds. */
  readonly exits: readonly Exit[];
  /** Present for a search. */
  readonly readable?: ReadableSizes;
  /** Present for a search in which the rest must wait until no lane leaves. */
  readonly aheadOfExit?: AheadOfExit;
  readonly blockers: readonly Blocker[];
}

/** Pairs of accesses, and chains, take quadratic time. */
const MAX_STEPS = 4000;
const MAX_ACCESSES = 400;
const MAX_CARRIED = 200;

function recurrenceBlocker(carried: Carried, loop: Operation): Blocker {
  const chain = "chain" in carried ? carried.chain : undefined;
  const message = `${chain ? nameOf(chain.argument) : "a carried value"} depends on itself, through memory or another carried value`;
  const ties = chain && { obscures: [chain.argument], restsOn: [chain.next] };
  return { code: "recurrence", message, location: (chain?.next.op ?? loop).location, ties };
}

interface Ordering extends ScheduleQuery {
  readonly blockers: readonly Blocker[];
}

/** Blames each cycle on one dependence or carried value, and sets that aside to find the next cycle. */
function findCycles(query: ScheduleQuery, loop: Operation): Ordering {
  const blamed = new Set<Dependence | Carried>(query.dependences.filter((pair) => pair.status === "blocking"));
  for (;;) {
    const dependences = query.dependences.filter((pair) => !blamed.has(pair));
    const carried = query.carried.filter((value) => !blamed.has(value));
    const outcome = schedule({ ...query, carried, dependences }, 2);
    if ("order" in outcome) break;
    const causes = outcome.cycle.flatMap((wait) => wait.cause ?? []);
    blamed.add(causes.find((cause) => "status" in cause) ?? causes[0]);
  }
  const blockers = Array.from(blamed, (cause) =>
    "status" in cause ? dependenceBlocker(cause, loop) : recurrenceBlocker(cause, loop),
  );
  const dependences = query.dependences.map(
    (pair): Dependence => (blamed.has(pair) ? { ...pair, status: "blocking" } : pair),
  );
  return { ...query, dependences, blockers };
}

/** Lifts the blocking pairs, if they can run lane by lane. */
function withCollisionsInOrder(ordering: Ordering, loop: Operation): Ordering {
  const colliding = ordering.dependences.filter(({ status }) => status === "blocking");
  const laneByLane = colliding.length > 0 ? stepsLaneByLane(ordering, colliding, loop) : undefined;
  if (!laneByLane) return ordering;
  const serial = { ...ordering, laneByLane, dependences: keptInOrder(ordering.dependences, laneByLane) };
  return "order" in schedule(serial, 2) ? { ...serial, blockers: [] } : ordering;
}

/**
 * Stores to one address that the vector loop must leave out, since they store a partial result or overwrite each
 * other. The last iteration, in scalar code, makes them. Anything else that may touch the address blocks that.
 */
function deferStores(
  query: ScheduleQuery,
  accessOf: ReadonlyMap<Operation, LoopAccess>,
): { deferred: Set<Operation>; dependences: Dependence[] } {
  const repeated = new Set(query.steps.filter((step) => isRepeatedStore(step, accessOf)).map((step) => step.op));
  const isInternal = ({ first, second }: Dependence): boolean => repeated.has(first.op) && repeated.has(second.op);
  const observers = query.carried.flatMap(partialChains).flatMap((chain) => chain.observers);
  const storesPartialResult = observers.some(({ op }) => repeated.has(op));
  const collide = query.dependences.some((pair) => pair.status === "blocking" && isInternal(pair));
  if (!storesPartialResult && !collide) return { deferred: new Set(), dependences: [...query.dependences] };

  const dependences = query.dependences.map((pair): Dependence => {
    const { first, second, forward, backward } = pair;
    const reason = "only the last iteration's stores count";
    if (isInternal(pair)) return { first, second, status: "safe", reason, forward: Infinity, backward: Infinity };
    const meetsDeferred = (repeated.has(first.op) || repeated.has(second.op)) && Math.min(forward, backward) < Infinity;
    return meetsDeferred
      ? { ...pair, status: "blocking", reason: "one of them stores to the same address in every iteration" }
      : pair;
  });
  return { deferred: repeated, dependences };
}

/** Whether a value that is only used after the loop is a partial result that no reduction delivers. */
function keepsPartialResult(carried: readonly Carried[]): boolean {
  const partial = carried.flatMap(partialChains);
  return carried.some((value) => {
    if (value.kind !== "recurrence") return false;
    const { next } = value.chain;
    return partial.some((chain) => chain.next !== next && (chain.argument === next || chain.links.includes(next)));
  });
}

function shapeBlockers(loop: Operation, steps: readonly Step[], accessCount: number): Blocker[] {
  const { location } = loop;
  const { inductionVariable, iterArgs } = forParts(loop);
  if (steps.length > MAX_STEPS || accessCount > MAX_ACCESSES || iterArgs.length > MAX_CARRIED) {
    const message = `the loop is over the limit of ${MAX_STEPS} ops, ${MAX_ACCESSES} accesses or ${MAX_CARRIED} carried values`;
    return [{ code: "too-large", message, location }];
  }
  const odd = iterArgs.filter((argument) => !isLaneType(argument.type));
  const messages = odd.map(
    (argument) => `${nameOf(argument)} is a ${argument.type.kind}, which cannot be one lane of a vector`,
  );
  if (laneWidth(inductionVariable.type) > 64) messages.push("the loop counter is wider than 64 bits");
  return messages.map((message) => ({ code: "unsupported-type", message, location }));
}

function exitsAtNaN(carried: Carried): Exit[] {
  const value = carried.kind === "selection" ? carried.selection.key?.mayBeTakenAsNaN : undefined;
  return value ? [{ value, leavesWhen: "NaN" }] : [];
}

export function analyzeLegality(loop: Operation, options: LegalityOptions): Legality {
  const { aliasChecks, search } = options;
  const evolution = evolutionOf(loop);
  const steps = flatten(loop).filter((step) => !isHint(step.op));
  const everyStep = allSteps(steps);
  const { accesses, unitStrides } = gatherAccesses(everyStep, loop, evolution, options.avoidsGuesses);
  const accessOf = new Map(accesses.map((access) => [access.op, access]));
  const basics = { loop, evolution, steps, accessOf, unitStrides, exits: search?.exits ?? [] };
  const unfit = shapeBlockers(loop, everyStep, accesses.length);
  if (unfit.some((blocker) => blocker.code === "too-large"))
    return {
      ...basics,
      carried: [],
      dependences: [],
      speculatable: new Set(),
      needsScalarTail: false,
      blockers: unfit,
    };

  const { carried, blockers: unrecognized } = classifyCarried({ ...options, loop, steps, accessOf, evolution });
  const atCursors = carried.flatMap((value) => (value.kind === "cursor" ? value.cursor.accesses : []));
  const bounded = accesses.map((access) => atCursors.find(({ op }) => op === access.op) ?? access);
  const found = findDependences(bounded, { loop, evolution, aliasChecks });
  const { deferred, dependences } = deferStores({ steps, carried, dependences: found }, accessOf);
  const kept = steps.filter((step) => !deferred.has(step.op));
  const cyclic = findCycles({ steps: kept, carried, dependences }, loop);
  const ordering = options.allowsSerial && deferred.size === 0 ? withCollisionsInOrder(cyclic, loop) : cyclic;
  const needsScalarTail = deferred.size > 0 || keepsPartialResult(carried);
  const exits = [...basics.exits, ...carried.flatMap(exitsAtNaN)];
  const searching = search && analyzeSearch({ ...ordering, ...basics, exits, needsScalarTail }, search);
  const runsAhead = (op: Operation): boolean => searching?.aheadOfExit?.has(op) ?? search !== undefined;
  const unsupported = everyStep.flatMap((step) => blockerOf(step, loop) ?? []);
  const isNew = ({ location }: Blocker): boolean => !unsupported.some((other) => other.location === location);
  return {
    ...basics,
    ...ordering,
    dependences: (searching ?? ordering).dependences,
    speculatable: new Set([
      ...[...accessOf.keys()].filter(runsAhead),
      ...speculatableLoads(steps, accessOf, loop, evolution),
    ]),
    needsScalarTail,
    exits,
    readable: searching?.readable,
    aheadOfExit: searching?.aheadOfExit,
    blockers: [
      ...unfit,
      ...unsupported,
      ...unrecognized,
      ...ordering.blockers,
      ...(searching?.blockers.filter(isNew) ?? []),
    ],
  };
}
