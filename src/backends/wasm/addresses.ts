/**
 * Rebuilds each address as 32-bit arithmetic, with its constant part in the access's offset.
 *
 *   load(a + wrap(4 * (i + 1)));  load(a + wrap(4 * (i + 5)))   =>   p = (a + 4) + (wrap(i) << 2);  load(p);  load offset=16 (p)
 *
 * An offset is added without wrapping, so the base must be a valid address itself: it is the lowest one of those in its
 * scope that differ only by a constant.
 */
import type { Code, Node, Scope } from "./code.js";

/** The low 32 bits of a value, as `constant` plus multiples of nodes. */
interface Sum {
  readonly terms: ReadonlyMap<Node, number>;
  readonly constant: number;
}

const MOST_TERMS = 6;
const MOST_STEPS = 12;
const LARGEST_OFFSET = 1 << 20;

const atom = (node: Node): Sum => ({ terms: new Map([[node, 1]]), constant: 0 });
const zero: Sum = { terms: new Map(), constant: 0 };

function addMultiple(sum: Sum, other: Sum, factor: number): Sum {
  const terms = new Map(sum.terms);
  for (const [node, multiple] of other.terms) {
    const total = ((terms.get(node) ?? 0) + Math.imul(multiple, factor)) | 0;
    if (total === 0) terms.delete(node);
    else terms.set(node, total);
  }
  return { terms, constant: (sum.constant + Math.imul(other.constant, factor)) | 0 };
}

function combine(node: Node, operand: (position: number) => Sum): Sum | undefined {
  const [first, second] = node.args;
  switch (node.opcode.replace(/^i(32|64)\./, "")) {
    case "wrap_i64":
    case "extend_i32_s":
    case "extend_i32_u":
      return operand(0);
    case "add":
      return addMultiple(operand(0), operand(1), 1);
    case "sub":
      return addMultiple(operand(0), operand(1), -1);
    case "xor":
      if (second.immediate !== "-1" || second.constant === undefined) return undefined;
      return addMultiple(operand(1), operand(0), -1);
    case "shl":
      if (second.constant === undefined || second.constant >= 32n) return undefined;
      return addMultiple(zero, operand(0), 1 << Number(second.constant));
    case "mul":
      if (first.constant !== undefined) return addMultiple(zero, operand(1), operand(0).constant);
      return second.constant === undefined ? undefined : addMultiple(zero, operand(0), operand(1).constant);
    default:
      return undefined;
  }
}

function sumOf(node: Node, known: Map<Node, Sum>, steps = MOST_STEPS): Sum {
  if (node.constant !== undefined)
    return addMultiple(zero, { ...zero, constant: Number(node.constant & 0xffffffffn) }, 1);
  let sum = known.get(node);
  if (sum) return sum;
  if (steps > 0) sum = combine(node, (position) => sumOf(node.args[position], known, steps - 1));
  if (!sum || sum.terms.size > MOST_TERMS) sum = atom(node);
  known.set(node, sum);
  return sum;
}

/** Outermost first, so that the partial sums leave the loops. */
function sortedTerms({ terms }: Sum): [Node, number][] {
  return [...terms].sort(([a], [b]) => a.scope.depth - b.scope.depth || a.id - b.id);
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

export function foldAddresses(code: Code): void {
  const known = new Map<Node, Sum>();
  const lowest = new Map<Scope, Map<string, number>>();
  const accesses = code.accesses.map((access) => {
    const sum = sumOf(access.args[0], known);
    const group = sortedTerms(sum)
      .map(([node, factor]) => `${node.id}*${factor}`)
      .join();
    const groups = lowest.get(access.scope) ?? new Map<string, number>();
    lowest.set(access.scope, groups.set(group, Math.min(groups.get(group) ?? Infinity, sum.constant)));
    return { access, sum, group, groups };
  });
  for (const { access, sum, group, groups } of accesses) {
    const least = groups.get(group) ?? sum.constant;
    const base = sum.constant - least <= LARGEST_OFFSET ? least : sum.constant;
    access.args[0] = materialize(code, sum, base);
    access.offset += sum.constant - base;
  }
}
