/**
 * Rewrites every CFG of `cf` ops as one block of `scf.if`, `scf.index_switch` and `scf.while`.
 *
 * A loop with several entries first gets one header that dispatches to them. A loop with several exits yields which
 * one it took, and the code of the exits follows it. A region with any other terminator, such as an `invoke`, stays a
 * CFG, in which each loop that holds none is structured alone.
 */

import { type CfgLoop, findCfgLoops, type LoopForest } from "../../analysis/cfg-loops.js";
import { describeOp } from "../../analysis/naming.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import {
  copyLoopAttributes,
  IVDEP,
  loopAttributeNames,
  loopHints,
  setLoopHints,
  setSourceLoopId,
  sourceLoopId,
} from "../../dialects/loop-attributes.js";
import { dissolveRegion } from "../../edits/blocks.js";
import { denseAttr, integerAttr, sameAttribute } from "../../ir/attributes.js";
import { checkLimit } from "../../ir/limits.js";
import { addTo } from "../../ir/lists.js";
import { Block, type Operation, type Region, typesOf, type Value } from "../../ir/operation.js";
import { i32, type Type, vectorType } from "../../ir/types.js";
import { lowerAffineOps } from "../lower/lower-affine.js";
import { applyRewrite } from "../lower/rewrite.js";
import { definePass } from "../pass.js";
import type { Remarks } from "../remarks.js";
import { cfgRegions, eraseUnreachableBlocks, pinningTerminator, regionOf, unknownTerminator } from "./cfg-edits.js";
import { Structurizer } from "./structurizer.js";

/** The new header takes the number of the entry, then the arguments of all entries. */
function addDispatchHeader({ entries, header: first }: CfgLoop): void {
  const region = regionOf(first);
  const header = region.append(new Block([i32]));
  const successors = entries.map((block) => ({ block, args: block.args.map(({ type }) => header.addArgument(type)) }));
  const constants = CoreBuilder.before(region.entry.terminator);
  const poisons = entries.map((block) => block.args.map(({ type }) => constants.poison(type)));
  entries.forEach((entry, number) => {
    const selector = constants.constant(number, i32);
    for (const edge of [...entry.incoming]) {
      edge.redirect(header, [selector, ...poisons.flatMap((absent, other) => (other === number ? edge.args : absent))]);
    }
  });
  const cases = entries.slice(1).map((_, position) => integerAttr(position + 1, i32));
  const attributes = { case_values: denseAttr(vectorType([cases.length], i32), cases) };
  new CoreBuilder(first.terminator, header).create("cf.switch", { operands: [header.args[0]], successors, attributes });
}

function makeReducible(region: Region): LoopForest {
  const forest = findCfgLoops(region);
  const irreducible = forest.loops.filter((loop) => loop.entries.length > 1);
  for (const loop of irreducible) addDispatchHeader(loop);
  return irreducible.length > 0 ? findCfgLoops(region) : forest;
}

/** The terminators that carry each loop's attributes. One that closes two loops speaks for the inner one. */
function carriersByLoop({ loops }: LoopForest): Map<CfgLoop, Operation[]> {
  const owners = new Map(loops.flatMap((loop) => loop.backEdges.map((edge) => [edge.op, loop] as const)));
  const ownedBy = (loop: CfgLoop): Operation[] =>
    loop.backEdges.map((edge) => edge.op).filter((op) => owners.get(op) === loop);
  return new Map(loops.map((loop) => [loop, ownedBy(loop)]));
}

/** A promise holds only if every latch makes it. */
function moveAttributes(carriers: readonly Operation[], loop: Operation): void {
  if (carriers.length === 0) return;
  copyLoopAttributes(carriers[0], loop);
  for (const name of loopAttributeNames) {
    const shares = (carrier: Operation): boolean =>
      sameAttribute(carrier.attributes.get(name), loop.attributes.get(name));
    if (!carriers.every(shares)) loop.attributes.delete(name);
  }
  setLoopHints(loop, carriers.map(loopHints).find((hints) => hints.length > 0) ?? []);
  const id = carriers.map(sourceLoopId).find((candidate) => candidate !== undefined);
  if (id !== undefined) setSourceLoopId(loop, id);
}

