/**
 * What a function takes a pointer to point to. LLVM's pointers have no type, so it is gathered from their uses.
 *
 *   struct span { int n; float *x; };      0: i32, 8: ptr, 16 bytes
 *   ... s->n ... s->x[i] ...               and at 8, a pointer to f32
 *
 * An address computation that names a struct gives all its fields. A load or a store gives one.
 */

import { constantInteger, gepParts } from "../dialects/accessors.js";
import { addTo, getOrAdd } from "../ir/lists.js";
import type { Operation, Value } from "../ir/operation.js";
import { calleeName, enclosingModule, hasBody, symbolTable } from "../ir/symbols.js";
import { laneType, memberTypes, type Type } from "../ir/types.js";
import type { DataLayout } from "../targets/data-layout.js";

/** A large array in a struct is known by its first element. */
const MOST_ELEMENTS = 64;

export class Pointee {
  /** The scalars, by their offsets. */
  readonly fields = new Map<number, Type>();
  /** Known where an address computation names the struct. */
  size: number | undefined;
  private readonly loaded = new Map<number, Value[]>();
  private readonly seen = new Set<Value>();

  constructor(
    pointers: readonly Value[],
    private readonly layout: DataLayout,
  ) {
    for (const pointer of pointers) this.follow(pointer, 0);
  }

  /** What the pointer at this offset points to. */
  behind(offset: number): Pointee {
    return new Pointee(this.loaded.get(offset) ?? [], this.layout);
  }

  private addFields(type: Type, offset: number): void {
    if (type.kind !== "struct" && type.kind !== "array") return void this.fields.set(offset, type);
    for (const [position, part] of (type.kind === "array" && type.count > MOST_ELEMENTS
      ? [type.element]
      : memberTypes(type)
    ).entries())
      this.addFields(part, offset + this.layout.memberOffset(type, position));
  }

  /** An index that is not a constant counts as 0. */
  private followAddress(gep: Operation, offset: number): void {
    const { element, indices } = gepParts(gep);
    const [first, ...path] = indices.map((index) =>
      typeof index === "number" ? index : Number(constantInteger(index) ?? 0),
    );
    if (element.kind === "struct" && first === 0) {
      this.addFields(element, offset);
      if (offset === 0) this.size = Math.max(this.size ?? 0, this.layout.sizeOf(element));
    }
    let [type, reached] = [element, offset + (first ?? 0) * this.layout.sizeOf(element)];
    for (const position of path) {
      if (type.kind !== "struct" && type.kind !== "array") return;
      reached += this.layout.memberOffset(type, position);
      type = type.kind === "array" ? type.element : type.fields[position];
    }
    this.follow(gep.result, reached);
  }

  private follow(pointer: Value, offset: number): void {
    if (this.seen.has(pointer)) return;
    this.seen.add(pointer);
    const note = (type: Type): void => void getOrAdd(this.fields, offset, () => laneType(type));
    for (const { op, index } of pointer.uses) {
      if (op.name === "llvm.getelementptr" && index === 0) this.followAddress(op, offset);
      else if (op.name === "llvm.load") {
        note(op.result.type);
        addTo(this.loaded, offset, op.result);
      } else if (op.name === "llvm.store" && index === 1) note(op.operands[0].type);
      else for (const copy of copiesOf(op, index)) this.follow(copy, offset);
    }
  }
}

/** Where an operand turns up again: in the loads of a local variable, in a callee, or in a block. */
function copiesOf(op: Operation, operand: number): Value[] {
  if (op.name === "llvm.store" && op.operands[1].op?.name === "llvm.alloca")
    return op.operands[1].users().flatMap((user) => (user.name === "llvm.load" ? user.results : []));
  if (op.successors.length === 1) return op.successors[0].args.slice(operand, operand + 1);
  const name = calleeName(op);
  const callee = name === undefined ? undefined : symbolTable(enclosingModule(op)).get(name);
  return callee?.has("function") && hasBody(callee) ? callee.body.args.slice(operand, operand + 1) : [];
}
