/**
 * Replaces calls by copies of their callees, callees first. A recursive function is never inlined, and both the callee's
 * size and the caller's growth are bounded. Private functions that nothing names any longer are removed.
 *
 * A scoped call scopes the copied accesses. The groups that a callee's own loops list are new in each copy, and alias
 * scopes, which hold for one call only, are dropped. The caller's own stack memory is not private to a callee's loop.
 */

import { findCfgLoops } from "../../analysis/cfg-loops.js";
import { globalName, isLocalObject, underlyingObject } from "../../analysis/objects.js";
import { constantLane } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { ALIAS_SCOPES } from "../../dialects/llvm/alias-tags.js";
import { referencedSymbols } from "../../dialects/llvm/constants.js";
import { FUNCTION_ATTRIBUTES, isExternallyVisible, mayInline, stringsOf } from "../../dialects/llvm/functions.js";
import { sharesProcessor } from "../../dialects/llvm/processor.js";
import { dropFramePromises, shareBody } from "../../dialects/llvm/promises.js";
import {
  accessGroups,
  IVDEP,
  parallelGroups,
  setAccessGroups,
  setParallelGroups,
} from "../../dialects/loop-attributes.js";
import { makesPromise, markShared, mayBePrivateSlot } from "../../dialects/private-slots.js";
import { inlineBlock } from "../../edits/blocks.js";
import { unitAttr } from "../../ir/attributes.js";
import { cloneRegion } from "../../ir/clone.js";
import { required } from "../../ir/diagnostics.js";
import { ownEffects, touchesMemory } from "../../ir/effects.js";
import { sameItems } from "../../ir/lists.js";
import { Block, type Operation, type Region, typesOf, type Value } from "../../ir/operation.js";
import {
  argumentAttribute,
  calleeName,
  enclosing,
  hasBody,
  signatureOf,
  symbolName,
  symbolTable,
} from "../../ir/symbols.js";
import { freshGroups } from "../lower/groups.js";
import { lowerAffineOps } from "../lower/lower-affine.js";
import { modulesIn } from "../lower/rewrite.js";
import { markerKind } from "../lower/scope-markers.js";
import { defineModulePass } from "../pass.js";
import { holdsCfg, moveOps, pinningTerminator, regionOf, returnNames, unknownTerminator } from "./cfg-edits.js";

const MOST_CALLEE_OPS = 300;
const FEW_OPS = 60;
const MOST_GROWTH = 4000;

const isCall = (op: Operation): boolean => op.is("func.call", "llvm.call");
const isAlloca = (op: Operation): boolean => op.is("llvm.alloca", "memref.alloca");

const spellsScope = (op: Operation): boolean => op.attributes.has(IVDEP) || markerKind(op) !== undefined;

interface Summary {
  readonly size: number;
  readonly hasAllocas: boolean;
  readonly hasAffine: boolean;
  /** It says so, or it holds a scope that only a caller's loop can honour. */
  readonly asksForInlining: boolean;
  /** Its loops would lose what `restrict` tells them. */
  readonly reliesOnNoAlias: boolean;
  /** It makes a call with effects, so a loop around it would stay scalar all the same. */
  readonly blocksLoops: boolean;
}

/** Undefined for a function whose body cannot stand in another frame. */
function summarize(fn: Operation): Summary | undefined {
  const ops = fn.nested();
  const allocas = ops.filter(isAlloca);
  const isFixed = (op: Operation): boolean =>
    op.parent === fn.body && op.operands.every((size) => size.op?.has("constant"));
  if (!allocas.every(isFixed) || unknownTerminator(fn.regions[0])) return undefined;
  const hasLoop = ops.some((op) => op.has("loop")) || findCfgLoops(fn.regions[0]).loops.length > 0;
  const hasNoAlias =
    fn.body.args.some(({ index }) => argumentAttribute(fn, index, "llvm.noalias")) ||
    ops.some((op) => op.attributes.has(ALIAS_SCOPES));
  return {
    size: ops.length,
    hasAllocas: allocas.length > 0,
    hasAffine: ops.some(({ name }) => name.startsWith("affine.")),
    asksForInlining: stringsOf(fn, FUNCTION_ATTRIBUTES).includes("alwaysinline") || (!hasLoop && ops.some(spellsScope)),
    reliesOnNoAlias: hasLoop && hasNoAlias,
    blocksLoops: ops.some((op) => isCall(op) && !markerKind(op) && ownEffects(op).length > 0),
  };
}

/** A constant, or the address of a variable: what a copy of the callee could make use of. */
function isKnown(argument: Value): boolean {
  const object = underlyingObject(argument);
  return constantLane(argument) !== undefined || isLocalObject(object) || globalName(object) !== undefined;
}

function isWorthCopying({ size, reliesOnNoAlias, blocksLoops }: Summary, call: Operation): boolean {
  if (size > MOST_CALLEE_OPS || reliesOnNoAlias) return false;
  return size <= FEW_OPS || !blocksLoops || call.operands.some(isKnown);
}

function matchesSignature(call: Operation, callee: Operation): boolean {
  const { inputs, results } = signatureOf(callee);
  return sameItems(typesOf(call.operands), inputs) && sameItems(typesOf(call.results), results);
}

