/** The plans of one loop for several targets, as one table: a row for each recipe, and a column for each target. */

import { diffArrays } from "diff";
import { formatNumber } from "../../renderers/format.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { describeWidth, type LoopVerdict } from "../../src/passes/remarks.js";
import { blocksOf } from "../../src/vectorizer/plan/plan.js";
import type { Recipe } from "../../src/vectorizer/plan/recipe.js";
import { loopRegions } from "../../src/vectorizer/recipes/loop-plan.js";
import { spellingOf } from "../../src/vectorizer/text/spellings.js";
import { tableView } from "./tables.js";

export interface PlanOnTarget {
  readonly target: string;
  /** Absent where the source has no such loop on that target. */
  readonly loop?: LoopVerdict;
}

interface Row {
  readonly label: string;
  /** By the position of the target. */
  readonly recipes: Map<number, Recipe>;
}

/** Without its operands, whose numbers differ from plan to plan. */
function labelOf(recipe: Recipe): string {
  const { keyword, opcode, flags } = spellingOf(recipe);
  const line = recipe.source?.location.line;
  return `${[keyword, opcode, ...flags].filter(Boolean).join(" ")}${recipe.mask ? ", masked" : ""}${line ? ` (line ${line})` : ""}`;
}

/** Each plan in turn is aligned with the rows of those before it. */
function alignedRows(plans: readonly (readonly Recipe[])[]): Row[] {
  let rows: Row[] = [];
  for (const [column, recipes] of plans.entries()) {
    const own = recipes.map((recipe) => ({ label: labelOf(recipe), recipes: new Map([[column, recipe]]) }));
    const earlier = [...rows];
    rows = diffArrays(rows, own, { comparator: (a, b) => a.label === b.label }).flatMap(({ value, added, removed }) => {
      if (added) return value;
      const taken = earlier.splice(0, value.length);
      return removed
        ? taken
        : taken.map((row, at) => ({ ...row, recipes: new Map([...row.recipes, ...value[at].recipes]) }));
    });
  }
  return rows;
}

function recipesOf(loop: LoopVerdict | undefined): Recipe[] {
  const region = loop?.vectorized && loop.plan ? loopRegions(loop.plan.plan.nodes).at(0) : undefined;
  return blocksOf(region?.nodes ?? []).flatMap(({ recipes }) => recipes);
}

function estimateOf({ plan, vectorized, vf, uf }: LoopVerdict): string {
  const chosen = vectorized && plan?.candidates.find((candidate) => candidate.vf === vf && candidate.uf === uf);
  return chosen && plan ? `${formatNumber(plan.scalarCost / chosen.cost)}×` : "";
}

export function plansByTargetView(title: string, sides: readonly PlanOnTarget[]): MimeBundle {
  const about = (heading: string, spell: (loop: LoopVerdict) => string): string[] => [
    heading,
    ...sides.map(({ loop }) => (loop ? spell(loop) : "")),
  ];
  const costIn = ({ recipes }: Row, column: number): string => {
    const recipe = recipes.get(column);
    return recipe ? formatNumber(recipe.cost ?? 0) : "–";
  };
  const recipeRows = alignedRows(sides.map(({ loop }) => recipesOf(loop))).map((row) => [
    row.label,
    ...sides.map((_, column) => costIn(row, column)),
  ]);
  const refusals = sides.flatMap(({ target, loop }) =>
    loop?.vectorized === false && loop.blockers.length > 0 ? `For ${target}: ${loop.blockers[0].message}.` : [],
  );
  return tableView({
    title,
    columns: ["", ...sides.map(({ target }) => target)],
    rows: [
      about("plan", (loop) => (loop.vectorized ? describeWidth(loop) : "scalar")),
      about("estimated speedup", estimateOf),
      ...recipeRows,
    ],
    notes: [
      "Each recipe of the vector loop has its estimated cycles for one vector, and a dash where the plan lacks it. A scalable vector counts as 128 bits.",
      ...refusals,
    ],
  });
}
