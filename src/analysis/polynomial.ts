/** Integer polynomials over IR values and loop counters: the form in which addresses are compared. */
import type { Operation, Value } from "../ir/operation.js";

export type Extension = "signed" | "unsigned";

/** A value read as a signed or unsigned number, or the count of iterations that a loop has finished. */
export type Atom =
  | { readonly kind: "value"; readonly value: Value; readonly extension: Extension }
  | { readonly kind: "counter"; readonly loop: Operation };

export interface Term {
  readonly coefficient: bigint;
  readonly atoms: readonly Atom[];
}

const atomId = (atom: Atom): number => (atom.kind === "value" ? atom.value.id : atom.loop.id);

export function atomKey(atom: Atom): string {
  return `${atom.kind === "value" ? atom.extension[0] : "k"}${atomId(atom)}`;
}

const byAge = (a: Atom, b: Atom): number => atomId(a) - atomId(b) || atomKey(a).localeCompare(atomKey(b));
const monomialKey = (atoms: readonly Atom[]): string => atoms.map(atomKey).join("*");

export class Polynomial {
  /** No two have the same atoms, and no coefficient is zero. */
  readonly terms: readonly Term[];

  constructor(terms: readonly Term[]) {
    const merged = new Map<string, Term>();
    for (const term of terms) {
      const atoms = term.atoms.toSorted(byAge);
      const key = monomialKey(atoms);
      merged.set(key, { coefficient: term.coefficient + (merged.get(key)?.coefficient ?? 0n), atoms });
    }
    this.terms = [...merged.values()].filter((term) => term.coefficient !== 0n);
  }

  static of(constant: bigint | number): Polynomial {
    return new Polynomial([{ coefficient: BigInt(constant), atoms: [] }]);
  }

  static atom(atom: Atom): Polynomial {
    return new Polynomial([{ coefficient: 1n, atoms: [atom] }]);
  }

  /** Equal polynomials have equal keys. */
  get key(): string {
    const terms = this.terms.map((term) => `${monomialKey(term.atoms)}:${term.coefficient}`);
    return terms.sort().join();
  }

  get atoms(): Atom[] {
    return this.terms.flatMap((term) => term.atoms);
  }

  /** The value, if there are no atoms. */
  get constant(): bigint | undefined {
    return this.atoms.length === 0 ? this.constantTerm : undefined;
  }

  get constantTerm(): bigint {
    return this.terms.find((term) => term.atoms.length === 0)?.coefficient ?? 0n;
  }

  /** All but the constant term. */
  get symbolicPart(): Polynomial {
    return new Polynomial(this.terms.filter((term) => term.atoms.length > 0));
  }

  plus(other: Polynomial): Polynomial {
    return new Polynomial([...this.terms, ...other.terms]);
  }

  minus(other: Polynomial): Polynomial {
    return this.plus(other.scaled(-1));
  }

  scaled(factor: bigint | number): Polynomial {
    return this.times(Polynomial.of(factor));
  }

  times(other: Polynomial): Polynomial {
    const product = (a: Term, b: Term): Term => ({
      coefficient: a.coefficient * b.coefficient,
      atoms: [...a.atoms, ...b.atoms],
    });
    return new Polynomial(this.terms.flatMap((a) => other.terms.map((b) => product(a, b))));
  }

  /** The same value modulo `2 ** bits`, with the smallest coefficients. */
  wrapped(bits: number): Polynomial {
    return new Polynomial(this.terms.map((term) => ({ ...term, coefficient: BigInt.asIntN(bits, term.coefficient) })));
  }

  mentions(atom: Atom): boolean {
    return this.atoms.some((other) => atomKey(other) === atomKey(atom));
  }

  /** With the atom replaced by a number. */
  given(atom: Atom, value: bigint): Polynomial {
    const substitute = (term: Term): Term => {
      const atoms = term.atoms.filter((other) => atomKey(other) !== atomKey(atom));
      return { coefficient: term.coefficient * value ** BigInt(term.atoms.length - atoms.length), atoms };
    };
    return new Polynomial(this.terms.map(substitute));
  }

  /** With each atom replaced by a polynomial. Undefined if there is none for one. */
  mapAtoms(replace: (atom: Atom) => Polynomial | undefined): Polynomial | undefined {
    const terms: Term[] = [];
    for (const { coefficient, atoms } of this.terms) {
      const factors = atoms.map(replace);
      if (!factors.every((factor) => factor !== undefined)) return undefined;
      terms.push(...factors.reduce((product, factor) => product.times(factor), Polynomial.of(coefficient)).terms);
    }
    return new Polynomial(terms);
  }

  /** The factor of the atom, if the polynomial is linear in it. */
  slope(atom: Atom): Polynomial | undefined {
    const degree = (term: Term): number => term.atoms.filter((other) => atomKey(other) === atomKey(atom)).length;
    if (this.terms.some((term) => degree(term) > 1)) return undefined;
    return this.given(atom, 1n).minus(this.given(atom, 0n));
  }

  toString(): string {
    const name = (atom: Atom): string => (atom.kind === "value" ? `%${atom.value.name ?? "tmp"}` : "iteration");
    const spell = ({ coefficient, atoms }: Term): string => {
      const factors = atoms.map(name);
      return (coefficient === 1n && atoms.length > 0 ? factors : [coefficient, ...factors]).join(" * ");
    };
    return this.terms.map(spell).join(" + ").replaceAll("+ -", "- ") || "0";
  }
}
