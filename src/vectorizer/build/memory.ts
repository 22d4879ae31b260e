/**
 * Recipes for loads and stores.
 *
 * A wide access takes its address from the access's polynomial and not from the input's arithmetic, which may be
 * poison in a first lane that is masked off.
 */

import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import type { Dependence } from "../../analysis/dependences.js";
import { required } from "../../ir/diagnostics.js";
import { i1, i8, i64 } from "../../ir/types.js";
import type { Target } from "../../targets/target.js";
import type { Step } from "../legality/body.js";
import { isPacked } from "../legality/memory.js";
import type { InterleaveGroup } from "../legality/schedule.js";
import type { Flag, PlanValue, RecipeParts } from "../plan/recipe.js";
import { consecutive, indexed, interleaveGroup, packed, scalarIfRunning } from "../recipes/memory.js";
import { extractLast, reverse } from "../recipes/movement.js";
import { replicate, single } from "../recipes/operations.js";
import type { PlanContext } from "./context.js";
import { maskOf } from "./operations.js";

/** Otherwise the address comes from the input's arithmetic. */
function hasOwnAddress({ iterations }: PlanContext, { linear }: LoopAccess): boolean {
  return linear?.inner.every(({ loop }) => iterations.has(loop)) ?? false;
}

/** The address in each lane, moved by `shift` bytes. */
function linearAddress(context: PlanContext, access: LoopAccess, shift = 0n): PlanValue {
  const { factory } = context;
  const { start, inner } = required(access.linear, "linear offset");
  if (!hasOwnAddress(context, access))
    return context.offsetBytes(context.get(access.pointer), factory.constant(shift, i64));

  let origin = context.expand(start.symbolicPart, access.base.type, access.base);
  for (const { loop, stride } of inner) {
    const iteration = required(context.iterations.get(loop), "iteration");
    origin = context.offsetBytes(origin, context.emit("arith.muli", [iteration, context.expand(stride, i64)]));
  }
  const stride = constantStride(access) ?? 0;
  const moved = (): PlanValue => {
    const isWholeElements = stride % access.size === 0 && isPacked(access);
    const [element, step] = isWholeElements ? [access.type, stride / access.size] : [i8, stride];
    const position = context.induction(factory.constant(0n, i64), factory.constant(step, i64));
    const results = [factory.value(origin.type, access.pointer.op ? access.pointer : undefined)];
    return context.emit("llvm.getelementptr", [origin, position], origin.type, { results, detail: { element } });
  };
  const address = stride === 0 ? origin : context.once(`address ${context.block.name} ${origin.name} ${stride}`, moved);
  return context.offsetBytes(address, factory.constant(start.constantTerm + shift, i64));
}

/** Where the vector starts in memory. That is at its last lane if the access runs backwards. */
function lowestAddress(context: PlanContext, access: LoopAccess): PlanValue {
  const shift = context.lastLaneTimes(Math.min(0, constantStride(access) ?? 0));
  if (typeof shift.constant === "bigint") return linearAddress(context, access, shift.constant);
  return context.offsetBytes(linearAddress(context, access), shift);
}

/** Emits the access, and records what a load gives. */
function emitAccess(
  context: PlanContext,
  access: LoopAccess,
  operands: PlanValue[],
  parts: Partial<RecipeParts>,
): void {
  const { op, writes, type } = access;
  const results = writes ? [] : [context.factory.value(type, op.result)];
  const common = { results, source: op, detail: { accesses: [op] } };
  context.emit(writes ? "llvm.store" : "llvm.load", operands, type, { ...common, ...parts });
  if (!writes) context.values.set(op.result, results[0]);
}

function buildConsecutive(context: PlanContext, access: LoopAccess, mask: PlanValue | undefined, flags: Flag[]): void {
  const { op, writes } = access;
  const isReversed = (constantStride(access) ?? 0) < 0;
  const inMemoryOrder = (value: PlanValue): PlanValue => (isReversed ? context.emit(reverse, [value]) : value);
  const address = lowestAddress(context, access);
  const operands = writes ? [address, inMemoryOrder(context.get(op.operands[0]))] : [address];
  emitAccess(context, access, operands, { kind: consecutive, mask: mask && inMemoryOrder(mask), flags });
  if (!writes) context.values.set(op.result, inMemoryOrder(context.get(op.result)));
}

/** The mask goes, where the access is a load that cannot fault. */
function accessMask(context: PlanContext, { op, guard }: Step, access: LoopAccess): PlanValue | undefined {
  const isSpeculated = context.legality.speculatable.has(op);
  const isSameForAllLanes = !access.writes && constantStride(access) === 0;
  if (isSameForAllLanes && (!guard || isSpeculated)) return undefined;
  return maskOf(context, isSpeculated ? undefined : guard);
}

