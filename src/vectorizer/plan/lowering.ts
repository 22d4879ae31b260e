/** What each value of a plan has become in the IR. */

import { constantLane } from "../../dialects/accessors.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import type { NamedAttributes } from "../../ir/attribute-map.js";
import { denseAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import { range } from "../../ir/lists.js";
import type { OpName } from "../../ir/names.js";
import type { Value } from "../../ir/operation.js";
import { countedVector, type ElementCount, type Type } from "../../ir/types.js";
import type { Lowered, PlanValue, Recipe } from "./recipe.js";

export class LoweringState {
  private readonly lowered = new Map<PlanValue, Lowered>();

  /** The lanes that would leave the loop, for each part so far. */
  readonly exitMasks: Value[] = [];

  constructor(
    public builder: CoreBuilder,
    readonly width: ElementCount,
    /** Takes what each value first becomes, by name. */
    private readonly trace?: Map<string, readonly Value[]>,
  ) {}

  /** The lane numbers, for the recipes that have code for each lane. Those need a fixed width. */
  get eachLane(): number[] {
    return range(this.width.lanes);
  }

  /** The lanes of so many vectors. */
  lanesTimes(vectors: number, type: Type): Value {
    const { builder, width } = this;
    const lanes = vectors * width.lanes;
    if (!width.isScalable) return builder.constant(lanes, type);
    return builder.resize(builder.laneTotal({ ...width, lanes }), type, "signed");
  }

  set(value: PlanValue, lowered: Lowered): void {
    this.lowered.set(value, lowered);
    if (this.trace && !this.trace.has(value.name)) this.trace.set(value.name, [lowered].flat());
  }

  /** Runs `build` with another builder, for the inside of a region. */
  within<T>(builder: CoreBuilder, build: () => T): T {
    const outer = this.builder;
    this.builder = builder;
    const result = build();
    this.builder = outer;
    return result;
  }

  list(value: PlanValue): readonly Value[] {
    const known =
      this.lowered.get(value) ?? this.constant(value, typeOf(value)) ?? (value.recipe ? undefined : value.source);
    return [required(known, `lowering of ${value.name}`)].flat();
  }

  /** A single scalar is the same in every lane. */
  lane(value: PlanValue, lane = 0): Value {
    const lanes = this.list(value);
    return lanes.length === 1 ? lanes[0] : lanes[lane];
  }

  vector(value: PlanValue): Value {
    return this.constant(value, this.vectorOf(typeOf(value))) ?? this.lane(value);
  }

  /** A lane op on the recipe's operands, which gives its results. */
  acrossLanes(name: OpName, { operands, results }: Recipe, attributes?: NamedAttributes): Value[] {
    const resultTypes = results.map((result) => this.vectorOf(typeOf(result)));
    return this.builder.create(name, { operands: operands.map(this.vector, this), resultTypes, attributes }).results;
  }

  vectorOf(lane: Type): Type {
    return countedVector(this.width, lane);
  }

  private constant({ constant, source }: PlanValue, type: Type): Value | undefined {
    if (constant === undefined) return undefined;
    const exact = source && constantLane(source);
    if (!exact) return this.builder.constant(constant, type);
    return this.builder.constantFrom(type.kind === "vector" ? denseAttr(type, [exact]) : exact, type);
  }
}

export function typeOf(value: PlanValue): Type {
  return required(value.type, `type of ${value.name}`);
}