/** Passes each value that is used outside the block that now holds it through the results of the ops around it. */
function exportValues(region: Region, made: ReadonlySet<Block>, poison: (type: Type) => Value): void {
  const exported = new Map<Value, Value>();
  const added = new Map<Operation, Value[]>();
  const append = (block: Block, value: Value): void => addTo(added, block.terminator, value);
  const exportOnce = (value: Value): Value => {
    const owner = value.block.parentOp as Operation;
    for (const { entry } of owner.regions) {
      if (entry === value.block) append(entry, value);
      else if (owner.name === "scf.while") entry.addArgument(value.type);
      else append(entry, poison(value.type));
    }
    const result = owner.addResult(value.type);
    result.name = value.name;
    exported.set(value, result);
    return result;
  };

  const closed = new Set(made);
  const visit = (block: Block): void => {
    const wasClosed = closed.delete(block);
    for (let op = block.first; op; op = op.next) {
      for (const use of op.uses) {
        while (closed.has(use.value.block)) use.set(exported.get(use.value) ?? exportOnce(use.value));
      }
      for (const { blocks } of op.regions) blocks.forEach(visit);
    }
    if (wasClosed) closed.add(block);
  };
  region.blocks.forEach(visit);
  for (const [terminator, values] of added) terminator.setOperands([...terminator.operands, ...values]);
}

function reportObstacle(loop: CfgLoop, obstacle: Operation, remarks: Remarks): void {
  const code = "control-flow";
  const blockers = loop.latches.map((latch) => remarks.verdictOf(latch.terminator)).find(Boolean)?.blockers;
  if (!blockers || blockers.some((blocker) => blocker.code === code)) return;
  const message = `its control flow passes through ${describeOp(obstacle)}, which has no structured form`;
  blockers.push({ code, message, location: obstacle.location });
}

/** Gives a block that all edges into the loop now pass through. */
function addPreheader({ header, blocks }: CfgLoop): Block {
  const preheader = regionOf(header).append(new Block(typesOf(header.args)));
  for (const edge of [...header.incoming].filter(({ op }) => !blocks.has(op.block))) edge.redirect(preheader);
  new CoreBuilder(header.terminator, preheader).jump(header, preheader.args);
  return preheader;
}

/** The outermost of the loops, and of those within them, that can be structured alone. */
function separableLoops(loops: readonly CfgLoop[], elsewhere: Operation, remarks: Remarks): CfgLoop[] {
  const isReducible = (loop: CfgLoop): boolean => loop.entries.length === 1 && loop.children.every(isReducible);
  return loops.flatMap((loop) => {
    const obstacle = unknownTerminator(loop) ?? pinningTerminator({ blocks: loop.header.predecessors() });
    if (!obstacle && isReducible(loop)) return [loop];
    reportObstacle(loop, obstacle ?? elsewhere, remarks);
    return separableLoops(loop.children, elsewhere, remarks);
  });
}

function raise(region: Region, remarks: Remarks): void {
  const obstacle = unknownTerminator(region);
  eraseUnreachableBlocks(region);
  if (region.blocks.length === 1) return;
  const forest = obstacle ? findCfgLoops(region) : makeReducible(region);
  for (const loop of forest.loops) checkLimit("nestingDepth", loop.depth, loop.header.terminator.location);
  const carriers = carriersByLoop(forest);
  const outermost = forest.loops.filter(({ depth }) => depth === 1);
  const separable = obstacle ? separableLoops(outermost, obstacle, remarks) : [];
  const preheaders = separable.map(addPreheader);
  const structurizer = new Structurizer(region, forest, (loop, op) => {
    moveAttributes(carriers.get(loop) ?? [], op);
    op.location = remarks.verdictOf(op)?.location ?? op.location;
  });
  if (!obstacle) structurizer.run();
  for (const [position, loop] of separable.entries()) structurizer.runOnLoop(loop, preheaders[position]);
  exportValues(region, structurizer.made, (type) => structurizer.constant(type));
}

export const raiseCfg = definePass("raise-cfg", "Rewrites branches as structured control flow.", (fn, { remarks }) => {
  if (fn.regions[0].blocks.length > 1) lowerAffineOps(fn);
  for (const region of cfgRegions(fn).reverse()) raise(region, remarks);
  for (const op of fn.nested().reverse()) {
    if (op.name === "scf.execute_region" && !op.attributes.has(IVDEP)) applyRewrite(op, dissolveRegion);
  }
});
