/** Changes within a loop. None need be legal: each makes a promise that only the user can keep, and says which. */

import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import { memoryAccess, mustAlias } from "../../analysis/alias.js";
import { type Dependence, rangesOverlap } from "../../analysis/dependences.js";
import { inductionOf } from "../../analysis/inductions.js";
import { describeElement, listed, nameOf, them } from "../../analysis/naming.js";
import { isSameObject, underlyingObject } from "../../analysis/objects.js";
import {
  constantInteger,
  type FloatPredicate,
  floatPredicate,
  floatPredicates,
  forParts,
} from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import {
  accessGroups,
  loopHints,
  parallelGroups,
  SIMD,
  setAccessGroups,
  setLoopHints,
  setParallelGroups,
} from "../../dialects/loop-attributes.js";
import { enumAttr, integerAttr, unitAttr } from "../../ir/attributes.js";
import type { OpName } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { enclosing, enclosingFunction } from "../../ir/symbols.js";
import { bitsOf } from "../../targets/op-costs.js";
import { choiceOf, flatten } from "../../vectorizer/legality/body.js";
import { type Chain, chainOf } from "../../vectorizer/legality/chains.js";
import { ingredientsOf, isOneCell } from "../../vectorizer/legality/dependence-blockers.js";
import { extremumObstacle } from "../../vectorizer/legality/extrema.js";
import { analyzeLegality, type Legality } from "../../vectorizer/legality/index.js";
import { Driver } from "../driver.js";
import { forwardStores } from "../loops/carry-loads.js";
import { type Cell, emitPromoted } from "../loops/memory-cells.js";
import { isSpeculatable } from "../scalar/safety.js";
import { readOnce as moveReloadsOut } from "../vectorize/reloads.js";
import type { LoopChange } from "./change.js";

const ROUNDING_OPS: readonly OpName[] = ["arith.addf", "arith.subf", "arith.mulf", "math.fma"];
/** They map many indices to one. */
const FOLDING_OPS: readonly OpName[] = [
  "arith.andi",
  "arith.remsi",
  "arith.remui",
  "arith.divsi",
  "arith.divui",
  "arith.shrsi",
  "arith.shrui",
  "arith.fptosi",
  "arith.fptoui",
];
/** No input lists a group this high. */
const FRESH_GROUP = 2 ** 40;

const HOLDERS = { c: "a local variable", llvm: "a phi", mlir: "`iter_args`" };

const isCounted = (loop: Operation): boolean => loop.name === "scf.for";
const isLoad = (op: Operation): boolean => memoryAccess(op)?.writes === false;
const legalityOf = (loop: Operation): Legality => analyzeLegality(loop, { mayReorderFloats: false });

function chainsOf(loop: Operation): Chain[] {
  const carried = isCounted(loop) ? forParts(loop).iterArgs.filter((argument) => !inductionOf(loop, argument)) : [];
  return carried.map((argument) => chainOf(loop, flatten(loop), argument));
}

export const readOnce: LoopChange = {
  apply: (loop) => moveReloadsOut(loop).map(describeElement),
  advice: (names, language) =>
    `if the loop never changes ${listed(names, "or")}, read ${them(names)} in front of the loop${language === "c" ? ", into a local variable" : ""}`,
};

/** The addresses that the loop updates in place, unless it also walks through their array. */
function updatedCells({ loop, accessOf }: Legality): Cell[] {
  const all = [...accessOf.values()];
  const isInOtherRegion = ({ op }: LoopAccess): boolean => enclosing(op, ({ name }) => name !== "scf.if") !== loop;
  const fixed = all.filter((access) => constantStride(access) === 0 && access.linear?.inner.length === 0);
  return fixed.flatMap((first) => {
    const accesses = fixed.filter(({ op }) => mustAlias(op, first.op));
    const isWalked = all.some((other) => !fixed.includes(other) && isSameObject(other.base, first.base));
    const isUniform = accesses.every((access) => access.type === first.type && !isInOtherRegion(access));
    const isUpdated = accesses[0] === first && !first.writes && accesses.some(({ writes }) => writes);
    return isUpdated && isUniform && !isWalked ? { accesses, isRead: true, isAlwaysStored: true } : [];
  });
}

