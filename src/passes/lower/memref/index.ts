/**
 * Turns memrefs into pointers and sizes, and their accesses into `llvm` loads and stores.
 *
 *   memref.load %a[%i, %j] : memref<?x8xf32>   =>   llvm.load (getelementptr inbounds %a[%i * 8 + %j])
 *
 * Ops are visited after the definitions of their operands. An op that has no lowering keeps its memrefs, through
 * unrealized casts, so the rest of its function is lowered all the same.
 */

import { CoreBuilder } from "../../../dialects/core-builder.js";
import { inlineBlock } from "../../../edits/blocks.js";
import { reversePostorder } from "../../../ir/dominance.js";
import { type Operation, type Region, Value } from "../../../ir/operation.js";
import { signatureOf } from "../../../ir/symbols.js";
import { ptr, type Type } from "../../../ir/types.js";
import { defineModulePass } from "../../pass.js";
import { ExtentMath } from "../extents.js";
import { lowerIndirectCalls } from "../lower-indirect-calls.js";
import { forwardingOps } from "../retype.js";
import { censusOf, modulesIn, rewriteOps } from "../rewrite.js";
import { accessRewrites } from "./accesses.js";
import { bufferRewrites, lowerGlobal } from "./buffers.js";
import { type MemrefRewrite, type MemrefRewrites, Memrefs } from "./descriptor.js";
import { Forwarding } from "./forwarding.js";
import { type AnyMemRef, isLowerable } from "./layout.js";
import { definePrinter, isMemrefPrinter } from "./printers.js";
import { viewRewrites } from "./views.js";

/** What a `memref.reshape` may produce when the length of its shape is not known. */
const HIGHEST_DYNAMIC_RANK = 8;

const isMemref = (type: Type): boolean => type.kind === "memref" || type.kind === "unrankedMemref";
const isUnranked = ({ type }: Value): boolean => type.kind === "unrankedMemref";

const select: MemrefRewrite = ({ operands: [condition, ...choices], result: { type } }, math, memrefs) => {
  if (!isLowerable(type)) return undefined;
  const [ifTrue, ifFalse] = choices.map((memref) => memrefs.toParts(math, memrefs.of(math, memref)));
  const parts = ifTrue.map((part, at) => math.builder.select(condition, part, ifFalse[at]));
  return [memrefs.fromParts(math, type, parts)];
};

const poison: MemrefRewrite = ({ result: { type } }, math, memrefs) => {
  if (!isLowerable(type)) return undefined;
  const parts = memrefs.partTypes(type, "with offset").map((part) => math.builder.poison(part));
  return [memrefs.fromParts(math, type, parts)];
};

/** An earlier run has left it for an op that has a lowering now, as one on scalable vectors has once their length is fixed. */
const castOfParts: MemrefRewrite = ({ operands, results: [result] }, math, memrefs) => {
  if (!result || !isLowerable(result.type)) return undefined;
  const parts = memrefs.partTypes(result.type, "with offset");
  const fits = parts.length === operands.length && parts.every((type, at) => type === operands[at].type);
  return fits ? [memrefs.fromParts(math, result.type, [...operands])] : undefined;
};

const rewrites: MemrefRewrites = {
  ...bufferRewrites,
  ...viewRewrites,
  ...accessRewrites,
  "arith.select": select,
  "ub.poison": poison,
  "builtin.unrealized_conversion_cast": castOfParts,
};

/** The highest rank that an unranked memref can have. */
function highestRank(ops: readonly Operation[]): number {
  let highest = 1;
  for (const op of ops) {
    if (!op.results.some(isUnranked) && !op.operands.some(isUnranked)) continue;
    if (op.name === "memref.reshape") highest = Math.max(highest, HIGHEST_DYNAMIC_RANK);
    for (const { type } of op.operandsAndResults)
      highest = Math.max(highest, type.kind === "memref" ? type.shape.length : 0);
  }
  return highest;
}

class Lowering {
  private readonly forwarding: Forwarding;

  constructor(private readonly memrefs: Memrefs) {
    this.forwarding = new Forwarding(memrefs);
  }

  lowerModule(module: Operation): void {
    this.forwarding.keepOffsets(module);
    for (const op of module.body.ops()) {
      if (op.name === "memref.global") lowerGlobal(op, this.memrefs);
    }
    for (const op of module.body.ops()) {
      const printed = isMemrefPrinter(op) ? (signatureOf(op).inputs[0] as AnyMemRef) : undefined;
      if (op.name === "func.func") this.forwarding.spreadSignature(op);
      if (printed) definePrinter(op, printed, this.memrefs);
      else if (op.name !== "builtin.module") this.lowerOp(op);
    }
    this.memrefs.finish();
  }

  private lowerOp(op: Operation): void {
    if (this.rewrite(op) || op.name === "vector.mask") return;
    if (forwardingOps.has(op.name)) this.forwarding.spreadOp(op);
    for (const region of op.regions) this.lowerRegion(op, region);
  }

  private lowerRegion(owner: Operation, { blocks }: Region): void {
    for (const block of blocks) {
      if (forwardingOps.has(owner.name) || block !== blocks[0]) this.forwarding.spreadArguments(owner, block);
    }
    for (const block of blocks.length > 1 ? new Set([...reversePostorder(blocks[0]), ...blocks]) : blocks) {
      for (const op of block.ops()) this.lowerOp(op);
    }
  }

  private rewrite(op: Operation): boolean {
    const rewrite = op.definition && rewrites[op.name];
    if (!rewrite || op.operandsAndResults.some(({ type }) => isMemref(type) && !isLowerable(type))) return false;
    const builder = CoreBuilder.before(op);
    const results = rewrite(op, new ExtentMath(builder), this.memrefs);
    const values = results?.map((result) => (result instanceof Value ? result : this.memrefs.standIn(builder, result)));
    if (values) op.replaceWith(values);
    return values !== undefined;
  }
}

/** The buffers that have not moved to the start of the function are given back when the scope ends. */
function lowerAllocaScope(op: Operation, builder: CoreBuilder, { runtime }: Memrefs): readonly Value[] {
  const growsStack = op.nested().some((inner) => inner.name === "llvm.alloca");
  const saved = growsStack ? runtime.call(builder, "llvm.stacksave.p0", [], [ptr]) : undefined;
  const results = inlineBlock(builder, op.body);
  if (saved) runtime.call(builder, "llvm.stackrestore.p0", saved);
  return results;
}

export const lowerMemref = defineModulePass(
  "lower-memref",
  "Turns memrefs into pointers and sizes, and their accesses into loads and stores.",
  (root, context) => {
    // The type of a function value would have to change with the signature.
    lowerIndirectCalls.run(root, context);
    const { names, types } = censusOf(root);
    if (!names.some((name) => name.startsWith("memref.")) && !types.some(({ kind }) => /memref/i.test(kind))) return;
    for (const module of modulesIn(root)) {
      const memrefs = new Memrefs(module, highestRank(module.nested()));
      new Lowering(memrefs).lowerModule(module);
      rewriteOps(module, { "memref.alloca_scope": (op, builder) => lowerAllocaScope(op, builder, memrefs) });
    }
  },
);
