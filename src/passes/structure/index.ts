import { resolveScopes } from "../lower/resolve-scopes.js";
import type { Pass } from "../pass.js";
import { canonicalize } from "../scalar/canonicalize.js";
import { cse } from "../scalar/cse.js";
import { licm } from "../scalar/licm.js";
import { intRangeOptimizations, sccp } from "../scalar/propagation.js";
import { foldStructuredGep, padObjects } from "../structured-gep/index.js";
import { identifyLoops } from "./identify-loops.js";
import { inline } from "./inline.js";
import { promoteAllocas } from "./promote-allocas.js";
import { raiseCfg } from "./raise-cfg.js";
import { raiseLoops } from "./raise-loops.js";
import { simplifyCfg } from "./simplify-cfg.js";

export const structurePasses: readonly Pass[] = [
  identifyLoops,
  padObjects,
  promoteAllocas,
  inline,
  resolveScopes,
  simplifyCfg,
  // Inlining and the removal of dead branches end the escapes of more addresses.
  promoteAllocas,
  raiseCfg,
  // Exit tests must be plain comparisons with bounds from outside before a loop can be counted.
  canonicalize,
  foldStructuredGep,
  cse,
  canonicalize,
  licm,
  raiseLoops,
  sccp,
  intRangeOptimizations,
];
