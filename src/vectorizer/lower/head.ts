/**
 * The first few iterations of a search, as scalar code.
 *
 * A vector that holds what a scalar has just stored must wait until that store is in the cache. An insertion sort
 * would pay that for every element, though on data that is nearly sorted most of its searches end at once.
 */

import { parentLoop } from "../../analysis/loops.js";
import { isSameObject, underlyingObjects } from "../../analysis/objects.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { copyLoopAttributes } from "../../dialects/loop-attributes.js";
import { Mapping } from "../../ir/clone.js";
import type { OpName } from "../../ir/names.js";
import type { Block, Operation, Value } from "../../ir/operation.js";
import { i64 } from "../../ir/types.js";

export const HEAD_ITERATIONS = 8;

export interface Head {
  readonly loop: Operation;
  readonly hasEnded: Value;
  /** The search's own, if it has ended. */
  readonly results: readonly Value[];
  /** Otherwise, the carried values with which it goes on. */
  readonly starts: readonly Value[];
}

const objectsOf = (loop: Operation, name: OpName): readonly Value[] =>
  loop.nested().flatMap((op) => (op.name === name ? underlyingObjects(op.operands[op.operands.length - 1]) : []));

/** Whether the loop around the search stores to an array that the search reads. Other searches lose by a head. */
export function needsHead(search: Operation): boolean {
  const around = parentLoop(search);
  const stored = around ? objectsOf(around, "llvm.store") : [];
  return objectsOf(search, "llvm.load").some((read) => stored.some((object) => isSameObject(object, read)));
}

/** `search` is an `scf.while`, and stays as it is. */
export function emitHead(builder: CoreBuilder, search: Operation): Head {
  const [test, step] = search.regions.map(({ entry }) => entry);
  const copy = (inner: CoreBuilder, block: Block, args: readonly Value[]): Value[] =>
    inner.cloneBody(block, new Mapping().setAll(block.args, args));
  const iterate = (inner: CoreBuilder, [count, ...carried]: readonly Value[]): Value[] => {
    const [goesOn, ...results] = copy(inner, test, carried);
    const next = inner.ifThen(
      goesOn,
      (arm) => copy(arm, step, results),
      () => carried,
    ).results;
    const done = inner.add(count, 1);
    const repeats = inner.and(goesOn, inner.cmpi("ult", done, HEAD_ITERATIONS));
    return [repeats, done, ...next, goesOn, ...results];
  };
  const inits = [builder.constant(0, i64), ...search.operands];
  const loop = builder.whileLoop(inits, iterate, (_, args) => args.slice(0, inits.length));
  copyLoopAttributes(search, loop);
  const [goesOn, ...results] = loop.results.slice(inits.length);
  return { loop, hasEnded: builder.not(goesOn), results, starts: loop.results.slice(1, inits.length) };
}
