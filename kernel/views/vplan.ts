/** A plan as a picture: the def-use graph of its recipes, inside their blocks and regions. */

import { diffArrays } from "diff";
import { formatNumber } from "../../renderers/format.js";
import { shorten } from "../../renderers/metrics.js";
import type { GraphRow } from "../../renderers/payloads/graph.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { required } from "../../src/ir/diagnostics.js";
import { type Plan, PlanBlock, type PlanNode } from "../../src/vectorizer/plan/plan.js";
import type { PlanValue, Recipe } from "../../src/vectorizer/plan/recipe.js";
import { branchOnMask, predicatedPhi, scalarSteps } from "../../src/vectorizer/recipes/control.js";
import { blend, replicate, serial } from "../../src/vectorizer/recipes/operations.js";
import { analyzeUniformity, type BroadcastRule, type Uniformity } from "../../src/vectorizer/recipes/uniformity.js";
import { printPlan, printRecipe } from "../../src/vectorizer/text/print.js";
import { spellingOf } from "../../src/vectorizer/text/spellings.js";
import { graphView, wrappedRows } from "./graph.js";
import { Graph, type Node } from "./layout/graph.js";
import { SourceLines } from "./source.js";

export interface PlanFrame {
  readonly title: string;
  readonly plan: Plan;
  readonly group?: string;
  /** Why this plan won or lost, as sentences. */
  readonly reasons?: readonly string[];
  readonly note?: string;
  /** The plan one transform earlier. Recipes that it lacks are marked as new. */
  readonly previous?: Plan;
}

/** A longer recipe takes two rows. */
const SHORT_RECIPE = 36;
const RECIPE_COLUMNS = 46;
const WRAPPED_COLUMNS = 56;
const PER_LANE_KINDS = new Set([serial, replicate, branchOnMask, predicatedPhi]);

/** An instruction that a pasted plan only wraps. */
const isWrapped = (recipe: Recipe): boolean => spellingOf(recipe).keyword === "IR";

/** Transforms renumber the plan's own values, so those numbers do not make a recipe new. */
function signature(recipe: Recipe): string {
  return printRecipe(recipe).replace(/vp<%\d+>/g, "vp");
}

