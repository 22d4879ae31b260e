/** Loads and stores of whole vectors. Each has its address first, and then what it stores. */

import type { CoreBuilder } from "../../dialects/core-builder.js";
import { copyAccessTags } from "../../dialects/llvm/alias-tags.js";
import { accessGroups, setAccessGroups } from "../../dialects/loop-attributes.js";
import { concatenate } from "../../dialects/vector/shuffles.js";
import { integerAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import { range } from "../../ir/lists.js";
import type { Suffix } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { countedVector, type ElementCount, i32, type Type, vectorType } from "../../ir/types.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import { bitsOf } from "../../targets/op-costs.js";
import type { CostTable } from "../../targets/target.js";
import { type LoweringState, typeOf } from "../plan/lowering.js";
import type { Pricing } from "../plan/pricing.js";
import { defineRecipe, type PlanValue, type Recipe, type RecipeKind } from "../plan/recipe.js";
import { costOfAny } from "./control.js";

/** A lane that the input did not access promises no alignment. Scalable masks need it, and only active lanes count. */
function alignmentOf(recipe: Recipe, type: Type, { isScalable }: ElementCount): number {
  const source = required(recipe.source, "access");
  const layout = dataLayoutOf(source);
  if (
    (recipe.has("speculated") && !(recipe.mask && isScalable)) ||
    (recipe.mask && recipe.kind === consecutive && !isScalable)
  )
    return 1;
  return Math.min(source.integer("alignment") ?? layout.alignmentOf(type), layout.alignmentOf(type));
}

/** Tags and promises hold for the new access only if it touches nothing that the old one did not. */
function inherit(recipe: Recipe, access: Operation | undefined): void {
  const { source, kind } = recipe;
  const touchesMore = kind === interleaveGroup || recipe.has("fields") || recipe.has("speculated");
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
  const alignment = alignmentOf(recipe, lane, state.width);
  const op =
    "uses" in data ? state.builder.store(data, address, alignment) : state.builder.load(data, address, alignment).op;
  inherit(recipe, op);
  return op?.results ?? [];
}

/** All of a group's elements, but for a gap at its end, which may lie past the object. `overlap` lanes come twice. */
function loadGroup(state: LoweringState, recipe: Recipe, factor: number, overlap: number): Value {
  const { builder } = state;
  const vf = state.width.lanes;
  const lane = typeOf(recipe.result);
  const load = (first: number, count: number): Value => {
    const address =
      first === 0 ? state.lane(recipe.operands[0]) : builder.gep(state.lane(recipe.operands[0]), lane, [first]);
    return emitPlainAccess(state, recipe, address, vectorType([count], lane), lane)[0];
  };
  if (overlap === 0) return load(0, vf * factor);
  const lastStart = vf * (factor - 1) - overlap;
  const chunks = range(factor).map((chunk) => load(Math.min(chunk * vf, lastStart), vf));
  return concatenate(builder, chunks);
}

/** It runs forwards, and has no gap at its end. */
function lowerScalableGroup(state: LoweringState, recipe: Recipe): Value[] {
  const { builder, width } = state;
  const { factor, positions } = required(recipe.detail.group, "group");
  const [pointer, ...stored] = recipe.operands;
  const lane = typeOf(dataOf(recipe));
  const whole = countedVector({ ...width, lanes: width.lanes * factor }, lane);
  if (stored.length > 0) {
    const fields = range(factor).map((field) => state.vector(stored[positions.indexOf(field)]));
    return emitPlainAccess(state, recipe, state.lane(pointer), builder.value("lanes.interleave", fields, whole), lane);
  }
  const all = emitPlainAccess(state, recipe, state.lane(pointer), whole, lane);
  return positions.map((at) => builder.value("lanes.field", all, state.vectorOf(lane), { position: integerAttr(at) }));
}

function lowerInterleaveGroup(state: LoweringState, recipe: Recipe): Value[] {
  if (state.width.isScalable) return lowerScalableGroup(state, recipe);
  const { builder } = state;
  const vf = state.width.lanes;
  const { factor, positions } = required(recipe.detail.group, "group");
  const inMemory = (lane: number): number => (recipe.has("reverse") ? vf - 1 - lane : lane);
  if (recipe.op === "llvm.store") {
    const [pointer, ...stored] = recipe.operands;
    const members = concatenate(builder, stored.map(state.vector, state));
    const from = (element: number): number =>
      positions.indexOf(element % factor) * vf + inMemory(Math.floor(element / factor));
    const data = builder.permute(members, members, from, vf * factor);
    return emitPlainAccess(state, recipe, state.lane(pointer), data, typeOf(stored[0]));
  }

  const gap = factor - 1 - Math.max(...positions);
  const all = loadGroup(state, recipe, factor, gap);
  const lastStart = vf * (factor - 1) - gap;
  const place = (element: number): number => (element >= lastStart ? element + gap : element);
  return positions.map((position) =>
    builder.permute(all, all, (lane) => place(inMemory(lane) * factor + position), vf),
  );
}

const dataOf = ({ operands, result }: Recipe): PlanValue => operands[1] ?? result;
const unitCost = ({ op }: Recipe, costs: CostTable): number => (op === "llvm.store" ? costs.store : costs.load);

type MaskedOp = Suffix<"llvm.intr.masked.">;

function lowerMasked(load: MaskedOp, store: MaskedOp): (state: LoweringState, recipe: Recipe) => Value[] {
  return (state, recipe) => {
    const [pointer, stored] = recipe.operands;
    const lane = typeOf(dataOf(recipe));
    const [type, address] = [state.vectorOf(lane), state.lane(pointer)];
    if (!recipe.mask) return emitPlainAccess(state, recipe, address, stored ? state.vector(stored) : type, lane);
    const { mask } = recipe;
    return state.builder.create(`llvm.intr.masked.${stored ? store : load}`, {
      operands: stored
        ? [state.vector(stored), address, state.vector(mask)]
        : [address, state.vector(mask), state.builder.poison(type)],
      resultTypes: stored ? [] : [type],
      attributes: {
        alignment: recipe.kind === packed ? undefined : integerAttr(alignmentOf(recipe, lane, state.width), i32),
      },
    }).results;
  };
}

export const consecutive: RecipeKind = defineRecipe("consecutive", {
  gives: "vector",
  reads: ["first", "vector"],
  cost(recipe, pricing) {
    const { costs, target, vf } = pricing;
    const [data, writes] = [dataOf(recipe), recipe.op === "llvm.store"];
    if (!recipe.mask) return pricing.registers(data) * unitCost(recipe, costs);
    // Where the size of memory is known, a load takes all lanes once it has seen that they lie within it.
    const isDirect = bitsOf(data.type) >= (target.maskedLaneBits ?? Infinity) || (!writes && target.knowsMemorySize);
    return isDirect
      ? pricing.registers(data) * (writes ? costs.maskedStore : costs.maskedLoad)
      : vf * costs.emulatedMask;
  },
  lower: lowerMasked("load", "store"),
  explain: (recipe) =>
    recipe.has("fields")
      ? ["same-work-on-fields", "all fields get the same work, so they stay in the order of memory and need no shuffle"]
      : undefined,
});

export function explainIndexed({ op }: Recipe): [string, string] {
  if (op === "llvm.load") return ["gather", "a load takes each lane from an address of its own"];
  return ["scatter", "a store puts each lane at an address of its own"];
}

/** A gather or a scatter. */
export const indexed = defineRecipe("indexed", {
  gives: "vector",
  reads: ["vector"],
  cost: (_, { vf, costs }) => vf * costs.gather,
  lower: lowerMasked("gather", "scatter"),
  explain: explainIndexed,
});

function compressCost(data: PlanValue, { costs, vf, target }: Pricing): number {
  const groups = vf / Math.min(8, target.vectorBits / bitsOf(data.type));
  const takesRegisters = target.compress === "table for whole registers";
  if (!target.compress || (takesRegisters && groups < 1)) return vf * (costs.branch + costs.extract);
  const maskSplitting = takesRegisters && groups > 1 ? groups * costs.wideShuffle : 0;
  return Math.ceil(groups) * costs.compress + maskSplitting;
}

/** The active lanes lie side by side in memory. */
export const packed: RecipeKind = defineRecipe("packed", {
  listsLanes: true,
  gives: "vector",
  reads: ["first", "vector"],
  cost(recipe, pricing) {
    const { target, costs, vf } = pricing;
    const data = dataOf(recipe);
    if (recipe.op === "llvm.store") return compressCost(data, pricing);
    const canExpand = target.compress === "instruction" && bitsOf(data.type) >= 32;
    return canExpand ? pricing.registers(data) * (costs.maskedLoad + costs.wideShuffle) : vf * costs.emulatedMask;
  },
  lower: lowerMasked("expandload", "compressstore"),
});

export const interleaveGroup: RecipeKind = defineRecipe("interleave-group", {
  gives: "vector",
  reads: ["first", "vector"],
  cost(recipe, pricing) {
    const { vf, costs, target } = pricing;
    const data = dataOf(recipe);
    const { factor, positions } = required(recipe.detail.group, "group");
    const registers = Math.ceil((vf * factor * bitsOf(data.type)) / target.vectorBits);
    const isStructured = factor <= (target.structuredFields ?? 0) && !recipe.has("reverse");
    if (isStructured) return registers * (unitCost(recipe, costs) + costs.shuffle / 2);
    const sources = Math.min(factor, vf, target.vectorBits / bitsOf(data.type));
    const perMember =
      pricing.registers(data) * Math.max(1, sources - 1) * costs.shuffle + pricing.permutation(data) / 2;
    return registers * unitCost(recipe, costs) + positions.length * perMember;
  },
  lower: lowerInterleaveGroup,
  explain: () => ["interleave-group", "strided accesses share one wide access and shuffles"],
});

function lowerIfRunning(state: LoweringState, { operands: [address, runs] }: Recipe, type: Type): Value[] {
  const load = (inner: CoreBuilder): Value[] => [inner.load(type, state.lane(address), 1)];
  return state.builder.ifThen(state.lane(runs), load, (inner) => [inner.poison(type)]).results;
}

/** A load in front of the loop. Its second operand says whether the loop runs, without which the address may be bad. */
export const loadIfRunning = defineRecipe("load-if-running", {
  gives: "vector",
  reads: ["first"],
  cost: () => 0,
  lower: (state, recipe) => lowerIfRunning(state, recipe, state.vectorOf(typeOf(recipe.result))),
});

export const scalarIfRunning = defineRecipe("load-scalar-if-running", {
  ...loadIfRunning,
  gives: "one scalar",
  lower: (state, recipe) => lowerIfRunning(state, recipe, typeOf(recipe.result)),
});

/** A load from one address for all lanes, which is made if any of them is on. */
export const loadIfAny = defineRecipe("load-if-any", {
  gives: "one scalar",
  reads: ["first", "vector"],
  cost: ({ operands: [, mask] }, pricing) => costOfAny(mask, pricing) + pricing.costs.load,
  lower(state, recipe) {
    const [address, mask] = recipe.operands;
    const type = typeOf(recipe.result);
    const load = (inner: CoreBuilder): Value[] =>
      state.within(inner, () => emitPlainAccess(state, recipe, state.lane(address), type, type));
    const isNeeded = state.builder.reduce("or", state.vector(mask));
    return state.builder.ifThen(isNeeded, load, (inner) => [inner.poison(type)]).results;
  },
});
