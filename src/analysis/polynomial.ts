/** Integer polynomials over values and loop counters: the one form in which integers and addresses are compared. */
import type { Operation, Value } from "../ir/operation.js";
import type { Signedness } from "../ir/ranges.js";

/** A value of the IR, or of a backend's own code. */
interface Unknown {
  readonly id: number;
  readonly name?: string;
}

/**
 * A value read as a signed or unsigned number, or the count of iterations that a loop has finished. Where two
 * iterations are compared, the counter of the second is primed.
 */
export type Atom<V = Value> =
  | { readonly kind: "value"; readonly value: V; readonly extension: Signedness }
  | { readonly kind: "counter"; readonly loop: Operation; readonly isPrimed?: boolean };

export interface Term<V = Value> {
  readonly coefficient: bigint;
  readonly atoms: readonly Atom<V>[];
  /** The same for the same atoms. */
  readonly monomial: string;
}

export const counterOf = (loop: Operation): Atom => ({ kind: "counter", loop });
const atomId = (atom: Atom<Unknown>): number => (atom.kind === "value" ? atom.value.id : atom.loop.id);

export function atomKey(atom: Atom<Unknown>): string {
  return (atom.kind === "value" ? atom.extension[0] : atom.isPrimed ? "p" : "k") + atomId(atom);
}

function termOf<V extends Unknown>(coefficient: bigint, atoms: Atom<V>[]): Term<V> {
  atoms.sort((a, b) => atomId(a) - atomId(b) || atomKey(a).localeCompare(atomKey(b)));
  return { coefficient, atoms, monomial: atoms.map(atomKey).join("*") };
}

export class Polynomial<V extends Unknown = Value> {
  /** No two terms have the same atoms, and no coefficient is zero. */
  private constructor(readonly terms: readonly Term<V>[]) {}

  static sum<V extends Unknown>(terms: readonly Term<V>[]): Polynomial<V> {
    const merged: Term<V>[] = [];
    for (const term of terms) {
      const like = merged.findIndex(({ monomial }) => monomial === term.monomial);
      if (like < 0) merged.push(term);
      else merged[like] = { ...term, coefficient: merged[like].coefficient + term.coefficient };
    }
    return new Polynomial(merged.filter((term) => term.coefficient !== 0n));
  }

  static of<V extends Unknown = Value>(constant: bigint | number): Polynomial<V> {
    return Polynomial.sum([{ coefficient: BigInt(constant), atoms: [], monomial: "" }]);
  }

  static atom<V extends Unknown>(atom: Atom<V>): Polynomial<V> {
    return new Polynomial([termOf(1n, [atom])]);
  }

  /** Equal polynomials have equal keys. */
  get key(): string {
    const terms = this.terms.map((term) => `${term.monomial}:${term.coefficient}`);
    return terms.sort().join();
  }

  get atoms(): Atom<V>[] {
    return this.terms.flatMap((term) => term.atoms);
  }

  /** The value, if there are no atoms. */
  get constant(): bigint | undefined {
    return this.terms.every((term) => term.monomial === "") ? this.constantTerm : undefined;
  }

  get constantTerm(): bigint {
    return this.terms.find((term) => term.monomial === "")?.coefficient ?? 0n;
  }

  /** A term of the highest degree. The polynomial must not be zero. */
  get leadingTerm(): Term<V> {
    return this.terms.reduce((leading, term) => (term.atoms.length > leading.atoms.length ? term : leading));
  }

  /** The quotient of the terms that `divisor` divides. The other terms are left out. */
  dividedBy(divisor: Term<V>): Polynomial<V> {
    const divide = ({ coefficient, atoms }: Term<V>): Term<V>[] => {
      const rest = [...atoms];
      for (const atom of divisor.atoms) {
        const place = rest.findIndex((other) => isSameAtom(atom, other));
        if (place < 0) return [];
        rest.splice(place, 1);
      }
      return coefficient % divisor.coefficient === 0n ? [termOf(coefficient / divisor.coefficient, rest)] : [];
    };
    return Polynomial.sum(this.terms.flatMap(divide));
  }

  /** All but the constant term. */
  get symbolicPart(): Polynomial<V> {
    return new Polynomial(this.terms.filter((term) => term.monomial !== ""));
  }

  plus(other: Polynomial<V> | bigint | number): Polynomial<V> {
    return Polynomial.sum(this.terms.concat((typeof other === "object" ? other : Polynomial.of<V>(other)).terms));
  }

  minus(other: Polynomial<V>): Polynomial<V> {
    return this.plus(other.scaled(-1));
  }

  scaled(factor: bigint | number): Polynomial<V> {
    return Polynomial.sum(this.terms.map((term) => ({ ...term, coefficient: term.coefficient * BigInt(factor) })));
  }

  times(other: Polynomial<V>): Polynomial<V> {
    if (other.constant !== undefined) return this.scaled(other.constant);
    const product = (a: Term<V>, b: Term<V>): Term<V> => termOf(a.coefficient * b.coefficient, a.atoms.concat(b.atoms));
    return Polynomial.sum(this.terms.flatMap((a) => other.terms.map((b) => product(a, b))));
  }

  /** The same value modulo `2 ** bits`, with the smallest coefficients. */
  wrapped(bits: number): Polynomial<V> {
    return Polynomial.sum(this.terms.map((term) => ({ ...term, coefficient: BigInt.asIntN(bits, term.coefficient) })));
  }

  mentions(atom: Atom<V>): boolean {
    return this.terms.some((term) => degreeIn(term, atom) > 0);
  }

  /** With each atom replaced by a polynomial, or left where there is none. */
  mapAtoms(replace: (atom: Atom<V>) => Polynomial<V> | undefined): Polynomial<V> {
    const mapTerm = ({ coefficient, atoms }: Term<V>): Polynomial<V> =>
      atoms.reduce(
        (product, atom) => product.times(replace(atom) ?? Polynomial.atom(atom)),
        Polynomial.of<V>(coefficient),
      );
    return Polynomial.sum(this.terms.flatMap((term) => mapTerm(term).terms));
  }

  /** With one atom replaced. */
  given(atom: Atom<V>, value: Polynomial<V> | bigint): Polynomial<V> {
    const replacement = typeof value === "bigint" ? Polynomial.of<V>(value) : value;
    return this.mentions(atom) ? this.mapAtoms((other) => (isSameAtom(atom, other) ? replacement : undefined)) : this;
  }

  /** The factor of the atom, if the polynomial is linear in it. */
  slope(atom: Atom<V>): Polynomial<V> | undefined {
    if (this.terms.some((term) => degreeIn(term, atom) > 1)) return undefined;
    return new Polynomial(this.terms.filter((term) => degreeIn(term, atom) > 0)).given(atom, 1n);
  }

  toString(): string {
    const name = (atom: Atom<V>): string => (atom.kind === "value" ? `%${atom.value.name ?? "tmp"}` : "iteration");
    const spell = ({ coefficient, atoms }: Term<V>): string => {
      const factors = atoms.map(name);
      return (coefficient === 1n && atoms.length > 0 ? factors : [coefficient, ...factors]).join(" * ");
    };
    return this.terms.map(spell).join(" + ").replaceAll("+ -", "- ") || "0";
  }
}

const isSameAtom = (a: Atom<Unknown>, b: Atom<Unknown>): boolean =>
  atomId(a) === atomId(b) && atomKey(a) === atomKey(b);
const degreeIn = ({ atoms }: Term<Unknown>, atom: Atom<Unknown>): number =>
  atoms.filter((other) => isSameAtom(atom, other)).length;
