import { raiseLibm } from "../../../src/passes/lower/raise-libm.js";
import { defaultPipeline } from "../../../src/passes/pipeline.js";
import { cleanupPasses } from "../../../src/passes/scalar/index.js";

/** The default pipeline up to its first lowering, and a clean-up. */
export const toCountedLoops = [...defaultPipeline.slice(0, defaultPipeline.indexOf(raiseLibm)), ...cleanupPasses];
