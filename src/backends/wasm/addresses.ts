/**
 * Rebuilds each address as 32-bit arithmetic, with its constant part in the access's offset.
 *
 *   load(a + wrap(4 * (i + 1)));  load(a + wrap(4 * (i + 5)))   =>   p = (a + 4) + (wrap(i) << 2);  load(p);  load offset=16 (p)
 *
 * An offset is added without wrapping, so the base must be a valid address itself. Of those that differ only by a
 * constant, it is the lowest that is sure to be used: earlier, in this scope or one around it, or later in this scope
 * with no call in between.
 */

import { Polynomial } from "../../analysis/polynomial.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Code, Node, Scope } from "./code.js";

/** The low 32 bits of a value, as a constant plus multiples of nodes. */
type Sum = Polynomial<Node>;

const MOST_TERMS = 6;
const MOST_STEPS = 12;
const LARGEST_OFFSET = 1 << 20;

function combine(node: Node, operand: (position: number) => Sum): Sum | undefined {
  const [first, second] = node.args;
  switch (node.opcode.replace(/^i(32|64)\./, "")) {
    case "wrap_i64":
    case "extend_i32_s":
    case "extend_i32_u":
      return operand(0);
    case "add":
      return operand(0).plus(operand(1));
    case "sub":
      return operand(0).minus(operand(1));
    case "xor":
      if (second.immediate !== "-1" || second.constant === undefined) return undefined;
      return operand(1).minus(operand(0));
    case "shl":
      if (second.constant === undefined || second.constant >= 32n) return undefined;
      return operand(0).scaled(1n << second.constant);
    case "mul":
      return (first.constant ?? second.constant) === undefined ? undefined : operand(0).times(operand(1));
    default:
      return undefined;
  }
}

function sumOf(node: Node, known: Map<Node, Sum>, steps = MOST_STEPS): Sum {
  if (node.constant !== undefined) return Polynomial.of(BigInt.asIntN(32, node.constant));
  let sum = known.get(node);
  if (sum) return sum;
  if (steps > 0) sum = combine(node, (position) => sumOf(node.args[position], known, steps - 1))?.wrapped(32);
  if (!sum || sum.atoms.length > MOST_TERMS) sum = Polynomial.atom({ kind: "value", value: node, extension: "signed" });
  known.set(node, sum);
  return sum;
}

/** Outermost first, so that the partial sums leave the loops. */
function sortedTerms({ terms }: Sum): [Node, number][] {
  const multiples = terms.flatMap(({ atoms: [atom], coefficient }): [Node, number][] =>
    atom?.kind === "value" ? [[atom.value, Number(coefficient)]] : [],
  );
  return multiples.sort(([a], [b]) => a.scope.depth - b.scope.depth || a.id - b.id);
}

function multiple(code: Code, node: Node, factor: number): Node {
  const low = node.type === "i64" ? code.pure("i32.wrap_i64", [node]) : node;
  if (factor === 1) return low;
  const shift = Math.log2(factor);
  if (Number.isInteger(shift)) return code.pure("i32.shl", [low, code.integer(shift)]);
  return code.pure("i32.mul", [low, code.integer(factor)]);
}

function materialize(code: Code, sum: Sum, constant: number): Node {
  let total = constant === 0 ? undefined : code.integer(constant);
  for (const [node, factor] of sortedTerms(sum)) {
    if (!total) total = multiple(code, node, factor);
    else total = code.pure(factor < 0 ? "i32.sub" : "i32.add", [total, multiple(code, node, Math.abs(factor))]);
  }
  return total ?? code.integer(0);
}

/** What some accesses share: the lowest of their constants so far. */
interface Base {
  readonly callsBefore: number;
  least: number;
}

export function foldAddresses(code: Code): void {
  const known = new Map<Node, Sum>();
  const latest = new Map<Scope, Map<string, Base>>();
  const lowestSoFar = (scope: Scope | undefined, group: string): number =>
    scope ? (latest.get(scope)?.get(group)?.least ?? lowestSoFar(scope.parent, group)) : Infinity;
  const accesses = code.accesses.map((access) => {
    const { scope, callsBefore } = access;
    const sum = sumOf(access.args[0], known);
    const [group, constant] = [sum.symbolicPart.key, Number(sum.constantTerm)];
    const least = Math.min(lowestSoFar(scope, group), constant);
    const bases = getOrAdd(latest, scope, () => new Map<string, Base>());
    const last = bases.get(group);
    const shared = last?.callsBefore === callsBefore ? last : { callsBefore, least };
    shared.least = least;
    bases.set(group, shared);
    return { access, sum, constant, shared };
  });
  for (const { access, sum, constant, shared } of accesses) {
    const base = constant - shared.least <= LARGEST_OFFSET ? shared.least : constant;
    access.args[0] = materialize(code, sum, base);
    access.offset += constant - base;
  }
}
