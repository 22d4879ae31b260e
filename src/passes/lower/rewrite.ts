/** Replaces ops one at a time, by a table from op name to rewrite. */

import { CoreBuilder } from "../../dialects/core-builder.js";
import type { Rewrite } from "../../dialects/facts.js";
import { cachedUntilEdit } from "../../ir/edit-count.js";
import type { ByOp, OpName } from "../../ir/names.js";
import { type Operation, Region, Value } from "../../ir/operation.js";
import { signatureOf } from "../../ir/symbols.js";
import type { Type } from "../../ir/types.js";

export type Rewrites = ByOp<Rewrite>;

export function applyRewrite(op: Operation, rewrite: Rewrite): boolean {
  const replacement = rewrite(op, CoreBuilder.before(op));
  if (replacement) op.replaceWith(replacement instanceof Value ? [replacement] : replacement);
  return replacement !== undefined;
}

/** The ops and the types that occur in a module. Most lowerings find nothing to do, and this spares each its own search. */
export const censusOf = cachedUntilEdit((root: Operation) => {
  const [names, types] = [new Set<OpName>(), new Set<Type>()];
  for (const op of root.nested()) {
    names.add(op.name);
    for (const { type } of op.results) types.add(type);
    for (const { blocks } of op.regions) for (const { args } of blocks) for (const { type } of args) types.add(type);
    if (op.has("function")) for (const type of [...signatureOf(op).inputs, ...signatureOf(op).results]) types.add(type);
  }
  return { names: [...names], types: [...types] };
});

/** Outer ops go first. The ops that a rewrite builds are not rewritten again. */
export function rewriteOps(root: Operation, rewrites: Rewrites): void {
  if (!root.parent && !censusOf(root).names.some((name) => name in rewrites)) return;
  for (const op of root.nested()) {
    const rewrite = op.definition && rewrites[op.name];
    if (rewrite && !op.isErased && !isMasked(op)) applyRewrite(op, rewrite);
  }
}

/** The region of a `vector.mask` holds one op, so only the rewrite of the mask itself may replace it. */
function isMasked(op: Operation): boolean {
  return op.parentOp?.name === "vector.mask";
}

/** A new region with the blocks of `region`, which is left empty. */
export function takeRegion(region: Region): Region {
  const { blocks } = region;
  region.setBlocks([]);
  return new Region(blocks);
}

/** Gives a new load or store the access groups and other `lanebook` attributes of the op that it stands for. */
export function inheritTags(from: Operation, to: Operation | undefined): void {
  for (const [name, attribute] of from.attributes) {
    if (name.startsWith("lanebook.")) to?.attributes.set(name, attribute);
  }
}

/** The modules nested in this one, then itself. Each has its own symbols. */
export function modulesIn(module: Operation): Operation[] {
  const inner = module.body.ops().filter((op) => op.name === "builtin.module");
  return [...inner.flatMap(modulesIn), module];
}
