/**
 * For each pair of accesses in a loop, one of them a store: in which iterations they can touch the same byte.
 *
 * A pair is proved, promised, left to a runtime check, or blocking, and those are tried in that order. A promise
 * drops a dependence only if both ends are scoped, and never the order within one iteration.
 */

import { scopesAreApartAcrossIterations, typesAreApart } from "../dialects/llvm/alias-tags.js";
import { isScoped, UNBOUNDED_TRIPS } from "../dialects/loop-attributes.js";
import type { Operation } from "../ir/operation.js";
import { enclosing } from "../ir/symbols.js";
import { constantStride, extentOf, type LinearOffset, type LoopAccess, subscriptBounds } from "./accesses.js";
import { typesNeverMeet } from "./alias.js";
import { mayMeet } from "./directions.js";
import { constantTripCount } from "./inductions.js";
import { gcd } from "./iteration-space.js";
import { parentLoop } from "./loops.js";
import { areDistinctObjects, isSameObject, underlyingObject } from "./objects.js";
import { Polynomial } from "./polynomial.js";
import type { ScalarEvolution } from "./scalar-evolution.js";

export interface Finding {
  readonly status: "safe" | "promised" | "checked" | "blocking";
  readonly reason: string;
  /** The fewest iterations after `first` at which `second` may meet it; 0 is the same iteration. Infinity for never. */
  readonly forward: number;
  /** The fewest iterations, at least 1, after `second` at which `first` may meet it. Infinity for never. */
  readonly backward: number;
  /** In iterations, where it is known exactly. */
  readonly distance?: number;
  /**
   * `difference` shows that no vector holds a dependence in the direction that is given as never; `overlap`, that the
   * two never meet; `stride`, that each iteration has bytes of its own.
   */
  readonly check?: "difference" | "overlap" | "stride";
}

export interface Dependence extends Finding {
  /** In program order. A store is also paired with itself. */
  readonly first: LoopAccess;
  readonly second: LoopAccess;
}

export interface DependenceQuery {
  readonly loop: Operation;
  readonly evolution: ScalarEvolution;
  readonly aliasChecks?: "difference" | "overlap";
}

type LinearAccess = LoopAccess & { readonly linear: LinearOffset };

const NEVER = Number.POSITIVE_INFINITY;
/** Ranges that already overlap in a loop this short are not worth a runtime check. */
const SHORT_LOOP = 15;

const apart = (reason: string): Finding => ({ status: "safe", reason, forward: NEVER, backward: NEVER });
const inOrder = (reason: string): Finding => ({ status: "safe", reason, forward: 0, backward: NEVER });
const blocking = (reason: string): Finding => ({ status: "blocking", reason, forward: 0, backward: 1 });
const isLinear = (access: LoopAccess): access is LinearAccess => access.linear !== undefined;
const isAtLeast = (a: Polynomial, b: Polynomial): boolean => (a.minus(b).constant ?? -1n) >= 0n;

/** The outermost loop within `loop` that holds the access. */
function innerLoopOf({ op }: LoopAccess, loop: Operation): Operation | undefined {
  return enclosing(op, (candidate) => candidate.has("loop") && parentLoop(candidate) === loop);
}

/** Whether the two take turns within one iteration, so that neither comes first. */
function alternate(a: LoopAccess, b: LoopAccess, loop: Operation): boolean {
  const inner = innerLoopOf(a, loop);
  return inner !== undefined && inner === innerLoopOf(b, loop);
}

export function separateObjects(a: LoopAccess, b: LoopAccess, loop: Operation): Finding | undefined {
  if (a === b) return undefined;
  if (areDistinctObjects(a.pointer, b.pointer)) return apart("they point into different objects");
  if (typesNeverMeet(a.op, b.op) || scopesAreApartAcrossIterations(a.op, b.op, loop))
    return apart("their types or alias scopes keep them apart");
  const [x, y] = [subscriptBounds(a), subscriptBounds(b)];
  const isBounded =
    isSameObject(x.base, y.base) && !loop.defines(x.base) && (x.base !== a.pointer || y.base !== b.pointer);
  if (isBounded && (x.high <= y.low || y.high <= x.low))
    return apart("their index bounds keep them in different members");
  return undefined;
}