/** Whether every iteration loads the same value. A runtime check may be what shows that no store reaches it. */
function isInvariantLoad({ legality }: PlanContext, { op, guard }: Step, access: LoopAccess): boolean {
  const isFixed = !access.writes && constantStride(access) === 0 && access.linear?.inner.length === 0;
  const alwaysRuns = !guard && op.parent === legality.loop.body && legality.exits.length === 0;
  const isUntouched = ({ first, second, forward, backward }: Dependence): boolean =>
    (first !== access && second !== access) || Math.min(forward, backward) === Infinity;
  return isFixed && alwaysRuns && legality.dependences.every(isUntouched);
}

function buildInvariantLoad(context: PlanContext, { op, type, base, linear }: LoopAccess): void {
  const { from, end } = context.result.bounds;
  const runs = context.once("runs", () => context.emitBeforeLoop("arith.cmpi", [from, end], i1, { flags: ["slt"] }));
  const address = context.expand(required(linear, "linear offset").start, base.type, base);
  const results = [context.factory.value(type, op.result)];
  context.values.set(op.result, context.emitBeforeLoop(scalarIfRunning, [address, runs], type, { results }));
}

export function buildAccess(context: PlanContext, step: Step, access: LoopAccess, target: Target): void {
  const { op, writes, size } = access;
  const stride = constantStride(access);
  const stored = writes ? [context.get(op.operands[0])] : [];
  const flags: Flag[] = context.legality.speculatable.has(op) ? ["speculated"] : [];

  if (isInvariantLoad(context, step, access)) {
    buildInvariantLoad(context, access);
    return;
  }

  const isConsecutive = Math.abs(stride ?? 0) === size && isPacked(access);
  if (isConsecutive || stride === 0) {
    const mask = accessMask(context, step, access);
    if (isConsecutive && (!mask || hasOwnAddress(context, access))) {
      buildConsecutive(context, access, mask, flags);
      return;
    }
    if (!mask) {
      const last = stored.map((value) => context.emit(extractLast, [value]));
      emitAccess(context, access, [linearAddress(context, access), ...last], { kind: single, flags });
      return;
    }
  }

  const isSpeculated = flags.length > 0 && stride !== undefined && !context.headerMask;
  if (context.result.width.isScalable && isPacked(access)) {
    const mask = maskOf(context, isSpeculated ? undefined : step.guard) ?? context.factory.constant(-1n, i1);
    const address = isSpeculated ? linearAddress(context, access) : context.get(access.pointer);
    emitAccess(context, access, [address, ...stored], { kind: indexed, mask, flags: isSpeculated ? flags : [] });
    return;
  }
  if (isSpeculated) {
    emitAccess(context, access, [linearAddress(context, access)], { kind: replicate, flags });
    return;
  }

  // Without a mask, lane by lane beats the gather and scatter instructions.
  const mask = maskOf(context, step.guard);
  const hasInstruction =
    (writes ? target.hasScatter : target.hasGather) && (size === 4 || size === 8) && isPacked(access);
  const kind = mask && hasInstruction ? indexed : replicate;
  emitAccess(context, access, [context.get(access.pointer), ...stored], { kind, mask });
}

/** An access at a cursor: the active lanes lie side by side in memory. */
export function buildPackedAccess(context: PlanContext, step: Step, access: LoopAccess): void {
  const { op, writes, pointer } = access;
  const operands = [context.get(pointer), ...(writes ? [context.get(op.operands[0])] : [])];
  emitAccess(context, access, operands, { kind: packed, mask: maskOf(context, step.guard) });
}

export function buildGroup(context: PlanContext, { factor, members }: InterleaveGroup): void {
  const accesses = [...members.values()];
  const leader = required(members.get(0), "first member of a group");
  const stride = constantStride(leader) ?? 0;
  const address = lowestAddress(context, leader);
  const stored = leader.writes ? accesses.map(({ op }) => context.get(op.operands[0])) : [];
  const results = leader.writes ? [] : accesses.map(({ op, type }) => context.factory.value(type, op.result));
  const flags: Flag[] = stride < 0 ? ["reverse"] : [];
  if (accesses.some(({ op }) => context.legality.speculatable.has(op))) flags.push("speculated");
  context.emit(leader.writes ? "llvm.store" : "llvm.load", [address, ...stored], leader.type, {
    kind: interleaveGroup,
    results,
    source: leader.op,
    flags,
    detail: { group: { factor, positions: [...members.keys()] }, accesses: accesses.map(({ op }) => op) },
  });
  for (const [index, result] of results.entries()) context.values.set(accesses[index].op.result, result);
}
