/**
 * Turns every spelling of an ivdep scope into an access group, which the innermost loop around the scope that honours
 * scopes lists. The spellings are `lanebook.ivdep` on an access, a call, a region or a loop, and a pair of markers.
 *
 * It works on structured loops and on CFGs. Markers nest by count along each path, and are erased. A scope outside such
 * a loop, or an unbalanced marker, is only recorded on its function, which may be a callee that is inlined everywhere;
 * `checkScopes` reports it. Paths that end in a trap are exempt, so that the program's own error shows.
 */

import { type CfgLoop, findCfgLoops } from "../../analysis/cfg-loops.js";
import { isDerived, underlyingObject } from "../../analysis/objects.js";
import { IVDEP, parallelGroups, SIMD, setParallelGroups } from "../../dialects/loop-attributes.js";
import { makesPromise } from "../../dialects/private-slots.js";
import { dissolveRegion } from "../../edits/blocks.js";
import { reversePostorder } from "../../ir/dominance.js";
import type { Block, Operation, Region, Value } from "../../ir/operation.js";
import { definedFunctions } from "../../ir/symbols.js";
import { defineModulePass, type PassContext } from "../pass.js";
import { freshGroups, joinGroups, plainlyAccessed } from "./groups.js";
import { unscopePrivateAccesses } from "./private-accesses.js";
import { applyRewrite } from "./rewrite.js";
import { eraseMarkers, markerKind, recordScopeError } from "./scope-markers.js";

/** A loop that honours scopes. */
interface Loop {
  /** The loop op, or the terminators of the latches. */
  readonly carriers: readonly Operation[];
  contains(op: Operation): boolean;
  group?: number;
}

/** What holds for all the ops of a block. */
interface Context {
  readonly loop: Loop | undefined;
  /** The loops of the scopes around the block. */
  readonly scopes: readonly Loop[];
  readonly endsInTrap: boolean;
}

/** The begin markers that have not met their end yet. */
type Open = readonly { readonly marker: Operation; readonly loop: Loop | undefined }[];

const UNBALANCED = "this ivdep marker is unbalanced: each path through a loop must end every scope that it begins";

function enterLoop(context: Context, loop: Loop): Context {
  const outside = { ...context, endsInTrap: false };
  if (!loop.carriers.some(makesPromise)) return outside;
  const isScope = loop.carriers.some((carrier) => carrier.attributes.has(IVDEP));
  return { ...outside, loop, scopes: isScope ? [...context.scopes, loop] : context.scopes };
}

function cfgLoop({ latches, blocks, header }: CfgLoop): Loop {
  const contains = (op: Operation): boolean => {
    const outer = op.within(header.parent);
    return outer !== undefined && blocks.has(outer.block);
  };
  return { carriers: latches.map((latch) => latch.terminator), contains };
}

/** `order` has each block before its successors, except along back edges. */
function trappingBlocks(order: readonly Block[]): Set<Block> {
  const trapping = new Set<Block>();
  for (const block of order.toReversed()) {
    const traps = block.ops().some((op) => op.is("llvm.unreachable", "llvm.intr.trap"));
    const successors = block.successors();
    if (traps || (successors.length > 0 && successors.every((next) => trapping.has(next)))) trapping.add(block);
  }
  return trapping;
}

/** Iterations that each have a buffer of their own may still be given the same bytes for it. */
function isOwnBuffer(memory: Value, loop: Loop): boolean {
  const root = underlyingObject(memory);
  if (!root.op?.name.includes(".alloc")) return isDerived(root);
  const starts = root.users().filter((user) => user.name === "llvm.intr.lifetime.start");
  return [root.op, ...starts].some(loop.contains);
}

class Resolver {
  constructor(
    private readonly fn: Operation,
    private readonly newGroup: () => number,
    private readonly pass: PassContext,
  ) {}

  run(): void {
    const context = { loop: undefined, scopes: [], endsInTrap: false };
    this.expectSame([], this.visitRegion(this.fn.regions[0], context, []), context);
  }

  private report(at: Operation, message: string, { endsInTrap }: Context): void {
    if (!endsInTrap && recordScopeError(this.fn, at, message))
      this.pass.remarks.add("warning", "scope", message, { at });
  }

