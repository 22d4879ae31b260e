/** Calls that are put into a copy of the original, to see values that the interpreter does not report. */
import { CoreBuilder } from "../dialects/core-builder.js";
import { cloneOp } from "../ir/clone.js";
import type { Operation, Value } from "../ir/operation.js";
import { argumentAttribute, calleeName, definedFunctions, symbolName } from "../ir/symbols.js";
import { i64, ptr } from "../ir/types.js";
import { Runtime } from "../passes/lower/runtime.js";
import { PROBE_PREFIX, type Version } from "./run.js";

export const probes = {
  /** Two pointers are tested for equality. */
  equality: `${PROBE_PREFIX}equality`,
  /** Two pointers are ordered or subtracted, which C allows only within one array. The likely start comes first. */
  range: `${PROBE_PREFIX}range`,
  /** A callee was promised that two pointers do not alias. */
  noalias: `${PROBE_PREFIX}noalias`,
  /** So many bytes are asked of the heap, as a product. */
  allocation: `${PROBE_PREFIX}allocation`,
} as const;

export const ALLOCATOR = /^(?:malloc|calloc|realloc|aligned_alloc)$/;
/** `eq` and `ne`. */
const EQUALITIES = [0, 1];

const pointerBehind = ({ op }: Value): Value[] => (op?.name === "llvm.ptrtoint" ? [op.operands[0]] : []);

function probeFor(op: Operation): [name: string, operands: readonly Value[]] | undefined {
  if (ALLOCATOR.test(calleeName(op) ?? "")) {
    const sizes = op.operands.filter(({ type }) => type === i64);
    const factors = calleeName(op) === "calloc" ? sizes : [...sizes.slice(-1), CoreBuilder.before(op).constant(1, i64)];
    return factors.length === 2 ? [probes.allocation, factors] : undefined;
  }
  const isComparison = op.is("llvm.icmp", "arith.cmpi");
  if (!isComparison && op.name !== "arith.subi") return undefined;
  const pointers = op.name === "llvm.icmp" ? op.operands : op.operands.flatMap(pointerBehind);
  if (pointers.length !== 2 || pointers.some(({ type }) => type !== ptr)) return undefined;
  if (!isComparison) return [probes.range, pointers.toReversed()];
  return [EQUALITIES.includes(op.integer("predicate") ?? 0) ? probes.equality : probes.range, pointers];
}

export function withProbes({ module: source, name }: Version): Version {
  const module = cloneOp(source);
  const runtime = new Runtime(module);
  for (const fn of definedFunctions(module)) {
    for (const op of fn.nested()) {
      const probe = probeFor(op);
      if (probe) runtime.call(CoreBuilder.before(op), ...probe);
    }
    const pointers = symbolName(fn) === name ? [] : fn.body.args.filter(({ type }) => type === ptr);
    for (const promised of pointers) {
      if (!argumentAttribute(fn, fn.body.args.indexOf(promised), "llvm.noalias")) continue;
      for (const other of pointers.filter((pointer) => pointer !== promised))
        runtime.call(CoreBuilder.before(fn.body.ops()[0]), probes.noalias, [promised, other]);
    }
  }
  return { module, name };
}