/** Without the kind, which is the title. A long recipe has its operands on a line of their own. */
function recipeLines(recipe: Recipe): string[] {
  const text = printRecipe(recipe)
    .replace(`${spellingOf(recipe).keyword} `, "")
    .replace(/^EMIT |, !dbg .*/g, "");
  const operands = text.search(/(?<=[\w=]) (?:\[ )?(?:ir|vp)</);
  if (text.includes("\n") || text.length <= SHORT_RECIPE || operands < 0) return text.split("\n");
  return [text.slice(0, operands), ` ${text.slice(operands)}`];
}

function isMask(recipe: Recipe, position: number): boolean {
  const { kind, operands } = recipe;
  if (kind === blend) return position > 0 && (operands.length - position) % 2 === 1;
  return kind === branchOnMask || position === operands.length;
}

function lettersOf(value: PlanValue, analysis: Uniformity): string {
  const { isSingleScalar, onlyFirstLaneUsed, onlyScalarValuesUsed } = analysis.of(value);
  return (isSingleScalar ? "S" : "") + (onlyFirstLaneUsed ? "F" : "") + (onlyScalarValuesUsed ? "U" : "");
}

function factsText(plan: Plan, broadcastRule: BroadcastRule): string {
  const analysis = analyzeUniformity(plan, { broadcastRule });
  const values = plan.recipes().flatMap((recipe) => recipe.results);
  const lines = values.map((value) => `  ${value.name}: ${lettersOf(value, analysis) || "-"}\n`);
  return `\nUniformity under the ${broadcastRule} rule:\n${lines.join("")}`;
}

interface DrawingOptions {
  /** For a plan that shares a picture with another: that picture, and the cluster that holds this plan. */
  readonly graph?: Graph;
  readonly parent?: number;
  /** The recipes that the other plan lacks. They are all that has a colour then. */
  readonly differing?: ReadonlySet<Recipe>;
}

class PlanDrawing {
  readonly graph: Graph;
  private readonly places = new Map<PlanNode | Recipe, number>();
  private readonly analyses: readonly Uniformity[];
  private readonly known: ReadonlySet<string> | undefined;

  constructor(
    { plan, previous }: PlanFrame,
    private readonly sources: SourceLines,
    private readonly options: DrawingOptions = {},
  ) {
    this.graph = options.graph ?? new Graph();
    this.analyses = [analyzeUniformity(plan), analyzeUniformity(plan, { broadcastRule: "llvm" })];
    this.known = previous && new Set(previous.recipes().map(signature));
    this.addLiveIns(plan);
    this.addNodes(plan.nodes, options.parent);
    for (const recipe of plan.recipes()) this.addOperands(recipe);
  }

  private facts(value: PlanValue): string[] {
    return [...new Set(this.analyses.map((analysis) => lettersOf(value, analysis)))];
  }

  /** Live-ins have no edges, which would cross the whole picture. Selecting one lights its uses. */
  private addLiveIns(plan: Plan): void {
    const values = new Set([...plan.namedLiveIns.keys(), ...plan.recipes().flatMap((recipe) => recipe.inputs)]);
    const rows = [...values]
      .filter((value) => !value.recipe && (!value.isConstant || plan.namedLiveIns.has(value)))
      .map((value): GraphRow => {
        const meaning = plan.namedLiveIns.get(value);
        const text = shorten(meaning ? `${value.name} = ${meaning}` : value.name, WRAPPED_COLUMNS);
        return { text, facts: this.facts(value), source: this.sources.add(value.source?.definer?.location) };
      });
    if (rows.length > 0 && !this.options.differing) this.graph.add({ kind: "live-ins", title: "live-ins", rows });
  }

  private addNodes(nodes: readonly PlanNode[], parent?: number): void {
    for (const node of nodes) {
      const title = shorten(node.name, WRAPPED_COLUMNS);
      if (node instanceof PlanBlock) this.addBlock(node, { kind: "plan-block", title, parent });
      else {
        const kind = node.kind === "loop" ? "loop" : "replicate-region";
        const note = node.kind === "loop" ? undefined : "for each lane";
        this.places.set(
          node,
          this.graph.add({ kind, title, note, parent, rows: node.nodes.length > 0 ? undefined : [] }),
        );
        this.addNodes(node.nodes, this.places.get(node));
      }
    }
    for (const node of nodes) {
      node.successors.forEach((successor, position) => {
        const [from, to] = [this.placeOf(node), this.placeOf(successor)];
        const label = node.successors.length === 2 ? String(position === 0) : undefined;
        this.graph.edges.push({ kind: to > from ? "successor" : "back", from, to, label });
      });
    }
  }

  private placeOf(part: PlanNode | Recipe): number {
    return required(this.places.get(part), "place of a block or recipe");
  }

  /** Instructions that the plan only wraps are one node, since no edge runs between them. */
  private addBlock(block: PlanBlock, node: Node): void {
    const wrapped = block.recipes.filter(isWrapped);
    const rows = wrapped.flatMap((recipe) =>
      wrappedRows({ text: printRecipe(recipe).replace(/^IR /, "") }, WRAPPED_COLUMNS),
    );
    const isLeaf = wrapped.length === block.recipes.length;
    const place = this.graph.add(isLeaf ? { ...node, kind: rows.length > 0 ? "wrapped" : "block", rows } : node);
    this.places.set(block, place);
    let wrappedPlace = isLeaf ? place : undefined;
    for (const recipe of block.recipes) {
      if (isWrapped(recipe)) {
        wrappedPlace ??= this.graph.add({ kind: "wrapped", title: "IR", rows, parent: place });
        this.places.set(recipe, wrappedPlace);
      } else this.places.set(recipe, this.graph.add({ ...this.recipeNode(recipe), parent: place }));
    }
  }

  private recipeKind(recipe: Recipe): string {
    const { differing } = this.options;
    if (differing) return differing.has(recipe) ? "differs" : "shared";
    const { kind, results } = recipe;
    const { keyword, opcode } = spellingOf(recipe);
    if (PER_LANE_KINDS.has(kind)) return "per-lane";
    if (opcode === "phi" || /(?:-PHI|-INDUCTION)$/.test(keyword)) return "phi";
    if (/^(?:WIDEN|BLEND|INTERLEAVE|.*REDUCE|EXPRESSION)/.test(keyword)) return "wide";
    if (results.length === 0) return opcode === "store" && keyword === "EMIT" ? "wide" : "scalar";
    const { isSingleScalar, onlyFirstLaneUsed } = this.analyses[0].of(results[0]);
    if (isSingleScalar || onlyFirstLaneUsed) return "scalar";
    return kind === scalarSteps ? "per-lane" : "wide";
  }

  private recipeNode(recipe: Recipe): Node {
    const { results, cost } = recipe;
    const source = this.sources.add(recipe.location);
    const lines = recipeLines(recipe);
    const rows = lines.flatMap((text) => {
      const member =
        results.length > 1 ? results.find(({ name }) => text.trimStart().startsWith(`${name} =`)) : undefined;
      return wrappedRows(
        { text, source, facts: member && this.facts(member) },
        member ? WRAPPED_COLUMNS : RECIPE_COLUMNS,
        6,
      );
    });
    const notes = [this.known?.has(signature(recipe)) === false && "new", cost && `cost ${formatNumber(cost)}`];
    const note = notes.filter(Boolean).join(", ") || undefined;
    const facts = results.length === 1 ? this.facts(recipe.result) : undefined;
    const { keyword, opcode } = spellingOf(recipe);
    return { kind: this.recipeKind(recipe), title: keyword, gist: opcode || undefined, rows, note, facts };
  }

  private addOperands(recipe: Recipe): void {
    const to = this.placeOf(recipe);
    const drawn = new Set<PlanValue>();
    recipe.inputs.forEach((input, position) => {
      const from = input.recipe && this.places.get(input.recipe);
      if (from === undefined || drawn.has(input)) return;
      drawn.add(input);
      const kind = from >= to ? "carried" : isMask(recipe, position) ? "mask" : "operand";
      this.graph.edges.push({ kind, from, to, value: input.name });
    });
  }
}

export function vplanView(
  title: string,
  planFrames: readonly PlanFrame[],
  { selected = 0, broadcastRule }: { selected?: number; broadcastRule?: BroadcastRule } = {},
): Promise<MimeBundle> {
  const sources = new SourceLines();
  const frames = planFrames.map((frame) => {
    const note = [...(frame.reasons ?? []), frame.note].filter(Boolean).join(" ") || undefined;
    return { title: frame.title, group: frame.group, note, graph: new PlanDrawing(frame, sources).graph };
  });
  const llvmRule = broadcastRule === "llvm" || undefined;
  const { plan, reasons = [] } = planFrames[selected];
  const facts = broadcastRule ? factsText(plan, broadcastRule) : "";
  const text = printPlan(plan) + facts + reasons.map((reason) => `\n${reason}`).join("");
  return graphView({ view: "vplan", title, language: "vplan", frames, selected, sources, llvmRule, text });
}

/** The recipes of each plan that the other lacks. Two functions name their values apart, so names do not count. */
export function differingRecipes(first: Plan, second: Plan): [Set<Recipe>, Set<Recipe>] {
  const shapeOf = (recipe: Recipe): string => printRecipe(recipe).replace(/(?:ir|vp)<%[^>]*>|, !dbg .*/g, "_");
  const comparator = (a: Recipe, b: Recipe): boolean => shapeOf(a) === shapeOf(b);
  const changes = diffArrays(first.recipes(), second.recipes(), { comparator });
  const those = (side: "removed" | "added"): Set<Recipe> =>
    new Set(changes.flatMap((change) => (change[side] ? change.value : [])));
  return [those("removed"), those("added")];
}

export interface PlanPair {
  readonly title: string;
  /** A loop without a plan has only its title. */
  readonly sides: readonly { readonly title: string; readonly plan?: Plan }[];
}

/** Each pair is a frame, with its two plans side by side. */
export function planPairsView(title: string, pairs: readonly PlanPair[], text: string): Promise<MimeBundle> {
  const sources = new SourceLines();
  const frames = pairs.map(({ title, sides }) => {
    const graph = new Graph();
    const [first, second] = sides.map(({ plan }) => plan);
    const marks = first && second ? differingRecipes(first, second) : sides.map(({ plan }) => new Set(plan?.recipes()));
    for (const [at, { title, plan }] of sides.entries()) {
      const parent = graph.add({
        kind: "plan-block",
        title: shorten(title, WRAPPED_COLUMNS),
        rows: plan ? undefined : [],
      });
      if (plan) new PlanDrawing({ title, plan }, sources, { graph, parent, differing: marks[at] });
    }
    return { title, graph };
  });
  return graphView({ view: "vplan", title, language: "vplan", frames, sources, text, showsWhole: true });
}