/** Puts the blocks of `body` in the place of the call. */
function splice(call: Operation, body: Region, returnName: string): void {
  const returns = body.blocks.map((block) => block.terminator).filter((op) => op.name === returnName);
  if (body.blocks.length === 1 && returns.length === 1) {
    call.replaceWith(inlineBlock(CoreBuilder.before(call), body.entry));
    returns[0].erase();
    return;
  }
  const resultTypes = typesOf(call.results);
  const rest = new Block(resultTypes);
  for (const exit of returns) {
    CoreBuilder.before(exit).jump(rest, exit.operands);
    exit.erase();
  }
  if (holdsCfg(call.parentOp)) {
    moveOps(call.block, rest, call.next);
    CoreBuilder.before(call).jump(body.entry);
    for (const block of [...body.blocks, rest]) regionOf(call.block).append(block);
    call.replaceWith(rest.args);
  } else {
    new CoreBuilder(call, body.append(rest)).create("scf.yield", { operands: rest.args });
    call.replaceWith(CoreBuilder.before(call).create("scf.execute_region", { resultTypes, regions: [body] }).results);
  }
}

function opsIn(region: Region): Operation[] {
  return region.blocks.flatMap((block) => block.ops().flatMap((op) => [op, ...op.nested()]));
}

class Inliner {
  private readonly symbols: Map<string, Operation>;
  /** For each function that is done. */
  private readonly summaries = new Map<Operation, Summary | undefined>();
  private readonly inlined = new Set<Operation>();
  private readonly freshGroup: () => number;

  constructor(private readonly module: Operation) {
    this.symbols = symbolTable(module);
    this.freshGroup = freshGroups(module);
  }

  run(): void {
    const entered = new Set<Operation>();
    const pending = [...this.symbols.values()].filter((op) => op.has("function") && hasBody(op));
    for (let fn = pending.at(-1); fn; fn = pending.at(-1)) {
      if (entered.has(fn)) {
        pending.pop();
        if (!this.summaries.has(fn)) this.inlineInto(fn);
        continue;
      }
      entered.add(fn);
      for (const { callee } of this.callsIn(fn)) if (!entered.has(callee)) pending.push(callee);
    }
    if (this.inlined.size === 0) return;
    const named = referencedSymbols(this.module);
    for (const fn of this.inlined) if (!isExternallyVisible(fn) && !named.has(symbolName(fn))) fn.erase();
  }

  private callsIn(fn: Operation): { call: Operation; callee: Operation }[] {
    return fn.nested().flatMap((call) => {
      const callee = isCall(call) ? this.symbols.get(calleeName(call) ?? "") : undefined;
      return callee?.has("function") && hasBody(callee) ? [{ call, callee }] : [];
    });
  }

  private inlineInto(fn: Operation): void {
    const calls = this.callsIn(fn);
    const isRecursive = calls.some(({ callee }) => !this.summaries.has(callee));
    const ownOps = calls.length > 0 ? fn.nested() : [];
    const hasScopes = ownOps.some(spellsScope);
    let growth = 0;
    let nestsAffine = false;
    // Last call first, so that splitting a block moves each op once.
    for (const { call, callee } of pinningTerminator(fn.regions[0]) ? [] : calls.reverse()) {
      const summary = this.summaries.get(callee);
      if (!summary || growth > MOST_GROWTH || !sharesProcessor(fn, callee)) continue;
      const isScoped = call.attributes.has(IVDEP) || accessGroups(call).length > 0;
      const isWanted = summary.asksForInlining || isScoped || isWorthCopying(summary, call);
      // Iterations that are promised to be independent must not come to share the callee's stack memory.
      const sharesFrame =
        summary.hasAllocas && (hasScopes || isScoped || enclosing(call, ({ name }) => /parallel|forall/.test(name)));
      if (!isWanted || sharesFrame || !matchesSignature(call, callee) || !mayInline(call, callee)) continue;
      nestsAffine ||= summary.hasAffine && call.parentOp !== fn;
      this.inlineCall(call, callee, fn);
      growth += summary.size;
    }
    if (growth > 0 && !ownOps.some(makesPromise) && fn.nested().some(makesPromise)) {
      for (const slot of ownOps.filter(mayBePrivateSlot)) markShared(slot);
    }
    if (nestsAffine) lowerAffineOps(fn);
    this.summaries.set(fn, isRecursive ? undefined : summarize(fn));
  }

  private adoptScopes(call: Operation, ops: readonly Operation[]): void {
    const renamed = new Map(ops.flatMap(parallelGroups).map((group) => [group, this.freshGroup()]));
    const rename = (group: number): number => renamed.get(group) ?? group;
    for (const op of ops) {
      dropFramePromises(op);
      setParallelGroups(op, parallelGroups(op).map(rename));
      if (op.has("terminator") || !touchesMemory(op) || markerKind(op)) continue;
      setAccessGroups(op, [...accessGroups(op).map(rename), ...accessGroups(call)]);
      if (call.attributes.has(IVDEP)) op.attributes.set(IVDEP, unitAttr);
    }
  }

  private inlineCall(call: Operation, callee: Operation, caller: Operation): void {
    const body = cloneRegion(callee.regions[0]);
    for (const argument of [...body.entry.args].reverse()) {
      argument.replaceUses(call.operands[argument.index]);
      body.entry.removeArgument(argument.index);
    }
    this.adoptScopes(call, opsIn(body));
    const frame = body.entry.ops().filter((op) => isAlloca(op) || op.has("constant"));
    for (const op of frame.reverse()) caller.body.insert(op, caller.body.first);
    splice(call, body, required(returnNames[callee.name], "return op"));
    shareBody(caller, callee);
    this.inlined.add(callee);
  }
}

export const inline = defineModulePass("inline", "Replaces calls of small functions by their bodies.", (module) => {
  for (const each of modulesIn(module)) new Inliner(each).run();
});
