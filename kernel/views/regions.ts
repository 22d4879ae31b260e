/**
 * How control and values flow between the regions of a function. An op with regions is a cluster; a run of other ops
 * is a node. The edges are those that the op's own `regionEdges` gives, so the picture shows what the analyses see.
 */

import { shorten } from "../../renderers/metrics.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { dataflowAnalyses, type PrintableFacts } from "../../src/analysis/dataflow/index.js";
import { spellType } from "../../src/dialects/declaration/index.js";
import type { RegionEdge } from "../../src/ir/definition.js";
import { required } from "../../src/ir/diagnostics.js";
import type { ByOp } from "../../src/ir/names.js";
import type { Block, Operation, Region, Value } from "../../src/ir/operation.js";
import { symbolName } from "../../src/ir/symbols.js";
import { type Listing, printMlirLines } from "../../src/syntax/mlir/index.js";
import { branchesOf, type CodeLine, codeRows, labelLines } from "./blocks.js";
import { graphView } from "./graph.js";
import { Graph, type Node } from "./layout/graph.js";
import { SourceLines } from "./source.js";

export const regionAnalyses = Object.keys(dataflowAnalyses);

const NO_FACTS: PrintableFacts = { isReachable: () => true, takes: () => true };

const REGION_NAMES: ByOp<readonly string[]> = {
  "scf.if": ["then", "else"],
  "affine.if": ["then", "else"],
  "scf.while": ["before", "after"],
};

function regionName(op: Operation, position: number): string {
  if (op.name === "scf.index_switch") return position === 0 ? "default" : `case ${op.integers("cases")[position - 1]}`;
  return REGION_NAMES[op.name]?.[position] ?? (op.regions.length === 1 ? "body" : `region ${position}`);
}

class RegionDrawing {
  readonly graph = new Graph();
  private readonly listing: Listing;
  private readonly texts = new Map<Operation, string>();
  /** The node with which each block starts, and the one that holds each op. */
  private readonly places = new Map<Block | Operation, number>();
  /** The node in which the code after an op with regions starts. */
  private readonly continuations = new Map<Operation, number>();

