/** The default pipeline, top to bottom, and the rules that its order must keep. `lowerForBackend` does what a backend needs after it. */

import { backendPasses } from "./backend-pipeline.js";
import { settleHints } from "./hints/settle.js";
import { simplifyCarried } from "./loops/carried-values.js";
import { carryLoads, forwardStores } from "./loops/carry-loads.js";
import { expandScalars } from "./loops/columns/index.js";
import { distribute } from "./loops/distribute.js";
import { peelEnds } from "./loops/ends/index.js";
import { fuse } from "./loops/fusion/index.js";
import { hoistReloads } from "./loops/hoist-reloads.js";
import { interchange } from "./loops/interchange.js";
import { tileProducts } from "./loops/products/index.js";
import { promoteAccumulators } from "./loops/promote-accumulators.js";
import { leaveSettledLoops } from "./loops/settled.js";
import { skipIdleWork } from "./loops/skip-idle-work.js";
import { softwarePipeline } from "./loops/software-pipeline.js";
import { specializeLoops } from "./loops/specialize.js";
import { splitCopies } from "./loops/split-copies.js";
import { splitIterations } from "./loops/split-iterations.js";
import { tileRegisters } from "./loops/tile-registers.js";
import { transposeRows } from "./loops/transpose-rows.js";
import { unroll, unrollFull } from "./loops/unroll.js";
import { unrollAndJam } from "./loops/unroll-and-jam.js";
import { rerollLoops } from "./loops/unrolled/index.js";
import { unswitch } from "./loops/unswitch.js";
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
import { removeExitFlags } from "./structure/exit-flags.js";
import { identifyLoops } from "./structure/identify-loops.js";
import { inline } from "./structure/inline.js";
import { promoteAllocas } from "./structure/promote-allocas.js";
import { raiseCfg } from "./structure/raise-cfg.js";
import { raiseLoops } from "./structure/raise-loops.js";
import { simplifyCfg } from "./structure/simplify-cfg.js";
import { foldStructuredGep } from "./structured-gep/fold.js";
import { padObjects } from "./structured-gep/pad-objects.js";
import { explainLeftovers } from "./vectorize/explain-leftovers.js";
import { vectorize } from "./vectorize/index.js";

export const defaultPipeline: readonly Pass[] = [
  // From the input to counted loops.
  raiseLlvm,
  identifyLoops,
  padObjects,
  promoteAllocas,
  inline,
  resolveScopes,
  simplifyCfg,
  promoteAllocas, // Again: inlining and the removal of dead branches end the escapes of more addresses.
  raiseCfg,
  canonicalize,
  foldStructuredGep,
  cse,
  canonicalize,
  licm,
  removeExitFlags,
  raiseLoops,
  sccp,
  intRangeOptimizations,

  // Down to the core, which is all that the loop transforms know.
  raiseLibm,
  lowerAffine,
  lowerParallel,
  lowerPrint,
  lowerIndirectCalls,
  lowerMemref,
  lowerVector,
  lowerIndex,
  ...cleanupPasses,

  // Loop transforms.
  splitCopies,
  hoistReloads,
  simplifyCarried,
  leaveSettledLoops,
  unrollFull,
  unswitch,
  tileProducts,
  interchange,
  fuse,
  expandScalars,
  tileRegisters,
  promoteAccumulators,
  carryLoads,
  peelEnds,
  splitIterations,
  specializeLoops,
  rerollLoops,
  distribute,
  vectorize,
  transposeRows,
  skipIdleWork,
  unrollAndJam,
  unroll,
  softwarePipeline,
  forwardStores,
  explainLeftovers,
  settleHints,
  ...cleanupPasses,
];

/** The passes of a rule must first run in that order. */
type OrderingRule = readonly [reason: string, ...passes: Pass[]];

// biome-ignore format: a table
const ORDERING_RULES: readonly OrderingRule[] = [
  ["no other pass knows the llvm dialect's arithmetic and branches", raiseLlvm, identifyLoops],
  ["each loop has one verdict, however often it is copied", identifyLoops, inline],
  ["sizes and offsets are final before a pass reads them", padObjects, promoteAllocas],
  ["inlining measures its callees, and looks for their stack memory", promoteAllocas, inline],
  ["a scope covers its callees' accesses, and ends with its blocks", inline, resolveScopes, simplifyCfg],
  ["an exit test is counted once it compares plainly with a bound from outside", raiseCfg, canonicalize, cse, licm, raiseLoops],
  ["inductions get their ranges from the bounds of counted loops", raiseLoops, intRangeOptimizations],
  ["printing reads shapes and signs, which the others remove", lowerPrint, lowerMemref],
  ["memrefs leave n-D vectors, and both compute in index", lowerMemref, lowerVector, lowerIndex],
  ["the loop transforms know only the core", lowerIndex, unrollFull],
  ["interchange picks the innermost loop, which the others work on", unswitch, interchange, tileRegisters, promoteAccumulators],
  ["a product is found in any order of its loops, and its kernel is left to be jammed", unswitch, tileProducts, interchange, tileRegisters],
  ["fusion needs neighbours in their last order, and the rows of a sweep are left to be jammed", interchange, fuse, expandScalars, tileRegisters],
  ["a flag hides the test that a loop is counted by", raiseCfg, removeExitFlags, raiseLoops],
  ["a body's copies show once its short loops are unrolled and its cells are registers", unrollFull, promoteAccumulators, rerollLoops, vectorize],
  ["a cell in a register is a reduction, and a carried element an argmax", promoteAccumulators, carryLoads, vectorize],
  ["clang nests the followups of hints in this order", unrollFull, distribute, vectorize, unrollAndJam, unroll, softwarePipeline],
  ["a forwarded store is a carried value, which would block vectors", vectorize, forwardStores],
  ["no transform is left to give a loop its verdict, or a hint its fate", forwardStores, explainLeftovers, settleHints],
];

export function checkOrder(pipeline: readonly Pass[]): void {
  for (const [reason, ...passes] of ORDERING_RULES) {
    const places = passes.map((pass) => pipeline.indexOf(pass));
    if (places.every((place, at) => place > (places[at - 1] ?? -1))) continue;
    throw new Error(`internal error: the order must be ${passes.map(({ name }) => name).join(", ")}, since ${reason}`);
  }
}

checkOrder(defaultPipeline);

export const allPasses: readonly Pass[] = [...new Set([...defaultPipeline, ...backendPasses])];

export function findPass(name: string): Pass | undefined {
  return allPasses.find((pass) => pass.name === name);
}
