/**
 * From a seed to a recipe, from a recipe to a function, and from a function to its inputs. Each part of a recipe has a
 * seed of its own, so a failing recipe can be made smaller part by part.
 */

import { Random } from "../../src/check/random.js";
import { sampleScalar } from "../../src/check/samples.js";
import { f32, f64, index, integerType } from "../../src/ir/types.js";
import { createArray } from "../../src/runtime/arrays.js";
import { Body } from "./body.js";
import { carryingPatterns } from "./carrying-patterns.js";
import { writeLoop } from "./loops.js";
import { largeNests, nests } from "./nests.js";
import { storingPatterns } from "./storing-patterns.js";
import { isFloat, Writer, widthOf } from "./writer.js";

const statements = { ...storingPatterns, ...carryingPatterns, ...nests };
/** `earlyExit` and `hints` are properties of the loop, not statements in it. */
export const patternNames = [...Object.keys(statements), ...Object.keys(largeNests), "earlyExit", "hints"];

const hintChoices = {
  vectorize: [
    "disable = false",
    "width = 2 : i32",
    "width = 4 : i32",
    "width = 8 : i32",
    "disable = false, predicateEnable = true",
    "predicateEnable = true, width = 4 : i32",
    "disable = true",
  ],
  interleave: ["count = 1 : i32", "count = 2 : i32", "count = 3 : i32", "count = 4 : i32"],
  unroll: ["count = 2 : i32", "count = 3 : i32", "full = true", "disable = false", "disable = true"],
  unrollAndJam: ["count = 2 : i32", "count = 3 : i32", "disable = false"],
  distribute: ["disable = false"],
  pipeline: ["initiationinterval = 1 : i32", "initiationinterval = 2 : i32", "initiationinterval = 8 : i32"],
};

function randomHints(random) {
  const families = Object.keys(hintChoices).filter(() => random.chance(0.35));
  return families.map((family) => `${family} = <${random.pick(hintChoices[family])}>`);
}

const plainShape = { lower: 0, step: 1, descends: false, trips: undefined, promise: undefined };
const plainStyle = { cfg: false, rotated: false, pointers: false, indexType: "index", restricts: false };

/** With `pattern`, the recipe has at least that one. A large nest stands alone, in a loop of one trip. */
export function randomRecipe(seed, pattern) {
  if (pattern in largeNests) {
    const alone = { parts: [{ name: pattern, seed }], exitSeed: undefined, hints: [], innerHints: [] };
    return { ...randomRecipe(seed), ...alone, shape: { ...plainShape, trips: 1 } };
  }
  const random = new Random(seed);
  const names = Array.from({ length: random.pick([1, 1, 1, 2, 2, 3]) }, () => random.pick(Object.keys(statements)));
  if (pattern in statements) names[0] = pattern;
  const exits = pattern === "earlyExit" || random.chance(0.06);
  const pointers = random.chance(0.5);
  return {
    seed,
    parts: (exits && random.chance(0.6) ? [] : names).map((name) => ({ name, seed: random.bits() })),
    exitSeed: exits ? random.bits() : undefined,
    depth: random.pick([1, 2, 2, 3]),
    hints: pattern === "hints" || random.chance(0.25) ? randomHints(random) : [],
    innerHints: random.chance(0.3) ? randomHints(random) : [],
    style: {
      cfg: random.chance(0.35),
      rotated: random.chance(0.6),
      pointers,
      indexType: pointers ? random.pick(["i32", "i64"]) : "index",
      restricts: random.chance(0.4),
    },
    shape: {
      lower: random.pick([0, 0, 0, 0, 1, 3]),
      step: random.pick([1, 1, 1, 1, 1, 1, 1, 2, 3]),
      descends: random.chance(0.1),
      trips: random.chance(0.1) ? random.pick([1, 3, 4, 8, 13, 16, 37, 64]) : undefined,
      promise: random.chance(0.05) ? "lanebook.ivdep" : undefined,
    },
  };
}

/** Each is one step simpler. */
export function simplerRecipes(recipe) {
  const without = (field) =>
    recipe[field].map((_, position) => ({ ...recipe, [field]: recipe[field].toSpliced(position, 1) }));
  const candidates = [
    ...without("parts"),
    ...without("hints"),
    ...without("innerHints"),
    { ...recipe, exitSeed: undefined },
    { ...recipe, depth: Math.max(0, recipe.depth - 1) },
    { ...recipe, style: { ...recipe.style, cfg: false } },
    { ...recipe, style: { ...plainStyle, cfg: recipe.style.cfg } },
    ...Object.entries(plainShape).map(([field, plain]) => ({ ...recipe, shape: { ...recipe.shape, [field]: plain } })),
  ];
  return candidates.filter((candidate) => JSON.stringify(candidate) !== JSON.stringify(recipe));
}

