/**
 * Finds the step that a loop's author has written out several times.
 *
 *   a += p[0]; b += a;  a += p[1]; b += a;  p += 2        chained: each copy goes on from the one before
 *   s0 += p[0];  s1 += p[1];  p += 2                      independent: each copy has variables of its own
 *
 * The image of a value is what stands in its place in the next copy. For an access, that is the one a fixed part of
 * the stride further on. For another op, it is the same op on the images of its operands. The ops that are no image
 * are the first copy, and following their images must reach every other op exactly once.
 */

import { accessesIn, type LoopAccess } from "../../../analysis/accesses.js";
import { mayAlias } from "../../../analysis/alias.js";
import type { Polynomial } from "../../../analysis/polynomial.js";
import { forParts } from "../../../dialects/accessors.js";
import { mayInterrupt, touchesMemory } from "../../../ir/effects.js";
import { range, reachable, sameItems } from "../../../ir/lists.js";
import type { Operation, Value } from "../../../ir/operation.js";
import { isHint } from "../../../vectorizer/legality/operations.js";
import { haveSameMeaning } from "../../scalar/expression-key.js";
import { constantStep } from "../carried-values.js";
export type Linkage = "chained" | "independent";

export interface Repeats {
  readonly count: number;
  /** For each op of the first copy, in order: it and its images. */
  readonly rows: readonly (readonly Operation[])[];
  /** For each carried value of the first copy: it and its images. */
  readonly carried: readonly (readonly Value[])[];
  /** Those of the first copy. */
  readonly accesses: ReadonlyMap<Operation, SteadyAccess>;
}

export interface SteadyAccess extends LoopAccess {
  readonly start: Polynomial;
  readonly stride: bigint;
}

const MOST_OPS = 400;
const MOST_COPIES = 64n;

function steadyAccesses(loop: Operation): SteadyAccess[] | undefined {
  const ops = loop.body.ops().filter((op) => touchesMemory(op) && !isHint(op));
  const accesses = accessesIn(loop, ops).flatMap((access) => {
    const stride = access.linear?.stride.constant;
    const isSteady = stride && access.linear && access.assumptions.length === 0 && access.type.kind !== "vector";
    return isSteady ? [{ ...access, start: access.linear.start, stride }] : [];
  });
  return accesses.length === ops.length && ops.length > 1 ? accesses : undefined;
}

class Images {
  readonly ofOp = new Map<Operation, Operation>();
  readonly ofValue = new Map<Value, Value>();
  private readonly taken = new Set<Operation | Value>();

  constructor(
    private readonly loop: Operation,
    private readonly linkage: Linkage,
  ) {}

  isImage(item: Operation | Value): boolean {
    return this.taken.has(item);
  }

  /** Independent copies may stand in any order, so their arguments are paired beforehand. */
  bind(argument: Value, image: Value): void {
    this.ofValue.set(argument, image);
    this.taken.add(image);
  }

  /** In a chain, an argument's image is the first result that fits. Independent copies may each have their own constants. */
  private fits(value: Value, other: Value): boolean {
    const { loop, linkage } = this;
    if (!loop.defines(value)) return value === other || (linkage === "independent" && !loop.defines(other));
    if (value.op || this.ofValue.has(value)) return this.ofValue.get(value) === other;
    return linkage === "chained" && loop.defines(other) && other.op !== undefined;
  }

  /** `data` are the operands that the step computes with, which leaves out an address. */
  tryPair(op: Operation, other: Operation, data: (op: Operation) => readonly Value[]): boolean {
    if (other === op || this.taken.has(other)) return false;
    const orders =
      op.has("commutative") && !this.ofOp.has(other) ? [data(other), data(other).toReversed()] : [data(other)];
    const order = orders.find((operands) => data(op).every((value, at) => this.fits(value, operands[at])));
    if (!order) return false;
    for (const [at, value] of data(op).entries())
      if (!value.op && this.loop.defines(value)) this.ofValue.set(value, order[at]);
    // An argument that the op reads twice has one image.
    if (!data(op).every((value, at) => this.fits(value, order[at]))) return false;
    if (order !== orders[0]) other.setOperands(order);
    this.ofOp.set(op, other);
    this.taken.add(other);
    if (op.results.length > 0) this.ofValue.set(op.result, other.result);
    return true;
  }
}

export const dataOperands = (op: Operation): readonly Value[] =>
  touchesMemory(op) ? op.operands.slice(0, -1) : op.operands;

function follow<Item>(first: Item, images: ReadonlyMap<Item, Item>, count: number): Item[] {
  const row = [first];
  for (let next = images.get(first); next && row.length < count; next = images.get(next)) row.push(next);
  return row;
}

