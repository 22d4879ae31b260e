/** The default pipeline, top to bottom, with the reasons for its order. `lowerForBackend` does what a backend needs after it. */

import { settleHints } from "./hints/settle.js";
import { carryLoads } from "./loops/carry-loads.js";
import { distribute } from "./loops/distribute.js";
import { forwardStores } from "./loops/forward-stores.js";
import { interchange } from "./loops/interchange.js";
import { peelEnds } from "./loops/peel-ends.js";
import { promoteAccumulators } from "./loops/promote-accumulators.js";
import { softwarePipeline } from "./loops/software-pipeline.js";
import { tileRegisters } from "./loops/tile-registers.js";
import { unroll, unrollFull } from "./loops/unroll.js";
import { unrollAndJam } from "./loops/unroll-and-jam.js";
import { unswitch } from "./loops/unswitch.js";
import { backendPasses } from "./lower/index.js";
import { lowerAffine } from "./lower/lower-affine.js";
import { lowerIndex } from "./lower/lower-index.js";
import { lowerIndirectCalls } from "./lower/lower-indirect-calls.js";
import { lowerParallel } from "./lower/lower-parallel.js";
import { lowerPrint } from "./lower/lower-print.js";
import { lowerMemref } from "./lower/memref/index.js";
import { raiseLibm } from "./lower/raise-libm.js";
import { raiseLlvm } from "./lower/raise-llvm.js";
import { resolveScopes } from "./lower/resolve-scopes.js";
import { lowerVector } from "./lower/vector/index.js";
import type { Pass } from "./pass.js";
import { canonicalize } from "./scalar/canonicalize.js";
import { cse } from "./scalar/cse.js";
import { cleanupPasses } from "./scalar/index.js";
import { licm } from "./scalar/licm.js";
import { intRangeOptimizations, sccp } from "./scalar/propagation.js";
import { identifyLoops } from "./structure/identify-loops.js";
import { inline } from "./structure/inline.js";
import { promoteAllocas } from "./structure/promote-allocas.js";
import { raiseCfg } from "./structure/raise-cfg.js";
import { raiseLoops } from "./structure/raise-loops.js";
import { simplifyCfg } from "./structure/simplify-cfg.js";
import { foldStructuredGep, padObjects } from "./structured-gep/index.js";
import { explainLeftovers } from "./vectorize/explain-leftovers.js";
import { vectorize } from "./vectorize/index.js";

export const defaultPipeline: readonly Pass[] = [
  // From the input to counted loops.
  raiseLlvm, // No other pass knows the `llvm` dialect's arithmetic and branches.
  identifyLoops, // Before anything copies a loop, so that each has one verdict.
  padObjects, // Before any pass reads a size or an offset.
  promoteAllocas, // Before `inline` measures callees and looks for their stack memory.
  inline,
  resolveScopes, // After `inline`, so that a scope covers its callees' accesses, and before blocks are merged.
  simplifyCfg,
  promoteAllocas, // Inlining and the removal of dead branches end the escapes of more addresses.
  raiseCfg,
  canonicalize, // From here to `licm`: exit tests become plain comparisons with bounds from outside.
  foldStructuredGep,
  cse,
  canonicalize,
  licm,
  raiseLoops,
  sccp,
  intRangeOptimizations, // After `raise-loops`, whose bounds give inductions their ranges.

  // Down to the core, which is all that the loop transforms know.
  raiseLibm,
  lowerAffine,
  lowerParallel,
  lowerPrint, // Reads shapes and signs, which the passes below remove.
  lowerIndirectCalls,
  lowerMemref, // Leaves n-D vector values for `lower-vector`.
  lowerVector,
  lowerIndex, // Last, since the others compute in `index`.
  ...cleanupPasses,

  // Loop transforms. The hinted ones run in the order in which clang nests their followups.
  unrollFull,
  unswitch,
  interchange, // Picks the innermost loop, which everything below works on.
  tileRegisters,
  promoteAccumulators, // Turns a cell that is updated in memory into a reduction.
  carryLoads,
  peelEnds,
  distribute,
  vectorize,
  unrollAndJam,
  unroll,
  softwarePipeline,
  forwardStores, // Makes a loop carry values, which would have kept it from being vectorized.
  explainLeftovers, // Once no transform is left to give a loop its verdict, or a hint its fate.
  settleHints,
  ...cleanupPasses,
];

export const allPasses: readonly Pass[] = [...new Set([...defaultPipeline, ...backendPasses])];

export function findPass(name: string): Pass | undefined {
  return allPasses.find((pass) => pass.name === name);
}
