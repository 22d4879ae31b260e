import type { Pass } from "../pass.js";

export const structurePasses: readonly Pass[] = [];