type Last = (loop: Operation) => Polynomial;

function separateRanges(a: LoopAccess, b: LoopAccess, loop: Operation, last: Last): boolean | undefined {
  const [x, y] = [extentOf(a, loop, last), extentOf(b, loop, last)];
  if (!x || !y) return undefined;
  if (isAtLeast(y.low, x.high) || isAtLeast(x.low, y.high)) return true;
  const isDecided = y.low.minus(x.high).constant !== undefined && x.low.minus(y.high).constant !== undefined;
  return isDecided ? false : undefined;
}

/** Whether the ranges overlap in all but the shortest runs, whatever the trip count is, as for `a[i]` and `a[n - 1 - i]`. */
export function rangesOverlap(a: LoopAccess, b: LoopAccess, { loop, evolution }: DependenceQuery): boolean {
  if (!isSameObject(a.base, b.base)) return false;
  if (separateRanges(a, b, loop, () => Polynomial.of(SHORT_LOOP)) === false) return true;
  const last = evolution.lastIteration(loop);
  const [unknown] = last.symbolicPart.terms;
  const [x, y] = [a, b].map((access) => extentOf(access, loop, (counted) => evolution.lastIteration(counted)));
  if (!x || !y || !unknown) return false;
  const staysPositive = (reach: Polynomial): boolean => {
    const growth = (reach.symbolicPart.terms.at(0)?.coefficient ?? 0n) / unknown.coefficient;
    const rest = reach.minus(last.scaled(growth)).constant;
    return rest !== undefined && growth >= 0n && growth * BigInt(SHORT_LOOP) + rest > 0n;
  };
  return staysPositive(x.high.minus(y.low)) && staysPositive(y.high.minus(x.low));
}

/** Whether the two always fall on different bytes of a repeating pattern, as the fields of an array of structs do. */
function interleaveWithoutMeeting(a: LinearAccess, b: LinearAccess): boolean {
  const gap = b.linear.start.minus(a.linear.start);
  const strides = [a, b].flatMap(({ linear }) => [linear.stride, ...linear.inner.map((inner) => inner.stride)]);
  const coefficients = [gap.symbolicPart, ...strides].flatMap((part) => part.terms.map((term) => term.coefficient));
  const period = coefficients.reduce(gcd, 0n);
  if (period === 0n) return false;
  const phase = ((gap.constantTerm % period) + period) % period;
  return phase >= a.size && phase + BigInt(b.size) <= period;
}

/** Both move by `stride`, and `b` starts `gap` bytes after `a`. */
function atConstantDistance(a: LoopAccess, b: LoopAccess, gap: number, stride: number, trips: number): Finding {
  // `a` meets what `b` touched `lag` iterations earlier when gap - a.size < stride * lag < gap + b.size.
  const bounds = [(gap - a.size) / stride, (gap + b.size) / stride];
  const nearest = Math.max(Math.floor(Math.min(...bounds)) + 1, 1 - trips);
  const farthest = Math.min(Math.ceil(Math.max(...bounds)) - 1, trips - 1);
  if (nearest > farthest) return apart("they never touch the same bytes");

  const forward = nearest <= 0 ? Math.max(0, -farthest) : NEVER;
  const backward = farthest >= 1 ? Math.max(1, nearest) : NEVER;
  const safe = { status: "safe", forward, backward } as const;
  if (backward !== NEVER)
    return { ...safe, reason: `a backward dependence at distance ${backward}`, distance: backward };
  const reason =
    nearest === 0 ? "they meet only within one iteration" : "a forward dependence, which vector code keeps";
  return { ...safe, reason, distance: forward };
}

/** Whether `a`, from the next iteration on, is always past everything that `b` has touched. */
function staysAhead(a: LinearAccess, b: LinearAccess): boolean {
  const [strideA, strideB] = [constantStride(a), constantStride(b)];
  if (strideA === undefined || strideB === undefined || strideB <= 0 || strideA < strideB) return false;
  return isAtLeast(a.linear.start.plus(a.linear.stride), b.linear.start.plus(b.size));
}

