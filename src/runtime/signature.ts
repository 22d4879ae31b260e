/** Checks host values against a function's signature as it was read, and says how a memref is passed once lowered. */

import type { Scalar } from "../ir/definition.js";
import { counted, fail } from "../ir/diagnostics.js";
import { roundFloat } from "../ir/floats.js";
import type { Operation } from "../ir/operation.js";
import { definedFunctions, signatureOf, symbolName } from "../ir/symbols.js";
import {
  DYNAMIC,
  type FunctionType,
  isInteger,
  type LlvmFunctionType,
  laneCount,
  type MemRefType,
  type TensorType,
  type Type,
} from "../ir/types.js";
import { isArrayValue, rowMajorStrides } from "./arrays.js";
import type { ArrayValue, HostValue } from "./program.js";

type Reject = (problem: string) => never;

export function findFunction(module: Operation, name: string): Operation {
  const functions = definedFunctions(module);
  const found = functions.find((fn) => symbolName(fn) === name);
  if (found) return found;
  const names = functions.slice(0, 12).map((fn) => `@${symbolName(fn)}`);
  const known = names.length === 0 ? "no function has a body" : `defined: ${names.join(", ")}`;
  return fail(module.location, `there is no function @${name} to run (${known})`);
}

/** The signature before any lowering changed it. */
export function sourceSignature(fn: Operation): FunctionType | LlvmFunctionType {
  const kept = fn.attribute("lanebook.signature", "type")?.type;
  return kept?.kind === "function" || kept?.kind === "llvmFunction" ? kept : signatureOf(fn);
}

function describeType(type: Type): string {
  if (type.kind === "integer") return `i${type.width}`;
  if (type.kind === "float") return type.name;
  return type.kind === "vector" ? `vector<${type.shape.join("x")}x${describeType(type.element)}>` : type.kind;
}

function describeArray({ element, shape }: Pick<ArrayValue, "element" | "shape">): string {
  return `${describeType(element)}[${shape.map((size) => (size === DYNAMIC ? "?" : size)).join(", ")}]`;
}

function describeValue(value: HostValue): string {
  if (typeof value !== "object") return String(value);
  return isArrayValue(value) ? `the array ${describeArray(value)}` : `a list of ${value.length}`;
}

function checkScalar(type: Type, value: HostValue, reject: Reject): Scalar {
  if (typeof value === "object") reject(`must be a number of type ${describeType(type)}`);
  if (type.kind === "float") return roundFloat(Number(value), type);
  if (!isInteger(type)) return reject(`is a ${type.kind}, which cannot be passed from outside`);
  if (typeof value === "number" && !Number.isInteger(value)) reject("must be a whole number");
  const integer = BigInt(value);
  const wrapped = BigInt.asIntN(type.width, integer);
  const fits = wrapped === integer || BigInt.asUintN(type.width, integer) === integer;
  return fits ? wrapped : reject(`must fit in ${describeType(type)}`);
}

function checkArray(type: MemRefType | TensorType, array: ArrayValue, reject: Reject): ArrayValue {
  const sameShape =
    array.shape.length === type.shape.length &&
    type.shape.every((size, dimension) => size === DYNAMIC || size === array.shape[dimension]);
  if (!sameShape || describeType(array.element) !== describeType(type.element)) {
    reject(`must be an array ${describeArray(type)}`);
  }
  if (type.kind === "tensor" || type.layout?.kind !== "strided") return array;
  const strides = rowMajorStrides(array.shape);
  const isContiguous = type.layout.strides.every(
    (stride, dimension) => stride === null || array.shape[dimension] <= 1 || Number(stride) === strides[dimension],
  );
  return isContiguous ? array : reject("has fixed strides that a contiguous array does not have");
}

function checkArgument(type: Type, value: HostValue, reject: Reject): HostValue {
  switch (type.kind) {
    case "memref":
    case "tensor":
      if (!isArrayValue(value)) reject(`must be an array ${describeArray(type)}`);
      return checkArray(type, value, reject);
    case "unrankedMemref":
      if (isArrayValue(value) && value.element === type.element) return value;
      return reject(`must be an array of ${describeType(type.element)}`);
    case "pointer":
      if (value === 0 || value === 0n) return 0n;
      return isArrayValue(value) ? value : reject("must be an array, or 0 for a null pointer");
    case "vector": {
      const lanes = laneCount(type);
      if (!Array.isArray(value) || value.length !== lanes) reject(`must be a list of ${lanes} lanes`);
      return value.map((lane) => checkScalar(type.element, lane, reject));
    }
    default:
      return checkScalar(type, value, reject);
  }
}

/** The arguments with each integer a bigint in two's complement range, each float rounded, and a null pointer 0n. */
export function checkArguments(fn: Operation, args: readonly HostValue[]): HostValue[] {
  const { inputs } = sourceSignature(fn);
  const name = `@${symbolName(fn)}`;
  if (args.length !== inputs.length)
    fail(fn.location, `${name} takes ${counted(inputs.length, "argument")}, not ${args.length}`);
  return inputs.map((type, position) => {
    const value = args[position];
    return checkArgument(type, value, (problem) =>
      fail(fn.location, `argument ${position + 1} of ${name} ${problem}, but it is ${describeValue(value)}`),
    );
  });
}

/** What follows a lowered memref's pointer: its dynamic sizes, then the strides that its layout spells as `?`. */
export function dynamicExtents(type: MemRefType, shape: readonly number[]): bigint[] {
  const sizes = shape.filter((_, dimension) => type.shape[dimension] === DYNAMIC);
  const spelled = type.layout?.kind === "strided" ? type.layout.strides : [];
  const strides = rowMajorStrides(shape).filter((_, dimension) => spelled[dimension] === null);
  return [...sizes, ...strides].map(BigInt);
}

/** The sizes and strides of a lowered memref result; `next` gives the integers that follow its pointer. */
export function resultExtents(type: MemRefType, next: () => number): { shape: number[]; strides: number[] } {
  const shape = type.shape.map((size) => (size === DYNAMIC ? next() : size));
  if (type.layout?.kind !== "strided") return { shape, strides: rowMajorStrides(shape) };
  return { shape, strides: type.layout.strides.map((stride) => (stride === null ? next() : Number(stride))) };
}
