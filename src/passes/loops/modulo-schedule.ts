/**
 * Gives each op of a loop a cycle, so that a new iteration can start every `interval` cycles.
 *
 * Of the CPU it knows the latencies, how many ops issue in a cycle, and how many of those may be on memory.
 */

import type { Ordering } from "../../analysis/body-order.js";
import { readBy } from "../../analysis/loops.js";
import { forParts } from "../../dialects/accessors.js";
import { required } from "../../ir/diagnostics.js";
import { effectsOf } from "../../ir/effects.js";
import type { Operation, Value } from "../../ir/operation.js";
import { latencyOf } from "../../targets/op-costs.js";
import type { Cpu } from "../../targets/target.js";

/** An op directly in the body, or a carried argument, which is a copy of the last iteration's next value. */
export type Node = Operation | Value;

/** How often ops are placed again after a recurrence has pushed some of them out of their cycles. */
const MAX_SWEEPS = 16;

/** Into a node, from the node at position `from`. */
interface Edge {
  readonly from: number;
  readonly latency: number;
  /** In iterations. */
  readonly distance: number;
}

export const isOp = (node: Node): node is Operation => "regions" in node;

function latency(node: Node, cpu: Cpu): number {
  if (!isOp(node)) return 0;
  return effectsOf(node).length > 0 ? cpu.latencies.memory : latencyOf(node.definition?.cost, cpu);
}

export class ModuloScheduler {
  private readonly nodes: readonly Node[];
  /** These go by the position of a node. An op with no latency takes no place in a cycle. */
  private readonly incoming: Edge[][];
  private readonly issues: readonly boolean[];
  private readonly usesMemory: readonly boolean[];

  constructor(
    loop: Operation,
    orderings: readonly Ordering[],
    private readonly cpu: Cpu,
  ) {
    this.nodes = [...forParts(loop).iterArgs, ...loop.body.ops().slice(0, -1)];
    this.issues = this.nodes.map((node) => latency(node, cpu) > 0);
    this.usesMemory = this.nodes.map((node) => isOp(node) && effectsOf(node).length > 0);
    const positions = new Map(this.nodes.map((node, position) => [node, position]));
    const at = (node: Node): number => required(positions.get(node), "node");
    this.incoming = this.nodes.map((to) =>
      readBy(to, loop).map((value) => {
        const from = value.op ?? value;
        // One argument that copies another must not share a cycle with it.
        return { from: at(from), latency: isOp(to) || isOp(from) ? latency(from, cpu) : 1, distance: isOp(to) ? 0 : 1 };
      }),
    );
    for (const { first, second, forward, backward } of orderings.filter((pair) => pair.first !== pair.second)) {
      if (forward < Infinity) this.incoming[at(second)].push({ from: at(first), latency: 1, distance: forward });
      if (backward < Infinity) this.incoming[at(first)].push({ from: at(second), latency: 1, distance: backward });
    }
  }

  private earliest(node: number, cycles: readonly number[], interval: number): number {
    const ready = ({ from, latency: delay, distance }: Edge): number => cycles[from] + delay - distance * interval;
    return this.incoming[node].reduce((cycle, edge) => Math.max(cycle, ready(edge)), cycles[node]);
  }

  /** Delays each node as far as its edges ask, once. Says whether any moved. */
  private delay(cycles: number[], interval: number): boolean {
    let moved = false;
    for (const node of cycles.keys()) {
      const cycle = this.earliest(node, cycles, interval);
      moved ||= cycle !== cycles[node];
      cycles[node] = cycle;
    }
    return moved;
  }

  /** The earliest cycles on a machine of any width, unless a recurrence is longer than its iterations allow. */
  private unconstrained(interval: number): number[] | undefined {
    const cycles = this.nodes.map(() => 0);
    for (let round = 0; round <= cycles.length; round++) {
      if (!this.delay(cycles, interval)) return cycles;
    }
    return undefined;
  }

  /** Moves each op on to a cycle that has room for it, counted modulo the interval. False if one finds none. */
  private place(cycles: number[], interval: number): boolean {
    const slots = Array.from({ length: interval }, () => ({ ops: 0, memory: 0 }));
    const byCycle = [...cycles.keys()].sort((a, b) => cycles[a] - cycles[b]);
    for (const node of byCycle) {
      const earliest = this.earliest(node, cycles, interval);
      const hasRoom = (cycle: number): boolean => {
        const { ops, memory } = slots[cycle % interval];
        const hasPort = !this.usesMemory[node] || memory < this.cpu.memoryPorts;
        return !this.issues[node] || (ops < this.cpu.issueWidth && hasPort);
      };
      const wait = slots.findIndex((_, later) => hasRoom(earliest + later));
      if (wait < 0) return false;
      cycles[node] = earliest + wait;
      slots[cycles[node] % interval].ops += Number(this.issues[node]);
      slots[cycles[node] % interval].memory += Number(this.usesMemory[node]);
    }
    return true;
  }

  private resourceBound(): number {
    const count = (flags: readonly boolean[]): number => flags.filter(Boolean).length;
    const cycles = [count(this.issues) / this.cpu.issueWidth, count(this.usesMemory) / this.cpu.memoryPorts];
    return Math.ceil(Math.max(1, ...cycles));
  }

  allowsRecurrences(interval: number): boolean {
    return this.unconstrained(interval) !== undefined;
  }

  schedule(interval: number): Map<Node, number> | undefined {
    const cycles = interval < this.resourceBound() ? undefined : this.unconstrained(interval);
    for (let sweep = 0; cycles && sweep < MAX_SWEEPS && this.place(cycles, interval); sweep++) {
      if (!this.delay(cycles, interval)) return new Map(this.nodes.map((node, position) => [node, cycles[position]]));
    }
    return undefined;
  }

  /** It ends, since with a long enough interval the iterations do not overlap. */
  smallestInterval(): number {
    let [low, high] = [this.resourceBound(), this.resourceBound()];
    while (!this.allowsRecurrences(high)) [low, high] = [high + 1, 2 * high];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (this.allowsRecurrences(middle)) high = middle;
      else low = middle + 1;
    }
    while (!this.schedule(low)) low++;
    return low;
  }
}
