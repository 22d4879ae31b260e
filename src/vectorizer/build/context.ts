/** The state of a plan under construction: where recipes go, and what each value of the loop has become. */

import type { Polynomial } from "../../analysis/polynomial.js";
import type { Progression } from "../../analysis/progressions.js";
import { constantLane, forParts } from "../../dialects/accessors.js";
import { required } from "../../ir/diagnostics.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, i8, i64, isInteger, spellCount, type Type } from "../../ir/types.js";
import type { Target } from "../../targets/target.js";
import type { Guard } from "../legality/body.js";
import type { Legality } from "../legality/index.js";
import { Plan, PlanBlock, type PlanNode } from "../plan/plan.js";
import type { PlanValue, Recipe, RecipeParts } from "../plan/recipe.js";
import { activeLaneMask, derivedInduction, expansion, explicitLength, vectorWidth } from "../recipes/control.js";
import { type Emit, PlanFactory } from "../recipes/factory.js";
import type { LoopPlan } from "../recipes/loop-plan.js";
import { canonicalInduction, wideInduction } from "../recipes/phis.js";

export interface PlanRequest extends Pick<LoopPlan, "width" | "vf" | "mostLanes" | "foldsTail"> {
  readonly target: Target;
}

export interface CarriedRecipes {
  /** Runs where the schedule puts the carried value. */
  computeLanes?(): void;
  /** Runs after the body. Gives the value from which the scalar loop goes on, by body argument. */
  finish(): (readonly [Value, PlanValue])[];
}

export class PlanContext {
  readonly factory = new PlanFactory();
  readonly result: LoopPlan;
  readonly header = new PlanBlock("vector.body");
  readonly middle = new PlanBlock("middle.block");
  /** The nodes of the loop region that is being filled, and its last block. */
  nodes: PlanNode[] = [this.header];
  block = this.header;
  readonly values = new Map<Value, PlanValue>();
  /** The number of the current iteration, for the inner loops that count from 0. */
  readonly iterations = new Map<Operation, PlanValue>();
  /** The first iteration of the current vector. */
  readonly index: PlanValue;
  /** With a folded tail, the lanes that are within the trip count. */
  readonly headerMask: PlanValue | undefined;
  readonly emit: Emit = this.factory.emitter((recipe) => this.block.recipes.push(recipe));
  readonly emitBeforeLoop: Emit = this.factory.emitter((recipe) => this.result.preheader.recipes.push(recipe));
  readonly emitAfterLoop: Emit = this.factory.emitter((recipe) => this.middle.recipes.push(recipe));
  private readonly shared = new Map<string | Guard, PlanValue>();
  private phiCount = 0;

  constructor(
    readonly legality: Legality,
    { width, vf, mostLanes, foldsTail, target }: PlanRequest,
  ) {
    const plan = new Plan(`Initial VPlan for VF={${spellCount(width)}},UF>=1`);
    const named = (meaning: string): PlanValue => {
      const value = this.factory.value(i64);
      plan.namedLiveIns.set(value, meaning);
      return value;
    };
    const bounds = {
      stride: named("VF * UF"),
      from: named("first iteration"),
      end: named(foldsTail ? "original trip-count" : "vector-trip-count"),
    };
    const starts = forParts(legality.loop).inits.map((init) => this.factory.value(init.type, init));
    const [preheader, scalarPreheader] = [new PlanBlock("vector.ph"), new PlanBlock("scalar.ph")];
    this.result = {
      plan,
      factory: this.factory,
      legality,
      width,
      vf,
      mostLanes,
      foldsTail,
      preheader,
      scalarPreheader,
      bounds,
      starts,
      hasNarrowStamps: false,
      narrowsIntegers: false,
      forwardedLoads: new Set(),
    };
    const { location } = legality.loop;
    this.index = this.phi({ kind: canonicalInduction, operands: [bounds.from], location }, i64).result;
    const setsLength = width.isScalable && target.scalable?.tail === "length";
    const range = (): PlanValue[] =>
      setsLength
        ? [this.factory.constant(0n, i64), this.emit(explicitLength, [this.index, bounds.end])]
        : [this.index, bounds.end];
    this.headerMask = foldsTail ? this.factory.at(location, () => this.emit(activeLaneMask, range(), i1)) : undefined;
  }

