/** Which inputs a check tries. */
import { constantInteger } from "../dialects/accessors.js";
import type { Operation } from "../ir/operation.js";
import type { Flavor } from "./samples.js";

export interface Recipe {
  /** What the integers and dynamic sizes are mostly set to. */
  readonly trips: number;
  /** `counting` sets every integer argument to the trip count, and each element to its own index. */
  readonly flavor: Flavor | "counting";
  readonly overlaps: boolean;
  readonly seed: number;
  /** Whatever the flavor, every count is the trip count, but for the one that `shortened` loads. */
  readonly hasExactCounts?: boolean;
  readonly shortened?: Operation;
}

const variants: readonly Pick<Recipe, "flavor" | "overlaps">[] = [
  { flavor: "counting", overlaps: false },
  { flavor: "positive", overlaps: false },
  { flavor: "small", overlaps: false },
  { flavor: "edgy", overlaps: false },
  { flavor: "wide", overlaps: false },
  { flavor: "counting", overlaps: true },
  { flavor: "small", overlaps: true },
];

const LARGEST_GUARD = 1024;
const MOST_GUARDS = 2;

/** The constants that the function compares with: its guards and its fixed trip counts. */
export function comparedConstants(fn: Operation): number[] {
  const compared = fn.nested().flatMap((op) => (op.is("arith.cmpi", "scf.for") ? op.operands : []));
  return [...new Set(compared.map((value) => Math.abs(Number(constantInteger(value) ?? 0n))))];
}

/** The smallest first. Sums that may be reordered get only floats that add exactly. */
export function recipesAround(fn: Operation, widths: readonly number[], reorders: boolean): Recipe[] {
  const guards = comparedConstants(fn)
    .filter((limit) => limit > 3 && limit <= LARGEST_GUARD)
    .slice(0, MOST_GUARDS);
  const aroundWidths = widths.flatMap((width) => [width - 1, width, width + 1, 2 * width + 3, 5 * width + 1]);
  const counts = new Set([0, 1, 2, 3, ...aroundWidths, ...guards.flatMap((limit) => [limit - 1, limit, limit + 1])]);
  const tamed = ({ flavor }: Pick<Recipe, "flavor">) =>
    reorders && ["edgy", "wide"].includes(flavor) ? "small" : flavor;
  const recipesOf = (trips: number): Recipe[] =>
    variants.map((variant, at) => ({ ...variant, flavor: tamed(variant), trips, seed: trips * variants.length + at }));
  return [...counts].sort((a, b) => a - b).flatMap(recipesOf);
}

const SHRINK_ATTEMPTS = 128;

/**
 * Each trip count from 0 up to that of the recipe, whose other integers may have made it longer than it says.
 * Short inputs are quick and less likely to hold the value at fault, so they get more seeds.
 */
export function* smallerRecipes(recipe: Recipe): Iterable<Recipe> {
  for (let trips = 0; trips <= Math.max(recipe.trips, 2); trips++) {
    const attempts = Math.ceil(SHRINK_ATTEMPTS / Math.max(trips, 1));
    for (let attempt = 0; attempt < attempts; attempt++) yield { ...recipe, trips, seed: recipe.seed + attempt };
  }
}
