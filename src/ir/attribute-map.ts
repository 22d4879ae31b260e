import type { Attribute } from "./attributes.js";
import { noteEdit } from "./edit-count.js";
import type { AttributeName } from "./names.js";

export type NamedAttributes = Partial<Record<AttributeName, Attribute | undefined>>;
type Entry = [AttributeName, Attribute];

const EMPTY: readonly Entry[] = [];

/**
 * The attributes of an op, with all the methods of a `Map`. A real one would be a third of the op's size. Here a
 * short list is never changed but replaced, so that the copies of an op share it.
 */
export class AttributeMap implements Map<AttributeName, Attribute> {
  /** The same list for the copies of an op, until one changes. */
  list: readonly Entry[];

  /** Undefined entries are left out. */
  constructor(from?: NamedAttributes | ReadonlyMap<AttributeName, Attribute>) {
    if (from instanceof AttributeMap) this.list = from.list;
    else
      this.list = from
        ? (from instanceof Map ? [...from] : Object.entries(from)).filter(([, value]) => value).slice()
        : EMPTY;
  }

  get size(): number {
    return this.list.length;
  }

  get(name: AttributeName): Attribute | undefined {
    for (const entry of this.list) if (entry[0] === name) return entry[1];
    return undefined;
  }

  has(name: AttributeName): boolean {
    return this.get(name) !== undefined;
  }

  set(name: AttributeName, value: Attribute): this {
    const position = this.list.findIndex((entry) => entry[0] === name);
    if (this.list[position]?.[1] !== value)
      this.replace(this.list.toSpliced(position < 0 ? this.size : position, 1, [name, value]));
    return this;
  }

  delete(name: AttributeName): boolean {
    const had = this.has(name);
    if (had) this.replace(this.list.filter((entry) => entry[0] !== name));
    return had;
  }

  clear(): void {
    this.replace(EMPTY);
  }

  private replace(list: readonly Entry[]): void {
    noteEdit();
    this.list = list;
  }

  forEach(visit: (value: Attribute, name: AttributeName, map: this) => void, self?: unknown): void {
    for (const [name, value] of this.list) visit.call(self, value, name, this);
  }

  keys(): MapIterator<AttributeName> {
    return this.list.map(([name]) => name).values();
  }

  values(): MapIterator<Attribute> {
    return this.list.map(([, value]) => value).values();
  }

  entries(): MapIterator<Entry> {
    return this.list.values();
  }

  [Symbol.iterator](): MapIterator<Entry> {
    return this.list.values();
  }

  get [Symbol.toStringTag](): string {
    return "AttributeMap";
  }
}

// Passes from outside, and `structuralKey`, may ask whether it is one.
Object.setPrototypeOf(AttributeMap.prototype, Map.prototype);
