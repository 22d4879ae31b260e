/**
 * Operations hold regions, regions hold blocks, and blocks hold operations, as in MLIR.
 *
 * An op has the operands, attributes and regions of MLIR's generic form, with two differences: properties and
 * attributes share one map, and the values passed to a successor belong to that `Successor`, not to the operands.
 * Every value knows its uses, so operands change only through the methods here.
 */

import { AttributeMap, type NamedAttributes } from "./attribute-map.js";
import { type Attribute, type AttributeOf, numbersIn, textOf } from "./attributes.js";
import { definitionOf, type OpDefinition, type Trait } from "./definition.js";
import { required } from "./diagnostics.js";
import { noteEdit } from "./edit-count.js";
import type { Location } from "./location.js";
import type { AttributeName, OpName } from "./names.js";
import type { Type } from "./types.js";

let lastId = 0;

/** One slot that holds a value: an operand, or a value passed to a successor. The uses of a value form a linked list. */
export class Use {
  previous: Use | undefined;
  next: Use | undefined;

  constructor(
    readonly op: Operation,
    private readonly slots: Value[],
    readonly index: number,
  ) {
    this.link();
  }

  get value(): Value {
    return this.slots[this.index];
  }

  set(value: Value): void {
    this.unlink();
    this.slots[this.index] = value;
    this.link();
  }

  private link(): void {
    noteEdit();
    const { value } = this;
    this.previous = value.lastUse;
    this.next = undefined;
    if (value.lastUse) value.lastUse.next = this;
    value.lastUse = this;
  }

  /** Doing it again does nothing. */
  unlink(): void {
    noteEdit();
    if (this.previous) this.previous.next = this.next;
    if (this.next) this.next.previous = this.previous;
    else if (this.value.lastUse === this) this.value.lastUse = this.previous;
    this.previous = this.next = undefined;
  }
}

/** Shared by all that have no operands, regions or successors, since a large module has a million such lists. */
const NONE: readonly never[] = [];

function replacedUses(old: readonly Use[], op: Operation, slots: Value[]): readonly Use[] {
  for (const use of old) use.unlink();
  return slots.length === 0 ? NONE : slots.map((_, index) => new Use(op, slots, index));
}

export class Value {
  /** Unique in the process, and larger for later values. Never print it. */
  readonly id = ++lastId;
  lastUse: Use | undefined;
  /** What the source called it, without the `%`. Printers make names unique. */
  name: string | undefined;

  constructor(
    public type: Type,
    readonly owner: Operation | Block,
    public index: number,
  ) {}

  /** The op that gives this result; undefined for a block argument. */
  get op(): Operation | undefined {
    return this.owner instanceof Operation ? this.owner : undefined;
  }

  /** The op that gives this result, or whose region has this argument. */
  get definer(): Operation | undefined {
    return this.owner instanceof Operation ? this.owner : this.owner.parentOp;
  }

  get block(): Block {
    return this.owner instanceof Operation ? this.owner.block : this.owner;
  }

  /** A copy, oldest first. */
  get uses(): ReadonlySet<Use> {
    return new Set(listUses(this));
  }

  get isUsed(): boolean {
    return this.lastUse !== undefined;
  }

  get hasOneUse(): boolean {
    return this.lastUse !== undefined && this.lastUse.previous === undefined;
  }

  /** The ops that define and use it must change with it. */
  setType(type: Type): void {
    noteEdit();
    this.type = type;
  }

  users(): Operation[] {
    return [...new Set(listUses(this).map((use) => use.op))];
  }

  replaceUses(replacement: Value, where?: (use: Use) => boolean): void {
    for (const use of listUses(this)) {
      if (!where || where(use)) use.set(replacement);
    }
  }
}

export const typesOf = (values: readonly { readonly type: Type }[]): Type[] => values.map((value) => value.type);

/** Gives the uses of each value to its replacement, and its name too if that has none. */
export function replaceValues(values: readonly Value[], replacements: readonly Value[]): void {
  for (const [position, value] of values.entries()) {
    replacements[position].name ??= value.name;
    value.replaceUses(replacements[position]);
  }
}

function listUses(value: Value): Use[] {
  const uses: Use[] = [];
  for (let use = value.lastUse; use; use = use.previous) uses.push(use);
  return uses.reverse();
}

/** An edge from a terminator to a block, with the values of the block's arguments. */
export class Successor {
  args: readonly Value[] = NONE;
  uses: readonly Use[] = NONE;

  constructor(
    readonly op: Operation,
    private target: Block,
    args: readonly Value[],
  ) {
    this.redirect(target, args);
  }

  get block(): Block {
    return this.target;
  }

  setArgs(args: readonly Value[]): void {
    const slots = args.slice();
    this.args = slots;
    this.uses = replacedUses(this.uses, this.op, slots);
  }

  redirect(block: Block, args: readonly Value[] = this.args): void {
    this.target.incoming.delete(this);
    this.target = block;
    block.incoming.add(this);
    this.setArgs(args);
  }

  drop(): void {
    this.target.incoming.delete(this);
    this.setArgs([]);
  }
}