  constructor(
    fn: Operation,
    private readonly facts: PrintableFacts,
    private readonly sources: SourceLines,
  ) {
    this.listing = printMlirLines(fn);
    for (const { op, text } of this.listing.lines) {
      if (op) this.texts.set(op, text.trim().replace(/ \(?\{$/, ""));
    }
    this.addRegion(fn.regions[0], `@${symbolName(fn)}`);
    for (const op of fn.nested()) this.addEdges(op);
  }

  private valueLines(values: readonly Value[], op: Operation | undefined): CodeLine[] {
    return values.map((value) => ({
      text: `${this.listing.nameOf(value)}: ${spellType(value.type)}`,
      op,
      note: this.facts.ofValue?.(value),
    }));
  }

  private opLine(op: Operation): CodeLine {
    const values = op.regions.length === 0 ? op.results.map((result) => this.facts.ofValue?.(result)) : [];
    const note = [...values, this.facts.ofOp?.(op)].filter(Boolean).join("; ");
    return { text: this.texts.get(op) ?? op.name, op, note: note || undefined };
  }

  private addNode(node: Omit<Node, "rows">, lines: readonly CodeLine[], block: Block): number {
    const look = this.facts.isReachable(block) ? {} : { kind: "dead", note: "unreachable" };
    return this.graph.add({ ...node, ...look, title: shorten(node.title, 60), rows: codeRows(lines, this.sources) });
  }

  private addRegion(region: Region, name: string, parent?: number): void {
    for (const block of region.blocks) {
      const title = block === region.entry ? name : this.listing.labelOf(block);
      this.addBlock(block, { kind: parent === undefined && block === region.entry ? "entry" : "block", title, parent });
    }
  }

  private addBlock(block: Block, first: Omit<Node, "rows">): void {
    let node = first;
    let lines = this.valueLines(block.args, block.parentOp);
    // A run's node is added when the run ends, and nothing else is added before that.
    this.places.set(block, this.graph.nodes.length);
    for (const op of block.ops()) {
      if (op.regions.every((region) => region.blocks.length === 0)) {
        this.places.set(op, this.graph.nodes.length);
        lines.push(this.opLine(op));
        continue;
      }
      const from = this.addNode(node, lines, block);
      this.graph.edges.push({ kind: this.edgeKind(block), from, to: this.addRegionOp(op, first.parent) });
      if (!op.next) return;
      this.continuations.set(op, this.graph.nodes.length);
      node = { kind: "block", title: `after ${op.name}`, parent: first.parent };
      lines = this.valueLines(op.results, op);
    }
    this.addNode(node, lines, block);
  }

  /** Returns the node at which it starts. */
  private addRegionOp(op: Operation, parent: number | undefined): number {
    const title = op.location.line > 0 ? `${op.name}, line ${op.location.line}` : op.name;
    const cluster = this.graph.add({ kind: op.has("loop") ? "loop" : "branch", title, parent });
    const start = this.addNode({ kind: "header", title: "start", parent: cluster }, [this.opLine(op)], op.block);
    this.places.set(op, start);
    op.regions.forEach((region, position) => {
      const name = regionName(op, position);
      const isOneNode = region.blocks.length < 2 && !region.entry?.ops().some((inner) => inner.regions.length > 0);
      const needsFrame = op.regions.length > 1 && !isOneNode;
      this.addRegion(
        region,
        name,
        needsFrame ? this.graph.add({ kind: "region", title: name, parent: cluster }) : cluster,
      );
    });
    return start;
  }

  private placeOf(part: Block | Operation): number {
    return required(this.places.get(part), "place of a block or op");
  }

  private edgeKind(...ends: Block[]): string {
    return ends.every((block) => this.facts.isReachable(block)) ? "flow" : "dead";
  }

  private connect(
    from: number,
    to: number,
    kind: string,
    words: string | undefined,
    values: Pick<RegionEdge, "forwarded" | "inputs">,
  ): void {
    const { nameOf } = this.listing;
    const pairs = values.forwarded.flatMap((value, index) =>
      labelLines(`${nameOf(value)} → ${nameOf(values.inputs[index])}`),
    );
    const label = [words, ...pairs].filter(Boolean).join("\n") || undefined;
    this.graph.edges.push({ kind: kind === "flow" && to <= from ? "back" : kind, from, to, label });
  }

  private addEdges(op: Operation): void {
    for (const { edge, label } of branchesOf(op)) {
      const values = { forwarded: edge.args, inputs: edge.block.args };
      this.connect(this.placeOf(op), this.placeOf(edge.block), this.edgeKind(op.block, edge.block), label, values);
    }
    const regionEdges = op.definition?.regionEdges;
    const regions = op.regions.filter((region) => region.blocks.length > 0);
    const after = this.continuations.get(op);
    if (!regionEdges) {
      for (const { entry } of regions)
        this.graph.edges.push({ kind: "holds", from: this.placeOf(op), to: this.placeOf(entry) });
      if (after !== undefined)
        this.graph.edges.push({ kind: this.edgeKind(op.block), from: this.placeOf(op), to: after });
      return;
    }
    const lastOps = regions.flatMap(({ blocks }) => blocks.flatMap((block) => block.last ?? []));
    for (const from of [undefined, ...lastOps.filter((last) => last.successors.length === 0)]) {
      for (const edge of regionEdges(op, from, () => undefined)) {
        const to = edge.to?.entry ? this.placeOf(edge.to.entry) : after;
        const kind = this.facts.takes(op, from, edge) ? "flow" : "dead";
        if (to !== undefined) this.connect(this.placeOf(from ?? op), to, kind, edge.label, edge);
      }
    }
  }
}

export function regionsView(fn: Operation, options: { title?: string; analysis?: string } = {}): Promise<MimeBundle> {
  const { title = `@${symbolName(fn)}`, analysis } = options;
  const sources = new SourceLines();
  const { graph } = new RegionDrawing(fn, analysis === undefined ? NO_FACTS : dataflowAnalyses[analysis](fn), sources);
  const frames = [{ title: analysis ?? "", graph }];
  return graphView({ view: "regions", title, language: "mlir", frames, sources, location: fn.location });
}
