/** The addresses that a loop treats as variables, and a copy of the loop that has them in registers. */

import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import type { Dependence } from "../../analysis/dependences.js";
import { isSameObject } from "../../analysis/objects.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { typesAreApart } from "../../dialects/llvm/alias-tags.js";
import { expandAddress } from "../../edits/expand.js";
import { promoteCell } from "../../edits/registers.js";
import type { Operation } from "../../ir/operation.js";
import type { Legality } from "../../vectorizer/legality/index.js";

export interface Cell {
  /** All the accesses of one address, in program order. */
  readonly accesses: readonly LoopAccess[];
  /** Whether every iteration starts by loading it. If not, the loop only stores to it. */
  readonly isRead: boolean;
  readonly isAlwaysStored: boolean;
}

function isOnlyUnderIfs(op: Operation, loop: Operation): boolean {
  const { parentOp } = op;
  return parentOp === loop || (parentOp?.name === "scf.if" && isOnlyUnderIfs(parentOp, loop));
}

/** Undefined where a register would take a load that could fault, or would save nothing. */
function cellOf(accesses: readonly LoopAccess[], loop: Operation): Cell | undefined {
  const isCertain = ({ op }: LoopAccess): boolean => op.parent === loop.body;
  const stores = accesses.filter(({ writes }) => writes);
  const isRead = !accesses[0].writes && isCertain(accesses[0]);
  const isAlwaysStored = stores.some(isCertain);
  const isWorthwhile = isRead ? stores.length > 0 : stores.length === accesses.length && !isAlwaysStored;
  return isWorthwhile ? { accesses, isRead, isAlwaysStored } : undefined;
}

/** No other access meets one of these cells, once the loop's runtime checks have passed. */
export function findCells({ loop, accessOf, dependences }: Legality): Cell[] {
  const fixed = [...accessOf.values()].filter(
    (access) => constantStride(access) === 0 && isOnlyUnderIfs(access.op, loop),
  );
  const isSamePlace = (a: LoopAccess, b: LoopAccess): boolean =>
    a.type === b.type && isSameObject(a.base, b.base) && a.offset.key === b.offset.key;
  // A cell's load only moves up and its store only down, which a store and a load of different types both allow.
  const mayMeet = ({ first, second, forward, backward }: Dependence): boolean =>
    Math.min(forward, backward) < Infinity && !(first.writes !== second.writes && typesAreApart(first.op, second.op));
  const isPrivate = (accesses: readonly LoopAccess[]): boolean =>
    dependences.every((pair) => accesses.includes(pair.first) === accesses.includes(pair.second) || !mayMeet(pair));
  return fixed.flatMap((access) => {
    const accesses = fixed.filter((other) => isSamePlace(access, other));
    return (accesses[0] === access && isPrivate(accesses) && cellOf(accesses, loop)) || [];
  });
}

/** The loop must run at least once. Gives the new loop, whose first results are those of the old one. */
export function emitPromoted(builder: CoreBuilder, loop: Operation, cells: readonly Cell[]): Operation {
  const promoted = builder.clone(loop);
  const [originals, copies] = [loop.nested(), promoted.nested()];
  for (const { accesses, isRead } of cells) {
    const [{ base, offset, type, op }] = accesses;
    const outside = CoreBuilder.before(promoted);
    const address = expandAddress(outside, base, offset);
    // A guarded store may never run, and then its alignment promises nothing.
    const alignment = isRead ? op.integer("alignment") : 1;
    // A verdict names the register by the expression that it is loaded from.
    outside.source = op;
    const first = isRead ? outside.load(type, address, alignment) : outside.poison(type);
    first.name = op.result?.name;
    const inCopy = accesses.map((access) => copies[originals.indexOf(access.op)]);
    promoteCell(promoted, inCopy, first, (behind, last) => behind.store(last, address, alignment));
  }
  return promoted;
}
