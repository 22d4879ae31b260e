/** Plans as text, in the form of LLVM's dumps. */
import { calleeName } from "../../ir/symbols.js";
import { isIntrinsic } from "../opcodes.js";
import { type Plan, PlanBlock, type PlanNode, type PlanValue, type Recipe } from "../plan/plan.js";

const names = (values: readonly PlanValue[]): string => values.map((value) => value.name).join(", ");
const words = (...parts: readonly string[]): string => parts.filter((part) => part !== "").join(" ");

/** Kinds that LLVM prints after the `=`, with the word that starts their line. */
const INFIX_KINDS: Record<string, string | undefined> = {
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
  return [
    words(`INTERLEAVE-GROUP with factor ${detail.group?.factor}`, ...flags, `at ${address.name}`),
    ...members,
  ].join("\n");
}

function printOperands(recipe: Recipe): string {
  const { kind, operands, inputs, detail } = recipe;
  if (detail.expansion) {
    const { base, value } = detail.expansion;
    return base ? `(%${base.name ?? "base"} + ${value})`.replace(" + 0)", ")") : `(${value})`;
  }
  if (kind === "DERIVED-IV") return `${operands[0].name} + ${operands[1].name} * ${operands[2].name}`;
  if (kind !== "BLEND") return names(inputs);
  const masked = (value: PlanValue, index: number): string => (index > 0 && index % 2 === 0 ? "/" : " ") + value.name;
  return operands.map(masked).join("").trim();
}

/** One line; an interleave group has one more for each member. */
export function printRecipe(recipe: Recipe): string {
  if (recipe.text !== undefined) return recipe.text;
  if (recipe.kind === "INTERLEAVE-GROUP") return printInterleaveGroup(recipe);
  const { kind, opcode, flags, results, source } = recipe;
  const assignment = results.length > 0 ? `${names(results)} =` : "";
  const operands = printOperands(recipe);
  const prefix = INFIX_KINDS[kind];
  if (prefix !== undefined) return words(prefix, assignment, kind, ...flags, operands);
  if (opcode === "call" && source) return words(kind, assignment, `call @${calleeName(source)}(${operands})`);
  if (isIntrinsic(opcode)) return words(kind, assignment, "call", ...flags, `${opcode}(${operands})`);
  return words(kind, assignment, opcode, ...flags, operands);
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