/** Whether the accesses may run in this order. */
function mayRunAs(ordered: readonly Operation[], written: readonly Operation[]): boolean {
  const accesses = ordered.filter(touchesMemory);
  const isSwapped = (a: Operation, b: Operation): boolean => written.indexOf(b) < written.indexOf(a);
  const conflict = (a: Operation, b: Operation): boolean =>
    [a, b].some(({ name }) => name === "llvm.store") && mayAlias(a, b);
  return accesses.every((first, at) =>
    accesses.slice(at + 1).every((second) => !isSwapped(first, second) || !conflict(first, second)),
  );
}

function repeatsOf(
  loop: Operation,
  all: readonly SteadyAccess[],
  count: number,
  linkage: Linkage,
): Repeats | undefined {
  const { iterArgs, yields } = forParts(loop);
  const states = iterArgs.filter((argument) => constantStep(argument, loop) === undefined);
  const nextOf = (argument: Value): Value => yields[argument.index - 1];
  const accesses = new Map(all.map((access) => [access.op, access]));
  const roots = [...all.flatMap(({ op }) => [...op.results, ...dataOperands(op)]), ...states.map(nextOf)];
  const sliceOf = (values: readonly Value[]): Set<Value> =>
    reachable(values, (value) => (value.op && loop.defines(value) ? dataOperands(value.op) : []));
  const used = sliceOf(roots);
  if (loop.body.args.some((argument) => used.has(argument) && !states.includes(argument))) return undefined;
  const ops = loop.body.ops().filter((op) => accesses.has(op) || op.results.some((result) => used.has(result)));
  if (
    ops.length % count !== 0 ||
    ops.some((op) => !accesses.has(op) && !(op.has("lanewise") && op.has("speculatable") && op.results.length === 1))
  )
    return undefined;

  const isNextAccess = (access: SteadyAccess, other?: SteadyAccess): boolean =>
    other?.base === access.base &&
    other.type === access.type &&
    other.writes === access.writes &&
    other.stride === access.stride &&
    other.start.minus(access.start).constant === access.stride / BigInt(count);
  const images = new Images(loop, linkage);
  const feeds = (state: Value): SteadyAccess[] =>
    [...sliceOf([nextOf(state)])].flatMap(({ op }) => (op && accesses.get(op)) ?? []);
  for (const state of linkage === "independent" ? states : []) {
    const [own] = feeds(state);
    const image =
      own && states.find((other) => !images.isImage(other) && feeds(other).some((access) => isNextAccess(own, access)));
    if (image) images.bind(state, image);
  }
  for (const op of ops) {
    const access = accesses.get(op);
    const alike = ops.filter((other) =>
      access ? isNextAccess(access, accesses.get(other)) : haveSameMeaning(op, other),
    );
    const later = alike.filter((other) => access || linkage === "independent" || ops.indexOf(other) > ops.indexOf(op));
    later.some((other) => images.tryPair(op, other, dataOperands));
  }

  const firstCopy = ops.filter((op) => !images.isImage(op));
  const rows = firstCopy.map((op) => follow(op, images.ofOp, count));
  const carried = states
    .filter((argument) => !images.isImage(argument))
    .map((argument) => follow(argument, images.ofValue, count));
  if (firstCopy.length * count !== ops.length || [...rows, ...carried].some((row) => row.length < count))
    return undefined;
  const isOfFirstCopy = (value: Value): boolean =>
    !loop.defines(value) ||
    (value.op ? firstCopy.includes(value.op) : carried.some(([argument]) => argument === value));
  if (!firstCopy.flatMap(dataOperands).every(isOfFirstCopy)) return undefined;

  const closes = (row: readonly Value[]): boolean => {
    const result = linkage === "chained" ? row[1] : nextOf(row[0]);
    const results = result.op && firstCopy.includes(result.op) ? follow(result, images.ofValue, count) : [];
    return linkage === "chained" ? results[count - 1] === nextOf(row[0]) : sameItems(results, row.map(nextOf));
  };
  const isWhole = linkage === "chained" || carried.length * count === states.length;
  const order = linkage === "chained" ? range(count).flatMap((copy) => rows.map((row) => row[copy])) : rows.flat();
  return isWhole && carried.every(closes) && mayRunAs(order, ops) ? { count, rows, carried, accesses } : undefined;
}

/** With as many copies as it can find. The operands of commutative ops may be swapped to match the first copy's. */
export function findRepeats(loop: Operation, linkage: Linkage): Repeats | undefined {
  const ops = loop.body.ops();
  const accesses =
    ops.length <= MOST_OPS && ops.every((op) => op.regions.length === 0) && !mayInterrupt(loop) && steadyAccesses(loop);
  if (!accesses) return undefined;
  for (let count = MOST_COPIES; count > 1n; count--) {
    const divides =
      accesses.length % Number(count) === 0 &&
      accesses.every(({ stride, size }) => stride % (count * BigInt(size)) === 0n);
    const repeats = divides ? repeatsOf(loop, accesses, Number(count), linkage) : undefined;
    if (repeats) return repeats;
  }
  return undefined;
}