  /** Joins two paths. Undefined stands for one that does not get here. */
  private expectSame(a: Open | undefined, b: Open | undefined, context: Context): Open | undefined {
    if (!a || !b) return a ?? b;
    const [fewer, more] = a.length <= b.length ? [a, b] : [b, a];
    if (fewer.length < more.length) this.report(more[fewer.length].marker, UNBALANCED, context);
    return fewer;
  }

  private loopOfScope(scope: Operation, context: Context): Loop | undefined {
    const message = `this ivdep scope is not in a loop that honours scopes; mark its loop ${SIMD} or julia.simdloop`;
    if (!context.loop) this.report(scope, message, context);
    return context.loop;
  }

  private groupOf(loop: Loop): number {
    if (loop.group !== undefined) return loop.group;
    const group = this.newGroup();
    for (const carrier of loop.carriers) setParallelGroups(carrier, [...parallelGroups(carrier), group]);
    loop.group = group;
    return group;
  }

  private visitRegion(region: Region, context: Context, entering: Open): Open | undefined {
    if (region.blocks.length === 0) return entering;
    const order = reversePostorder(region.entry);
    const trapping = trappingBlocks(order);
    const { loops, loopOf } = findCfgLoops(region);
    const contexts = new Map<CfgLoop | undefined, Context>();
    for (const loop of loops) contexts.set(loop, enterLoop(contexts.get(loop.parent) ?? context, cfgLoop(loop)));

    const openAt = new Map<Block, Open | undefined>([[region.entry, entering]]);
    let leaving: Open | undefined;
    for (const block of order) {
      const inLoop = contexts.get(loopOf.get(block)) ?? context;
      const here = trapping.has(block) ? { ...inLoop, endsInTrap: true } : inLoop;
      const start = trapping.has(block) ? [] : (openAt.get(block) ?? []);
      const open = block.ops().reduce((before, op) => this.visitOp(op, here, before), start);
      if (trapping.has(block)) continue;
      if (block.successors().length === 0) leaving = this.expectSame(leaving, open, here);
      for (const next of block.successors()) {
        if (!trapping.has(next)) openAt.set(next, this.expectSame(openAt.get(next), open, here));
      }
    }
    return leaving;
  }

  private visitOp(op: Operation, context: Context, open: Open): Open {
    const marker = markerKind(op);
    if (marker === "begin") return [...open, { marker: op, loop: this.loopOfScope(op, context) }];
    if (marker === "end") {
      if (open.length === 0) this.report(op, "this ivdep end marker has no begin marker before it", context);
      return open.slice(0, -1);
    }
    if (op.has("loop")) {
      const inside = enterLoop(context, { carriers: [op], contains: (inner) => op.contains(inner) });
      for (const region of op.regions) this.expectSame(open, this.visitRegion(region, inside, open), inside);
      return open;
    }

    const own = op.attributes.has(IVDEP) && op.successors.length === 0 ? this.loopOfScope(op, context) : undefined;
    const inside = own ? { ...context, scopes: [...context.scopes, own] } : context;
    this.addToScopes(op, [...inside.scopes, ...open.flatMap(({ loop }) => loop ?? [])]);
    const exits = op.regions.map((region) => this.visitRegion(region, inside, open));
    return exits.reduce((a, b) => this.expectSame(a, b, context), undefined) ?? open;
  }

  private addToScopes(op: Operation, loops: readonly Loop[]): void {
    const accessed = loops.length > 0 && plainlyAccessed(op);
    if (!accessed) return;
    const promising = loops.filter((loop) => !accessed.some((memory) => isOwnBuffer(memory, loop)));
    const groups = promising.map((loop) => this.groupOf(loop));
    joinGroups(op, groups);
  }
}

export const resolveScopes = defineModulePass(
  "resolve-scopes",
  "Turns ivdep scopes and markers into access groups that their loops list.",
  (module, context) => {
    const newGroup = freshGroups(module);
    for (const fn of definedFunctions(module)) {
      const spellings = fn.nested().filter((op) => op.attributes.has(IVDEP) || markerKind(op));
      if (spellings.length > 0) new Resolver(fn, newGroup, context).run();
      for (const op of spellings) {
        op.attributes.delete(IVDEP);
        if (op.name === "scf.execute_region") applyRewrite(op, dissolveRegion);
      }
      unscopePrivateAccesses(fn);
    }
    eraseMarkers(module);
  },
);
