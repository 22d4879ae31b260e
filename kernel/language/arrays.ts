/** Builds arrays from their recipes. The same recipe gives the same bytes on every machine. */

import { Random } from "../../src/check/random.js";
import type { Scalar } from "../../src/ir/definition.js";
import { fail } from "../../src/ir/diagnostics.js";
import { checkLimit } from "../../src/ir/limits.js";
import { bf16, f16, f32, f64, index, integerType, isInteger, type Type } from "../../src/ir/types.js";
import { byteLength, createArray, elementCount } from "../../src/runtime/arrays.js";
import { Digest } from "../digest.js";
import { locate } from "./cursor.js";
import type { ArrayRecipe, Expression, Filler } from "./expression.js";
import type { Fragment } from "./state.js";
import { asInteger, asScalar, BoundArray, type BoundValue, calculate, flatten, isList } from "./values.js";
import type { FillerName } from "./vocabulary.js";

export interface RecipeContext {
  evaluate(expression: Expression): BoundValue;
  /** The seed to use, given the one that the recipe names. */
  seed(named: number | undefined): number;
}

interface FillerInput {
  readonly at: Fragment;
  readonly count: number;
  readonly isWhole: boolean;
  /** Whole, where the elements are. */
  argument(name: string): Scalar | undefined;
  seed(): number;
}

/** Checks its input at once, and leaves the work to the function that it returns. */
type FillerKind = (input: FillerInput) => () => ((position: number) => Scalar) | undefined;

/** Uniform in [0, 1). */
function randomNumbers(seed: number): () => number {
  const random = new Random(new Digest().add(String(seed)).bytes().getInt32(0, true));
  return () => random.bits() / 2 ** 32;
}

function shuffled(count: number, seed: number): Uint32Array {
  const next = randomNumbers(seed);
  const order = new Uint32Array(count);
  for (let position = 0; position < count; position++) {
    const other = Math.floor(next() * (position + 1));
    order[position] = order[other];
    order[other] = position;
  }
  return order;
}

const fillers: Record<FillerName, FillerKind> = {
  zeros: () => () => undefined,
  fill({ argument, at }) {
    const value = argument("value") ?? fail(locate(at), "fill needs a value, as in fill(2.5)");
    return () => () => value;
  },
  iota({ argument, isWhole }) {
    const [start, step] = [argument("start") ?? 0, argument("step") ?? 1];
    if (isWhole) return () => (position) => BigInt(start) + BigInt(position) * BigInt(step);
    return () => (position) => Number(start) + position * Number(step);
  },
  random({ argument, isWhole, at, seed }) {
    const low = argument("low") ?? (isWhole ? 0 : -1);
    const high = argument("high") ?? (isWhole ? 100 : 1);
    const span = Number(calculate("-", high, low, at));
    if (!(span > 0 && Number.isFinite(span))) fail(locate(at), `no finite range goes from ${low} up to ${high}`);
    const chosen = seed();
    return () => {
      const next = randomNumbers(chosen);
      return isWhole ? () => BigInt(low) + BigInt(Math.floor(next() * span)) : () => Number(low) + next() * span;
    };
  },
  permutation({ count, seed }) {
    const chosen = seed();
    return () => {
      const order = shuffled(count, chosen);
      return (position) => order[position];
    };
  },
};

export function elementType(name: string): Type {
  const named: Record<string, Type | undefined> = { f16, bf16, f32, f64, index };
  return named[name] ?? integerType(Number(name.slice(1)), name.startsWith("u") ? "unsigned" : "signless");
}

export function elementValue(value: BoundValue, element: Type, at: Fragment): Scalar {
  if (!isInteger(element)) return asScalar(value, at);
  const integer = asInteger(value, at);
  const fits = integer >= -(2n ** BigInt(element.width - 1)) && integer <= 2n ** BigInt(element.width) - 1n;
  return fits ? integer : fail(locate(at), `${integer} does not fit in ${element.width} bits`);
}

function lazyArray(element: Type, shape: readonly number[], start: ReturnType<FillerKind>): BoundArray {
  let buffer: ArrayBuffer | undefined;
  return new BoundArray(element, shape, () => {
    buffer ??= createArray(element, shape, start()).buffer;
    return buffer;
  });
}

function shapeOf(value: BoundValue, at: Fragment): number[] {
  if (!isList(value)) return [];
  const inner = value.map((item) => shapeOf(item, at));
  if (inner.some((shape) => shape.join() !== inner[0].join()))
    fail(locate(at), "the rows of this list differ in length");
  return [value.length, ...(inner[0] ?? [])];
}

/** Without `shape`, the list's own nesting gives it. */
export function arrayFromList(list: BoundValue, element: Type, at: Fragment, shape = shapeOf(list, at)): BoundArray {
  const values = flatten(list, at).map((value) => elementValue(value, element, at));
  const count = elementCount(shape);
  if (values.length !== count) fail(locate(at), `the array has ${count} elements, but the list has ${values.length}`);
  return lazyArray(element, shape, () => (position) => values[position]);
}

function fillerInput(filler: Filler, element: Type, count: number, at: Fragment, context: RecipeContext): FillerInput {
  const given = <Result>(name: string, convert: (value: BoundValue, at: Fragment) => Result): Result | undefined => {
    const expression = filler.args.get(name);
    return expression && convert(context.evaluate(expression), expression.at);
  };
  return {
    at,
    count,
    isWhole: isInteger(element),
    argument: (name) =>
      given(name, (value, where) => {
        if (name === "value") return elementValue(value, element, where);
        return isInteger(element) ? asInteger(value, where) : asScalar(value, where);
      }),
    seed: () => context.seed(given("seed", (value, where) => Number(asInteger(value, where)))),
  };
}

export function evaluateShape(sizes: readonly Expression[], context: RecipeContext): number[] {
  return sizes.map((size) => {
    const value = Number(asInteger(context.evaluate(size), size.at));
    if (value < 0) fail(locate(size.at), `a size cannot be negative, but this is ${value}`);
    checkLimit("arraySize", value, locate(size.at));
    return value;
  });
}

export function buildArray({ element: name, sizes, content, at }: ArrayRecipe, context: RecipeContext): BoundArray {
  const element = elementType(name);
  const shape = evaluateShape(sizes, context);

  checkLimit("arraySize", byteLength({ element, shape }), locate(at));
  if ("kind" in content) {
    return arrayFromList(context.evaluate(content), element, content.at, sizes.length > 0 ? shape : undefined);
  }
  const input = fillerInput(content, element, elementCount(shape), at, context);
  return lazyArray(element, shape, fillers[content.name](input));
}
