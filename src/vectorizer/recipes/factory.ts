/** Makes the values and recipes of one plan, with names that are unique in it. */

import type { Scalar } from "../../ir/definition.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Location } from "../../ir/location.js";
import type { Value } from "../../ir/operation.js";
import { isInteger, type Type } from "../../ir/types.js";
import type { LaneOp } from "../legality/operators.js";
import { PlanValue, Recipe, type RecipeKind, type RecipeParts } from "../plan/recipe.js";
import { undecided } from "./operations.js";

function spell(constant: Scalar, type: Type): string {
  if (typeof constant === "number")
    return Object.is(constant, -0) ? "-0.0" : String(constant).replace(/^-?\d+$/, "$&.0");
  return isInteger(type) && type.width === 1 ? String(constant !== 0n) : String(constant);
}

/**
 * Given an op in place of a kind, it makes a lanewise recipe of which it is not yet decided how it runs. A
 * number stands for a constant of the type of the last value among the operands.
 */
export type Emit = (
  what: RecipeKind | LaneOp,
  operands: readonly (PlanValue | bigint)[],
  type?: Type,
  parts?: Partial<RecipeParts>,
) => PlanValue;

export class PlanFactory {
  private unnamed = 0;
  private readonly copiesByName = new Map<string, number>();
  private readonly constants = new Map<string, PlanValue>();
  private location: Location | undefined;

  /** The recipes that `make` emits are placed there, unless they have a place of their own. */
  at<Made>(location: Location | undefined, make: () => Made): Made {
    const outer = this.location;
    this.location = location ?? outer;
    const made = make();
    this.location = outer;
    return made;
  }

  recipe(parts: RecipeParts): Recipe {
    return new Recipe({ ...parts, location: parts.location ?? this.location });
  }

  value(type: Type | undefined, source?: Value): PlanValue {
    if (!source?.name || /^\d+$/.test(source.name)) return new PlanValue(`vp<%${this.unnamed++}>`, type, source);
    const copies = this.copiesByName.get(source.name) ?? 0;
    this.copiesByName.set(source.name, copies + 1);
    return new PlanValue(`ir<%${source.name}>${copies > 0 ? `.${copies}` : ""}`, type, source);
  }

  /** A float from the input keeps its `source`, whose bits may be more than a number can hold. */
  constant(number: Scalar, type: Type, source?: Value): PlanValue {
    const constant = isInteger(type) ? BigInt.asIntN(type.width, BigInt(number)) : Number(number);
    const name = `ir<${spell(constant, type)}>`;
    const key = `${name} ${type.key} ${source?.id}`;
    return getOrAdd(this.constants, key, () => Object.assign(new PlanValue(name, type, source), { constant }));
  }

  /** Gives a function that makes a recipe with one result and hands it to `place`. */
  emitter(place: (recipe: Recipe) => void): Emit {
    return (what, given, resultType, parts = {}) => {
      const beside = given.findLast((operand) => typeof operand === "object")?.type as Type;
      const operands = given.map((operand) => (typeof operand === "object" ? operand : this.constant(operand, beside)));
      const isOp = typeof what === "string";
      const { kind = isOp ? undecided : what, op = isOp ? what : undefined } = parts;
      const { results = [this.value(resultType ?? operands[0]?.type)] } = parts;
      const recipe = this.recipe({ ...parts, kind, op, operands, results });
      place(recipe);
      return recipe.result;
    };
  }
}
