/** How a value of each type lies in memory, least significant byte first. */

import { exactFloatType } from "../../dialects/arith/meaning.js";
import { bitsOfFloat, floatOfBits } from "../../dialects/arith/rounding.js";
import { spellType } from "../../dialects/declaration/index.js";
import { POISON } from "../../ir/definition.js";
import { laneCount, type Type, type VectorType } from "../../ir/types.js";
import { readBits, writeBits } from "../../runtime/arrays.js";
import type { DataLayout } from "../../targets/data-layout.js";
import { Allocation } from "./memory.js";
import { type MaybePoison, Pointer, type RuntimeValue, Unsupported, type Values } from "./values.js";

export interface Codec {
  readonly type: Type;
  /** The bytes that an access touches. */
  readonly size: number;
  read(allocation: Allocation, offset: number): RuntimeValue;
  write(allocation: Allocation, offset: number, value: RuntimeValue): void;
}

interface Bytes<T> {
  get(view: DataView, offset: number): T;
  set(view: DataView, offset: number, value: T): void;
}

const commonIntegers: Record<number, Bytes<bigint> | undefined> = {
  8: { get: (view, at) => BigInt(view.getInt8(at)), set: (view, at, value) => view.setInt8(at, Number(value)) },
  32: {
    get: (view, at) => BigInt(view.getInt32(at, true)),
    set: (view, at, value) => view.setInt32(at, Number(value), true),
  },
  64: { get: (view, at) => view.getBigInt64(at, true), set: (view, at, value) => view.setBigInt64(at, value, true) },
};

const commonFloats: Record<string, Bytes<number> | undefined> = {
  f32: { get: (view, at) => view.getFloat32(at, true), set: (view, at, value) => view.setFloat32(at, value, true) },
  f64: { get: (view, at) => view.getFloat64(at, true), set: (view, at, value) => view.setFloat64(at, value, true) },
};

function integerBytes(bits: number): Bytes<bigint> {
  const size = Math.ceil(bits / 8);
  const anyWidth: Bytes<bigint> = {
    get: (view, offset) => BigInt.asIntN(bits, readBits(view, offset, size)),
    set: (view, offset, value) => writeBits(view, offset, size, BigInt.asUintN(bits, value)),
  };
  return commonIntegers[bits] ?? anyWidth;
}

function floatBytes(type: Type): Bytes<number> {
  const float = exactFloatType(type);
  const bits = integerBytes(float.width);
  const throughBits: Bytes<number> = {
    get: (view, offset) => floatOfBits(bits.get(view, offset), float),
    set: (view, offset, value) => bits.set(view, offset, bitsOfFloat(value, float)),
  };
  return commonFloats[float.name] ?? throughBits;
}

function scalarCodec<T extends RuntimeValue>(type: Type, size: number, { get, set }: Bytes<T>): Codec {
  return {
    type,
    size,
    read: (allocation, offset) => (allocation.isPoison(offset, size) ? POISON : get(allocation.view, offset)),
    write(allocation, offset, value) {
      allocation.setPoison(offset, size, value === POISON);
      if (value !== POISON) set(allocation.view, offset, value as T);
    },
  };
}

function pointerCodec(type: Type, bits: number): Codec {
  const address = scalarCodec(type, bits / 8, integerBytes(bits));
  return {
    ...address,
    read(allocation, offset) {
      const found = address.read(allocation, offset) as MaybePoison<bigint>;
      if (found === POISON) return POISON;
      const kept = allocation.pointers?.get(offset);
      return kept && BigInt.asIntN(bits, kept.address) === found ? kept : new Pointer(found);
    },
    write(allocation, offset, value) {
      if (value instanceof Pointer) allocation.keepPointer(offset, value);
      address.write(allocation, offset, value instanceof Pointer ? BigInt.asIntN(bits, value.address) : POISON);
    },
  };
}

function listCodec(type: Type, size: number, members: readonly { codec: Codec; at: number }[]): Codec {
  return {
    type,
    size,
    read: (allocation, offset) => members.map(({ codec, at }) => codec.read(allocation, offset + at)),
    write(allocation, offset, values) {
      members.forEach(({ codec, at }, position) => {
        codec.write(allocation, offset + at, (values as Values)[position]);
      });
    },
  };
}

/** Lanes that are no whole bytes are packed without gaps. One poison lane spoils each byte that it touches. */
function packedCodec(type: VectorType, laneBits: number): Codec {
  const count = laneCount(type);
  const size = Math.ceil((count * laneBits) / 8);
  const whole = integerBytes(8 * size);
  const bytesOf = (offset: number, lane: number): [number, number] => {
    const first = Math.floor((lane * laneBits) / 8);
    return [offset + first, Math.ceil(((lane + 1) * laneBits) / 8) - first];
  };
  return {
    type,
    size,
    read(allocation, offset) {
      const bits = whole.get(allocation.view, offset);
      return Array.from({ length: count }, (_, lane) =>
        allocation.isPoison(...bytesOf(offset, lane))
          ? POISON
          : BigInt.asIntN(laneBits, bits >> BigInt(lane * laneBits)),
      );
    },
    write(allocation, offset, lanes) {
      let bits = 0n;
      allocation.setPoison(offset, size, false);
      (lanes as MaybePoison<bigint>[]).forEach((value, lane) => {
        if (value === POISON) allocation.setPoison(...bytesOf(offset, lane), true);
        else bits |= BigInt.asUintN(laneBits, value) << BigInt(lane * laneBits);
      });
      whole.set(allocation.view, offset, BigInt.asIntN(8 * size, bits));
    },
  };
}

export function codecOf(type: Type, layout: DataLayout): Codec {
  if (!layout.isSized(type) || type.kind === "complex") throw new Unsupported(`a ${spellType(type)} in memory`);
  if (layout.isBigEndian) throw new Unsupported("big-endian memory");
  const size = layout.storeSizeOf(type);
  const repeated = (count: number, element: Type, stride: number): Codec => {
    const codec = codecOf(element, layout);
    const members = Array.from({ length: count }, (_, position) => ({ codec, at: position * stride }));
    return listCodec(type, size, members);
  };
  switch (type.kind) {
    case "float":
      return scalarCodec(type, size, floatBytes(type));
    case "pointer":
      return pointerCodec(type, layout.bitsOf(type));
    case "vector": {
      const laneBits = layout.bitsOf(type.element);
      return laneBits % 8 === 0 ? repeated(laneCount(type), type.element, laneBits / 8) : packedCodec(type, laneBits);
    }
    case "array":
      return repeated(type.count, type.element, layout.sizeOf(type.element));
    case "struct": {
      const member = (field: Type, at: number) => ({ codec: codecOf(field, layout), at: layout.fieldOffset(type, at) });
      return listCodec(type, size, type.fields.map(member));
    }
    default:
      return scalarCodec(type, size, integerBytes(layout.bitsOf(type)));
  }
}

/** Reads the bytes of one type as another. */
export function reinterpreter(from: Type, to: Type, layout: DataLayout): (value: RuntimeValue) => RuntimeValue {
  if (from === to) return (value) => value;
  const [source, target] = [codecOf(from, layout), codecOf(to, layout)];
  const scratch = new Allocation(new ArrayBuffer(source.size), 0, "stack");
  return (value) => {
    source.write(scratch, 0, value);
    return target.read(scratch, 0);
  };
}
