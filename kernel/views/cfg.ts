/** A function's control-flow graph, with each loop as a cluster. */
import { formatRuns } from "../../renderers/graph/heat.js";
import { shorten } from "../../renderers/metrics.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { type CfgLoop, findCfgLoops, type LoopForest } from "../../src/analysis/cfg-loops.js";
import { loopVersion } from "../../src/dialects/loop-attributes.js";
import { required } from "../../src/ir/diagnostics.js";
import { DominatorTree } from "../../src/ir/dominance.js";
import { checkLimit } from "../../src/ir/limits.js";
import type { Block, Operation, Region } from "../../src/ir/operation.js";
import { enclosingModule, symbolName } from "../../src/ir/symbols.js";
import { type BlockText, blockTexts, branchesOf, codeRows, withBranches, withSourceLines } from "./blocks.js";
import { graphView } from "./graph.js";
import { Graph } from "./layout/graph.js";
import { countRuns, type Run, type RunCounts } from "./run-counts.js";
import { SourceLines } from "./source.js";

export interface CfgOptions {
  readonly language: "mlir" | "llvm";
  readonly title?: string;
  /** With it, blocks, edges and loops say how often they ran. */
  readonly run?: Run;
}

/** The order of the text, if only back edges go up in it. Else one in which that is so. */
function programOrder(region: Region, tree: DominatorTree, { loops }: LoopForest): Block[] {
  const backEdges = new Set(loops.flatMap((loop) => loop.backEdges));
  const position = new Map(region.blocks.map((block, index) => [block, index]));
  const goesDown = (block: Block) =>
    block.terminator.successors.every(
      (edge) => backEdges.has(edge) || (position.get(edge.block) ?? 0) > (position.get(block) ?? 0),
    );
  if (tree.order.every(goesDown)) return region.blocks;
  return [...tree.order, ...region.blocks.filter((block) => !tree.isReachable(block))];
}

/** What lies directly in each loop, and under `undefined` in none. A loop stands where its first block does. */
function nest(order: readonly Block[], { loopOf }: LoopForest): Map<CfgLoop | undefined, (Block | CfgLoop)[]> {
  const members = new Map<CfgLoop | undefined, (Block | CfgLoop)[]>([[undefined, []]]);
  for (const block of order) {
    let [item, loop]: [Block | CfgLoop, CfgLoop | undefined] = [block, loopOf.get(block)];
    while (loop && !members.has(loop)) {
      members.set(loop, [item]);
      [item, loop] = [loop, loop.parent];
    }
    members.get(loop)?.push(item);
  }
  return members;
}

function loopTitle({ entries, latches, header }: CfgLoop, texts: ReadonlyMap<Block, BlockText>): string {
  const sort = entries.length > 1 ? "irreducible" : loopVersion(latches[0].terminator);
  const { language, line } = latches[latches.length - 1].terminator.location;
  const place = language && line > 0 ? `, line ${line}` : "";
  return `${sort ? `${sort} ` : ""}loop ${shorten(texts.get(header)?.label ?? "", 40)}${place}`;
}

function blockKind(block: Block, tree: DominatorTree, { loopOf }: LoopForest): string {
  if (!tree.isReachable(block)) return "dead";
  if (block === tree.order[0]) return "entry";
  if (block.terminator.name === "llvm.unreachable") return "trap";
  return loopOf.get(block)?.entries.includes(block) ? "header" : "block";
}

/** Entries and repeats together are the runs of the loop's header. */
function loopNote({ entries, backEdges }: CfgLoop, counts: RunCounts): string {
  const repeats = counts(backEdges);
  return `entered ${formatRuns(counts(entries) - repeats)}, repeated ${formatRuns(repeats)}`;
}

function countedLabel(condition: string | undefined, runs: number): string {
  return condition ? `${condition}: ${formatRuns(runs)}` : formatRuns(runs);
}

function cfgOf(fn: Operation, language: CfgOptions["language"], sources: SourceLines, counts?: RunCounts): Graph {
  const region = fn.regions[0];
  checkLimit("graphSize", region.blocks.length, fn.location);
  const [tree, forest, texts] = [new DominatorTree(region), findCfgLoops(region), blockTexts(fn, language)];
  const members = nest(programOrder(region, tree, forest), forest);
  const graph = new Graph();
  const places = new Map<Block, number>();
  const addMembers = (loop: CfgLoop | undefined, parent?: number): void => {
    checkLimit("nestingDepth", loop?.depth ?? 0, fn.location);
    for (const item of members.get(loop) ?? []) {
      if ("header" in item) {
        const note = counts && loopNote(item, counts);
        addMembers(item, graph.add({ kind: "loop", title: loopTitle(item, texts), parent, note }));
        continue;
      }
      const { label, lines } = required(texts.get(item), "text of a block");
      const rows = codeRows(withSourceLines(lines, fn.location.source), sources);
      const runs = counts?.([item]);
      const kind = runs === 0 ? "dead" : blockKind(item, tree, forest);
      const note = runs === undefined ? undefined : `ran ${formatRuns(runs)}`;
      places.set(item, graph.add({ kind, title: shorten(label, 60), rows, parent, note, runs }));
    }
  };
  addMembers(undefined);

  const backEdges = new Set(forest.loops.flatMap((loop) => loop.backEdges));
  for (const [block, from] of places) {
    const dominator = tree.immediateDominator(block);
    graph.nodes[from].dominator = dominator && places.get(dominator);
    for (const { edge, label } of branchesOf(block.terminator)) {
      const to = required(places.get(edge.block), "place of a block");
      const runs = counts?.(block.terminator.successors.filter((other) => other.block === edge.block));
      const kind = backEdges.has(edge) ? "back" : runs === 0 ? "dead" : "flow";
      graph.edges.push({ kind, from, to, runs, label: runs === undefined ? label : countedLabel(label, runs) });
    }
  }
  return graph;
}

export async function cfgView(fn: Operation, options: CfgOptions): Promise<MimeBundle> {
  const { language, run, title = `@${symbolName(fn)}` } = options;
  const sources = new SourceLines();
  const drawn = withBranches(fn);
  const graph = cfgOf(drawn, language, sources, run && (await countRuns(enclosingModule(drawn), run)));
  return graphView({ view: "cfg", title, language, frames: [{ title: "", graph }], sources, location: fn.location });
}
