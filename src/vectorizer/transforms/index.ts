import type { Target } from "../../targets/target.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import {
  dropMovesOfSingleScalars,
  hoistInvariants,
  narrowToSingleScalars,
  scalarizeInductions,
  scalarizeLoads,
  shareMaskedLoads,
} from "./decide.js";
import { divideInFloats } from "./divisions.js";
import { forwardStoredLanes } from "./forward-lanes.js";
import { formAbsoluteDifferences, formAverages, formSaturatingOps } from "./idioms.js";
import { createReplicateRegions, materializeBroadcastsAndPacks } from "./materialize.js";
import { mergeComplementaryStores } from "./merge-stores.js";
import { narrowToMinimalWidths } from "./narrow.js";
import { narrowInterleaveGroups } from "./narrow-groups.js";
import { formDotProducts, formPartialReductions } from "./partial-reductions.js";
import { reclaimNames, removeDeadRecipes, simplifyBlends, simplifyRecipes } from "./simplify.js";

export interface Transform {
  readonly name: string;
  /** Each takes a valid plan and leaves one. */
  readonly steps: readonly ((plan: LoopPlan, target: Target) => void)[];
  /** From this transform on, no recipe reads a single scalar as a vector. */
  readonly makesBroadcastsExplicit?: boolean;
}

const tidy = [simplifyRecipes, removeDeadRecipes];

export const transforms: readonly Transform[] = [
  { name: "simplify-blends", steps: [simplifyBlends] },
  { name: "simplify-recipes", steps: [simplifyRecipes, shareMaskedLoads, dropMovesOfSingleScalars] },
  { name: "remove-dead-recipes", steps: [removeDeadRecipes, reclaimNames] },
  { name: "form-saturating-ops", steps: [formSaturatingOps, ...tidy] },
  { name: "form-narrow-idioms", steps: [formAbsoluteDifferences, formAverages, formDotProducts, ...tidy] },
  { name: "divide-in-floats", steps: [divideInFloats] },
  { name: "narrow-to-minimal-widths", steps: [narrowToMinimalWidths, ...tidy] },
  { name: "form-partial-reductions", steps: [formPartialReductions, removeDeadRecipes] },
  { name: "narrow-interleave-groups", steps: [narrowInterleaveGroups, removeDeadRecipes] },
  { name: "forward-stored-lanes", steps: [forwardStoredLanes, removeDeadRecipes] },
  { name: "narrow-to-single-scalars", steps: [narrowToSingleScalars] },
  { name: "merge-stores", steps: [mergeComplementaryStores] },
  { name: "scalarize-inductions", steps: [scalarizeInductions, removeDeadRecipes] },
  { name: "scalarize-loads", steps: [scalarizeLoads] },
  { name: "licm", steps: [hoistInvariants] },
  { name: "materialize-broadcasts", steps: [materializeBroadcastsAndPacks], makesBroadcastsExplicit: true },
  { name: "create-replicate-regions", steps: [createReplicateRegions] },
];
