import { loopPasses } from "./loops/index.js";
import { backendPasses, loweringPasses } from "./lower/index.js";
import type { Pass } from "./pass.js";
import { cleanupPasses } from "./scalar/index.js";
import { structurePasses } from "./structure/index.js";

export const defaultPipeline: readonly Pass[] = [
  ...structurePasses,
  ...loweringPasses,
  ...cleanupPasses,
  ...loopPasses,
  ...cleanupPasses,
];

export const allPasses: readonly Pass[] = [...new Set([...defaultPipeline, ...backendPasses])];

export function findPass(name: string): Pass | undefined {
  return allPasses.find((pass) => pass.name === name);
}
