/**
 * Gives each op of a loop a cycle, so that a new iteration can start every `interval` cycles.
 *
 * The machine is abstract: it issues four ops in a cycle, two of them on memory, and a load takes four cycles.
 */
import type { Ordering } from "../../analysis/body-order.js";
import { forParts } from "../../dialects/accessors.js";
import { effectsOf } from "../../ir/effects.js";
import type { Operation, Value } from "../../ir/operation.js";
import { latencyOf } from "../../vplan/cost/operations.js";
import { opcodeOf } from "../../vplan/opcodes.js";

/** An op directly in the body, or a carried argument, which is a copy of the last iteration's next value. */
export type Node = Operation | Value;

const ISSUE_WIDTH = 4;
const MEMORY_PORTS = 2;
const LOAD_LATENCY = 4;

interface Edge {
  readonly from: Node;
  readonly to: Node;
  readonly latency: number;
  /** In iterations. */
  readonly distance: number;
}

export const isOp = (node: Node): node is Operation => "regions" in node;

function latency(node: Node): number {
  if (!isOp(node)) return 0;
  return effectsOf(node).length > 0 ? LOAD_LATENCY : latencyOf(opcodeOf(node.name));
}

/** The values of the loop that the node reads. For an argument, they are of the iteration before. */
export function readBy(node: Node, loop: Operation): Value[] {
  const values = isOp(node)
    ? [node, ...node.nested()].flatMap((op) => op.operands)
    : [forParts(loop).yields[node.index - 1]];
  return values.filter((value) => value.block === loop.body && value !== loop.body.args[0]);
}

export class ModuloScheduler {
  readonly nodes: readonly Node[];
  private readonly edges: Edge[] = [];

  constructor(loop: Operation, orderings: readonly Ordering[]) {
    this.nodes = [...forParts(loop).iterArgs, ...loop.body.ops().slice(0, -1)];
    for (const to of this.nodes) {
      for (const from of readBy(to, loop).map((value) => value.op ?? value)) {
        // One argument that copies another must not share a cycle with it.
        this.edges.push({ from, to, latency: isOp(to) || isOp(from) ? latency(from) : 1, distance: isOp(to) ? 0 : 1 });
      }
    }
    for (const { first, second, forward, backward } of orderings.filter((pair) => pair.first !== pair.second)) {
      if (forward < Infinity) this.edges.push({ from: first, to: second, latency: 1, distance: forward });
      if (backward < Infinity) this.edges.push({ from: second, to: first, latency: 1, distance: backward });
    }
  }

  /** Delays nodes until every edge holds. False if a recurrence is longer than its iterations allow. */
  private relax(cycles: Map<Node, number>, interval: number): boolean {
    for (let round = 0; round <= this.nodes.length; round++) {
      let changed = false;
      for (const { from, to, latency: delay, distance } of this.edges) {
        const earliest = (cycles.get(from) ?? 0) + delay - distance * interval;
        if (earliest <= (cycles.get(to) ?? 0)) continue;
        cycles.set(to, earliest);
        changed = true;
      }
      if (!changed) return true;
    }
    return false;
  }

  /** A node that finds no room in its cycle, counted modulo the interval. */
  private crowdedOut(cycles: ReadonlyMap<Node, number>, interval: number): Node | undefined {
    const slots = Array.from({ length: interval }, () => ({ ops: 0, memory: 0 }));
    const issuing = this.issuing().sort((a, b) => (cycles.get(a) ?? 0) - (cycles.get(b) ?? 0));
    return issuing.find((op) => {
      const slot = slots[(cycles.get(op) ?? 0) % interval];
      slot.ops++;
      slot.memory += effectsOf(op).length > 0 ? 1 : 0;
      return slot.ops > ISSUE_WIDTH || slot.memory > MEMORY_PORTS;
    });
  }

  private issuing(): Operation[] {
    return this.nodes.filter(isOp).filter((op) => latency(op) > 0);
  }

  /** The smallest interval that the machine's width allows. */
  resourceBound(): number {
    const ops = this.issuing();
    const onMemory = ops.filter((op) => effectsOf(op).length > 0);
    return Math.max(1, Math.ceil(ops.length / ISSUE_WIDTH), Math.ceil(onMemory.length / MEMORY_PORTS));
  }

  allowsRecurrences(interval: number): boolean {
    return this.relax(new Map(), interval);
  }

  schedule(interval: number): Map<Node, number> | undefined {
    if (interval < this.resourceBound()) return undefined;
    const cycles = new Map(this.nodes.map((node) => [node, 0]));
    for (let budget = this.nodes.length * (interval + 8); budget > 0 && this.relax(cycles, interval); budget--) {
      const late = this.crowdedOut(cycles, interval);
      if (!late) return cycles;
      cycles.set(late, (cycles.get(late) ?? 0) + 1);
    }
    return undefined;
  }

  /** It ends, since with a long enough interval the iterations do not overlap. */
  smallestInterval(): number {
    let interval = this.resourceBound();
    while (!this.schedule(interval)) interval++;
    return interval;
  }
}
