/**
 * A recipe is the outline of a function: a tree of loops and patterns, each with a seed of its own, so that one can be
 * taken out and leave the others much as they were.
 *
 *   { seed: 7, body: [{ seed, extent: "sized", hasPragma: true, body: [{ seed, pattern: "sum" }] }] }
 */

import { Random } from "../../../src/check/random.js";
import { carryingPatterns, declaringPatterns } from "./carrying-patterns.js";
import { effectPatterns } from "./effect-patterns.js";
import { CFunction } from "./function.js";
import { irregularPatterns } from "./irregular-patterns.js";
import { largeNests, writeLargeNest } from "./large-nests.js";
import { writeLoop } from "./loops.js";
import { nestPatterns } from "./nest-patterns.js";
import { Scope } from "./scope.js";
import { independentPatterns, sharingPatterns } from "./storing-patterns.js";

const patterns = {
  ...independentPatterns,
  ...sharingPatterns,
  ...declaringPatterns,
  ...carryingPatterns,
  ...nestPatterns,
  ...effectPatterns,
  ...irregularPatterns,
};
export const patternNames = [...Object.keys(patterns), ...Object.keys(largeNests)];

const common = [
  "assign",
  "assign",
  "assign",
  "update",
  "update",
  "sum",
  "sum",
  "branches",
  "neighbours",
  "extremum",
  "tangle",
  "tangle",
  "earlyExit",
];
const weighted = [...Object.keys(patterns).filter((name) => !(name in nestPatterns)), ...common];

/** Whether a pattern can stand here, and keep the promises of the loops around it. */
function isAllowed(name, { loops, counters, isParallel, mayReorder }) {
  if (name in independentPatterns) return true;
  const loop = loops.at(-1);
  if (!loop) return false;
  if (name in nestPatterns) return !isParallel && !mayReorder && counters.length > 1;
  if (name in irregularPatterns) return !isParallel && !mayReorder;
  if (name === "orderedUpdate")
    return loop.pragma?.startsWith("#pragma omp") && !loop.pragma.includes("order(") && loops.length === 1;
  if (name === "sumInMemory" || name in effectPatterns) return !isParallel;
  if (name === "arrayReduction") return Boolean(loop.clauses) || !loop.isParallel;
  return !loop.clauses || name in declaringPatterns;
}

function randomLoop(random, levels, pattern, innerExtent) {
  const [isOutermost, extent] = [!innerExtent, innerExtent ?? "sized"];
  const statement = (name = random.pick(weighted)) => ({ seed: random.bits(), pattern: name });
  const some = (counts) => Array.from({ length: random.pick(counts) }, () => statement());
  const inner = () =>
    randomLoop(
      random,
      levels - 1,
      pattern,
      random.pick(["sized", "sized", "small", levels === 2 ? "triangular" : "sized"]),
    );
  const body =
    levels === 1
      ? [statement(pattern), ...some([0, 0, 0, 1, 1, 2])]
      : [...some([0, 0, 0, 0, 1]), inner(), ...some([0, 0, 0, 0, 1])];
  const hasPragma = random.chance(levels === 1 && isOutermost ? 0.35 : 0.15);
  return { seed: random.bits(), extent, hasPragma, body };
}

export function randomRecipe(seed, pattern) {
  if (pattern in largeNests) return { seed, maxDepth: 0, body: [{ pattern }] };
  const random = new Random(seed);
  const straight = () =>
    random.chance(0.08) ? [{ seed: random.bits(), pattern: random.pick(Object.keys(independentPatterns)) }] : [];
  const levels = random.pick(pattern in nestPatterns ? [2, 2, 3] : [1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3]);
  const leading = pattern ?? (levels > 1 && random.chance(0.4) ? random.pick(Object.keys(nestPatterns)) : undefined);
  const second = random.chance(0.08) ? [randomLoop(random, 1)] : [];
  return {
    seed,
    levels,
    maxDepth: 2,
    body: [...straight(), randomLoop(random, levels, leading), ...second, ...straight()],
  };
}

function writeNodes(scope, nodes) {
  for (const node of nodes) {
    scope.fn.random = new Random(node.seed);
    if (node.body) writeLoop(scope, node, (inner) => writeNodes(inner, node.body));
    else patterns[isAllowed(node.pattern, scope) ? node.pattern : "assign"](scope);
  }
}

export function writeFunction({ seed, levels, maxDepth, body, input }) {
  if (body[0]?.pattern in largeNests) return writeLargeNest(seed, body[0].pattern);
  const fn = Object.assign(new CFunction(seed, levels), { maxDepth });
  const lines = new Scope(fn).capture((scope) => writeNodes(scope, body));
  return fn.finish(lines, (_, position) => input === undefined || position === input);
}

function* simplerBodies(body) {
  for (const [position, node] of body.entries()) {
    yield body.toSpliced(position, 1);
    if (!node.body) continue;
    yield body.toSpliced(position, 1, ...node.body);
    if (node.hasPragma) yield body.with(position, { ...node, hasPragma: false });
    for (const inner of simplerBodies(node.body)) yield body.with(position, { ...node, body: inner });
  }
}

export function* simplerRecipes(recipe) {
  for (const body of simplerBodies(recipe.body)) yield { ...recipe, body };
  for (let maxDepth = 0; maxDepth < recipe.maxDepth; maxDepth++) yield { ...recipe, maxDepth };
}

export const patternsOf = (node) => node.body?.flatMap(patternsOf) ?? [node.pattern];