export const localVariable: LoopChange = {
  apply(loop) {
    const cells = isCounted(loop) ? updatedCells(legalityOf(loop)) : [];
    const names = cells.map(({ accesses }) => describeElement(accesses[0].op));
    if (cells.length > 0) loop.replaceWith(emitPromoted(CoreBuilder.before(loop), loop, cells).results);
    return names;
  },
  advice(names, language) {
    return `if no other access of the loop reaches ${listed(names, "or")}, keep ${them(names)} in ${HOLDERS[language]}, and store ${them(names)} after the loop`;
  },
};

export const carryPrevious: LoopChange = {
  apply(loop, { options }) {
    const loads = loop.nested().filter(isLoad);
    const names = loads.map(describeElement);
    const fn = enclosingFunction(loop);
    if (fn) new Driver(options).runOnFunction(forwardStores, fn);
    return names.filter((_, position) => !loop.contains(loads[position]));
  },
  advice(names, language) {
    return `hand the stored value to the next iteration in ${HOLDERS[language]}, instead of loading it from ${listed(names)}`;
  },
};

/** `c && x` becomes `c & x`, and `c || x` becomes `c | x`, once `x` is computed in front of the branch. */
function dropShortCircuit(result: Value, branch: Operation): void {
  const [condition] = branch.operands;
  const [ifTrue, ifFalse] = choiceOf(result)?.arms ?? [];
  if (result.type !== condition.type || branch.defines(ifTrue) || branch.defines(ifFalse)) return;
  const builder = CoreBuilder.before(branch);
  const isTrue = (value: Value): boolean => value === condition || constantInteger(value) === -1n;
  const isFalse = (value: Value): boolean => value === condition || constantInteger(value) === 0n;
  if (isFalse(ifFalse)) result.replaceUses(builder.and(condition, ifTrue));
  else if (isTrue(ifTrue)) result.replaceUses(builder.or(condition, ifFalse));
}

export const evaluateAlways: LoopChange = {
  apply(loop) {
    const chains = chainsOf(loop);
    const isSteered = (op: Operation): boolean =>
      op.name === "scf.if" && chains.some(({ reach }) => reach.has(op.operands[0]));
    const names: string[] = [];
    for (const branch of loop.nested().filter(isSteered)) {
      for (const op of branch.regions.flatMap(({ blocks }) => blocks[0]?.ops() ?? [])) {
        if (!(isLoad(op) || isSpeculatable(op)) || op.operands.some((operand) => branch.defines(operand))) continue;
        if (isLoad(op)) names.push(describeElement(op));
        op.moveBefore(branch);
      }
      for (const result of branch.results) dropShortCircuit(result, branch);
    }
    return names;
  },
  advice(names, language) {
    const how = language === "c" ? "write `&` for `&&` and `|` for `||`, or read" : "move the load: read";
    return `if ${listed(names)} can be read in every iteration, ${how} ${them(names)} in front of the test`;
  },
};

export const skipNan: LoopChange = {
  apply(loop) {
    const takers = chainsOf(loop).filter((chain) => extremumObstacle(chain) === "NaN");
    for (const { op } of takers.flatMap(({ links }) => links)) {
      if (op?.name !== "arith.cmpf") continue;
      const predicate = floatPredicate(op);
      const otherOnNan = `${predicate.startsWith("o") ? "u" : "o"}${predicate.slice(1)}`;
      const number = floatPredicates.indexOf(otherOnNan as FloatPredicate);
      op.attributes.set("predicate", integerAttr(number));
    }
    return takers.map(({ argument }) => nameOf(argument));
  },
  advice(names, language) {
    const spelling = language === "c" ? "as in `if (x > m) m = x`" : "an ordered one, such as `ogt`";
    return `if NaNs may be skipped, let ${listed(names)} take a new value only where a comparison is true, ${spelling}`;
  },
};

