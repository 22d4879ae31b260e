import type { Pass } from "../pass.js";

export const loweringPasses: readonly Pass[] = [];

export const backendPasses: readonly Pass[] = [];
