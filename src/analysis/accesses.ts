/** One model of a memory access in a loop: a base, a size, and a byte offset that moves with the loop or is unknown. */

import { STRUCTURED_GEP, structuredPath, unsignedConstant } from "../dialects/llvm/structured-gep.js";
import type { Operation, Value } from "../ir/operation.js";
import { exactly, isWithin, rangeOfBits } from "../ir/ranges.js";
import type { Type } from "../ir/types.js";
import { logicalLayoutOf } from "../targets/logical-layout.js";
import { memoryAccess } from "./alias.js";
import { constantTripCount } from "./inductions.js";
import { type Atom, counterOf, Polynomial } from "./polynomial.js";
import { evolutionOf, type NoWrap, type ScalarEvolution } from "./scalar-evolution.js";

/** The offset is `start + stride * iteration`, plus the same for each inner loop that moves it. */
export interface LinearOffset {
  readonly start: Polynomial;
  readonly stride: Polynomial;
  readonly inner: readonly { readonly loop: Operation; readonly stride: Polynomial }[];
}

export interface LoopAccess {
  readonly op: Operation;
  readonly writes: boolean;
  readonly type: Type;
  readonly size: number;
  readonly pointer: Value;
  readonly base: Value;
  readonly offset: Polynomial;
  /** Present when the base is invariant and the offset is linear. */
  readonly linear?: LinearOffset;
  /** Whether `linear` is only a bound: the access stays between the start and that offset, as one at a cursor does. */
  readonly mayLag?: boolean;
  /** What `offset` rests on. */
  readonly assumptions: readonly NoWrap[];
}

/** The bytes from `low` up to, and not including, `high`. */
export interface Extent {
  readonly low: Polynomial;
  readonly high: Polynomial;
}

export const LINE_BYTES = 64;
/** A larger stride could wrap around the address space within a loop that ends. */
const MAX_STRIDE = 2n ** 31n;

function linearOffset(offset: Polynomial, evolution: ScalarEvolution, loop: Operation): LinearOffset | undefined {
  const counted = new Set([loop, ...offset.atoms.flatMap((atom) => (atom.kind === "counter" ? [atom.loop] : []))]);
  const strides: { loop: Operation; stride: Polynomial }[] = [];
  let start = offset;
  for (const moving of counted) {
    const stride = offset.slope(counterOf(moving));
    if (!stride || !evolution.isInvariant(stride)) return undefined;
    if (stride.constantTerm > MAX_STRIDE || stride.constantTerm < -MAX_STRIDE) return undefined;
    strides.push({ loop: moving, stride });
    start = start.given(counterOf(moving), 0n);
  }
  return evolution.isInvariant(start) ? { start, stride: strides[0].stride, inner: strides.slice(1) } : undefined;
}

/** Whether the assumption fails by the last iteration, or by the second when the trip count is unknown. */
function isRefuted(assumption: NoWrap, loop: Operation): boolean {
  const allowed = rangeOfBits(assumption.bits, assumption.extension);
  const last = assumption.value.given(counterOf(loop), (constantTripCount(loop) ?? 2n) - 1n).constant;
  return last !== undefined && !isWithin(exactly(last), allowed);
}

/** What the caller will check at run time. */
export interface Premises {
  /** Atoms that are 1. */
  readonly units?: readonly Atom[];
  /** Whether it will check this assumption. The default is all that are not plainly false. */
  readonly accepts?: (assumption: NoWrap) => boolean;
}

/** Describes a plain load or store through a pointer. */
export function loopAccess(
  op: Operation,
  loop: Operation,
  evolution: ScalarEvolution,
  { units = [], accepts = () => true }: Premises = {},
): LoopAccess | undefined {
  const access = memoryAccess(op);
  if (access?.size === undefined) return undefined;
  const { base, value, assumptions } = evolution.address(access.address);
  const offset = units.reduce((polynomial, atom) => polynomial.given(atom, 1n), value);
  const isUnknown =
    loop.defines(base) || assumptions.some((assumption) => isRefuted(assumption, loop) || !accepts(assumption));
  const linear = isUnknown ? undefined : linearOffset(offset, evolution, loop);
  const { writes, type, size, address: pointer } = access;
  const known = { op, writes, type, size, pointer };
  // Only the assumptions of a linear access are ever checked, so no other may rest on one.
  if (!linear && assumptions.length > 0) return { ...known, base: pointer, offset: Polynomial.of(0), assumptions: [] };
  return { ...known, base, offset, linear, assumptions };
}

/** The plain loads and stores among the ops, as the loop sees them. */
export function accessesIn(loop: Operation, ops: readonly Operation[] = loop.nested()): LoopAccess[] {
  return ops.flatMap((op) => loopAccess(op, loop, evolutionOf(loop)) ?? []);
}

/** In bytes. */
export function constantStride({ linear }: LoopAccess): number | undefined {
  const stride = linear?.stride.constant;
  return stride === undefined ? undefined : Number(stride);
}

/** In bytes, for the loop that the access is seen from or one within it. Undefined if the access is not linear. */
export function strideAlong({ linear, offset }: LoopAccess, loop: Operation): Polynomial | undefined {
  return linear && offset.slope(counterOf(loop));
}

/** Whether each step may lead to another cache line. */
export function isJump(stride: Polynomial | undefined): boolean {
  return Math.abs(Number(stride?.constant ?? Infinity)) >= LINE_BYTES;
}

/** All that the access can touch, when its strides are constants. `lastIteration` counts from 0. */
export function extentOf(
  { linear, size }: LoopAccess,
  loop: Operation,
  lastIteration: (loop: Operation) => Polynomial,
): Extent | undefined {
  if (!linear) return undefined;
  let [low, high] = [linear.start, linear.start.plus(size)];
  for (const dimension of [{ loop, stride: linear.stride }, ...linear.inner]) {
    const stride = dimension.stride.constant;
    if (stride === undefined) return undefined;
    const travel = lastIteration(dimension.loop).scaled(stride);
    if (stride < 0n) low = low.plus(travel);
    else high = high.plus(travel);
  }
  return { low, high };
}

/** The bytes past `base` to which the index bounds of structured GEPs confine the access. */
export function subscriptBounds({ pointer, size, op }: LoopAccess): { base: Value; low: number; high: number } {
  const layout = logicalLayoutOf(op);
  const bounds = { base: pointer, low: 0, high: size };
  while (bounds.base.op?.name === STRUCTURED_GEP) {
    const { base, steps } = structuredPath(bounds.base.op);
    let [low, high] = [0, 0];
    for (const step of steps) {
      const stride = step.kind === "element" ? layout.strideOf(step.aggregate) : 0;
      const fixed = unsignedConstant(step.index);
      if (step.kind === "field" && step.aggregate.kind === "struct")
        low += layout.fieldOffset(step.aggregate, step.field);
      else if (fixed !== undefined) low += Number(fixed) * stride;
      else if (step.kind === "element" && step.length !== undefined) high += (step.length - 1) * stride;
      else return bounds;
    }
    Object.assign(bounds, { base, low: bounds.low + low, high: bounds.high + low + high });
  }
  return bounds;
}
