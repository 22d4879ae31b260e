/** Runs compiled code: copies arguments into its memory, enters it, and copies results and changed arrays out. */

import type { Scalar } from "../ir/definition.js";
import { fail } from "../ir/diagnostics.js";
import { checkLimit, spellBytes } from "../ir/limits.js";
import type { Operation } from "../ir/operation.js";
import { symbolName } from "../ir/symbols.js";
import { i64, isInteger, type MemRefType, type Type } from "../ir/types.js";
import {
  byteLength,
  bytesOf,
  clearPointers,
  createArray,
  elementCount,
  hostLayout,
  isArrayValue,
  readScalar,
  writeBits,
  writeScalar,
} from "./arrays.js";
import { type EntryPoint, partsOf, SLOT_SIZE, slotCount } from "./entry-points.js";
import { faultAt, ProgramExit } from "./faults.js";
import { Lifecycle } from "./lifecycle.js";
import type { ArrayValue, HostValue, Program } from "./program.js";
import { checkArguments, dynamicExtents, findFunction, resultExtents, sourceSignature } from "./signature.js";

/** Compiled code and the memory that it runs in. */
export interface Machine {
  /** What to add to a message that memory ran out. */
  readonly capacity?: string;
  /** Gives 0 when there is no room. */
  allocate(bytes: number, alignment: number): bigint;
  free(address: bigint): void;
  /** Valid until the next allocation or entry. Undefined if it is known that there is no such memory. */
  view(address: bigint, bytes: number): Uint8Array | undefined;
  /** Gives the nanoseconds that it took. */
  enter(entry: EntryPoint, slots: bigint, repeats: number): number;
  dispose(): void;
}

const CACHE_LINE = 64;
/** Arrays that start at the same place in a page slow each other down, so each starts a few cache lines further on. */
const [PAGE, STAGGER] = [4096, 9 * CACHE_LINE];

/** One call's arguments and results in the machine's memory. */
class Frame {
  private readonly allocations: bigint[] = [];
  private readonly copies = new Map<ArrayBuffer, bigint>();
  private readonly slots: DataView<ArrayBuffer>;
  private readonly address: bigint;
  private next = 0;

  constructor(
    private readonly machine: Machine,
    private readonly entry: EntryPoint,
  ) {
    this.slots = new DataView(new ArrayBuffer(SLOT_SIZE * entry.slots.length));
    this.address = this.allocate(this.slots.byteLength, CACHE_LINE);
  }

  pass(args: readonly HostValue[]): void {
    for (const [position, type] of sourceSignature(this.entry.fn).inputs.entries()) this.put(type, args[position]);
    if (this.next !== this.entry.firstResult) refuseSignature(this.entry.fn);
    this.copyIn(this.address, this.slots.buffer);
  }

  /** Gives the nanoseconds, or undefined if the program called `exit`. */
  run(repeats: number): number | undefined {
    try {
      return this.machine.enter(this.entry, this.address, repeats);
    } catch (error) {
      if (error instanceof ProgramExit) return undefined;
      throw error;
    }
  }

  results(): HostValue[] {
    this.copyOut(this.address, this.slots.buffer);
    return sourceSignature(this.entry.fn).results.map((type) => this.take(type));
  }

  updateArrays(): void {
    for (const [buffer, address] of this.copies) this.copyOut(address, buffer);
  }

  release(): void {
    for (const address of this.allocations.splice(0)) this.machine.free(address);
  }

  private allocate(bytes: number, alignment: number): bigint {
    const address = this.machine.allocate(bytes, alignment);
    if (address === 0n) {
      const problem = `out of memory: there is no room for an argument of ${spellBytes(bytes)}`;
      throw faultAt(this.entry.fn, problem + (this.machine.capacity ?? ""));
    }
    this.allocations.push(address);
    return address;
  }

  private view(address: bigint, bytes: number): Uint8Array {
    const view = bytes === 0 ? new Uint8Array() : this.machine.view(address, bytes);
    if (!view) throw faultAt(this.entry.fn, "the result points outside the memory");
    return view;
  }

  private copyIn(address: bigint, buffer: ArrayBuffer): void {
    this.view(address, buffer.byteLength).set(new Uint8Array(buffer));
  }

  private copyOut(address: bigint, buffer: ArrayBuffer): void {
    new Uint8Array(buffer).set(this.view(address, buffer.byteLength));
  }

