import type { Pass } from "../pass.js";
import { canonicalize } from "./canonicalize.js";
import { cse } from "./cse.js";
import { dce } from "./dce.js";
import { licm } from "./licm.js";

/** Merged loads let branches become selects, and hoisting brings equal ops together. */
export const cleanupPasses: readonly Pass[] = [canonicalize, cse, canonicalize, licm, cse, dce];
