/** What is worth guessing about an address, and checking at run time. `cost/likelihood.ts` weighs the guesses. */
import type { LoopAccess } from "../../analysis/accesses.js";
import { type Atom, atomKey, type Term } from "../../analysis/polynomial.js";
import type { NoWrap, ScalarEvolution } from "../../analysis/scalar-evolution.js";
import type { Operation } from "../../ir/operation.js";
import { enclosing, enclosingFunction } from "../../ir/symbols.js";

/** An index of 32 bits wraps only in a loop over billions of elements. A narrower one may be meant to. */
export const isSafeBet = ({ bits }: NoWrap): boolean => bits >= 32;

/** Whether a loop around `loop` gives the atom another value in each of its iterations. */
export function movesWithOuterLoop(atom: Atom, loop: Operation): boolean {
  return (
    atom.kind === "value" && enclosing(loop, (outer) => outer.has("loop") && outer.defines(atom.value)) !== undefined
  );
}

function isCounter(atom: Atom): boolean {
  return atom.kind === "value" && !atom.value.op && atom.value.block.parentOp?.has("loop") === true;
}

/** The atoms in the trip counts of the function's loops. */
function extentAtoms(loop: Operation, evolution: ScalarEvolution): Set<string> {
  const loops = (enclosingFunction(loop) ?? loop).nested().filter((op) => op.name === "scf.for");
  return new Set(loops.flatMap((op) => evolution.tripCount(op)?.atoms ?? []).map(atomKey));
}

/** The unknown `s` of an access that moves by `s` elements. */
function symbolicStride({ linear, size }: LoopAccess): Atom | undefined {
  const [term, ...more] = linear?.stride.terms ?? [];
  const isOneUnknown = term && more.length === 0 && term.atoms.length === 1;
  return isOneUnknown && Math.abs(Number(term.coefficient)) === size ? term.atoms[0] : undefined;
}

/** In `m[r * s + c]`, where another loop walks along the row, `s` is the length of a row. */
function walksMatrix({ linear }: LoopAccess): boolean {
  const isColumn = ({ atoms }: Term): boolean => atoms.length === 1 && isCounter(atoms[0]);
  return linear !== undefined && (linear.inner.length > 0 || linear.start.terms.some(isColumn));
}

/**
 * Unknown strides that may well be 1, as those of a strided memref or of a BLAS routine are. The length of a row is
 * none, nor is a trip count, nor a stride that changes from one run of the loop to the next.
 */
export function likelyUnitStrides(
  accesses: readonly LoopAccess[],
  loop: Operation,
  evolution: ScalarEvolution,
): Atom[] {
  const strides = accesses.flatMap((access) => symbolicStride(access) ?? []);
  if (strides.length === 0) return [];
  const rowLengths = accesses.filter(walksMatrix).flatMap((access) => symbolicStride(access) ?? []);
  const excluded = new Set([...extentAtoms(loop, evolution), ...rowLengths.map(atomKey)]);
  const likely = strides.filter((atom) => !excluded.has(atomKey(atom)) && !movesWithOuterLoop(atom, loop));
  return [...new Map(likely.map((atom) => [atomKey(atom), atom])).values()];
}