  private addressOf({ buffer, byteOffset, pointers = [] }: ArrayValue): bigint {
    let address = this.copies.get(buffer);
    if (address === undefined) {
      const stagger = (this.copies.size * STAGGER) % PAGE;
      address = this.allocate(stagger + buffer.byteLength, PAGE) + BigInt(stagger);
      this.copyIn(address, buffer);
      this.copies.set(buffer, address);
      for (const { offset, bytes, target } of pointers) {
        const pointee = this.addressOf(target);
        const place = this.view(address + BigInt(offset), bytes);
        writeBits(new DataView(place.buffer), place.byteOffset, bytes, pointee);
      }
    }
    return address + BigInt(byteOffset);
  }

  /** A lowering may have made a float wider, or turned it into its bits. */
  private nextSlot(type: Type): [offset: number, held: Type] {
    const lowered = this.entry.slots[this.next] ?? refuseSignature(this.entry.fn);
    const offset = SLOT_SIZE * this.next;
    this.next += slotCount(type);
    if (lowered.kind === "float") return [offset, lowered];
    return [offset, isInteger(type) && isInteger(lowered) && lowered.width > type.width ? lowered : type];
  }

  private putScalar(type: Type, value: Scalar): void {
    writeScalar(this.slots, ...this.nextSlot(type), value);
  }

  private put(type: Type, value: HostValue): void {
    if (isArrayValue(value)) {
      if (type.kind === "unrankedMemref") refuseSignature(this.entry.fn);
      const extents = type.kind === "memref" ? dynamicExtents(type, value.shape) : [];
      for (const integer of [this.addressOf(value), ...extents]) this.putScalar(i64, integer);
    } else if (typeof value !== "object") this.putScalar(type, value);
    else for (const lane of value) this.putScalar(type.kind === "vector" ? type.element : type, lane);
  }

  private takeScalars(type: Type): Scalar[] {
    const parts = partsOf(type);
    if (parts) return parts.flatMap((part) => this.takeScalars(part));
    if (!hostLayout.isSized(type)) refuseSignature(this.entry.fn);
    const value = readScalar(this.slots, ...this.nextSlot(type));
    return [typeof value === "bigint" && isInteger(type) ? BigInt.asIntN(type.width, value) : value];
  }

  private take(type: Type): HostValue {
    if (type.kind === "memref") return this.takeArray(type);
    const scalars = this.takeScalars(type);
    return partsOf(type) ? scalars : scalars[0];
  }

  private takeArray(type: MemRefType): ArrayValue {
    const { element } = type;
    const start = BigInt(this.takeScalars(i64)[0]);
    const { shape, strides } = resultExtents(type, () => Number(this.takeScalars(i64)[0]));
    checkLimit("arraySize", byteLength({ element, shape }), this.entry.fn.location);
    const array = createArray(element, shape);
    const [bytes, size] = [bytesOf(array), hostLayout.sizeOf(element)];
    const run = strides.at(-1) === 1 ? (shape.at(-1) ?? 1) : 1;
    for (let position = 0; position < elementCount(shape); position += run) {
      const offset = strides.reduce((sum, stride, dimension) => {
        const subscript = Math.floor(position / elementCount(shape.slice(dimension + 1))) % shape[dimension];
        return sum + stride * subscript;
      }, 0);
      bytes.set(this.view(start + BigInt(offset * size), run * size), position * size);
    }
    return array;
  }
}

function refuseSignature(fn: Operation): never {
  const problem = "takes or returns a type that cannot be passed to compiled code from outside";
  return fail(fn.location, `@${symbolName(fn)} ${problem}`);
}

export function programOn(module: Operation, entryPoints: ReadonlyMap<string, EntryPoint>, machine: Machine): Program {
  const timed: Frame[] = [];
  const frameFor = (name: string): [Frame, Operation] => {
    const entry = entryPoints.get(name) ?? refuseSignature(findFunction(module, name));
    return [new Frame(machine, entry), entry.fn];
  };
  const callOnce = (name: string, args: readonly HostValue[]): HostValue[] => {
    const [frame, fn] = frameFor(name);
    try {
      frame.pass(checkArguments(fn, args));
      const hasReturned = frame.run(1) !== undefined;
      frame.updateArrays();
      clearPointers(args);
      return hasReturned ? frame.results() : [];
    } finally {
      frame.release();
    }
  };
  const lifecycle = new Lifecycle(module, (name) => callOnce(name, []).length > 0);
  return {
    call: (name, args) => lifecycle.during(() => callOnce(name, args)) ?? [],
    timer(name, args) {
      const [frame, fn] = frameFor(name);
      timed.push(frame);
      frame.pass(checkArguments(fn, args));
      return (repeats) =>
        lifecycle.during(() => frame.run(repeats)) ?? fail(fn.location, `@${name} calls exit, so it cannot be timed`);
    },
    dispose() {
      try {
        lifecycle.finish();
      } finally {
        for (const frame of timed.splice(0)) frame.release();
        machine.dispose();
      }
    },
  };
}
