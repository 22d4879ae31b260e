/**
 * Bounds polynomials over the iterations of a nest, where trip counts and strides may be unknown numbers.
 *
 * This is Banerjee's test, with polynomials for coefficients. To find the least value, each counter is replaced by its
 * lowest or its highest value, inner loops first. What is left must be shown not to be negative. All that is known for
 * that is that the loops run, so with `n - 1 >= 0`, n is renamed to `1 + n'`, where n' is not negative. A polynomial in
 * such atoms is not negative if none of its coefficients is.
 *
 *   i < n, j < n:   n * n - 1 - (n * i + j)   >=   n * n - 1 - (n * (n - 1) + n - 1)   =   0
 */
import { type Atom, atomKey, Polynomial } from "./polynomial.js";

/** The values of one counter. The bounds may mention counters that stand earlier in the space. */
export interface Dimension {
  readonly counter: Atom;
  readonly low: Polynomial;
  /** Absent where the trip count is unknown. */
  readonly high?: Polynomial;
}

export function gcd(a: bigint, b: bigint): bigint {
  if (b === 0n) return a < 0n ? -a : a;
  return gcd(b, a % b);
}

/** How often the divisor goes into the polynomial, judged by its term of the highest degree. */
function ratio(polynomial: Polynomial, divisor: Polynomial): bigint {
  const leading = divisor.leadingTerm;
  const alike = polynomial.terms.find(({ monomial }) => monomial === leading.monomial);
  return (alike?.coefficient ?? 0n) / leading.coefficient;
}

export class IterationSpace {
  private readonly renamings: [Atom, Polynomial][] = [];
  /** The keys of the atoms that are not negative, once they are renamed. */
  private readonly natural: Set<string>;

  /** None of the `premises` is negative. */
  constructor(
    private readonly dimensions: readonly Dimension[],
    private readonly premises: readonly Polynomial[] = [],
  ) {
    this.natural = new Set(dimensions.map(({ counter }) => atomKey(counter)));
    for (const { low, high } of dimensions) {
      if (high) this.learn(this.renamed(high.plus(-low.constantTerm)));
    }
    for (const premise of premises) this.learn(this.renamed(premise));
  }

  get isEmpty(): boolean {
    return this.dimensions.some(({ high }) => (high?.constant ?? 0n) < 0n);
  }

  /** Takes in that the polynomial is not negative, if it can stand for one of its atoms. */
  private learn(fact: Polynomial): void {
    if (fact.atoms.some(({ kind }) => kind === "counter")) return;
    for (const atom of fact.atoms) {
      const sign = fact.slope(atom)?.constant ?? 0n;
      const rest = fact.given(atom, 0n);
      const losesNothing = !this.natural.has(atomKey(atom)) || (sign === 1n && this.isPlainlyNatural(rest.scaled(-1)));
      if (sign * sign !== 1n || !losesNothing) continue;
      this.renamings.push([atom, Polynomial.atom(atom).minus(rest).scaled(sign)]);
      this.natural.add(atomKey(atom));
      return;
    }
  }

  private renamed(polynomial: Polynomial): Polynomial {
    return this.renamings.reduce((result, [atom, value]) => result.given(atom, value), polynomial);
  }

  private isPlainlyNatural({ terms }: Polynomial): boolean {
    return terms.every(
      ({ coefficient, atoms }) => coefficient > 0n && atoms.every((atom) => this.natural.has(atomKey(atom))),
    );
  }

  /** Whether the polynomial is known to be at least `bound` at every point. */
  isAtLeast(polynomial: Polynomial, bound: bigint): boolean {
    let least = polynomial.plus(-bound);
    for (const { counter, low, high } of this.dimensions.toReversed()) {
      const slope = least.slope(counter);
      if (!slope) return false;
      const rises = this.isPlainlyNatural(this.renamed(slope));
      const end = rises ? low : high;
      if (!end || !(rises || this.isPlainlyNatural(this.renamed(slope.scaled(-1))))) return false;
      least = least.given(counter, end);
    }
    // A premise such as `1100 - n` bounds an atom from above, which no renaming can say.
    const remainders = this.premises
      .filter((premise) => premise.constant === undefined && ratio(least, premise) > 0n)
      .map((premise) => least.minus(premise.scaled(ratio(least, premise))));
    return [least, ...remainders].some((rest) => this.isPlainlyNatural(this.renamed(rest)));
  }

  /** False only if the polynomial lies outside `low` to `high` at every point. */
  mayLieIn(polynomial: Polynomial, low: bigint, high: bigint): boolean {
    if (this.isAtLeast(polynomial, high + 1n) || this.isAtLeast(polynomial.scaled(-1), 1n - low)) return false;
    const subscripts = this.delinearized(polynomial, low, high);
    return !subscripts || (this.mayLieIn(subscripts.row, 0n, 0n) && this.mayLieIn(subscripts.column, low, high));
  }

  /**
   * Writes the polynomial as `pitch * row + column`, where no column can make up for a row. It then lies in the range
   * only if the row is 0 and the column does. That recovers `a[i][j]` from `a[i * n + j]`.
   */
  private delinearized(
    polynomial: Polynomial,
    low: bigint,
    high: bigint,
  ): { row: Polynomial; column: Polynomial } | undefined {
    const moves = this.dimensions.flatMap(({ counter }) => {
      const slope = polynomial.slope(counter);
      return slope && slope.constant !== 0n ? { counter, slope } : [];
    });
    const common = Polynomial.of(moves.reduce((divisor, { slope }) => gcd(divisor, slope.constant ?? 1n), 0n));
    const start = moves.reduce((rest, { counter }) => rest.given(counter, 0n), polynomial);
    const pitches = [...moves.flatMap(({ slope }) => [slope, slope.scaled(-1)]), common];
    const byWholeSlopes = pitches.map((pitch) => {
      const rowsOf = (): Polynomial =>
        moves
          .filter(({ slope }) => pitch.scaled(ratio(slope, pitch)).key === slope.key)
          .reduce(
            (sum, { counter, slope }) => sum.plus(Polynomial.atom(counter).scaled(ratio(slope, pitch))),
            Polynomial.of(ratio(start, pitch)),
          );
      return { pitch, rowsOf };
    });
    // A diagonal has the slope `n + 1`, and the row may be an unknown.
    const byTerms = moves
      .filter(({ slope }) => slope.constant === undefined)
      .flatMap(({ slope }) => [1, -1].map((sign) => Polynomial.sum([slope.leadingTerm]).scaled(sign)))
      .map((pitch) => ({ pitch, rowsOf: (): Polynomial => polynomial.dividedBy(pitch.leadingTerm) }));
    for (const { pitch, rowsOf } of [...byWholeSlopes, ...byTerms]) {
      if (pitch.constant === 1n || !this.isAtLeast(pitch, 1n)) continue;
      const rows = rowsOf();
      for (const shift of [0n, 1n, -1n]) {
        const row = rows.plus(shift);
        const column = polynomial.minus(pitch.times(row));
        if (this.isAtLeast(pitch.plus(column), high + 1n) && this.isAtLeast(pitch.minus(column), 1n - low))
          return { row, column };
      }
    }
    return undefined;
  }
}