/** The steps of a sum such as `*s += x`, which is still in memory here, and moves to a register behind a check. */
function linksInMemory(loop: Operation): Value[] {
  const stores = loop.nested().filter((op) => op.name === "llvm.store" && !loop.defines(op.operands[1]));
  return stores.flatMap((store) => {
    const readsCell = ({ op }: Value): boolean => op?.name === "llvm.load" && mustAlias(op, store);
    return ingredientsOf(store.operands[0], loop).filter((value) => ingredientsOf(value, loop).some(readsCell));
  });
}

export const reassociate: LoopChange = {
  apply(loop) {
    const links = [...chainsOf(loop).flatMap((chain) => chain.links), ...linksInMemory(loop)];
    const updates = links.flatMap(({ op }) => (op && ROUNDING_OPS.includes(op.name) ? [op] : []));
    for (const op of updates) op.attributes.set("fastmath", enumAttr("arith.fastmath", ["reassoc"]));
    return updates.map(({ location: { source, line } }) =>
      source.name === loop.location.source.name ? `line ${line}` : `${source.name}:${line}`,
    );
  },
  advice(names, language) {
    const action = {
      c: "put `#pragma clang fp reassociate(on)` at the top of the function that holds",
      llvm: "write `reassoc` on",
      mlir: "write `fastmath<reassoc>` on",
    }[language];
    return `if another rounding is acceptable, ${action} ${listed(names)}`;
  },
};

/**
 * Whether the access comes back to its addresses, as those to `ring[i & 7]` and `bins[byte]` do. Only wider data can
 * keep an irregular address from repeating in a way that the user knows of and the compiler does not.
 */
function revisitsAddresses({ linear, pointer }: LoopAccess, loop: Operation): boolean {
  if (linear) return false;
  const ingredients = ingredientsOf(pointer, loop);
  const isWideData = ({ op, type }: Value): boolean => op?.name === "llvm.load" && bitsOf(type) > 8;
  const foldsRange = ({ op }: Value): boolean => op?.is(...FOLDING_OPS) === true;
  return !ingredients.some(isWideData) || ingredients.some(foldsRange);
}

/** A promise that is plainly false is never suggested. */
function meetsForCertain(legality: Legality): boolean {
  const { dependences, accessOf, loop } = legality;
  const meetsInOneArray = ({ first, second, status }: Dependence): boolean =>
    status === "blocking" &&
    isSameObject(underlyingObject(first.pointer), underlyingObject(second.pointer)) &&
    (rangesOverlap(first, second, legality) || [first, second].some((access) => revisitsAddresses(access, loop)));
  const isProved = dependences.some((pair) => (pair.distance ?? 0) > 0 || isOneCell(pair) || meetsInOneArray(pair));
  return isProved || [...accessOf.values()].some((access) => access.writes && revisitsAddresses(access, loop));
}

export const ivdep: LoopChange = {
  apply(loop, { language }) {
    if (!isCounted(loop) || meetsForCertain(legalityOf(loop))) return [];
    const accesses = loop.nested().filter((op) => memoryAccess(op));
    for (const op of accesses) setAccessGroups(op, [...accessGroups(op), FRESH_GROUP]);
    setParallelGroups(loop, [...parallelGroups(loop), FRESH_GROUP]);
    // The spellings of C and MLIR say more than the promise.
    if (language === "c") setLoopHints(loop, [...loopHints(loop), { name: "vectorize.enable", value: true }]);
    if (language === "mlir") loop.attributes.set(SIMD, unitAttr);
    return accesses.filter((op) => !isLoad(op)).map(describeElement);
  },
  advice(names, language) {
    const action = {
      c: "put `#pragma clang loop vectorize(assume_safety)` in front of the loop",
      llvm: "put the accesses in one `!llvm.access.group`, and list it in the loop's `llvm.loop.parallel_accesses`",
      mlir: "give the loop `{lanebook.simd, lanebook.ivdep}`",
    }[language];
    return `if no iteration touches what another one stores to ${listed(names, "or")}, ${action}`;
  },
};
