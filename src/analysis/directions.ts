/**
 * In which iterations of a nest two accesses can touch the same byte.
 *
 * A direction vector has an entry for each loop around both, outermost first. `<` says that the first access is in an
 * earlier iteration of that loop than the second.
 *
 *   for i { for j { a[i][j] = ...; ... = a[i - 1][j + 1] } }      the store meets the load only in (<, >)
 *
 * Each entry is tried in turn, and only the vectors that `IterationSpace` cannot rule out are refined further.
 */
import type { Operation } from "../ir/operation.js";
import type { LoopAccess } from "./accesses.js";
import { type Dimension, IterationSpace } from "./iteration-space.js";
import { parentLoop } from "./loops.js";
import { isSameObject } from "./objects.js";
import { type Atom, counterOf, Polynomial } from "./polynomial.js";
import type { ScalarEvolution } from "./scalar-evolution.js";

export type Direction = "<" | "=" | ">";

const DIRECTIONS: readonly Direction[] = ["<", "=", ">"];
const ZERO = Polynomial.of(0);

/** From `outermost` inwards. */
export function loopsAround(op: Operation, outermost: Operation | undefined): Operation[] {
  const loop = op === outermost ? undefined : parentLoop(op);
  return loop ? [...loopsAround(loop, outermost), loop] : [];
}

/** For two loops side by side: the first access is more than `by` iterations further in its loop than the second is in its own. */
export interface Lead {
  readonly first: Operation;
  readonly second: Operation;
  readonly by: number;
}

/** Whether the two may meet in iterations whose directions start with these. */
export function mayMeet(
  first: LoopAccess,
  second: LoopAccess,
  directions: readonly Direction[],
  evolution: ScalarEvolution,
  premises: readonly Polynomial[] = [],
  lead?: Lead,
): boolean {
  const isComparable =
    [first, second].every(({ linear, mayLag }) => linear && !mayLag) && isSameObject(first.base, second.base);
  if (!isComparable) return true;
  const [ours, theirs] = [first, second].map(({ op }) => loopsAround(op, evolution.loop));
  const directionOf = (loop: Operation): Direction | undefined => directions[ours.indexOf(loop)];
  const primed = (atom: Atom): Atom =>
    atom.kind === "counter" && directionOf(atom.loop) !== "=" ? { ...atom, isPrimed: true } : atom;
  const forSecond = (polynomial: Polynomial): Polynomial =>
    polynomial.mapAtoms((atom) => Polynomial.atom(primed(atom)));

  const dimensionsOf = (loop: Operation): Dimension[] => {
    const last = evolution.lastIterationInNest(loop);
    const own = { counter: counterOf(loop), low: ZERO, high: last };
    const other = { counter: primed(own.counter), low: ZERO, high: last && forSecond(last) };
    const direction = directionOf(loop);
    if (loop === lead?.first)
      return [{ ...own, low: Polynomial.atom(primed(counterOf(lead.second))).plus(lead.by + 1) }];
    if (!theirs.includes(loop) || direction === "=") return [own];
    if (!ours.includes(loop)) return [other];
    if (!direction) return [own, other];
    const [earlier, later] = direction === "<" ? [own, other] : [other, own];
    const high = earlier.high?.key === later.high?.key ? earlier.high?.plus(-1) : earlier.high;
    return [
      { ...earlier, high },
      { ...later, low: Polynomial.atom(earlier.counter).plus(1) },
    ];
  };
  const loops = new Set(lead ? [...theirs, ...ours] : [...ours, ...theirs]);
  const space = new IterationSpace([...loops].flatMap(dimensionsOf), premises);
  const gap = forSecond(second.offset).minus(first.offset);
  return !space.isEmpty && space.mayLieIn(gap, BigInt(1 - second.size), BigInt(first.size - 1));
}

/** All the vectors in which the two may meet, if none of the `premises` is negative. */
export function directionVectors(
  first: LoopAccess,
  second: LoopAccess,
  evolution: ScalarEvolution,
  premises: readonly Polynomial[] = [],
): Direction[][] {
  const shared = loopsAround(first.op, evolution.loop).filter((loop) => loop.contains(second.op));
  const refine = (vector: readonly Direction[]): Direction[][] =>
    DIRECTIONS.map((direction) => [...vector, direction]).filter((longer) =>
      mayMeet(first, second, longer, evolution, premises),
    );
  return shared.reduce((vectors: Direction[][]) => vectors.flatMap(refine), [[]]);
}

/** Whether the access in the earlier iteration of the outermost loop is in a later iteration of the loops within it. */
export function runsBackWithin([outer, ...inner]: readonly Direction[]): boolean {
  const deciding = inner.find((direction) => direction !== "=") ?? outer;
  return outer !== "=" && deciding !== outer;
}