  /** The number of the last lane, times `factor`. */
  lastLaneTimes(factor: number): PlanValue {
    const { lanes, isScalable } = this.result.width;
    if (!isScalable || factor === 0) return this.factory.constant((lanes - 1) * factor, i64);
    const scaled = (): PlanValue => {
      const width = this.once("VF", () => this.emitBeforeLoop(vectorWidth, [], i64));
      const last = this.emitBeforeLoop("arith.subi", [width, 1n]);
      return this.emitBeforeLoop("arith.muli", [last, BigInt(factor)]);
    };
    return this.once(`last lane ${factor}`, scaled);
  }

  /** What `make` gave the first time that it was asked for under this key. */
  once(key: string | Guard, make: () => PlanValue): PlanValue {
    return getOrAdd(this.shared, key, make);
  }

  get(value: Value): PlanValue {
    const known = this.values.get(value);
    if (known) return known;
    const constant = constantLane(value);
    if (constant)
      return this.factory.constant(constant.value, value.type, constant.kind === "float" ? value : undefined);
    if (this.legality.loop.defines(value))
      throw new Error("internal error: a value of the loop is used before it is planned");
    return this.once(`live-in ${value.id}`, () => this.factory.value(value.type, value));
  }

  startOf(argument: Value): PlanValue {
    return this.result.starts[argument.index - 1];
  }

  /** A phi of the vector loop. Its back edge value is added to its operands later. */
  phi(parts: RecipeParts, type: Type, source?: Value): Recipe {
    const recipe = this.factory.recipe({ ...parts, results: [this.factory.value(type, source)] });
    this.header.recipes.splice(this.phiCount++, 0, recipe);
    return recipe;
  }

  /** An invariant integer of the type, or with a base an address, computed in front of the loop. */
  expand(value: Polynomial, type: Type, base?: Value): PlanValue {
    const { constant, terms, atoms } = value;
    if (constant !== undefined && !base) return this.factory.constant(constant, type);
    if (constant === 0n && base) return this.get(base);
    const [atom] = atoms;
    const isOneValue = !base && terms.length === 1 && atoms.length === 1 && terms[0].coefficient === 1n;
    if (isOneValue && atom.kind === "value" && atom.value.type === type) return this.get(atom.value);
    const parts = { detail: { expansion: { base, value } } };
    return this.once(`expand ${base?.id} ${type.key} ${value.key}`, () =>
      this.emitBeforeLoop(expansion, [], type, parts),
    );
  }

  /** `start + step * iteration` in each lane. */
  induction(start: PlanValue, step: PlanValue, source?: Value): PlanValue {
    const type = required(start.type, "type of an induction");
    const make = (): PlanValue => this.phi({ kind: wideInduction, operands: [start, step] }, type, source).result;
    return step.constant === 0n ? start : this.once(`induction ${type.key} ${start.name} ${step.name}`, make);
  }

  /** The number of each lane's iteration, counted from `first`. */
  iteration(type: Type = i64, first = 0n): PlanValue {
    return this.induction(this.factory.constant(first, type), this.factory.constant(1n, type));
  }

  offsetBytes(address: PlanValue, bytes: PlanValue, emit = this.emit): PlanValue {
    return bytes.constant === 0n
      ? address
      : emit("llvm.getelementptr", [address, bytes], address.type, { detail: { element: i8 } });
  }

  /** The progression in each lane. */
  lanesOf({ base, start, step }: Progression, source: Value): PlanValue {
    if (!base) return this.induction(this.expand(start, source.type), this.expand(step, source.type), source);
    return this.offsetBytes(this.get(base), this.induction(this.expand(start, i64), this.expand(step, i64)));
  }

  /** The progression at one iteration, computed after the loop. */
  valueAt({ base, start, step }: Progression, type: Type, iteration: PlanValue): PlanValue {
    const integer = isInteger(type) ? type : i64;
    const operands = [this.expand(start, integer), iteration, this.expand(step, integer)];
    const value = this.emitAfterLoop(derivedInduction, operands, integer);
    return base ? this.offsetBytes(this.get(base), value, this.emitAfterLoop) : value;
  }
}

/** With a folded tail, lanes past the end take `otherwise`. */
export function withinTripCount(context: PlanContext, value: PlanValue, otherwise: PlanValue): PlanValue {
  return context.headerMask ? context.emit("arith.select", [context.headerMask, value, otherwise], value.type) : value;
}