const annotation = (hints) =>
  hints.length === 0 ? [] : [`loop_annotation = #llvm.loop_annotation<${hints.join(", ")}>`];

export function writeFunction(recipe) {
  const { shape, hints, innerHints } = recipe;
  const w = new Writer(recipe.style);
  const upperFor = (trips) => (trips === 0 ? 0 : shape.lower + (trips - 1) * shape.step + 1);
  const bound = w.parameter(w.style.indexType, "n", { role: "bound" });
  const upper = shape.trips ? w.constant(upperFor(shape.trips)) : bound;
  const loop = {
    upper,
    end: (sizes) => sizes[bound.name],
    depth: recipe.depth,
    innerHints: annotation(innerHints),
    reorders:
      shape.promise !== undefined || [...hints, ...innerHints].some((hint) => /^(vectorize|interleave)/.test(hint)),
  };
  const exitIf = (position) => {
    const b = new Body(w, new Random(recipe.exitSeed), { ...loop, position });
    const type = b.anyType();
    const isFound = w.compare(isFloat(type) ? "oeq" : "eq", b.load(type), b.invariant(type));
    return b.random.chance(0.7) ? isFound : w.op("andi", [isFound, b.condition()]);
  };
  const range = {
    ...shape,
    lower: w.constant(shape.lower),
    upper,
    attributes: [...annotation(hints), ...(shape.promise ? [shape.promise] : [])],
    exitIf: recipe.exitSeed === undefined ? undefined : exitIf,
  };
  const carried = [];
  const lasts = writeLoop(w, range, (position, carry) => {
    const recordedCarry = (init) => carried[carried.push(carry(init)) - 1];
    for (const part of recipe.parts) {
      const write = statements[part.name] ?? largeNests[part.name];
      write(new Body(w, new Random(part.seed), { ...loop, position, carry: recordedCarry }));
    }
  });
  const results = lasts.map((value, position) => carried[position]?.finish?.(value) ?? value);
  const name = `loop${recipe.seed}`;
  return {
    name,
    text: w.finish(name, results),
    parameters: w.parameters,
    restricts: recipe.style.restricts,
    upperFor: (trips) => upperFor(shape.trips ?? trips),
  };
}

const typeNamed = (name) => ({ f32, f64, index })[name] ?? integerType(widthOf(name));

/** Gives each array a buffer and an offset in it, in elements. With `overlaps`, arrays of one type may share one. */
function placeArrays(arrays, overlaps, random) {
  const buffers = [];
  return arrays.map(({ element, length }) => {
    const shared = overlaps && random.chance(0.6) && buffers.find((buffer) => buffer.element === element);
    const buffer = shared || buffers[buffers.push({ element, length: 0 }) - 1];
    const offset = overlaps ? random.pick([0, 0, 0, 1, 2, 3, 4, 7, 8, 16, 31]) : 0;
    buffer.length = Math.max(buffer.length, offset + length);
    return { buffer, offset, length };
  });
}

/** Arguments for `trips` iterations. The same seed gives the same ones, in new buffers. */
export function makeArguments({ parameters, upperFor, restricts }, { trips, overlaps, seed }) {
  const random = new Random(seed);
  const flavor = random.pick(["small", "small", "wide", "edgy", "edgy"]);
  const sizeOf = ({ role, least, most }) => {
    if (role === "bound") return upperFor(trips);
    return random.between(least && random.chance(0.8) ? least : 0, most);
  };
  const counts = parameters.filter(({ role }) => role === "bound" || role === "size");
  const sizes = Object.fromEntries(counts.map((parameter) => [parameter.name, sizeOf(parameter)]));
  const arrays = parameters
    .filter(({ role }) => role === "array")
    .map(({ element, lengths }) => ({ element, length: Math.max(0, ...lengths.map((length) => length(sizes))) }));
  const places = placeArrays(arrays, overlaps && !restricts, random);
  return parameters.map(({ role, name, type, element }) => {
    if (role === "scalar") return sampleScalar(typeNamed(type), flavor, random);
    if (role !== "array") return BigInt(sizes[name]);
    const { buffer, offset, length } = places.shift();
    const lane = typeNamed(element);
    buffer.whole ??= createArray(lane, [buffer.length], () => sampleScalar(lane, flavor, random));
    return { ...buffer.whole, byteOffset: (offset * lane.width) / 8, shape: [length] };
  });
}