function withinOneObject(a: LinearAccess, b: LinearAccess, query: DependenceQuery): Finding | undefined {
  const { loop, evolution } = query;
  const ahead = inOrder("the first stays ahead of the second");
  if (a.mayLag || b.mayLag) return !a.mayLag && a.linear.inner.length === 0 && staysAhead(a, b) ? ahead : undefined;
  if (a !== b && separateRanges(a, b, loop, (counted) => evolution.lastIteration(counted)))
    return apart("their ranges do not overlap");
  if (interleaveWithoutMeeting(a, b)) return apart("they never touch the same bytes");
  if (a.linear.inner.length > 0 || b.linear.inner.length > 0) {
    if (mayMeet(a, b, [">"], evolution)) return undefined;
    if (!mayMeet(a, b, ["<"], evolution)) return inOrder("each iteration has its own row or column");
    return alternate(a, b, loop) ? undefined : inOrder("a forward dependence, which vector code keeps");
  }

  const stride = constantStride(a);
  const gap = b.linear.start.minus(a.linear.start).constant;
  if (stride && stride === constantStride(b) && gap !== undefined && Number.isSafeInteger(Number(gap))) {
    const finding = atConstantDistance(a, b, Number(gap), stride, Number(constantTripCount(loop) ?? NEVER));
    if (!alternate(a, b, loop)) return finding;
    const mirrored = atConstantDistance(b, a, -Number(gap), stride, Number(constantTripCount(loop) ?? NEVER));
    return { ...finding, forward: 0, backward: Math.min(finding.backward, mirrored.backward) };
  }
  return !alternate(a, b, loop) && staysAhead(a, b) ? ahead : undefined;
}

function byRuntimeCheck(a: LoopAccess, b: LoopAccess, query: DependenceQuery): Finding {
  const { loop, aliasChecks } = query;
  if (!isLinear(a) || !isLinear(b))
    return blocking("an address is not a linear function of the iteration, so no check can bound it");
  if ([...a.linear.inner, ...b.linear.inner].some((inner) => constantTripCount(inner.loop) === UNBOUNDED_TRIPS))
    return blocking("how far the inner loop goes is not known in front of the nest, so no check can bound it");
  const mayLag = a.mayLag || b.mayLag;
  if (isSameObject(a.base, b.base)) {
    if (mayLag) return blocking("one of them follows a cursor, which may reach the other");
    if (a.offset.key === b.offset.key) {
      const movesAlone = constantStride(a) === undefined && a.linear.inner.length === 0;
      if (!movesAlone) return blocking("different iterations may use the same address");
      return { ...inOrder("their stride is checked at run time"), status: "checked", check: "stride" };
    }
    const movesTogether =
      a.linear.inner.length > 0 && a.offset.minus(b.offset).atoms.every((atom) => atom.kind === "value");
    if (movesTogether) return blocking("they walk through the same matrix, and may meet in different iterations");
  }
  const stride = constantStride(a);
  const isFlat = a.linear.inner.length + b.linear.inner.length === 0 && !alternate(a, b, loop);
  if (aliasChecks !== "overlap" && !mayLag && isFlat && stride && stride === constantStride(b)) {
    const reason = "their distance is checked at run time, and may be 0";
    return { status: "checked", reason, forward: 0, backward: NEVER, check: "difference" };
  }
  if (constantTripCount(loop) === UNBOUNDED_TRIPS)
    return blocking("how far the loop goes is not known in front of it, so no check can bound it");
  if (rangesOverlap(a, b, query)) {
    const changes = a.linear.stride.key !== b.linear.stride.key;
    return blocking(
      `their ranges overlap${changes ? ", at a distance that changes from one iteration to the next" : ""}`,
    );
  }
  return { ...apart("their ranges are checked for overlap at run time"), status: "checked", check: "overlap" };
}

