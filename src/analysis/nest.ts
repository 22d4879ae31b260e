/**
 * The dependences of a whole nest, on the premise that different pointers lead to different memory. The pairs that
 * rest on that premise are listed, with the bytes that each may touch, so that one check in front of the nest can confirm it.
 *
 *   for i < n { for j <= i { c[i * n + j] = a[j] } }      c: 0 to 8n² bytes, if n >= 0;   a: 0 to 8n bytes
 *
 * A second premise is that the rows of a matrix do not overlap, where nothing says how their length compares with the
 * loops' bounds, as in `c[i * ldc + j]`, or in `c[i][j]` for `j < m` and rows of a fixed size.
 */

import { ownEffects } from "../ir/effects.js";
import type { Operation } from "../ir/operation.js";
import { accessesIn, type Extent, type LoopAccess } from "./accesses.js";
import { separateObjects } from "./dependences.js";
import { type Direction, directionVectors, loopsAround } from "./directions.js";
import { isSameObject } from "./objects.js";
import { counterOf, Polynomial, type Term } from "./polynomial.js";
import { evolutionOf } from "./scalar-evolution.js";

export interface NestDependence {
  /** In program order. A store is also paired with itself. */
  readonly first: LoopAccess;
  readonly second: LoopAccess;
  readonly vectors: readonly (readonly Direction[])[];
}

/** All that an access touches in one run of the nest. */
export interface Footprint extends Extent {
  readonly access: LoopAccess;
  /** It holds only if none of these is negative. */
  readonly naturals: readonly Polynomial[];
}

export interface NestAnalysis {
  readonly nest: Operation;
  readonly accesses: readonly LoopAccess[];
  readonly dependences: readonly NestDependence[];
  /** The dependences hold only if none of these is negative. */
  readonly rowPremises: readonly Polynomial[];
  /** The one that is stored to comes first. */
  readonly unproved: readonly (readonly [Footprint, Footprint])[];
}

const MAX_ACCESSES = 64;

function footprintOf(access: LoopAccess, nest: Operation): Footprint | undefined {
  if (!access.linear) return undefined;
  const evolution = evolutionOf(nest);
  const naturals: Polynomial[] = [];
  const extreme = (sign: 1n | -1n): Polynomial | undefined => {
    let bound = access.offset;
    for (const loop of loopsAround(access.op, nest).toReversed()) {
      const slope = bound.slope(counterOf(loop));
      if (!slope || !evolution.isInvariant(slope)) return undefined;
      if (slope.constant === 0n) continue;
      const slopeSign = slope.leadingTerm.coefficient > 0n ? 1n : -1n;
      if (slope.constant === undefined) naturals.push(slope.scaled(slopeSign));
      const end = slopeSign === sign ? evolution.lastIterationInNest(loop) : 0n;
      if (end === undefined) return undefined;
      bound = bound.given(counterOf(loop), end);
    }
    return evolution.isInvariant(bound) ? bound : undefined;
  };
  const [low, high] = [extreme(-1n), extreme(1n)];
  return low && high && { access, low, high: high.plus(access.size), naturals };
}

/** In bytes: the term of its strides that is most like the length of a row. */
function pitchOf({ linear }: LoopAccess): Term | undefined {
  const terms = linear ? [linear, ...linear.inner].flatMap(({ stride }) => stride.terms) : [];
  const candidates = terms.filter(({ coefficient, atoms }) => coefficient > 0n && atoms.length <= 1);
  return candidates.toSorted((a, b) => b.atoms.length - a.atoms.length || Number(b.coefficient - a.coefficient)).at(0);
}

/** That the store's rows are at least as long as what all accesses of that matrix take of a row. */
function rowPremiseOf(store: LoopAccess, accesses: readonly LoopAccess[], nest: Operation): Polynomial[] {
  const term = pitchOf(store);
  if (!term) return [];
  const pitch = Polynomial.sum([term]);
  const withinRow = (access: LoopAccess): Footprint[] => {
    const offset = access.offset.minus(access.offset.dividedBy(term).times(pitch));
    return [footprintOf({ ...access, offset }, nest) ?? []].flat();
  };
  const rows = accesses.filter(({ base }) => isSameObject(base, store.base)).flatMap(withinRow);
  const widths = rows.flatMap(({ high }) => rows.map(({ low }) => high.minus(low)));
  const widest = widths.reduce((a, b) => ((b.minus(a).constant ?? 0n) > 0n ? b : a), widths[0]);
  const room = widest && pitch.minus(widest).dividedBy(Polynomial.of(store.size).leadingTerm);
  return room && room.constant === undefined ? [room] : [];
}

/** Undefined if the nest has effects other than plain loads and stores, or too many of those. */
export function analyzeNest(nest: Operation): NestAnalysis | undefined {
  const effects = nest.nested().filter((op) => ownEffects(op).length > 0);
  if (effects.length > MAX_ACCESSES) return undefined;
  const accesses = accessesIn(nest, effects).map((access) =>
    access.assumptions.length > 0 ? { ...access, linear: undefined } : access,
  );
  if (accesses.length < effects.length) return undefined;

  const footprints = new Map(accesses.map((access) => [access, footprintOf(access, nest)]));
  const compared: [LoopAccess, LoopAccess][] = [];
  const unproved: [Footprint, Footprint][] = [];
  for (const [position, first] of accesses.entries()) {
    for (const second of accesses.slice(position)) {
      if (!(first.writes || second.writes) || separateObjects(first, second, nest)) continue;
      const [a, b] = [footprints.get(first), footprints.get(second)];
      if (a && b && !isSameObject(first.base, second.base)) unproved.push(first.writes ? [a, b] : [b, a]);
      else compared.push([first, second]);
    }
  }

  const given = (rowPremises: readonly Polynomial[]): NestAnalysis => {
    const dependences = compared
      .map(([first, second]) => ({
        first,
        second,
        vectors: directionVectors(first, second, evolutionOf(nest), rowPremises),
      }))
      .filter(({ vectors }) => vectors.length > 0);
    return { nest, accesses, dependences, rowPremises, unproved };
  };
  const premises = accesses.filter(({ writes }) => writes).flatMap((store) => rowPremiseOf(store, accesses, nest));
  const countVectors = ({ dependences }: NestAnalysis): number => dependences.flatMap(({ vectors }) => vectors).length;
  const certain = given([]);
  const assuming = premises.length > 0 ? given(premises) : certain;
  return countVectors(assuming) < countVectors(certain) ? assuming : certain;
}
