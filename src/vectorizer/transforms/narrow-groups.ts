/**
 * Where every field of a struct gets the same work, does that work on the fields as they lie in memory.
 *
 *   x, y = group load p;  group store q, x * 2, y * 3   =>   for each of two vectors: store q, (load p) * <2, 3, 2, 3>
 *
 * The fields of VF structs fill `factor` vectors, the chunks. Invariants that differ between the fields
 * are put in that order in front of the loop.
 */

import { required } from "../../ir/diagnostics.js";
import { addTo, getOrAdd, range } from "../../ir/lists.js";
import { i64, structuralKey } from "../../ir/types.js";
import { blocksOf, type PlanBlock } from "../plan/plan.js";
import type { PlanValue, Recipe, RecipeParts } from "../plan/recipe.js";
import type { Emit } from "../recipes/factory.js";
import { hasVectorForm, type LoopPlan, loopRegions } from "../recipes/loop-plan.js";
import { consecutive, interleaveGroup } from "../recipes/memory.js";
import { repeat } from "../recipes/movement.js";
import { undecided } from "../recipes/operations.js";

/** One value for each field, or for each chunk. */
type Bundle = readonly PlanValue[];

const MAX_DEPTH = 16;
const isForwardGroup = (recipe: Recipe | undefined, factor: number): recipe is Recipe =>
  recipe?.kind === interleaveGroup && !recipe.has("reverse") && recipe.detail.group?.factor === factor;

function byField({ detail }: Recipe, members: Bundle): Bundle {
  const positions = detail.group?.positions ?? [];
  return positions.map((_, field) => members[positions.indexOf(field)]);
}

/** The group that loads exactly these fields, in this order. */
function loadOf(fields: Bundle): Recipe | undefined {
  const { recipe } = fields[0];
  if (!isForwardGroup(recipe, fields.length) || recipe.results.length !== fields.length) return undefined;
  return byField(recipe, recipe.results).every((value, field) => value === fields[field]) ? recipe : undefined;
}

const isInvariant = (fields: Bundle): boolean => fields.every(({ recipe, type }) => !recipe && type === fields[0].type);

/** The operands of the one lanewise operation that gives every field. */
function operandBundles(fields: Bundle): Bundle[] | undefined {
  const first = fields[0].recipe;
  // Two copies of a freeze may disagree.
  const isWidenable = first?.kind === undecided && first.op !== "llvm.getelementptr" && first.op !== "llvm.freeze";
  if (!isWidenable || (first.source && !hasVectorForm(first.source))) return undefined;
  const signature = ({ recipe, type }: PlanValue): string =>
    [recipe?.kind.name, recipe?.op, recipe?.flags, type?.key, structuralKey(recipe?.source?.attributes)].join();
  if (fields.some((field) => signature(field) !== signature(fields[0]))) return undefined;
  const operandsAt = (at: number): Bundle => fields.map((field) => required(field.recipe, "recipe").operands[at]);
  return range(first.operands.length).map(operandsAt);
}

const keyOf = (fields: Bundle): string =>
  fields.map(({ name, type, source }) => `${name} ${type?.key} ${source?.id}`).join();

class Chunker {
  private readonly uniform = new Map<string, boolean>();
  private readonly chunks = new Map<string, Bundle>();
  /** The recipes that go in front of each old one. */
  readonly added = new Map<Recipe, Recipe[]>();

  constructor(private readonly loopPlan: LoopPlan) {}

  isUniform(fields: Bundle, depth = MAX_DEPTH): boolean {
    const isSameWork = (): boolean =>
      depth > 0 && operandBundles(fields)?.every((operands) => this.isUniform(operands, depth - 1)) === true;
    return getOrAdd(this.uniform, keyOf(fields), () => isInvariant(fields) || !!loadOf(fields) || isSameWork());
  }

  /** Plain wide accesses in place of the group's. */
  access(group: Recipe, factor: number, stored?: Bundle): Bundle {
    const { factory, vf } = this.loopPlan;
    const emit = this.emitterAt(group);
    const { op, source, flags, detail, operands } = group;
    const { type } = stored?.[0] ?? group.result;
    return Array.from({ length: factor }, (_, chunk) => {
      const offset = factory.constant(chunk * vf, i64);
      const address = emit("llvm.getelementptr", [operands[0], offset], undefined, { detail: { element: type } });
      const parts: Partial<RecipeParts> = {
        op,
        source,
        flags: [...flags, "fields"],
        detail: { accesses: detail.accesses },
      };
      if (!stored) return emit(consecutive, [address], type, parts);
      return emit(consecutive, [address, stored[chunk]], type, { ...parts, results: [] });
    });
  }

  /** What is not a load goes in front of `user`. */
  chunksOf(fields: Bundle, user: Recipe): Bundle {
    return getOrAdd(this.chunks, keyOf(fields), () => this.makeChunks(fields, user));
  }

  private makeChunks(fields: Bundle, user: Recipe): Bundle {
    const load = loadOf(fields);
    if (load) return this.access(load, fields.length);
    const [{ recipe, type }] = fields;
    if (!recipe) {
      if (fields.every((field) => field === fields[0])) return fields;
      const { factory, preheader, vf } = this.loopPlan;
      const emit = factory.emitter((made) => preheader.recipes.push(made));
      const from = (first: number): Bundle => fields.map((_, lane) => fields[(first + lane) % fields.length]);
      return fields.map((_, chunk) => emit(repeat, from(chunk * vf), type));
    }
    const inputs = required(operandBundles(fields), "operands").map((operands) => this.chunksOf(operands, user));
    const { op, source, location, flags } = recipe;
    const operandsOf = (chunk: number): Bundle => inputs.map((input) => input[chunk]);
    return fields.map((_, chunk) =>
      this.emitterAt(user)(undecided, operandsOf(chunk), type, { op, source, location, flags }),
    );
  }

  private emitterAt(recipe: Recipe): Emit {
    return this.loopPlan.factory.emitter((made) => addTo(this.added, recipe, made));
  }
}

function narrowIn(block: PlanBlock, loopPlan: LoopPlan): void {
  const chunker = new Chunker(loopPlan);
  const replaced = new Set<Recipe>();
  for (const store of block.recipes) {
    const factor = store.detail.group?.factor ?? 0;
    if (store.op !== "llvm.store" || !isForwardGroup(store, factor)) continue;
    const fields = byField(store, store.operands.slice(1));
    if (!chunker.isUniform(fields)) continue;
    loopPlan.factory.at(store.location, () => chunker.access(store, factor, chunker.chunksOf(fields, store)));
    replaced.add(store);
  }
  block.recipes = block.recipes.flatMap((recipe) => [
    ...(chunker.added.get(recipe) ?? []),
    ...(replaced.has(recipe) ? [] : [recipe]),
  ]);
}

export function narrowInterleaveGroups(loopPlan: LoopPlan): void {
  const [{ nodes }] = loopRegions(loopPlan.plan.nodes);
  // With an inner loop, a load and its store may stand in different blocks.
  if (nodes.length === 1 && !loopPlan.width.isScalable) narrowIn(blocksOf(nodes)[0], loopPlan);
}
