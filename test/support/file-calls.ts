/** The EXEC lines of a file test. `docs/lowering.md` has their syntax. */
import * as assert from "uvu/assert";
import { roundFloat } from "../../src/ir/floats.js";
import { bf16, f16, f32, f64, integerType, laneType } from "../../src/ir/types.js";
import { createArray, isArrayValue, readElements } from "../../src/runtime/arrays.js";
import { Trap } from "../../src/runtime/program.js";
import { sourceSignature } from "../../src/runtime/signature.js";

const floatTypes = { f16, bf16, f32, f64 };
const namedNumbers = { inf: Infinity, "-inf": -Infinity, nan: Number.NaN, true: 1, false: 0 };

/** Splits at the commas that are outside all brackets. */
function splitList(text) {
  const items = [""];
  let depth = 0;
  for (const character of text) {
    depth += Number("[(".includes(character)) - Number("])".includes(character));
    if (character === "," && depth === 0) items.push("");
    else items[items.length - 1] += character;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

function parseScalar(text, lane) {
  if (lane.kind === "float") return roundFloat(namedNumbers[text] ?? Number(text), lane);
  return BigInt.asIntN(lane.width ?? 64, BigInt(namedNumbers[text] ?? text));
}

/** `[[1, 2], [3, 4]]`, `iota(2, 2)` or `zeros(4)`, as a shape and the text of each number. */
function parseList(text) {
  const [, recipe, sizes] = text.match(/^(iota|zeros)\((.*)\)$/) ?? [];
  if (recipe) {
    const shape = splitList(sizes).map(Number);
    const length = shape.reduce((a, b) => a * b, 1);
    return { shape, numbers: Array.from({ length }, (_, at) => String(recipe === "iota" ? at : 0)) };
  }
  if (!text.startsWith("[")) return { shape: [], numbers: [text] };
  const rows = splitList(text.slice(1, -1)).map(parseList);
  return { shape: [rows.length, ...(rows[0]?.shape ?? [])], numbers: rows.flatMap((row) => row.numbers) };
}

function parseArgument(text, type, earlier) {
  const [, position, skipped = 0] = text.match(/^\$(\d+)(?:\[(\d+):\])?$/) ?? [];
  if (position) {
    const array = earlier[position];
    const [length, ...inner] = array.shape;
    const byteOffset = (Number(skipped) * array.buffer.byteLength) / length;
    return { ...array, byteOffset, shape: [length - Number(skipped), ...inner] };
  }
  const [, typeName, list] = text.match(/^(i\d+|b?f\d+)? *(.*)$/);
  const { shape, numbers } = parseList(list);
  const named = typeName && (floatTypes[typeName] ?? integerType(Number(typeName.slice(1))));
  const element = type.kind === "memref" ? type.element : named;
  const scalars = numbers.map((number) => parseScalar(number, laneType(element ?? type)));
  if (!element) return type.kind === "vector" ? scalars : scalars[0];
  const outer = type.kind === "memref" ? shape.slice(0, type.shape.length) : shape;
  return createArray(element, outer, (at) => scalars[at]);
}

const scalarsOf = (value) => (isArrayValue(value) ? readElements(value) : [value].flat());
const show = (scalars) => scalars.map((scalar) => (Object.is(scalar, -0) ? "-0" : String(scalar))).join(", ");

/** `@f(1, [2, 3]) == 4; $1 == [5, 6]; prints "x\n"` or `@f(0); traps "message"` */
export function parseCall(text, findFunction) {
  const [head, ...clauses] = text.match(/(?:"(?:\\.|[^"\\])*"|[^;"])+/g).map((clause) => clause.trim());
  const [, name, list, results] = head.match(/^@([\w.$]+)\((.*?)\)(?: *== *(.*))?$/);
  const signature = sourceSignature(findFunction(name));
  const makeArguments = () => {
    const args = [];
    for (const item of splitList(list)) args.push(parseArgument(item, signature.inputs[args.length], args));
    return args;
  };
  const expect = (item, type) =>
    show(parseList(item).numbers.map((number) => parseScalar(number, laneType(type.element ?? type))));

  const expected = {};
  if (results)
    expected.results = splitList(results)
      .map((item, at) => expect(item, signature.results[at]))
      .join("; ");
  for (const clause of clauses) {
    const [, subject, value] = clause.match(/^(prints|traps|\$\d+) *(?:== *)?(.*)$/);
    const array = makeArguments()[subject.slice(1)];
    expected[subject] = array ? expect(value, array.element) : JSON.parse(value);
  }
  return { text, name, makeArguments, expected };
}

/** All that can be seen of one call. `takeOutput` gives what was printed since it was last asked. */
export function observe(call, invoke, takeOutput) {
  const args = call.makeArguments();
  try {
    const results = invoke(call.name, args).map(scalarsOf).map(show).join("; ");
    const arrays = args.flatMap((value, at) => (isArrayValue(value) ? [[`$${at}`, show(scalarsOf(value))]] : []));
    return { results, ...Object.fromEntries(arrays), prints: takeOutput() };
  } catch (error) {
    if (!(error instanceof Trap) || call.expected.traps === undefined) throw error;
    return {
      traps: error.message.includes(call.expected.traps) ? call.expected.traps : error.message,
      prints: takeOutput(),
    };
  }
}

/** A run must show what its line expects, and in all else what the reference run showed. */
export function checkObservation(call, observed, reference, label) {
  assert.equal(observed, { ...reference, ...call.expected }, `${label}: ${call.text}`);
}
