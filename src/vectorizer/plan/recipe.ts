/**
 * A recipe says how one operation is done for all lanes. All that is known of a kind of recipe stands in its
 * `defineRecipe`, in `../recipes`: which lanes it reads, what it costs, what it becomes, and what `%why` says of it.
 */

import type { Polynomial } from "../../analysis/polynomial.js";
import type { FloatPredicate, IntegerPredicate, OverflowFlag } from "../../dialects/accessors.js";
import type { Scalar } from "../../ir/definition.js";
import type { Location } from "../../ir/location.js";
import type { Operation, Value } from "../../ir/operation.js";
import type { Signedness } from "../../ir/ranges.js";
import type { Type } from "../../ir/types.js";
import type { Step } from "../legality/body.js";
import type { Chain } from "../legality/chains.js";
import type { LaneOp } from "../legality/operators.js";
import type { LoweringState } from "./lowering.js";
import type { Pricing } from "./pricing.js";

export class PlanValue {
  /** Absent for a live-in. */
  recipe: Recipe | undefined;
  /** The number that a live-in of our own plans is known to be. */
  constant: Scalar | undefined;

  constructor(
    /** As printed: `ir<%x>` or `ir<4>` comes from the input, `vp<%3>` was made by the plan. */
    public name: string,
    /** Of one lane. */
    public type?: Type,
    /** The value of the input that it stands for. */
    readonly source?: Value,
  ) {}

  get isConstant(): boolean {
    return !this.recipe && /^ir<[^%@]/.test(this.name);
  }
}

/** What a recipe reads of an input: one lane, each lane as a scalar, a vector, or whatever is read of its own result. */
export type LaneDemand = "first" | "scalars" | "vector" | "own";

export interface Lanes {
  /** `scalars` is one for each lane. */
  readonly gives: "one scalar" | "scalars" | "vector";
  /** Whether, for all that, one scalar serves where each operand is one. */
  readonly followsOperands?: (recipe: Recipe) => boolean;
  /** By position among the inputs. The last entry stands for the rest. */
  readonly reads: readonly LaneDemand[];
}

/** One scalar or one vector; or a list, of lanes or of the parts of a reduction after its loop. */
export type Lowered = Value | readonly Value[];

/** How a phi of a loop is carried from trip to trip. A trip runs the body `uf` times, once for each part. */
export interface Carrying {
  /** The values that the loop carries for it. `from` is the first iteration. */
  start(state: LoweringState, phi: Recipe, from: Value, uf: number): Value[];
  /** After one part: the carried values for the next part, which takes the first of them as the phi's result. */
  advance(state: LoweringState, phi: Recipe, carried: readonly Value[]): Value[];
  /** Whether each part has a value of its own, so that the parts do not wait for each other. */
  readonly isPerPart?: boolean;
  /** Whether it competes for registers with the values of one trip. */
  readonly isAccumulator?: boolean;
}

export interface RecipeKind extends Lanes {
  /** Plans print it as `EMIT name`, unless `text/spellings.ts` has LLVM's words for it. */
  readonly name: string;
  /** Whether its code names each lane, and so needs a fixed width. That of one which reads scalars always does. */
  readonly listsLanes?: boolean;
  /** Cycles of throughput for one vector. */
  cost(recipe: Recipe, pricing: Pricing): number;
  /** Without it, the latency is that of the recipe's op. */
  latency?(recipe: Recipe, pricing: Pricing): number;
  /** Gives each result. A phi has a `Carrying` instead, and `undefined` is for a recipe that never gets this far. */
  readonly lower: ((state: LoweringState, recipe: Recipe) => readonly Lowered[]) | Carrying | undefined;
  /** The code and the sentence with which `%why` mentions it. */
  explain?(recipe: Recipe): readonly [code: string, sentence: string] | undefined;
}

const kinds = new Map<string, RecipeKind>();

export function defineRecipe(name: string, parts: Omit<RecipeKind, "name">): RecipeKind {
  const kind = { ...parts, name };
  kinds.set(name, kind);
  return kind;
}

