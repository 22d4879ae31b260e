import type { Pass } from "../pass.js";

export const cleanupPasses: readonly Pass[] = [];