export interface Jump {
  readonly block: Block;
  readonly args?: readonly Value[];
}

export interface OpState {
  readonly operands?: readonly Value[];
  readonly resultTypes?: readonly Type[];
  /** Undefined entries are left out. */
  readonly attributes?: NamedAttributes | ReadonlyMap<AttributeName, Attribute>;
  readonly regions?: readonly Region[];
  readonly successors?: readonly Jump[];
}

export class Operation {
  /** Unique in the process. Never print it. */
  readonly id = ++lastId;
  /** The id of the op, as it was read, from which this one was copied or derived. */
  origin = this.id;
  readonly definition: OpDefinition | undefined;
  readonly results: Value[];
  readonly attributes: AttributeMap;
  regions: readonly Region[] = NONE;
  readonly successors: readonly Successor[];
  /** The `<{...}>` of an op that has no definition. */
  properties: Attribute | undefined;
  parent: Block | undefined;
  previous: Operation | undefined;
  next: Operation | undefined;
  /** Position in the block, valid while the block says so. */
  order = 0;
  /** Change them only through `setOperand` and `setOperands`. */
  operands: readonly Value[] = NONE;
  private operandUses: readonly Use[] = NONE;

  constructor(
    readonly name: OpName,
    public location: Location,
    { operands = NONE, resultTypes = NONE, attributes, regions = NONE, successors = NONE }: OpState = {},
  ) {
    this.definition = definitionOf(name);
    this.setOperands(operands);
    this.results = resultTypes.map((type, index) => new Value(type, this, index));
    this.successors =
      successors.length === 0 ? NONE : successors.map(({ block, args = [] }) => new Successor(this, block, args));
    this.attributes = new AttributeMap(attributes);
    for (const region of regions) this.addRegion(region);
  }

  /** The operands, then the values passed to successors. */
  get uses(): readonly Use[] {
    if (this.successors.length === 0) return this.operandUses;
    return [...this.operandUses, ...this.successors.flatMap((successor) => successor.uses)];
  }

  get operandsAndResults(): Value[] {
    return [...this.operands, ...this.results];
  }

  /** Those of all its regions. */
  get blocks(): Block[] {
    return this.regions.flatMap((region) => region.blocks);
  }

  get result(): Value {
    return this.results[0];
  }

  get block(): Block {
    return required(this.parent, "block around an op");
  }

  get parentOp(): Operation | undefined {
    return this.parent?.parent?.parent;
  }

  /** The entry block of the first region. */
  get body(): Block {
    return this.regions[0].entry;
  }

  is(...names: readonly OpName[]): boolean {
    return names.includes(this.name);
  }

  has(trait: Trait): boolean {
    return this.definition?.traits?.includes(trait) ?? false;
  }

  /** The attribute, if it is present and of that kind. */
  attribute<Kind extends Attribute["kind"]>(name: AttributeName, kind: Kind): AttributeOf<Kind> | undefined {
    const attribute = this.attributes.get(name);
    return attribute?.kind === kind ? (attribute as AttributeOf<Kind>) : undefined;
  }

  /** An attribute that the verifier has seen. */
  required<Kind extends Attribute["kind"]>(name: AttributeName, kind: Kind): AttributeOf<Kind> {
    return required(this.attribute(name, kind), name);
  }

  symbol(name: AttributeName): string | undefined {
    return this.attribute(name, "symbol")?.name;
  }

  elements(name: AttributeName): readonly Attribute[] {
    return this.attribute(name, "array")?.elements ?? [];
  }

  numbers(name: AttributeName): number[] {
    return numbersIn(this.attributes.get(name));
  }

  integer(name: AttributeName): number | undefined {
    const attribute = this.attribute(name, "integer");
    return attribute && Number(attribute.value);
  }

  integers(name: AttributeName): bigint[] {
    return this.attribute(name, "denseArray")?.elements.map((element) => BigInt(element.value)) ?? [];
  }

  text(name: AttributeName): string | undefined {
    const attribute = this.attribute(name, "string");
    return attribute && textOf(attribute);
  }

  cases(name: AttributeName): readonly string[] {
    return this.attribute(name, "enum")?.cases ?? [];
  }

  /** The operands, split by `operandSegmentSizes`. */
  segments(): Value[][] {
    const rest = [...this.operands];
    return this.integers("operandSegmentSizes").map((size) => rest.splice(0, Number(size)));
  }

  setOperand(index: number, value: Value): void {
    this.operandUses[index].set(value);
  }

  setOperands(values: readonly Value[]): void {
    const slots = values.slice();
    this.operands = slots;
    this.operandUses = replacedUses(this.operandUses, this, slots);
  }

  addResult(type: Type): Value {
    const result = new Value(type, this, this.results.length);
    this.results.push(result);
    return result;
  }

  removeResult(index: number): void {
    removeValue(this.results, index);
  }

  addRegion(region = new Region()): Region {
    region.parent = this;
    this.regions = this.regions.concat(region);
    return region;
  }

  /** Whether `other` is this op or lies in one of its regions. */
  contains(other: Operation | undefined): boolean {
    let op = other;
    while (op && op !== this) op = op.parentOp;
    return op === this;
  }