export const recipeKindNamed = (name: string): RecipeKind | undefined => kinds.get(name);

/** `speculated` is a load that the input did not always make, and `fields` an access to structs as they lie in memory. */
export type Flag =
  | IntegerPredicate
  | FloatPredicate
  | OverflowFlag
  | "inbounds"
  | "speculated"
  | "fields"
  | "reverse"
  | "first"
  | "last"
  | Signedness;

/** The words of a recipe in a dump. */
export interface Spelling {
  /** `WIDEN`, `CLONE`, `EMIT`, `WIDEN-REDUCTION-PHI`. */
  readonly keyword: string;
  readonly opcode: string;
  readonly flags: readonly string[];
}

/** What some recipes need beyond their operands. */
export interface RecipeDetail {
  /** An integer, or with a base, an address. */
  readonly expansion?: { readonly base?: Value; readonly value: Polynomial };
  /** A `getelementptr` of the plan's own: the type that it steps over. */
  readonly element?: Type;
  /** An interleave group: elements per iteration, and the place of each member among them. */
  readonly group?: { readonly factor: number; readonly positions: readonly number[] };
  /** A reduction phi: how many lanes of the loop share one of its lanes. */
  scale?: number;
  /** A serial recipe: what it runs for each lane. */
  readonly chain?: Chain;
  /** A lane-by-lane recipe: what it runs for each lane. */
  readonly steps?: readonly Step[];
  /** A memory recipe: the accesses that it stands for. */
  readonly accesses?: readonly Operation[];
  /** A splice: how many lanes it takes from its first operand. */
  readonly distance?: number;
  /** A recipe from a dump: its line, its words, and the lanes of a kind that only LLVM has. */
  readonly pasted?: Spelling & { readonly text: string; readonly lanes?: Lanes };
}

export interface RecipeParts {
  readonly kind: RecipeKind;
  /** What it does in each lane, or joins lanes with. */
  readonly op?: LaneOp;
  /** In LLVM's printed order. A header phi has its start value first, and its back edge value second. */
  readonly operands?: readonly PlanValue[];
  readonly results?: readonly PlanValue[];
  /** The lanes that take part. It is not among the operands. */
  readonly mask?: PlanValue;
  readonly flags?: readonly Flag[];
  readonly source?: Operation;
  /** What it helps to compute, also where no op of the input is its `source`. */
  readonly location?: Location;
  readonly detail?: RecipeDetail;
}

export class Recipe {
  kind: RecipeKind;
  readonly op: LaneOp | undefined;
  operands: PlanValue[];
  readonly results: readonly PlanValue[];
  mask: PlanValue | undefined;
  readonly flags: readonly Flag[];
  readonly source: Operation | undefined;
  readonly location: Location | undefined;
  readonly detail: RecipeDetail;
  /** Per vector iteration, once the plan has been costed. */
  cost: number | undefined;

  constructor({ kind, op, operands = [], results = [], mask, flags = [], source, location, detail = {} }: RecipeParts) {
    this.kind = kind;
    this.op = op;
    this.operands = [...operands];
    this.results = results;
    this.mask = mask;
    this.flags = flags;
    this.source = source;
    this.location = source?.location ?? location;
    this.detail = detail;
    for (const result of results) result.recipe = this;
  }

  get result(): PlanValue {
    return this.results[0];
  }

  /** The operands and the mask. */
  get inputs(): readonly PlanValue[] {
    return this.mask ? [...this.operands, this.mask] : this.operands;
  }

  /** Present for a phi of a loop. After its loop, such a phi has the value that it would have had in one more iteration. */
  get carrying(): Carrying | undefined {
    return typeof this.kind.lower === "object" ? this.kind.lower : undefined;
  }

  has(flag: Flag): boolean {
    return this.flags.includes(flag);
  }

  /** Gives each operand, and the mask, to `replace`, with its position among the `inputs`. */
  mapInputs(replace: (input: PlanValue, position: number) => PlanValue): void {
    this.operands = this.operands.map(replace);
    this.mask &&= replace(this.mask, this.operands.length);
  }
}
