/** Which inputs a check tries. */
import type { Flavor } from "./random.js";

export interface Recipe {
  /** What the integers and dynamic sizes are mostly set to. */
  readonly trips: number;
  /** `counting` sets every integer argument to the trip count, and each element to its own index. */
  readonly flavor: Flavor | "counting";
  readonly overlaps: boolean;
  readonly seed: number;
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

/** The smallest first. Sums that may be reordered get only floats that add exactly. */
export function recipesAround(widths: readonly number[], reorders: boolean): Recipe[] {
  const counts = new Set([0, 1, 2, 3, ...widths.flatMap((width) => [width - 1, width, width + 1, 2 * width + 3])]);
  const tamed = ({ flavor }: Pick<Recipe, "flavor">) =>
    reorders && ["edgy", "wide"].includes(flavor) ? "small" : flavor;
  return [...counts]
    .sort((a, b) => a - b)
    .flatMap((trips) =>
      variants.map((variant, at) => ({
        ...variant,
        flavor: tamed(variant),
        trips,
        seed: trips * variants.length + at,
      })),
    );
}

const SHRINK_ATTEMPTS = 24;

/** Each lower trip count, from 0 up. Short inputs are quick and less likely to hold the value at fault, so they get more seeds. */
export function* smallerRecipes(recipe: Recipe): Iterable<Recipe> {
  for (let trips = 0; trips < recipe.trips; trips++) {
    const attempts = Math.ceil(SHRINK_ATTEMPTS / Math.max(trips, 1));
    for (let attempt = 0; attempt < attempts; attempt++) yield { ...recipe, trips, seed: recipe.seed + attempt };
  }
}
