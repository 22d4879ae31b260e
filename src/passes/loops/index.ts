import type { Pass } from "../pass.js";
import { distribute } from "./distribute.js";
import { explainLeftovers } from "./explain-leftovers.js";
import { forwardStores } from "./forward-stores.js";
import { interchange } from "./interchange.js";
import { promoteAccumulators } from "./promote-accumulators.js";
import { settleHints } from "./settle-hints.js";
import { softwarePipeline } from "./software-pipeline.js";
import { unroll, unrollFull } from "./unroll.js";
import { tileRegisters, unrollAndJam } from "./unroll-and-jam.js";
import { vectorize } from "./vectorize.js";

/** The hinted transforms run in the order in which clang nests their followups. */
export const loopPasses: readonly Pass[] = [
  unrollFull,
  interchange,
  tileRegisters,
  promoteAccumulators,
  distribute,
  vectorize,
  unrollAndJam,
  unroll,
  softwarePipeline,
  forwardStores,
  explainLeftovers,
  settleHints,
];
