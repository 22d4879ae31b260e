/** Lowers wide loads and stores. */

import { copyAccessTags } from "../../dialects/llvm/alias-tags.js";
import { accessGroups, setAccessGroups } from "../../dialects/loop-attributes.js";
import { integerAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import { opNamed } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i32, laneCount, type Type, vectorType } from "../../ir/types.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import type { Recipe } from "../plan/plan.js";
import { type LoweringState, sequence, typeOf } from "./state.js";

/** A lane that the input did not access promises no alignment. */
function alignmentOf(recipe: Recipe, type: Type): number {
  const source = required(recipe.source, "access");
  const layout = dataLayoutOf(source);
  const isPerLane = recipe.has("gather") || recipe.has("scatter") || recipe.kind === "REPLICATE";
  if (recipe.has("speculated") || (recipe.mask && !isPerLane)) return 1;
  return Math.min(source.integer("alignment") ?? layout.alignmentOf(type), layout.alignmentOf(type));
}

/** Tags and promises hold for the new access only if it touches nothing that the old one did not. */
function inherit(recipe: Recipe, access: Operation | undefined): void {
  const { source, kind } = recipe;
  const touchesMore = kind === "INTERLEAVE-GROUP" || recipe.has("fields") || recipe.has("speculated");
  if (!source || !access || touchesMore) return;
  copyAccessTags(source, access);
  setAccessGroups(access, accessGroups(source));
}

/** A load or store with no mask, of one lane or of a vector. */
export function emitPlainAccess(
  state: LoweringState,
  recipe: Recipe,
  address: Value,
  data: Value | Type,
  lane: Type,
): Value[] {
  const alignment = alignmentOf(recipe, lane);
  const op =
    "uses" in data ? state.builder.store(data, address, alignment) : state.builder.load(data, address, alignment).op;
  inherit(recipe, op);
  return op?.results ?? [];
}

const MASKED_FORMS = { gather: "gather", scatter: "scatter", compress: "compressstore", expand: "expandload" };

export function lowerWideAccess(state: LoweringState, recipe: Recipe): Value[] {
  const { operands, mask, opcode } = recipe;
  const [pointer, stored] = operands;
  const lane = typeOf(stored ?? recipe.result);
  const type = state.vectorOf(lane);
  const address = state.lane(pointer);
  if (!mask) return emitPlainAccess(state, recipe, address, stored ? state.vector(stored) : type, lane);

  const form = Object.entries(MASKED_FORMS).find(([flag]) => recipe.has(flag))?.[1] ?? opcode;
  const isPacked = recipe.has("compress") || recipe.has("expand");
  const op = state.builder.create(opNamed(`llvm.intr.masked.${form}`), {
    operands: stored
      ? [state.vector(stored), address, state.vector(mask)]
      : [address, state.vector(mask), state.builder.poison(type)],
    resultTypes: stored ? [] : [type],
    attributes: { alignment: isPacked ? undefined : integerAttr(alignmentOf(recipe, lane), i32) },
  });
  return op.results;
}

/** The vectors side by side. */
function concatenate(state: LoweringState, vectors: readonly Value[]): Value {
  if (vectors.length === 1) return vectors[0];
  const half = Math.ceil(vectors.length / 2);
  const [low, high] = [concatenate(state, vectors.slice(0, half)), concatenate(state, vectors.slice(half))];
  const [lowLanes, highLanes] = [laneCount(low.type), laneCount(high.type)];
  const padded = state.builder.shuffle(
    high,
    high,
    sequence(lowLanes, (lane) => (lane < highLanes ? lane : -1)),
  );
  return state.builder.shuffle(low, padded, sequence(lowLanes + highLanes));
}

/** All of a group's elements, but for a gap at its end, which may lie past the object. `overlap` lanes come twice. */
function loadGroup(state: LoweringState, recipe: Recipe, factor: number, overlap: number): Value {
  const { builder, vf } = state;
  const lane = typeOf(recipe.result);
  const load = (first: number, count: number): Value => {
    const address =
      first === 0 ? state.lane(recipe.operands[0]) : builder.gep(state.lane(recipe.operands[0]), lane, [first]);
    return emitPlainAccess(state, recipe, address, vectorType([count], lane), lane)[0];
  };
  if (overlap === 0) return load(0, vf * factor);
  const lastStart = vf * (factor - 1) - overlap;
  return concatenate(
    state,
    sequence(factor).map((chunk) => load(Math.min(chunk * vf, lastStart), vf)),
  );
}

export function lowerInterleaveGroup(state: LoweringState, recipe: Recipe): Value[] {
  const { builder, vf } = state;
  const { factor, positions } = required(recipe.detail.group, "group");
  const inMemory = (lane: number): number => (recipe.has("reverse") ? vf - 1 - lane : lane);
  if (recipe.opcode === "store") {
    const [pointer, ...stored] = recipe.operands;
    const members = concatenate(
      state,
      stored.map((value) => state.vector(value)),
    );
    const lanes = sequence(
      vf * factor,
      (element) => positions.indexOf(element % factor) * vf + inMemory(Math.floor(element / factor)),
    );
    return emitPlainAccess(
      state,
      recipe,
      state.lane(pointer),
      builder.shuffle(members, members, lanes),
      typeOf(stored[0]),
    );
  }

  const gap = factor - 1 - Math.max(...positions);
  const all = loadGroup(state, recipe, factor, gap);
  const lastStart = vf * (factor - 1) - gap;
  const place = (element: number): number => (element >= lastStart ? element + gap : element);
  return positions.map((position) =>
    builder.shuffle(
      all,
      all,
      sequence(vf, (lane) => place(inMemory(lane) * factor + position)),
    ),
  );
}
