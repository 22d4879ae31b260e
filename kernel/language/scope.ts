/**
 * Gives expressions their values. A binding is a recipe, so it follows the bindings that it names.
 *
 * Within one scope a name is built once, which is how `@f(a, a)` aliases. A new scope has fresh arrays.
 */

import { fail } from "../../src/ir/diagnostics.js";
import { checkLimit } from "../../src/ir/limits.js";
import { range } from "../../src/ir/lists.js";
import { readElements } from "../../src/runtime/arrays.js";
import { Digest } from "../digest.js";
import { buildArray, elementType, elementValue } from "./arrays.js";
import { locate } from "./cursor.js";
import { loadArray } from "./data-files.js";
import { type Expression, parseExpression, type Subscript } from "./expression.js";
import type { Binding, Fragment } from "./state.js";
import { asInteger, asScalar, BoundArray, BoundStruct, type BoundValue, calculate, TypedScalar } from "./values.js";

/** So that two arrays that are both just `random` differ. */
function seedOfName(name: string): number {
  return new Digest().add(name).bytes().getUint16(0, true);
}

export class Scope {
  /** What has been built so far, by name. */
  readonly values: Map<string, BoundValue>;
  /** Of each random array, by its name. One that is spelled in a call has none, and goes by a number. */
  readonly seeds = new Map<string, number>();
  private readonly building: string[] = [];
  private depth = 0;

  constructor(
    private readonly bindings: readonly Binding[],
    overrides: Iterable<readonly [string, BoundValue]> = [],
  ) {
    this.values = new Map(overrides);
  }

  has(name: string): boolean {
    return this.bindings.some((binding) => binding.name === name);
  }

  lookUp(name: string, at: Fragment): BoundValue {
    const known = this.values.get(name);
    if (known !== undefined) return known;
    const binding = this.bindings.find((candidate) => candidate.name === name);
    if (!binding) fail(locate(at), `${name} is not bound; bind it on a line such as '${name} = f32[64] random'`);
    if (this.building.includes(name))
      fail(locate(at), `${name} is made from itself; a binding is a recipe, not a variable`);
    this.building.push(name);
    const value = this.evaluate(parseExpression(binding.recipe));
    this.building.pop();
    this.values.set(name, value);
    return value;
  }

  evaluate(expression: Expression): BoundValue {
    checkLimit("nestingDepth", ++this.depth, locate(expression.at));
    const value = this.compute(expression);
    this.depth--;
    return value;
  }

  seed(named: number | undefined): number {
    const name = this.building.at(-1) ?? `array ${this.seeds.size + 1}`;
    const seed = named ?? seedOfName(name);
    this.seeds.set(name, seed);
    return seed;
  }

  private compute(expression: Expression): BoundValue {
    const scalar = (operand: Expression) => asScalar(this.evaluate(operand), operand.at);
    switch (expression.kind) {
      case "literal":
        return expression.value;
      case "name":
        return this.lookUp(expression.name, expression.at);
      case "list":
        return expression.items.map((item) => this.evaluate(item));
      case "negate":
        return -scalar(expression.operand);
      case "binary":
        return calculate(expression.operator, scalar(expression.left), scalar(expression.right), expression.at);
      case "slice":
        return this.slice(this.evaluate(expression.array), expression.subscripts, expression.at);
      case "array":
        return buildArray(expression, this);
      case "file":
        return loadArray(expression, this);
      case "struct":
        return new BoundStruct(expression.fields.map((field) => ({ value: this.evaluate(field), at: field.at })));
      case "typed": {
        const type = elementType(expression.element);
        return new TypedScalar(type, elementValue(this.evaluate(expression.operand), type, expression.operand.at));
      }
      case "rows": {
        const array = this.evaluate(expression.operand);
        if (!(array instanceof BoundArray) || array.shape.length < 2)
          fail(locate(expression.at), "rows takes an array of two or more dimensions");
        return range(array.shape[0]).map((row) => array.row(row));
      }
    }
  }

  /** As in Python, a negative index counts from the end. Unlike there, one out of range is an error. */
  private position(bound: Expression, size: number, last: number): number {
    const value = Number(asInteger(this.evaluate(bound), bound.at));
    const position = value < 0 ? value + size : value;
    if (position < 0 || position > last) fail(locate(bound.at), `${value} is out of range for a size of ${size}`);
    return position;
  }

  private slice(value: BoundValue, subscripts: readonly Subscript[], at: Fragment): BoundValue {
    if (!(value instanceof BoundArray)) fail(locate(at), "only an array can be sliced");
    if (subscripts.length > value.shape.length) fail(locate(at), `this array has rank ${value.shape.length}`);
    let array = value;
    for (const [dimension, { isRange, from, to }] of subscripts.entries()) {
      const [size] = array.shape;
      const first = from ? this.position(from, size, isRange ? size : size - 1) : 0;
      if (!isRange) {
        array = array.row(first);
        continue;
      }
      const end = to ? this.position(to, size, size) : size;
      if (end < first) fail(locate(at), `this slice ends at ${end}, before its start at ${first}`);
      if (subscripts.slice(dimension + 1).some((later) => later.from || later.to)) {
        fail(locate(at), "a slice must be contiguous: only whole dimensions may follow a range");
      }
      return array.rows(first, end);
    }
    return array.shape.length === 0 ? readElements(array)[0] : array;
  }
}
