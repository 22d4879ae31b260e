import type { Pass } from "../pass.js";
import { identifyLoops } from "./identify-loops.js";

export const structurePasses: readonly Pass[] = [identifyLoops];
