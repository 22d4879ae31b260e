/** Keeps the loops of a CFG on the machine's stack, as a structured loop keeps itself there. */

import { type CfgLoop, findCfgLoops } from "../../analysis/cfg-loops.js";
import { makesPromise } from "../../dialects/private-slots.js";
import type { Block, Region, Successor } from "../../ir/operation.js";
import type { Machine } from "./machine.js";
import { type Activation, monitorMaker } from "./promises.js";

/** What to do on an edge, if it leaves, repeats or enters a loop. */
export type LoopTracker = (edge: Successor) => (() => void) | undefined;

function starter({ header, latches }: CfgLoop): () => Activation {
  const carriers = latches.map((latch) => latch.terminator);
  const op = carriers.find(makesPromise) ?? carriers[0];
  const newMonitor = monitorMaker(op);
  const { location } = header.ops().find((first) => first.location.line > 0) ?? carriers[0];
  return () => ({ op, location, iteration: 0, monitor: newMonitor?.() });
}

export function trackLoops(region: Region, machine: Machine): LoopTracker {
  const { loopOf } = findCfgLoops(region);
  /** From the inside out. */
  const loopsAround = (block: Block): CfgLoop[] => {
    const loops: CfgLoop[] = [];
    for (let loop = loopOf.get(block); loop; loop = loop.parent) loops.push(loop);
    return loops;
  };
  return ({ op, block: target }) => {
    const left = loopsAround(op.block).filter((loop) => !loop.blocks.has(target));
    const around = loopsAround(target);
    const entered = around.filter((loop) => !loop.blocks.has(op.block)).reverse();
    const repeats = around[entered.length]?.entries.includes(target) ?? false;
    if (left.length === 0 && entered.length === 0 && !repeats) return undefined;
    const starters = entered.map(starter);
    return () => {
      for (let count = 0; count < left.length; count++) machine.leave();
      const innermost = machine.stack[machine.stack.length - 1];
      if (repeats) innermost.iteration = (innermost.iteration ?? 0) + 1;
      for (const start of starters) machine.enter(start());
    };
  };
}
