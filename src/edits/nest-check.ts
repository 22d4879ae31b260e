/** The one alias check in front of a nest. It compares the range of each array, over all its accesses and iterations. */

import type { Footprint, NestAnalysis } from "../analysis/nest.js";
import { isSameObject } from "../analysis/objects.js";
import { type Atom, atomKey, Polynomial } from "../analysis/polynomial.js";
import type { CoreBuilder } from "../dialects/core-builder.js";
import { getOrAdd, groupBy, largest, sum } from "../ir/lists.js";
import type { Value } from "../ir/operation.js";
import { i64 } from "../ir/types.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { expandInteger } from "./expand.js";

/** Whether an i64 lies within `2 ** bits` of zero. */
export function emitIsSmall(builder: CoreBuilder, value: Value, bits: number): Value {
  const bound = 2n ** BigInt(bits);
  return builder.cmpi("ult", builder.add(value, bound), 2n * bound);
}

/** How many bits the atoms may have for the polynomial to have at most `bits`. */
function bitsForAtoms({ terms }: Polynomial, bits: number): number {
  const weight = sum(terms.map(({ coefficient }) => Math.abs(Number(coefficient))));
  const degree = largest(terms.map(({ atoms }) => atoms.length));
  return Math.floor((bits - Math.log2(weight + 1)) / Math.max(1, degree));
}

const distinct = (polynomials: readonly Polynomial[]): Polynomial[] =>
  Array.from(groupBy(polynomials, ({ key }) => key).values(), ([first]) => first);

/** The pairs of arrays to compare, each array as the footprints in it. */
export function arrayPairsOf({ unproved }: NestAnalysis): [stored: Footprint[], other: Footprint[]][] {
  const footprints = [...new Set(unproved.flat())];
  const representative = ({ access }: Footprint): Footprint | undefined =>
    footprints.find((other) => isSameObject(other.access.base, access.base));
  const arrays = groupBy(footprints, representative);
  const pairs: [Footprint[], Footprint[]][] = [];
  for (const pair of unproved) {
    const [stored, other] = pair.map((footprint) => arrays.get(representative(footprint)) ?? []);
    if (!pairs.some((known) => known.includes(stored) && known.includes(other))) pairs.push([stored, other]);
  }
  return pairs;
}

/** The conditions under which the analysis holds. None is poison. */
export function emitNestCheck(builder: CoreBuilder, analysis: NestAnalysis): Value[] {
  const footprints = analysis.unproved.flat();
  const naturals = distinct([...analysis.rowPremises, ...footprints.flatMap((footprint) => footprint.naturals)]);
  const polynomials = [...naturals, ...footprints.flatMap(({ low, high }) => [low, high])];
  // A value that only an unreached access needs may be poison, and must not spoil the ranges of the others.
  const frozen = new Map<string, Value>();
  const freeze = (atom: Atom): Value =>
    getOrAdd(frozen, atomKey(atom), () => builder.freeze(expandInteger(builder, Polynomial.atom(atom))));
  const expand = (polynomial: Polynomial): Value =>
    expandInteger(
      builder,
      polynomial.mapAtoms((atom) => Polynomial.atom({ kind: "value", value: freeze(atom), extension: "signed" })),
    );

  const offsetBits = dataLayoutOf(analysis.nest).indexBits(0) - 3;
  const atomBits = Math.min(...polynomials.map((polynomial) => bitsForAtoms(polynomial, offsetBits)));
  if (atomBits < 0) return [builder.cmpi("ne", builder.constant(0, i64), 0)];
  const atoms = new Set(polynomials.flatMap((polynomial) => polynomial.atoms.map(freeze)));
  const areExact = Array.from(atoms, (atom) => emitIsSmall(builder, atom, atomBits));
  const haveTheirSigns = naturals.map((natural) => builder.cmpi("sge", expand(natural), 0));

  const rangeOf = (array: readonly Footprint[]): { base: Value; low: Value; high: Value } => {
    const extreme = (end: "low" | "high", pick: "arith.minsi" | "arith.maxsi"): Value =>
      distinct(array.map((footprint) => footprint[end]))
        .map(expand)
        .reduce((a, b) => builder.apply(pick, [a, b]));
    const base = builder.freeze(builder.cast("llvm.ptrtoint", array[0].access.base, i64));
    return { base, low: extreme("low", "arith.minsi"), high: extreme("high", "arith.maxsi") };
  };
  const areApart = arrayPairsOf(analysis).map((pair) => {
    const [a, b] = pair.map(rangeOf);
    const gap = builder.sub(b.base, a.base);
    const isAfter = builder.cmpi("sge", builder.add(gap, b.low), a.high);
    return builder.or(isAfter, builder.cmpi("sle", builder.add(gap, b.high), a.low));
  });
  return [...areExact, ...haveTheirSigns, ...areApart];
}