  /** This op, or the one around it, that stands directly in the region. */
  within(region: Region | undefined): Operation | undefined {
    return this.parent?.parent === region ? this : this.parentOp?.within(region);
  }

  /** Whether the value comes into being inside one of this op's regions. */
  defines(value: Value): boolean {
    return this.contains(value.block.parentOp);
  }

  /** Both ops must be in one block. */
  isBefore(other: Operation): boolean {
    this.block.number();
    return this.order < other.order;
  }

  moveBefore(other: Operation): void {
    other.block.insert(this, other);
  }

  moveAfter(other: Operation): void {
    if (other.next !== this) other.block.insert(this, other.next);
  }

  /** Gives the uses of each result to its replacement, and erases the op. */
  replaceWith(values: readonly Value[]): void {
    replaceValues(this.results, values);
    this.erase();
  }

  /** Takes the op out of its block and lets go of every value and block that it, or an op within it, uses. */
  erase(): void {
    this.parent?.remove(this);
    for (const op of this.nested([this])) {
      op.setOperands(NONE);
      for (const successor of op.successors) successor.drop();
    }
  }

  /** Whether the op, or one around it, has been erased. */
  get isErased(): boolean {
    let op: Operation = this;
    while (op.parentOp) op = op.parentOp;
    return op.name !== "builtin.module";
  }

  /** Every op in the regions, in the order of the text. It is a copy, so the IR may change during a walk. */
  nested(into: Operation[] = []): Operation[] {
    for (const region of this.regions) {
      for (const block of region.blocks) {
        for (let op = block.first; op; op = op.next) {
          into.push(op);
          if (op.regions.length > 0) op.nested(into);
        }
      }
    }
    return into;
  }
}

function removeValue(values: Value[], index: number): void {
  values.splice(index, 1);
  for (const [position, value] of values.entries()) value.index = position;
}

export class Block {
  readonly id = ++lastId;
  readonly args: Value[] = [];
  readonly incoming = new Set<Successor>();
  /** The label in the source. */
  name: string | undefined;
  parent: Region | undefined;
  first: Operation | undefined;
  last: Operation | undefined;
  private numbered = false;

  constructor(argumentTypes: readonly Type[] = []) {
    for (const type of argumentTypes) this.addArgument(type);
  }

  get parentOp(): Operation | undefined {
    return this.parent?.parent;
  }

  get terminator(): Operation {
    return required(this.last, "terminator");
  }

  /** A copy, so the block may change during a walk. */
  ops(): Operation[] {
    const ops: Operation[] = [];
    for (let op = this.first; op; op = op.next) ops.push(op);
    return ops;
  }

  successors(): Block[] {
    return this.last?.successors.map((successor) => successor.block) ?? [];
  }

  /** One entry for each incoming edge. */
  predecessors(): Block[] {
    return Array.from(this.incoming, (edge) => edge.op.block);
  }

  addArgument(type: Type): Value {
    const argument = new Value(type, this, this.args.length);
    this.args.push(argument);
    return argument;
  }

  removeArgument(index: number): void {
    removeValue(this.args, index);
  }

  /** Puts `op` in front of `before`, or at the end, taking it from where it was. */
  insert(op: Operation, before?: Operation): void {
    noteEdit();
    op.parent?.remove(op);
    op.parent = this;
    op.next = before;
    op.previous = before ? before.previous : this.last;
    if (op.previous) op.previous.next = op;
    else this.first = op;
    if (before) before.previous = op;
    else this.last = op;
    this.numbered = false;
  }

  remove(op: Operation): void {
    noteEdit();
    if (op.previous) op.previous.next = op.next;
    else this.first = op.next;
    if (op.next) op.next.previous = op.previous;
    else this.last = op.previous;
    op.parent = op.previous = op.next = undefined;
  }

  /** Brings `order` of each op up to date. */
  number(): void {
    if (this.numbered) return;
    let order = 0;
    for (let op = this.first; op; op = op.next) op.order = order++;
    this.numbered = true;
  }
}

export class Region {
  blocks: Block[] = [];
  parent: Operation | undefined;

  constructor(blocks: readonly Block[] = []) {
    for (const block of blocks) this.append(block);
  }

  get entry(): Block {
    return this.blocks[0];
  }

  /** The block must not be listed by another region any longer. */
  append(block = new Block()): Block {
    block.parent = this;
    this.blocks.push(block);
    return block;
  }

  setBlocks(blocks: readonly Block[]): void {
    this.blocks = [];
    for (const block of blocks) this.append(block);
  }

  /** Erases the blocks and their ops. */
  eraseBlocks(doomed: ReadonlySet<Block>): void {
    for (const block of doomed) {
      for (const op of block.ops()) op.erase();
      block.parent = undefined;
    }
    this.blocks = this.blocks.filter((block) => !doomed.has(block));
  }
}

/** The results and block arguments of an op. */
export function definedValues(op: Operation): readonly Value[] {
  return op.regions.length === 0 ? op.results : [...op.results, ...op.blocks.flatMap((block) => block.args)];
}
