/**
 * Computes each value once, and loads each value once.
 *
 *   store x, p; y = load p   =>   y is x           x = load p; store x, p   =>   the store goes
 *
 * A pure op is replaced by an equal one that dominates it, which keeps only the flags that both have. The contents of
 * memory are known from the last few accesses on every path here, until an op may write over them.
 */

import { type MemoryAccess, mayClobber, memoryAccess, mustAlias } from "../../analysis/alias.js";
import { constantOffset, definedBy } from "../../analysis/patterns.js";
import { ScalarEvolution } from "../../analysis/scalar-evolution.js";
import { enumAttr, integerAttr } from "../../ir/attributes.js";
import { DominatorTree } from "../../ir/dominance.js";
import { effectsOf } from "../../ir/effects.js";
import type { Block, Operation, Region, Value } from "../../ir/operation.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import { definePass } from "../pass.js";
import { expressionKey, promiseAttributes } from "./expression-key.js";
import { isPure, openRegions } from "./safety.js";

const MOST_REMEMBERED = 24;

/** Accesses with one `shape` lie at constant distances, which spares most alias queries in unrolled code. */
interface Place {
  readonly shape: string;
  readonly offset: bigint;
  readonly size: number;
}

/** What a load or store left at its address. */
interface Known {
  readonly access: Operation;
  readonly value: Value;
  readonly place: Place | undefined;
}
type Contents = readonly Known[];

function liesApart({ place: a }: Known, { place: b }: Known): boolean {
  if (!a || a.shape !== b?.shape) return false;
  const distance = BigInt.asIntN(32, b.offset - a.offset);
  return distance >= a.size || -distance >= b.size;
}

function intersectPromises(kept: Operation, dropped: Operation): void {
  for (const [name, ours] of kept.attributes) {
    if (!promiseAttributes.has(name)) continue;
    const theirs = dropped.attributes.get(name);
    if (!theirs) kept.attributes.delete(name);
    else if (ours.kind === "integer" && theirs.kind === "integer") {
      kept.attributes.set(name, integerAttr(ours.value & theirs.value, ours.type));
    } else if (ours.kind === "enum" && theirs.kind === "enum" && !theirs.cases.includes("fast")) {
      const shared = theirs.cases.filter((flag) => ours.cases.includes(flag) || ours.cases.includes("fast"));
      kept.attributes.set(name, enumAttr(ours.name, shared));
    }
  }
}

function surviving(contents: Contents, op: Operation): Contents {
  if (contents.length === 0 || effectsOf(op).every(({ kind }) => kind === "read")) return contents;
  return contents.filter(({ access }) => !mayClobber(op, access));
}

class Elimination {
  private readonly available = new Map<string, Operation>();
  private readonly evolution = new ScalarEvolution();
  private readonly places = new Map<Value, Place>();

  visitRegion(region: Region, onEntry: Contents): void {
    if (region.blocks.length === 0) return;
    const tree = region.blocks.length > 1 ? new DominatorTree(region) : undefined;
    const steps: ({ block: Block; contents: Contents } | string[])[] = [{ block: region.entry, contents: onEntry }];
    for (let step = steps.pop(); step; step = steps.pop()) {
      if (Array.isArray(step)) {
        for (const key of step) this.available.delete(key);
        continue;
      }
      const added: string[] = [];
      let { contents } = step;
      for (const op of step.block.ops()) contents = this.visitOp(op, contents, added);
      steps.push(added);
      for (const block of tree?.children(step.block) ?? []) {
        steps.push({ block, contents: block.incoming.size === 1 ? contents : [] });
      }
    }
  }

  private visitOp(op: Operation, contents: Contents, added: string[]): Contents {
    if (isPure(op)) {
      this.visitPure(op, added);
      return contents;
    }
    const access = memoryAccess(op);
    if (access) return this.visitAccess(op, access, contents);
    if (op.name.startsWith("cf.") && op.has("terminator")) return contents;
    const runsOnce = ["scf.if", "scf.index_switch", "scf.execute_region"].includes(op.name);
    const inside = runsOnce ? contents : surviving(contents, op);
    for (const region of openRegions(op)) this.visitRegion(region, inside);
    return runsOnce ? surviving(contents, op) : inside;
  }

  private placeOf({ address, size }: MemoryAccess): Place | undefined {
    if (size === undefined) return undefined;
    const gep = definedBy(address, "llvm.getelementptr");
    const step = gep?.operands.length === 1 ? constantOffset(gep, dataLayoutOf(gep)) : undefined;
    const origin = gep && step !== undefined ? gep.operands[0] : address;
    let place = this.places.get(origin);
    if (!place) {
      const { base, value } = this.evolution.address(origin);
      place = { shape: `${base.id} ${value.symbolicPart.key}`, offset: value.constantTerm, size };
      this.places.set(origin, place);
    }
    return { shape: place.shape, offset: place.offset + BigInt(step ?? 0), size };
  }

  private visitAccess(op: Operation, access: MemoryAccess, contents: Contents): Contents {
    const own = { access: op, value: access.writes ? op.operands[0] : op.result, place: this.placeOf(access) };
    const isCandidate = (known: Known): boolean =>
      (access.writes ? known.value === own.value : known.value.type === access.type) &&
      known.place?.shape === own.place?.shape &&
      known.place?.offset === own.place?.offset;
    const known = contents.findLast((entry) => isCandidate(entry) && mustAlias(entry.access, op));
    if (known) {
      op.replaceWith([known.value]);
      return contents;
    }
    const kept = access.writes
      ? contents.filter((entry) => liesApart(entry, own) || !mayClobber(op, entry.access))
      : contents;
    return [...kept.slice(1 - MOST_REMEMBERED), own];
  }

  private visitPure(op: Operation, added: string[]): void {
    const key = expressionKey(op);
    const earlier = this.available.get(key);
    if (earlier) {
      intersectPromises(earlier, op);
      op.replaceWith(earlier.results);
    } else {
      this.available.set(key, op);
      added.push(key);
    }
  }
}

function eliminateRedundancy(fn: Operation): void {
  new Elimination().visitRegion(fn.regions[0], []);
}

export const cse = definePass("cse", "Reuses values that are already computed, loaded or stored.", eliminateRedundancy);
