/** The `memref` ops that allocate, read and write. */

import { atomicCombiner } from "../../../dialects/memref/atomics.js";
import { UndefinedBehavior } from "../../../ir/definition.js";
import { required } from "../../../ir/diagnostics.js";
import type { Operation } from "../../../ir/operation.js";
import { DYNAMIC, elementOf, type MemRefType } from "../../../ir/types.js";
import { elementCount, rowMajorStrides } from "../../../runtime/arrays.js";
import type { Machine } from "../machine.js";
import { contiguous, elementAccess, type Index, mixed } from "../memrefs.js";
import { listAction, nothing, type Rule, type Rules } from "../scope.js";
import { defined, forEachPosition, type MaybePoison, type MemRef, type RuntimeValue } from "../values.js";
import { combiner } from "./lanes.js";

type Operand = MaybePoison<MemRef>;

/** Its elements are poison until they are written. An affine layout is not visible to the program, so it is ignored. */
function allocate(op: Operation, machine: Machine, operands: Index[]): MemRef {
  const { shape, element, layout } = op.result.type as MemRefType;
  const sizes = mixed(shape, operands, DYNAMIC);
  if (sizes.some((size) => size < 0)) throw new UndefinedBehavior(`a size is negative: ${sizes.join(" x ")}`);
  const strided = layout?.kind === "strided" ? layout : undefined;
  const spelled = (entry: bigint | null) => Number(entry ?? defined(operands.shift(), "a stride"));
  const offset = strided ? spelled(strided.offset) : 0;
  const strides = strided ? strided.strides.map(spelled) : rowMajorStrides(sizes);
  const last = sizes.reduce((sum, size, dimension) => sum + (size - 1) * strides[dimension], offset);
  const bytes = elementCount(sizes) === 0 ? 0 : (last + 1) * machine.layout.sizeOf(element);
  const allocation =
    op.name === "memref.alloca"
      ? machine.allocateStackSlot(op, bytes, op.integer("alignment"))
      : machine.memory.allocate(bytes, "heap", op, op.integer("alignment"));
  allocation.setPoison(0, bytes, true);
  return { base: allocation.start, offset, sizes, strides };
}

const allocation: Rule =
  (op, { machine }) =>
  (...operands: Index[]) =>
    allocate(op, machine, operands);

function copier(op: Operation, machine: Machine): (source: MemRef, target: MemRef, sizes: readonly number[]) => void {
  const { load, store } = elementAccess(op, elementOf(op.operands[0].type), machine);
  return (source, target, sizes) => forEachPosition(sizes, (at) => store(load(source, at), target, at));
}

function free({ memory }: Machine, memref: Operand): void {
  memory.release(memory.heapBlockAt(defined(memref, "the memref").base));
}

export const memrefRules: Rules = {
  "memref.alloc": allocation,
  "memref.alloca": allocation,
  "memref.prefetch": nothing,
  "memref.dealloc":
    (_, { machine }) =>
    (memref: Operand) =>
      free(machine, memref),
  "memref.realloc"(op, { machine }) {
    const copy = copier(op, machine);
    return (operand: Operand, ...size: Index[]) => {
      const [source, target] = [defined(operand, "the memref"), allocate(op, machine, size)];
      copy(source, target, [Math.min(source.sizes[0], target.sizes[0])]);
      free(machine, source);
      return target;
    };
  },
  "memref.alloca_scope"(op, scope) {
    const body = scope.region(op.regions[0]);
    return listAction(op, () => {
      const slotsBefore = scope.machine.stackSlots.length;
      const results = body([]);
      scope.machine.releaseStackSlots(slotsBefore);
      return results;
    });
  },
  "memref.get_global"(op, { symbols }) {
    const global = symbols.resolve(op.required("name", "symbol").name, op);
    return () => contiguous(symbols.addressOf(global), (op.result.type as MemRefType).shape);
  },
  "memref.load"(op, { machine }) {
    const { load } = elementAccess(op, op.result.type, machine);
    return (memref: Operand, ...indices: Index[]) => load(memref, indices);
  },
  "memref.store"(op, { machine }) {
    const { store } = elementAccess(op, op.operands[0].type, machine);
    return (value: RuntimeValue, memref: Operand, ...indices: Index[]) => store(value, memref, indices);
  },
  "memref.copy"(op, { machine }) {
    const copy = copier(op, machine);
    return (...operands: Operand[]) => {
      const [source, target] = operands.map((operand) => defined(operand, "the memref"));
      const [from, to] = [source.sizes.join("x"), target.sizes.join("x")];
      if (from !== to) throw new UndefinedBehavior(`copies a memref of shape ${from} to one of shape ${to}`);
      copy(source, target, source.sizes);
    };
  },
  "memref.atomic_rmw"(op, { machine }) {
    const { load, store } = elementAccess(op, op.result.type, machine);
    const name = atomicCombiner(required(op.integer("kind"), "kind"))?.name;
    const combine = name && combiner(name, op.result.type, op);
    return (value: RuntimeValue, memref: Operand, ...indices: Index[]) => {
      const old = load(memref, indices);
      store(combine ? combine(old, value) : value, memref, indices);
      return old;
    };
  },
  "memref.generic_atomic_rmw"(op, scope) {
    const { load, store } = elementAccess(op, op.result.type, scope.machine);
    const body = scope.region(op.regions[0]);
    return (memref: Operand, ...indices: Index[]) => {
      const old = load(memref, indices);
      store(body([old])[0], memref, indices);
      return old;
    };
  },
};
