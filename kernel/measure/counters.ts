/**
 * Counts the trips of every loop of an optimized module.
 *
 *   for i { ... }   =>   for i { @trips.0 += 1; ... }   and a function @trips.0.get that the host calls
 *
 * It is done after the pipeline, so the counters change no decision.
 */

import { type CfgLoop, findCfgLoops } from "../../src/analysis/cfg-loops.js";
import { UNWATCHED } from "../../src/backends/interpreter/promises.js";
import { CoreBuilder, type Operand, splitEdge } from "../../src/dialects/core-builder.js";
import { addressOf } from "../../src/dialects/llvm/calls.js";
import { iterationsPerTrip, loopVersion } from "../../src/dialects/loop-attributes.js";
import { integerAttr, stringAttr, typeAttr, unitAttr } from "../../src/ir/attributes.js";
import { Block, type Operation, Region } from "../../src/ir/operation.js";
import { functionType, i64 } from "../../src/ir/types.js";
import { type Version, versions, workOf } from "../../src/passes/loop-work.js";
import type { LoopVerdict, Remarks } from "../../src/passes/remarks.js";
import type { Program } from "../../src/runtime/program.js";

export interface Counter {
  readonly loop: LoopVerdict;
  readonly version: Version;
  /** How many iterations of the source loop one trip does. */
  readonly width: number;
  readonly getter: string;
}

export interface LoopCount extends Counter {
  readonly trips: number;
}

export function defineCounter(module: Operation, global: string, getter: string): void {
  const builder = new CoreBuilder(module, module.body);
  const attributes = { sym_name: stringAttr(global), global_type: typeAttr(i64), value: integerAttr(0) };
  builder.create("llvm.mlir.global", { attributes, regions: [new Region()] });
  const fn = builder.create("func.func", {
    attributes: { sym_name: stringAttr(getter), function_type: typeAttr(functionType([], [i64])) },
    regions: [new Region([new Block()])],
  });
  const body = new CoreBuilder(module, fn.body);
  body.create("func.return", { operands: [body.load(i64, addressOf(body, global))] });
}

export function increment(builder: CoreBuilder, global: string, amount: Operand = 1): void {
  const address = addressOf(builder, global);
  const attributes = { [UNWATCHED]: unitAttr };
  const trips = builder.value("llvm.load", [address], i64, attributes);
  builder.create("llvm.store", { operands: [builder.add(trips, amount), address], attributes });
}

/** An `scf.while` works in its second region, unless that only goes back to the first. */
function workingBlock(loop: Operation): Block {
  const after = loop.regions.at(1)?.entry;
  return after && after.first !== after.last ? after : loop.body;
}

/** Blocks that together run once for each iteration. A header that may leave runs once more, so its edges count. */
function iterationBlocks({ header, blocks, latches }: CfgLoop): Block[] {
  const { successors } = header.terminator;
  const staying = successors.filter(({ block }) => blocks.has(block));
  return staying.length === successors.length || latches.includes(header) ? [header] : staying.map(splitEdge);
}

/** What the trips of a loop op count as, if they count. */
type Attribution = (op: Operation, remarks: Remarks) => Omit<Counter, "getter"> | undefined;

function asItself(op: Operation, remarks: Remarks): ReturnType<Attribution> {
  const work = workOf(op, remarks);
  // Within a vectorized loop, a trip works for all the lanes.
  if (work?.vectorized && work.vectorized !== work.loop)
    return { loop: work.loop, version: work.version, width: work.width };
  const loop = remarks.verdictOf(op);
  return loop && { loop, version: loopVersion(op) ?? "scalar", width: iterationsPerTrip(op) };
}

/**
 * Counts only innermost loops, where the work is, so that the counts of different loops can be added. One inside a
 * vectorized loop works for all its lanes, and counts as that version of it.
 */
export function asWork(op: Operation, remarks: Remarks): ReturnType<Attribution> {
  if (op.nested().some((inner) => inner.has("loop"))) return undefined;
  const work = workOf(op, remarks);
  return work?.vectorized ? { ...work, loop: work.vectorized } : asItself(op, remarks);
}

export function addCounters(module: Operation, remarks: Remarks, attribute: Attribution = asItself): Counter[] {
  const counters = new Map<string, Counter>();
  const count = (block: Block, loop: LoopVerdict, version: Version, width: number): void => {
    const global = `lanebook.trips.${loop.id}.${version}.${width}`;
    if (!counters.has(global)) {
      const getter = `${global}.get`;
      counters.set(global, { loop, version, width, getter });
      defineCounter(module, global, getter);
    }
    increment(CoreBuilder.before(block.terminator), global);
  };
  for (const op of module.nested()) {
    const counted = op.has("loop") ? attribute(op, remarks) : undefined;
    if (counted) count(workingBlock(op), counted.loop, counted.version, counted.width);
    for (const cycle of op.regions.flatMap((region) => (region.blocks.length > 1 ? findCfgLoops(region).loops : []))) {
      const verdict = remarks.verdictOf(cycle.backEdges[0].op);
      // Branches no longer say which version of a vectorized loop they are.
      if (verdict && !verdict.vectorized)
        for (const block of iterationBlocks(cycle)) count(block, verdict, "scalar", 1);
    }
  }
  const rank = ({ version }: Counter): number => versions.indexOf(version);
  return [...counters.values()].sort((a, b) => a.loop.id - b.loop.id || rank(a) - rank(b));
}

export function readCounters(program: Program, counters: readonly Counter[]): LoopCount[] {
  return counters.map((counter) => ({ ...counter, trips: Number(program.call(counter.getter, [])[0]) }));
}
