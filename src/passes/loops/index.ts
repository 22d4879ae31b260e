import type { Pass } from "../pass.js";
import { explainLeftovers } from "./explain-leftovers.js";
import { vectorize } from "./vectorize.js";

export const loopPasses: readonly Pass[] = [vectorize, explainLeftovers];