/** A front end gives all iterations one stack slot for a temporary that the source makes private to each. */
function shareTemporary(a: LoopAccess, b: LoopAccess): boolean {
  const slot = underlyingObject(a.pointer);
  const isRewritten = [a, b].some((access) => access.writes && constantStride(access) === 0);
  return isRewritten && slot.op?.name === "llvm.alloca" && slot === underlyingObject(b.pointer);
}

/**
 * Accesses of different types meet only where a store gives allocated memory a new type, as `alias.ts` explains. The
 * load then comes first, so there is nothing to check if vector code keeps it first.
 */
function byTypes(a: LoopAccess, b: LoopAccess, query: DependenceQuery): Finding | undefined {
  if ((a.writes && b.writes) || !typesAreApart(a.op, b.op) || alternate(a, b, query.loop)) return undefined;
  const reason = "their types differ, so the load need only stay ahead of the store";
  if (!a.writes) return inOrder(reason);
  const canBeChecked = byRuntimeCheck(a, b, query).status === "checked";
  return canBeChecked ? undefined : { status: "safe", reason, forward: NEVER, backward: 1 };
}

function examine(a: LoopAccess, b: LoopAccess, query: DependenceQuery): Finding {
  const { loop } = query;
  const isComparable = isLinear(a) && isLinear(b) && isSameObject(a.base, b.base);
  const proved = separateObjects(a, b, loop) ?? (isComparable ? withinOneObject(a, b, query) : undefined);
  if (proved?.backward === NEVER) return proved;
  if (isScoped(a.op, loop) && isScoped(b.op, loop) && !shareTemporary(a, b)) {
    return { ...inOrder("a parallel loop or an ivdep scope of this loop covers both"), status: "promised" };
  }
  const typed = proved && a.writes ? undefined : byTypes(a, b, query);
  if (typed) return typed;
  if (proved) return proved;
  if (a === b && !alternate(a, b, loop))
    return { status: "safe", reason: "its lanes are stored in order", forward: 0, backward: 1 };
  return byRuntimeCheck(a, b, query);
}

/** `accesses` are in program order. */
export function findDependences(accesses: readonly LoopAccess[], query: DependenceQuery): Dependence[] {
  return accesses.flatMap((first, position) =>
    accesses
      .slice(position)
      .filter((second) => first.writes || second.writes)
      .map((second) => ({ first, second, ...examine(first, second, query) })),
  );
}

/** Whether a load reads what an earlier iteration stored, at a known distance. */
export function isCarriedFlow({ first, second, distance = 0, backward }: Dependence): boolean {
  return distance > 0 && first.writes !== second.writes && second.writes === (backward === distance);
}

export interface ReachingStore {
  readonly store: LoopAccess;
  /** In iterations, at least 1. */
  readonly distance: number;
}

/** The store whose value the load reads in every iteration but the first `distance`, if there is one. */
export function reachingStore(
  load: LoopAccess,
  dependences: readonly Dependence[],
  loop: Operation,
): ReachingStore | undefined {
  const writers = dependences.flatMap(({ first, second, forward, backward, status, check }) => {
    if (first !== load && second !== load) return [];
    // A promise, or a check of the distance, rules out only what would happen within one vector.
    const isProved = status === "safe" || check === "overlap";
    return { store: first === load ? second : first, distance: isProved ? (first === load ? backward : forward) : 0 };
  });
  const [nearest, next] = writers.filter(({ distance }) => distance < NEVER).sort((a, b) => a.distance - b.distance);
  if (!nearest || nearest.distance === 0 || nearest.distance === next?.distance) return undefined;
  const { store, distance } = nearest;
  const stride = constantStride(load) ?? 0;
  const isAlike = load.type === store.type && isSameObject(load.base, store.base) && Math.abs(stride) >= load.size;
  const alwaysRun = [load, store].every(({ op, mayLag }) => op.parent === loop.body && !mayLag);
  return isAlike && alwaysRun && store.offset.minus(load.offset).constant === BigInt(stride * distance)
    ? nearest
    : undefined;
}
