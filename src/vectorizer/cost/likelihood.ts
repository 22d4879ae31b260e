/**
 * How likely a plan's runtime checks are to pass. A vector loop gains only that share of the time, so a plan behind
 * `stride == 1` must not beat one that always runs just by being faster when it does.
 *
 * The figures are judgements, not measurements. Checks of one loop tend to pass or fail together, so the least counts.
 */
import { constantStride } from "../../analysis/accesses.js";
import type { Dependence } from "../../analysis/dependences.js";
import { isSameObject } from "../../analysis/objects.js";
import { type Atom, atomKey, counterOf } from "../../analysis/polynomial.js";
import type { NoWrap } from "../../analysis/scalar-evolution.js";
import type { Operation } from "../../ir/operation.js";
import { isSafeBet, movesWithOuterLoop } from "../legality/guesses.js";
import type { Legality } from "../legality/index.js";
import { assumptionsOf } from "../lower/checks.js";
import { expectedTrips } from "./index.js";

const [LIKELY, EVEN, UNLIKELY, NEVER] = [0.75, 0.5, 0.1, 0];

/** A narrow index that starts anywhere has wrapped by the end in `trips / 2 ** bits` of the cases. */
function ofNoWrap(assumption: NoWrap, loop: Operation): number {
  if (isSafeBet(assumption)) return 1;
  const step = Math.abs(Number(assumption.value.slope(counterOf(loop))?.constant ?? 1n));
  const hasKnownStart = assumption.value.given(counterOf(loop), 0n).constant !== undefined;
  return Math.max(hasKnownStart ? EVEN : UNLIKELY, 1 - (step * expectedTrips(loop)) / 2 ** assumption.bits);
}

/** Separate arrays seldom overlap. Two ranges of one array often do. */
function ofAliasCheck({ first, second, check }: Dependence, { loop, evolution }: Legality): number {
  if (check !== "overlap" || !first.linear || !second.linear || !isSameObject(first.base, second.base)) return 1;
  const gap = second.linear.start.minus(first.linear.start);
  // Two vectors that are carved out of one buffer, and not two parts of one matrix.
  const areSlices =
    gap.atoms.length > 0 &&
    first.linear.stride.key !== second.linear.stride.key &&
    [first, second].every((access) => constantStride(access) !== undefined);
  if (first.linear.inner.length + second.linear.inner.length > 0) return areSlices ? LIKELY : UNLIKELY;
  if (gap.atoms.length === 0 && first.linear.stride.key === second.linear.stride.key) return NEVER;
  // As for d[i][j] and d[i][k], in a loop over all j within one over k.
  const bounds = new Set(evolution.tripCount(loop)?.atoms.map(atomKey));
  // So too for a[k], in a loop over a[i] from the first element on.
  const picksOne = [first, second].some((access) => constantStride(access) === 0);
  const walksAll = [first, second].some((access) => constantStride(access) && access.linear?.start.constant === 0n);
  const isIndex = (atom: Atom): boolean =>
    ((picksOne && walksAll) || movesWithOuterLoop(atom, loop)) && !bounds.has(atomKey(atom));
  const isWithinRow = gap.terms.every(({ atoms }) => atoms.length <= 1 && atoms.every(isIndex));
  return isWithinRow && constantStride(first) !== constantStride(second) && gap.atoms.length > 0 ? UNLIKELY : LIKELY;
}

export function likelihoodOf(legality: Legality): number {
  const { loop, unitStrides, dependences } = legality;
  const chances = [
    unitStrides.length > 0 ? LIKELY : 1,
    ...assumptionsOf(legality).map((assumption) => ofNoWrap(assumption, loop)),
    ...dependences.map((pair) => (pair.status === "checked" ? ofAliasCheck(pair, legality) : 1)),
  ];
  return chances.reduce((least, chance) => Math.min(least, chance));
}
