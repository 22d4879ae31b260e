/**
 * The dataflow solver. Of control flow it knows only `regionEdges` and the successors of terminators.
 *
 * It visits each op that control can reach, and visits it again whenever a fact that it read has grown. Facts only
 * grow, and an absent one means "not reached yet". An analysis that knows constants keeps edges from being taken.
 */

import { constantInteger } from "../../dialects/accessors.js";
import type { ConstantLookup, RegionEdge } from "../../ir/definition.js";
import { getOrAdd } from "../../ir/lists.js";
import { Block, type Operation, type Value } from "../../ir/operation.js";
import { edgeTaken } from "../patterns.js";

/** One way for control to go on from `source`, with `forwarded[i]` becoming `inputs[i]`. */
export interface Transfer {
  readonly source: Operation;
  /** The start of a block, or the end of an op with regions. */
  readonly target: Block | Operation;
  readonly forwarded: readonly Value[];
  readonly inputs: readonly Value[];
}

export interface Analysis {
  /** The integer that a value is known to be, so far. */
  constantOf?: ConstantLookup;
  /** `continues` says that control goes straight on, and not only along transfers. */
  visitOp?(op: Operation, continues: boolean): void;
  visitTransfer?(transfer: Transfer): void;
}

/** The transfers out of an op, or out of a terminator. A region that no interface describes is simply entered. */
export function transfersOf(source: Operation, constantOf: ConstantLookup): Transfer[] {
  const alongEdges = (owner: Operation, from: Operation | undefined): Transfer[] | undefined =>
    owner.definition?.regionEdges?.(owner, from, constantOf).map(({ to, forwarded, inputs }: RegionEdge) => ({
      source,
      target: to?.blocks[0] ?? owner,
      forwarded,
      inputs,
    }));
  const entered = source.regions.flatMap((region) => region.blocks.slice(0, 1));
  const inward =
    alongEdges(source, undefined) ?? entered.map((target) => ({ source, target, forwarded: [], inputs: [] }));
  if (source.next || !source.parentOp || source.has("function")) return inward;
  if (source.successors.length === 0) {
    const isDeadEnd = source.name.endsWith(".unreachable");
    return [...inward, ...((!isDeadEnd && alongEdges(source.parentOp, source)) || [])];
  }
  const decided = source.is("cf.cond_br", "cf.switch") ? constantOf(source.operands[0]) : undefined;
  const edges = decided === undefined ? source.successors : [edgeTaken(source, decided)];
  const jumps = edges.map(({ block, args }) => ({
    source,
    target: block,
    forwarded: args,
    inputs: block.args.slice(0, args.length),
  }));
  return [...inward, ...jumps];
}

export class Solver {
  private readonly reached = new Set<Operation | Block>();
  /** In the order of the text. The first one that waits is visited next, so a join sees all its arms before it is used. */
  private readonly ops: readonly Operation[];
  private readonly positions: ReadonlyMap<Operation, number>;
  private readonly waiting: Uint8Array;
  private firstWaiting = 0;
  private constantOf: ConstantLookup = constantInteger;
  /** The op being visited. */
  visiting: Operation | undefined;

  constructor(private readonly fn: Operation) {
    this.ops = fn.nested([fn]);
    this.positions = new Map(this.ops.map((op, position) => [op, position]));
    this.waiting = new Uint8Array(this.ops.length);
  }

  isReached(point: Operation | Block): boolean {
    return this.reached.has(point);
  }

  /** Whether control can take this edge out of `from`, or out of the start of `op`. */
  takes(op: Operation, from: Operation | undefined, edge: RegionEdge): boolean {
    const edges = this.isReached(from ?? op) ? op.definition?.regionEdges?.(op, from, this.constantOf) : undefined;
    return edges?.some(({ to }) => to === edge.to) ?? false;
  }

  revisit(op: Operation): void {
    const position = this.positions.get(op) ?? 0;
    this.waiting[position] = 1;
    this.firstWaiting = Math.min(this.firstWaiting, position);
  }

  solve(analysis: Analysis): void {
    this.constantOf = analysis.constantOf?.bind(analysis) ?? constantInteger;
    for (this.visiting = this.fn; this.visiting; this.visiting = this.take()) {
      const op = this.visiting;
      const continues = op.definition?.regionEdges === undefined;
      analysis.visitOp?.(op, continues);
      if (continues && op !== this.fn) this.reach(op.next);
      if (op.regions.length === 0 && op.next) continue;
      for (const transfer of transfersOf(op, this.constantOf)) {
        analysis.visitTransfer?.(transfer);
        const { target } = transfer;
        if (target instanceof Block) this.reached.add(target);
        this.reach(target instanceof Block ? target.first : target.next);
      }
    }
  }

  private take(): Operation | undefined {
    this.firstWaiting = this.waiting.indexOf(1, this.firstWaiting);
    if (this.firstWaiting < 0) return undefined;
    this.waiting[this.firstWaiting] = 0;
    return this.ops[this.firstWaiting];
  }

  private reach(op: Operation | undefined): void {
    if (!op || this.reached.has(op)) return;
    this.reached.add(op);
    this.revisit(op);
  }
}

interface Cell<Fact> {
  fact: Fact | undefined;
  readonly readers: Operation[];
  changes: number;
}

/** One fact for each key. Whoever reads a fact is visited again when it grows. */
export class Facts<Key, Fact> {
  private readonly cells = new Map<Key, Cell<Fact>>();

  /** `join` returns `known` itself when `added` brings nothing new. */
  constructor(
    private readonly solver: Solver,
    private readonly join: (known: Fact, added: Fact, changes: number, key: Key) => Fact,
  ) {}

  private cellOf(key: Key): Cell<Fact> {
    return getOrAdd(this.cells, key, () => ({ fact: undefined, readers: [], changes: 0 }));
  }

  read(key: Key): Fact | undefined {
    const cell = this.cellOf(key);
    if (this.solver.visiting) cell.readers.push(this.solver.visiting);
    return cell.fact;
  }

  raise(key: Key, added: Fact): void {
    const cell = this.cellOf(key);
    const fact = cell.fact === undefined ? added : this.join(cell.fact, added, cell.changes, key);
    if (fact === cell.fact) return;
    cell.fact = fact;
    cell.changes++;
    for (const reader of cell.readers.splice(0)) this.solver.revisit(reader);
  }
}
