/** Scalars and arrays as little-endian bytes. */

import type { Scalar } from "../ir/definition.js";
import { floatFromBits, floatToBits } from "../ir/floats.js";
import { reachable } from "../ir/lists.js";
import { laneCount, laneType, type Type } from "../ir/types.js";
import { DataLayout } from "../targets/data-layout.js";
import type { ArrayValue, HostValue } from "./program.js";

/** Host arrays are laid out as on a 64-bit machine, whatever the module says. */
export const hostLayout = new DataLayout("e-i64:64-i128:128-f80:128");

export function isArrayValue(value: HostValue): value is ArrayValue {
  return typeof value === "object" && "buffer" in value;
}

export function readBits(view: DataView, offset: number, bytes: number): bigint {
  if (bytes === 8) return view.getBigUint64(offset, true);
  if (bytes === 4) return BigInt(view.getUint32(offset, true));
  let bits = 0n;
  for (let byte = bytes - 1; byte >= 0; byte--) bits = (bits << 8n) | BigInt(view.getUint8(offset + byte));
  return bits;
}

export function writeBits(view: DataView, offset: number, bytes: number, bits: bigint): void {
  for (let byte = 0; byte < bytes; byte++) view.setUint8(offset + byte, Number((bits >> BigInt(8 * byte)) & 255n));
}

/** An integer comes in two's complement range. A pointer is 64 bits wide. */
export function readScalar(view: DataView, offset: number, type: Type): Scalar {
  if (type.kind === "float" && type.name === "f32") return view.getFloat32(offset, true);
  if (type.kind === "float" && type.name === "f64") return view.getFloat64(offset, true);
  const bits = readBits(view, offset, hostLayout.storeSizeOf(type));
  return type.kind === "float" ? floatFromBits(bits, type) : BigInt.asIntN(hostLayout.bitsOf(type), bits);
}

export function writeScalar(view: DataView, offset: number, type: Type, value: Scalar): void {
  if (type.kind === "float" && type.name === "f32") view.setFloat32(offset, Number(value), true);
  else if (type.kind === "float" && type.name === "f64") view.setFloat64(offset, Number(value), true);
  else {
    const bits = type.kind === "float" ? floatToBits(Number(value), type) : BigInt(value);
    writeBits(view, offset, hostLayout.storeSizeOf(type), BigInt.asUintN(hostLayout.bitsOf(type), bits));
  }
}

export function elementCount(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

export function byteLength({ element, shape }: Pick<ArrayValue, "element" | "shape">): number {
  return elementCount(shape) * hostLayout.sizeOf(element);
}

export function bytesOf(array: ArrayValue): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, byteLength(array));
}

/** Where a scalar lies, counting in row-major order. The lanes of vector elements count one by one. */
function scalarOffset({ element, byteOffset }: ArrayValue, position: number): number {
  const lanes = laneCount(element);
  const within = (position % lanes) * hostLayout.sizeOf(laneType(element));
  return byteOffset + Math.floor(position / lanes) * hostLayout.sizeOf(element) + within;
}

export function readElements(array: ArrayValue): Scalar[] {
  const view = new DataView(array.buffer);
  const length = elementCount(array.shape) * laneCount(array.element);
  const lane = laneType(array.element);
  return Array.from({ length }, (_, position) => readScalar(view, scalarOffset(array, position), lane));
}

/** A new array of zeros, or of what `valueAt` gives for each row-major position. */
export function createArray(
  element: Type,
  shape: readonly number[],
  valueAt?: (position: number) => Scalar,
): ArrayValue {
  const array = { buffer: new ArrayBuffer(byteLength({ element, shape })), byteOffset: 0, element, shape };
  const view = new DataView(array.buffer);
  const length = elementCount(shape) * laneCount(element);
  for (let position = 0; valueAt && position < length; position++) {
    writeScalar(view, scalarOffset(array, position), laneType(element), valueAt(position));
  }
  return array;
}

export function rowMajorStrides(shape: readonly number[]): number[] {
  return shape.map((_, dimension) => elementCount(shape.slice(dimension + 1)));
}

/** The arrays among the values, and all that those point to. */
export function arraysIn(values: readonly HostValue[]): ArrayValue[] {
  return [...reachable(values.filter(isArrayValue), ({ pointers = [] }) => pointers.map(({ target }) => target))];
}

/** An address means nothing once its call is over. */
export function clearPointers(values: readonly HostValue[]): void {
  for (const { buffer, pointers = [] } of arraysIn(values))
    for (const { offset, bytes } of pointers) new Uint8Array(buffer, offset, bytes).fill(0);
}
