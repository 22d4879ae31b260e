/**
 * Computes each value once, and loads each value once.
 *
 *   store x, p; y = load p   =>   y is x           x = load p; store x, p   =>   the store goes
 *
 * A pure op is replaced by an equal one that dominates it, which keeps only the flags that both have. The contents of
 * memory are known from the last few accesses on every path here, until an op may write over them.
 *
 * What is known has outlived the writers since then by its own access's tags. An access with other tags did not make
 * that promise, so it is held against those writers itself.
 */

import { type MemoryAccess, mayClobber, mayOverwrite, memoryAccess, mustAlias } from "../../analysis/alias.js";
import { constantOffset, definedBy } from "../../analysis/patterns.js";
import { ScalarEvolution } from "../../analysis/scalar-evolution.js";
import { hasChangeableType, typePath } from "../../dialects/llvm/alias-tags.js";
import { haveSameTags, shareResult } from "../../dialects/llvm/promises.js";
import { DominatorTree } from "../../ir/dominance.js";
import { effectsOf } from "../../ir/effects.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Block, Operation, Region, Value } from "../../ir/operation.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import { definePass } from "../pass.js";
import { expressionKey } from "./expression-key.js";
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
  /** How many writers had been seen once it had run. */
  readonly writersBefore: number;
}
type Contents = readonly Known[];

function liesApart({ place: a }: Known, { place: b }: Known): boolean {
  if (!a || a.shape !== b?.shape) return false;
  const distance = BigInt.asIntN(32, b.offset - a.offset);
  return distance >= a.size || -distance >= b.size;
}

const onlyReads = (op: Operation): boolean => effectsOf(op).every(({ kind }) => kind === "read");

class Elimination {
  private readonly available = new Map<string, Operation>();
  private readonly evolution = new ScalarEvolution();
  private readonly places = new Map<Value, Place>();
  /** In the order of the visit, so those since an access include all that may have run since. */
  private readonly writers: Operation[] = [];

  /** `hasChangeableTypes`: whether a store may matter for the type alone that it leaves. */
  constructor(private readonly hasChangeableTypes: boolean) {}

  private surviving(contents: Contents, op: Operation): Contents {
    if (contents.length === 0 || onlyReads(op)) return contents;
    this.writers.push(op);
    return contents.filter(({ access }) => !mayClobber(op, access));
  }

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
    const runsOnce = op.is("scf.if", "scf.index_switch", "scf.execute_region");
    const inside = runsOnce ? contents : this.surviving(contents, op);
    for (const region of openRegions(op)) this.visitRegion(region, inside);
    return runsOnce ? this.surviving(contents, op) : inside;
  }

  private placeOf({ address, size }: MemoryAccess): Place | undefined {
    if (size === undefined) return undefined;
    const gep = definedBy(address, "llvm.getelementptr");
    const step = gep?.operands.length === 1 ? constantOffset(gep, dataLayoutOf(gep)) : undefined;
    const origin = gep && step !== undefined ? gep.operands[0] : address;
    const place = getOrAdd(this.places, origin, () => {
      const { base, value } = this.evolution.address(origin);
      return { shape: `${base.id} ${value.symbolicPart.key}`, offset: value.constantTerm, size };
    });
    return { shape: place.shape, offset: place.offset + BigInt(step ?? 0), size };
  }

  private mayGive(known: Known, load: Operation): boolean {
    if (haveSameTags(known.access, load)) return true;
    return !this.writers.slice(known.writersBefore).some((writer) => mayClobber(writer, load));
  }

  /** The store must change neither the bytes nor their type. A load of bytes says nothing about that type. */
  private makesNeedless(known: Known, store: Operation): boolean {
    if (!haveSameTags(known.access, store)) return false;
    const isUntypedCopy = known.access.results.length > 0 && typePath(store).length === 0;
    if (isUntypedCopy && this.hasChangeableTypes) return false;
    return !this.writers.slice(known.writersBefore).some((writer) => mayOverwrite(writer, store));
  }

  private visitAccess(op: Operation, access: MemoryAccess, contents: Contents): Contents {
    const own = {
      access: op,
      value: access.writes ? op.operands[0] : op.result,
      place: this.placeOf(access),
      writersBefore: this.writers.length + Number(access.writes),
    };
    const isCandidate = (known: Known): boolean =>
      (access.writes ? known.value === own.value : known.value.type === access.type) &&
      known.place?.shape === own.place?.shape &&
      known.place?.offset === own.place?.offset;
    const known = contents.findLast((entry) => isCandidate(entry) && mustAlias(entry.access, op));
    if (known && (access.writes ? this.makesNeedless(known, op) : this.mayGive(known, op))) {
      if (known.access.results.length > 0 && !access.writes) shareResult(known.access, op);
      op.replaceWith([known.value]);
      return contents;
    }
    if (access.writes) this.writers.push(op);
    const kept = access.writes
      ? contents.filter((entry) => liesApart(entry, own) || !mayClobber(op, entry.access))
      : contents;
    return [...kept.slice(1 - MOST_REMEMBERED), own];
  }

  private visitPure(op: Operation, added: string[]): void {
    const key = expressionKey(op);
    const earlier = this.available.get(key);
    if (earlier) {
      shareResult(earlier, op);
      op.replaceWith(earlier.results);
    } else {
      this.available.set(key, op);
      added.push(key);
    }
  }
}

function eliminateRedundancy(fn: Operation): void {
  new Elimination(fn.nested().some(hasChangeableType)).visitRegion(fn.regions[0], []);
}

export const cse = definePass("cse", "Reuses values that are already computed, loaded or stored.", eliminateRedundancy);
