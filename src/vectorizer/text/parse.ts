/**
 * Reads the plans in an LLVM debug log or in the CHECK lines of a test. A plan may be cut short or have lines left
 * out: a value that is never defined becomes a live-in, and a successor that never comes an empty block.
 */

import { fail } from "../../ir/diagnostics.js";
import { checkLimit } from "../../ir/limits.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Location, Source } from "../../ir/location.js";
import { Plan, PlanBlock, type PlanNode, PlanRegion } from "../plan/plan.js";
import { PlanValue, Recipe } from "../plan/recipe.js";
import { planTitle, readingsOf } from "./parse-checks.js";
import { isGroupMember, type RecipeText, splitRecipe, valueNames, withMember } from "./parse-recipe.js";
import { readKind } from "./pasted.js";

const REGION = /^<x(1|VFxUF)> (.*): \{$/;
const LABEL = /^(ir-bb<.*>|[^\s:]+):$/;
const LIVE_IN = /^(?:Live-in (.+?)|(\S+)(?= = original trip-count)) = (.+)$/;
/** What LLVM logs between plans, and what starts the next function of a test. */
const BEYOND_PLAN = /^(?:L[A-Z]{1,3}: |Cost (?:of|for) |define )/;

class PlanReader {
  readonly plan: Plan;
  /** The plan, then the regions that are open. */
  private readonly scopes: PlanNode[][];
  private readonly allScopes: PlanNode[][];
  private readonly recipes = new Map<PlanBlock, RecipeText[]>();
  private readonly successorNames = new Map<PlanNode, string[]>();
  /** A CHECK line may leave out the colon of a label, so a line that is only the name of a successor is one too. */
  private readonly mentioned = new Set<string>();
  private readonly liveIns = new Map<string, string>();

  constructor(title: string) {
    this.plan = new Plan(title);
    this.scopes = [this.plan.nodes];
    this.allScopes = [this.plan.nodes];
  }

  private get nodes(): PlanNode[] {
    return this.scopes[this.scopes.length - 1];
  }

  /** The successors of the last node, once they have been read. */
  private get expected(): string[] | undefined {
    const last = this.nodes.at(-1);
    return last && this.successorNames.get(last);
  }

  /** Returns false at the brace that ends the plan. */
  read(line: string, location: Location): boolean {
    const [region, liveIn, label] = [REGION, LIVE_IN, LABEL].map((pattern) => pattern.exec(line));
    const last = this.nodes.at(-1);
    if (line === "}") this.scopes.pop();
    else if (region) this.openRegion(new PlanRegion(region[2], region[1] === "1" ? "loop" : "replicate"), location);
    else if (liveIn) this.liveIns.set(valueNames(line)[0] ?? liveIn[1] ?? liveIn[2], liveIn[3]);
    else if (line === "No successors" && last) this.successorNames.set(last, []);
    else if (line.startsWith("Successor(s): ") && last) this.setSuccessors(last, line.split(/: |, /).slice(1));
    else if (label) this.nodes.push(new PlanBlock(label[1]));
    else if (/^ir-bb<.*>$/.test(line) || this.mentioned.has(line)) this.nodes.push(new PlanBlock(line));
    else this.readRecipe(line);
    return this.scopes.length > 0;
  }

  private setSuccessors(node: PlanNode, names: string[]): void {
    this.successorNames.set(node, names);
    for (const name of names) this.mentioned.add(name);
  }

  private openRegion(region: PlanRegion, location: Location): void {
    this.nodes.push(region);
    this.scopes.push(region.nodes);
    this.allScopes.push(region.nodes);
    checkLimit("nestingDepth", this.scopes.length, location);
  }

  private openBlock(): RecipeText[] {
    const last = this.nodes.at(-1);
    const block = last instanceof PlanBlock && !this.expected ? last : new PlanBlock("(unnamed)");
    if (block !== last) this.nodes.push(block);
    return getOrAdd(this.recipes, block, () => []);
  }

  private readRecipe(line: string): void {
    const recipe = splitRecipe(line);
    if (recipe) this.openBlock().push(recipe);
    else if (isGroupMember(line)) {
      const recipes = this.openBlock();
      const group = recipes.at(-1);
      if (group?.keyword === "INTERLEAVE-GROUP") recipes[recipes.length - 1] = withMember(group, line);
    }
  }

  /** Names repeat, so a name means the next node that has it, or else the last one before. */
  private linkSuccessors(nodes: PlanNode[]): void {
    const lastNamed = new Map(nodes.map((node) => [node.name, node]));
    const nextNamed = new Map<string, PlanNode>();
    const missing = new Map<string, PlanBlock>();
    for (const node of nodes.toReversed()) {
      node.successors = (this.successorNames.get(node) ?? []).map((name) => {
        return nextNamed.get(name) ?? lastNamed.get(name) ?? getOrAdd(missing, name, () => new PlanBlock(name));
      });
      nextNamed.set(node.name, node);
    }
    for (const block of missing.values()) nodes.push(block);
  }

  /** A use means the last definition above it. Only a phi's back edge value has its definition below. */
  private linkValues(): void {
    const define = (text: RecipeText) => text.results.map((name) => new PlanValue(name));
    const definitions = new Map([...this.recipes.values()].flat().map((text) => [text, define(text)]));
    const defined = [...definitions.values()].flat();
    const values = new Map(defined.toReversed().map((value) => [value.name, value]));
    const keywords = new Map(
      [...definitions].flatMap(([{ keyword }, results]) => results.map((value) => [value, keyword] as const)),
    );
    const use = (name: string): PlanValue => getOrAdd(values, name, () => new PlanValue(name));
    for (const [block, texts] of this.recipes) {
      block.recipes = texts.map((text) => {
        const [operands, mask] = [text.operands.map(use), text.mask === undefined ? undefined : use(text.mask)];
        const { lanes, ...reading } = readKind(text, operands.length, keywords.get(operands[0]));
        const detail = { pasted: { ...text, lanes } };
        const recipe = new Recipe({ ...reading, operands, mask, results: definitions.get(text), detail });
        for (const result of recipe.results) values.set(result.name, result);
        return recipe;
      });
    }
    for (const [name, meaning] of this.liveIns) this.plan.namedLiveIns.set(use(name), meaning);
  }

  finish(): Plan {
    for (const nodes of this.allScopes) this.linkSuccessors(nodes);
    this.linkValues();
    return this.plan;
  }
}

function plansIn(lines: readonly string[], suffix: string, at: (line: number) => Location): Plan[] {
  // An excerpt with no header is one plan.
  let reader = lines.some((line) => planTitle(line) !== undefined) ? undefined : new PlanReader("VPlan");
  const readers = reader ? [reader] : [];
  for (const [index, line] of lines.entries()) {
    const title = planTitle(line);
    if (title !== undefined) {
      reader = new PlanReader(title + suffix);
      readers.push(reader);
    } else if (BEYOND_PLAN.test(line) && reader?.plan.nodes.length) reader = undefined;
    else if (!reader?.read(line, at(index + 1))) reader = undefined;
  }
  return readers.map((finished) => finished.finish()).filter((plan) => plan.recipes().length > 0);
}

export function parsePlans(source: Source): Plan[] {
  const at = (line: number): Location => ({ source, line, column: 1 });
  checkLimit("sourceSize", source.text.length, at(0));
  const readings = readingsOf(source.text);
  const plans = readings.flatMap(({ prefixes, lines }) =>
    plansIn(lines, readings.length > 1 ? ` (${prefixes.join(", ")})` : "", at),
  );
  if (plans.length === 0) fail(at(1), "found no plan with a recipe; a dump starts with a line like `VPlan '...' {`");
  return plans;
}
