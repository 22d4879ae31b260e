/** How often one call ran each block and took each edge. */
import { sum } from "d3";
import type { InterpreterOptions } from "../../src/backends/interpreter/machine.js";
import type { Block, Operation, Successor } from "../../src/ir/operation.js";

export type Watchers = Pick<InterpreterOptions, "onBlock" | "onBranch">;

/** Makes the call in the module, and tells the watchers where it goes. */
export type Run = (module: Operation, watchers: Watchers) => Promise<unknown>;

/** The total for these blocks or edges. */
export type RunCounts = (parts: readonly (Block | Successor)[]) => number;

export async function countRuns(module: Operation, run: Run): Promise<RunCounts> {
  const counts = new Map<Block | Successor, number>();
  const count = (part: Block | Successor) => counts.set(part, (counts.get(part) ?? 0) + 1);
  await run(module, { onBlock: count, onBranch: count });
  return (parts) => sum(parts, (part) => counts.get(part) ?? 0);
}
