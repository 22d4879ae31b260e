/** Plans as text, in the form of LLVM's dumps. */

import { calleeName } from "../../ir/symbols.js";
import { type Plan, PlanBlock, type PlanNode } from "../plan/plan.js";
import type { PlanValue, Recipe } from "../plan/recipe.js";
import { derivedInduction } from "../recipes/control.js";
import { interleaveGroup } from "../recipes/memory.js";
import { blend } from "../recipes/operations.js";
import { spellingOf } from "./spellings.js";

const names = (values: readonly PlanValue[]): string => values.map((value) => value.name).join(", ");
const words = (...parts: readonly string[]): string => parts.filter((part) => part !== "").join(" ");

/** Keywords that LLVM prints after the `=`, with the word that starts their line. */
const INFIX_KEYWORDS: Record<string, string | undefined> = {
  "CANONICAL-INDUCTION": "EMIT",
  "EXPAND SCEV": "EMIT",
  "WIDEN-CANONICAL-INDUCTION": "EMIT",
  "WIDEN-INDUCTION": "",
  "SCALAR-STEPS": "",
  "DERIVED-IV": "",
};

function printInterleaveGroup({ detail, operands, results, flags }: Recipe): string {
  const [address, ...stored] = operands;
  const members = (detail.group?.positions ?? []).map((position, index) =>
    results.length > 0
      ? `  ${results[index].name} = load from index ${position}`
      : `  store ${stored[index].name} to index ${position}`,
  );
  const head = words(`INTERLEAVE-GROUP with factor ${detail.group?.factor}`, ...flags, `at ${address.name}`);
  return [head, ...members].join("\n");
}

function printOperands(recipe: Recipe): string {
  const { kind, operands, inputs, detail } = recipe;
  if (detail.expansion) {
    const { base, value } = detail.expansion;
    return base ? `(%${base.name ?? "base"} + ${value})`.replace(" + 0)", ")") : `(${value})`;
  }
  if (kind === derivedInduction) return `${operands[0].name} + ${operands[1].name} * ${operands[2].name}`;
  if (kind !== blend) return names(inputs);
  const masked = (value: PlanValue, index: number): string => (index > 0 && index % 2 === 0 ? "/" : " ") + value.name;
  return operands.map(masked).join("").trim();
}

/** One line; an interleave group has one more for each member. */
export function printRecipe(recipe: Recipe): string {
  if (recipe.detail.pasted) return recipe.detail.pasted.text;
  if (recipe.kind === interleaveGroup) return printInterleaveGroup(recipe);
  const { results, source, detail } = recipe;
  const { keyword, opcode, flags } = spellingOf(recipe);
  const assignment = results.length > 0 ? `${names(results)} =` : "";
  const operands = printOperands(recipe) + (detail.distance ? `, ${detail.distance}` : "");
  const prefix = INFIX_KEYWORDS[keyword];
  if (prefix !== undefined) return words(prefix, assignment, keyword, ...flags, operands);
  if (opcode === "call" && source) return words(keyword, assignment, `call @${calleeName(source)}(${operands})`);
  if (opcode.includes(".") && !keyword.endsWith("CAST"))
    return words(keyword, assignment, "call", ...flags, `${opcode}(${operands})`);
  return words(keyword, assignment, opcode, ...flags, operands);
}

function printNode(node: PlanNode): string[] {
  const indent = (line: string): string => (line === "" ? line : `  ${line}`);
  const successors = node.successors.map((successor) => successor.name).join(", ");
  const exit = successors === "" ? "No successors" : `Successor(s): ${successors}`;
  if (node instanceof PlanBlock) {
    return [`${node.name}:`, ...node.recipes.flatMap((recipe) => printRecipe(recipe).split("\n")).map(indent), exit];
  }
  const repeats = node.kind === "loop" ? "<x1>" : "<xVFxUF>";
  return [`${repeats} ${node.name}: {`, ...printNodes(node.nodes).map(indent), "}", exit];
}

function printNodes(nodes: readonly PlanNode[]): string[] {
  return nodes.flatMap((node, index) => (index > 0 ? ["", ...printNode(node)] : printNode(node)));
}

export function printPlan(plan: Plan): string {
  const liveIns = Array.from(plan.namedLiveIns, ([value, meaning]) => `Live-in ${value.name} = ${meaning}`);
  return [`VPlan '${plan.title}' {`, ...liveIns, "", ...printNodes(plan.nodes), "}", ""].join("\n");
}
