import { loopPasses } from "./loops/index.js";
import { loweringPasses } from "./lower/index.js";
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
