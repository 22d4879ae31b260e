/** The memory that a module starts with: globals, scratch space and the stack. */
import { getOrAdd } from "../../ir/lists.js";
import { packBytes, quoteBytes } from "../../ir/text.js";

/** Nothing lies below this, so that null is no object's address. */
export const FIRST_ADDRESS = 1024;
export const PAGE_SIZE = 65536;

export class StaticData {
  end = FIRST_ADDRESS;
  private readonly segments: { address: number; bytes: Uint8Array }[] = [];
  private readonly tables = new Map<string, number>();
  private shared = { address: 0, size: 0 };

  /** Zeros. */
  reserve(size: number, alignment = 16): number {
    const address = Math.ceil(this.end / alignment) * alignment;
    this.end = address + Math.max(size, 1);
    return address;
  }

  /** The bytes may change until the module is printed. */
  place(bytes: Uint8Array, alignment = 16): number {
    const address = this.reserve(bytes.length, alignment);
    this.segments.push({ address, bytes });
    return address;
  }

  /** Constant bytes, placed once for each name. */
  table(name: string, build: () => Uint8Array): number {
    return getOrAdd(this.tables, name, () => this.place(build(), 64));
  }

  /** Space whose contents mean nothing after the op that uses it. */
  scratch(size: number): number {
    if (size > this.shared.size) this.shared = { address: this.reserve(size, 64), size };
    return this.shared.address;
  }

  print(): string[] {
    return this.segments.flatMap(({ address, bytes }) => {
      const used = bytes.findLastIndex((byte) => byte !== 0) + 1;
      return used === 0 ? [] : [`(data (i32.const ${address}) ${quoteBytes(packBytes(bytes.subarray(0, used)))})`];
    });
  }
}
