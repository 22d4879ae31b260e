/** JavaScript's numbers and typed arrays as the arguments and results of a compiled function. */

import { DYNAMIC, f32, f64, i8, i16, i32, i64, isInteger, type Type } from "../ir/types.js";
import { elementCount, isArrayValue, readElements } from "../runtime/arrays.js";
import type { HostValue } from "../runtime/program.js";

export type NumberArray =
  | Float32Array
  | Float64Array
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array;

/** A list is a vector. A typed array is a memref or a pointer, and holds the changes after the call. */
export type Argument = Result | NumberArray | { readonly data: NumberArray; readonly shape: readonly number[] };

/** Integers come back as bigints, and vectors and memrefs as flat lists. */
export type Result = number | bigint | readonly (number | bigint)[];

const integersBySize: Record<number, Type> = { 1: i8, 2: i16, 4: i32, 8: i64 };

function typeOfElements(data: NumberArray, wanted: Type | undefined): Type {
  if (data instanceof Float32Array) return f32;
  if (data instanceof Float64Array) return f64;
  const fits = wanted && isInteger(wanted) && wanted.width === 8 * data.BYTES_PER_ELEMENT;
  return fits ? wanted : integersBySize[data.BYTES_PER_ELEMENT];
}

export function toHostValue(argument: Argument, parameter: Type | undefined): HostValue {
  const memref = parameter?.kind === "memref" ? parameter : undefined;
  if (ArrayBuffer.isView(argument)) {
    const isStatic = memref && !memref.shape.includes(DYNAMIC);
    return toHostValue({ data: argument, shape: isStatic ? memref.shape : [argument.length] }, parameter);
  }
  if (typeof argument !== "object" || !("data" in argument)) return argument;
  const { data, shape } = argument;
  const count = elementCount(shape);
  if (count !== data.length) throw new RangeError(`an array of ${data.length} elements does not have shape [${shape}]`);
  const element = typeOfElements(data, memref?.element);
  return { buffer: data.buffer as ArrayBuffer, byteOffset: data.byteOffset, element, shape };
}

export function toResult(value: HostValue): Result {
  return isArrayValue(value) ? readElements(value) : value;
}
