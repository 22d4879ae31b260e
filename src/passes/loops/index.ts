import type { Pass } from "../pass.js";

export const loopPasses: readonly Pass[] = [];
