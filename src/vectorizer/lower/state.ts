/** What each value of a plan has become in the IR, and the ops that recipes share. */
import { constantLane, dropPoisonFlags, type FloatPredicate, type IntegerPredicate } from "../../dialects/accessors.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { denseAttr } from "../../ir/attributes.js";
import { required } from "../../ir/diagnostics.js";
import type { Value } from "../../ir/operation.js";
import { type Type, vectorType } from "../../ir/types.js";
import { operatorFor } from "../legality/reductions.js";
import { opNameOf } from "../opcodes.js";
import type { PlanValue, Recipe } from "../plan/plan.js";

export const sequence = (length: number, at: (lane: number) => number = (lane) => lane): number[] =>
  Array.from({ length }, (_, lane) => at(lane));

export class LoweringState {
  /** One scalar or one vector; or a list, of lanes or of the parts of a reduction after its loop. */
  private readonly lowered = new Map<PlanValue, Value | readonly Value[]>();

  /** The lanes that would leave the loop, for each part so far. */
  readonly exitMasks: Value[] = [];

  constructor(
    public builder: CoreBuilder,
    readonly vf: number,
    /** Takes what each value first becomes, by name. */
    private readonly trace?: Map<string, readonly Value[]>,
  ) {}

  set(value: PlanValue, lowered: Value | readonly Value[]): void {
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

  vectorOf(lane: Type): Type {
    return vectorType([this.vf], lane);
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

/** Applies a reduction's operator to the result for earlier iterations and the one for later ones. */
export function join(builder: CoreBuilder, opcode: string, earlier: Value, later: Value): Value {
  const predicate = operatorFor(opcode)?.keepsIf;
  if (!predicate) return builder.apply(opNameOf(opcode), [earlier, later]);
  return builder.select(builder.cmpf(predicate, later, earlier), later, earlier);
}

const POISON_FLAGS = ["nsw", "nuw", "inbounds"];

/** One copy of a lanewise recipe, on scalars or on vectors. */
export function emitLanewise(
  builder: CoreBuilder,
  recipe: Recipe,
  operands: readonly Value[],
  resultTypes: readonly Type[],
): Value[] {
  const { opcode, source, flags, detail } = recipe;
  const [first, second] = operands;
  if (source) {
    const op = builder.create(source.name, { operands, resultTypes, attributes: source.attributes });
    if (!flags.some((flag) => POISON_FLAGS.includes(flag))) dropPoisonFlags(op);
    return op.results;
  }
  if (opcode === "not") return [builder.not(first)];
  if (opcode === "logical-and") return [builder.select(first, second, builder.constant(0, second.type))];
  if (opcode === "icmp") return [builder.cmpi(flags[0] as IntegerPredicate, first, second)];
  if (opcode === "fcmp") return [builder.cmpf(flags[0] as FloatPredicate, first, second)];
  if (detail.element) return [builder.gep(first, detail.element, [second])];
  return [
    operatorFor(opcode)
      ? join(builder, opcode, first, second)
      : builder.value(opNameOf(opcode), operands, resultTypes[0]),
  ];
}
