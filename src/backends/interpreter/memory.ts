/**
 * Byte memory with provenance. A pointer reaches only the allocation that it was derived from, each byte is poison or
 * not, and no address is used twice, so a stale pointer never becomes valid again.
 */

import { UndefinedBehavior } from "../../ir/definition.js";
import { limits, spellBytes } from "../../ir/limits.js";
import type { Operation } from "../../ir/operation.js";
import { Pointer, Unsupported } from "./values.js";

const FIRST_ADDRESS = 0x1000;
const MIN_ALIGNMENT = 64;
const MAX_LIVE_BYTES = 2 * limits.arraySize.most;
const CAPACITY = `the interpreter holds ${spellBytes(limits.arraySize.most)} in one array, and twice that in all`;
const NO_BYTES = new ArrayBuffer(0);

export type Storage = "argument" | "global" | "constant" | "declared" | "function" | "stack" | "heap";

const storageNames: Record<Storage, string> = {
  argument: "an argument",
  global: "a global",
  constant: "a constant",
  declared: "a global that is only declared",
  function: "a function",
  stack: "a stack slot",
  heap: "a heap block",
};

export class Allocation {
  view: DataView;
  readonly size: number;
  readonly start: Pointer;
  /** 1 for each poison byte. Absent while there has been none. */
  poison: Uint8Array | undefined;
  /** The pointers that were stored, by offset. An entry counts only while the bytes still hold its address. */
  pointers: Map<number, Pointer> | undefined;
  isFreed = false;

  constructor(
    buffer: ArrayBuffer,
    readonly base: number,
    readonly storage: Storage,
    /** The op that made it. */
    readonly source?: Operation,
  ) {
    this.view = new DataView(buffer);
    this.size = buffer.byteLength;
    this.start = new Pointer(BigInt(base), this);
  }

  get bytes(): Uint8Array {
    return new Uint8Array(this.view.buffer);
  }

  describe(): string {
    const symbol = this.source?.text("sym_name");
    const line = this.source?.location.line ? ` from line ${this.source.location.line}` : "";
    return symbol ? `@${symbol}` : storageNames[this.storage] + line;
  }

  isPoison(offset: number, size: number): boolean {
    const { poison } = this;
    for (let byte = offset; poison && byte < offset + size; byte++) if (poison[byte]) return true;
    return false;
  }

  setPoison(offset: number, size: number, isPoison: boolean): void {
    if (isPoison) this.poison ??= new Uint8Array(this.size);
    this.poison?.fill(Number(isPoison), offset, offset + size);
  }

  /** Poison and provenance are copied too. The ranges may overlap. */
  copyFrom(source: Allocation, from: number, to: number, size: number): void {
    this.bytes.set(source.bytes.subarray(from, from + size), to);
    const poison = source.poison?.slice(from, from + size);
    this.setPoison(to, size, poison !== undefined);
    if (poison) this.poison?.set(poison, to);
    const moved: [number, Pointer][] = [];
    for (let byte = 0; source.pointers && byte < size; byte++) {
      const pointer = source.pointers.get(from + byte);
      if (pointer) moved.push([to + byte, pointer]);
    }
    for (const [offset, pointer] of moved) this.keepPointer(offset, pointer);
  }

  keepPointer(offset: number, pointer: Pointer): void {
    this.pointers ??= new Map();
    this.pointers.set(offset, pointer);
  }
}

export interface Place {
  readonly allocation: Allocation;
  readonly offset: number;
}

export class Memory {
  /** By address, with some freed ones that have not been swept yet. */
  private allocations: Allocation[] = [];
  private nextAddress = FIRST_ADDRESS;
  private unswept = 0;
  private liveBytes = 0;
  /** The size for which `malloc` or its kin last gave a null pointer. */
  refused: bigint | undefined;

  hasRoomFor(size: number): boolean {
    return size >= 0 && size <= limits.arraySize.most && this.liveBytes + size <= MAX_LIVE_BYTES;
  }

  /** Filled with zeros. */
  allocate(size: number, storage: Storage, source: Operation, alignment?: number): Allocation {
    if (!this.hasRoomFor(size))
      throw new UndefinedBehavior(`out of memory: cannot allocate ${spellBytes(size)}; ${CAPACITY}`);
    return this.adopt(new ArrayBuffer(size), storage, source, alignment);
  }

  adopt(buffer: ArrayBuffer, storage: Storage, source?: Operation, alignment = 1): Allocation {
    const unit = Math.max(alignment, MIN_ALIGNMENT);
    const allocation = new Allocation(buffer, Math.ceil(this.nextAddress / unit) * unit, storage, source);
    this.nextAddress = allocation.base + allocation.size + MIN_ALIGNMENT;
    this.liveBytes += allocation.size;
    this.allocations.push(allocation);
    return allocation;
  }

  release(allocation: Allocation): void {
    allocation.isFreed = true;
    allocation.view = new DataView(NO_BYTES);
    allocation.poison = undefined;
    this.liveBytes -= allocation.size;
    if (++this.unswept < this.allocations.length / 2) return;
    this.allocations = this.allocations.filter((kept) => !kept.isFreed);
    this.unswept = 0;
  }

  /** The heap block that the pointer is the start of. */
  heapBlockAt(pointer: Pointer): Allocation {
    const allocation = this.allocationOf(pointer);
    if (allocation.storage !== "heap") throw new UndefinedBehavior(`frees ${allocation.describe()}`);
    if (allocation.isFreed) throw new UndefinedBehavior(`frees ${allocation.describe()} twice`);
    if (pointer.address === allocation.start.address) return allocation;
    throw new UndefinedBehavior(`frees a pointer into the middle of ${allocation.describe()}`);
  }

  allocationOf({ address, allocation }: Pointer): Allocation {
    if (allocation) return allocation;
    let [low, high] = [0, this.allocations.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.allocations[middle].base <= address) low = middle + 1;
      else high = middle;
    }
    const found = this.allocations[low - 1];
    if (found && address <= found.base + found.size) return found;
    const isNull = address >= 0n && address < FIRST_ADDRESS;
    const fault = isNull ? "dereferences a null pointer" : "dereferences a pointer to no live object";
    if (this.refused === undefined) throw new UndefinedBehavior(fault);
    throw new UndefinedBehavior(
      `${fault}, after an allocation of ${spellBytes(this.refused)} ran out of memory; ${CAPACITY}`,
    );
  }

  /** Where the `size` bytes at `skip` past the pointer lie, if the program may access them. */
  locate(pointer: Pointer, size: number, writes: boolean, skip = 0): Place {
    const allocation = this.allocationOf(pointer);
    const offset = Number(pointer.address) - allocation.base + skip;
    if (allocation.isFreed) throw new UndefinedBehavior(`use after free of ${allocation.describe()}`);
    if (offset < 0 || offset + size > allocation.size) {
      if (allocation.storage === "declared")
        throw new Unsupported(`an access to ${allocation.describe()}, whose contents are not known`);
      const access = `${writes ? "writes" : "reads"} ${size} byte${size === 1 ? "" : "s"} at offset ${offset}`;
      throw new UndefinedBehavior(`out of bounds: ${access} of ${allocation.describe()}, which has ${allocation.size}`);
    }
    if (writes && allocation.storage === "constant") {
      throw new UndefinedBehavior(`writes to ${allocation.describe()}, which is constant`);
    }
    return { allocation, offset };
  }
}
