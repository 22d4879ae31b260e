import { constantOfOp } from "../../../dialects/llvm/globals.js";
import { required } from "../../../ir/diagnostics.js";
import type { Block, Operation, Value } from "../../../ir/operation.js";
import { laneWidth } from "../../../ir/types.js";
import { spellName, UniqueNames } from "./spelling.js";

const isIndexCast = (op: Operation | undefined): boolean => op?.is("arith.index_cast", "arith.index_castui") ?? false;

/** A cast between `index` and `i64`, which are one type in LLVM. Of a chain of casts, only the first counts. */
export function isRenaming(op: Operation): boolean {
  const [source] = op.operands;
  return isIndexCast(op) && !isIndexCast(source.op) && laneWidth(source.type) === laneWidth(op.result.type);
}

/** LLVM writes constants where they are used, so their ops print nothing. */
export function isInlined(op: Operation): boolean {
  if (isRenaming(op)) return true;
  if (op.name !== "vector.from_elements") return constantOfOp(op) !== undefined;
  return op.operands.every((lane) => lane.op && constantOfOp(lane.op));
}

/** The names of one function's values and blocks. Those without a name are numbered in the order of the text. */
export class LocalNames {
  private readonly names = new Map<Value | Block, string>();
  private readonly unique = new UniqueNames();
  private nextNumber = 0;

  constructor(fn: Operation) {
    for (const block of fn.regions[0].blocks) {
      const heads = block === fn.body ? [...block.args, block] : [block, ...block.args];
      const results = block.ops().flatMap((op) => (isInlined(op) ? [] : op.results));
      for (const named of [...heads, ...results]) {
        const isNumbered = named.name === undefined || /^\d*$/.test(named.name);
        this.names.set(named, isNumbered ? String(this.nextNumber++) : this.fresh(named.name ?? ""));
      }
    }
  }

  /** Without the `%`. */
  of(named: Value | Block): string {
    return required(this.names.get(named), "name");
  }

  fresh(wish: string): string {
    return spellName(this.unique.claim(wish));
  }
}
