/** Printed names: those of the source where they are valid and free, and unique within a function. */
import type { Block, Operation, Value } from "../../ir/operation.js";

const NUMBER = /^\d+$/;
const VALID = /^(?:\d+|[A-Za-z_$.-][\w$.-]*)$/;

function validName(name: string | undefined): string | undefined {
  if (!name || VALID.test(name)) return name || undefined;
  return name.replace(/[^\w$.-]/gu, "_").replace(/^\d/, "_$&");
}

class Namespace<Named> {
  readonly names = new Map<Named, string>();
  private readonly taken = new Set<string>();
  private readonly counters = new Map<string, number>();

  constructor(
    private readonly unnamedPrefix: string,
    private readonly outer?: Namespace<Named>,
  ) {}

  private isTaken(name: string): boolean {
    return this.taken.has(name) || (this.outer?.isTaken(name) ?? false);
  }

  private give(item: Named, name: string): void {
    this.taken.add(name);
    this.names.set(item, name);
  }

  private fresh(prefix: string, first: number): string {
    let counter = this.counters.get(prefix) ?? first;
    while (this.isTaken(prefix + counter)) counter++;
    this.counters.set(prefix, counter + 1);
    return prefix + counter;
  }

  /** Wishes are granted before any name is made up, so that a made-up name never displaces one from the source. */
  assign(items: readonly Named[], wishOf: (item: Named) => string | undefined): void {
    const unlucky: [Named, string | undefined][] = [];
    for (const item of items) {
      const wish = validName(wishOf(item));
      if (wish === undefined || this.isTaken(wish)) unlucky.push([item, wish]);
      else this.give(item, wish);
    }
    for (const [item, wish] of unlucky) {
      const isNumbered = wish === undefined || NUMBER.test(wish);
      this.give(item, isNumbered ? this.fresh(this.unnamedPrefix, 0) : this.fresh(`${wish}_`, 1));
    }
  }
}

/** Whether the results go by one name, as in `%r:2`. MLIR cannot read `[%r#0, %r#1]` in an affine access. */
function sharesName({ results }: Operation): boolean {
  const isAffine = (user: Operation): boolean => user.name.startsWith("affine.");
  return (
    results.length > 1 && results.every((result) => result.name === results[0].name && !result.users().some(isAffine))
  );
}

/** The names in the regions of one isolated op. MLIR lets no name shadow one from outside, even there. */
export class Names {
  private readonly values: Namespace<Value>;
  private readonly blocks = new Namespace<Block>("bb");
  private readonly grouped = new Set<Operation>();

  constructor(root: Operation, outer?: Names) {
    this.values = new Namespace("", outer?.values);
    const values: Value[] = [];
    const blocks: Block[] = [];
    if (!root.has("isolated")) this.collectResults(root, values);
    this.collect(root, values, blocks);
    this.values.assign(values, (value) => value.name);
    this.blocks.assign(blocks, (block) => block.name);
  }

  private collectResults(op: Operation, values: Value[]): void {
    if (sharesName(op)) this.grouped.add(op);
    for (const result of this.grouped.has(op) ? [op.result] : op.results) values.push(result);
  }

  private collect(owner: Operation, values: Value[], blocks: Block[]): void {
    for (const block of owner.blocks) {
      blocks.push(block);
      for (const argument of block.args) values.push(argument);
      for (let op = block.first; op; op = op.next) {
        this.collectResults(op, values);
        if (op.regions.length > 0 && !op.has("isolated")) this.collect(op, values, blocks);
      }
    }
  }

  /** Faulty IR must still print, so a value that is defined nowhere gets a name too. */
  private baseName(value: Value): string {
    return `%${this.values.names.get(value) ?? "<<undefined>>"}`;
  }

  value(value: Value): string {
    const { op } = value;
    return op && this.grouped.has(op) ? `${this.baseName(op.result)}#${value.index}` : this.baseName(value);
  }

  /** What stands before the `=`. */
  results(op: Operation): string {
    if (this.grouped.has(op)) return `${this.baseName(op.result)}:${op.results.length}`;
    return op.results.map((result) => this.baseName(result)).join(", ");
  }

  block(block: Block): string {
    return `^${this.blocks.names.get(block) ?? "<<undefined>>"}`;
  }
}
