/** The addresses that a loop treats as variables, and a copy of the loop that carries them in registers. */
import { constantStride, type LoopAccess } from "../../analysis/accesses.js";
import type { Dependence } from "../../analysis/dependences.js";
import { isSameObject } from "../../analysis/objects.js";
import { forParts } from "../../dialects/accessors.js";
import type { CoreBuilder } from "../../dialects/core-builder.js";
import { typesAreApart } from "../../dialects/llvm/alias-tags.js";
import { expandAddress } from "../../edits/expand.js";
import { Mapping } from "../../ir/clone.js";
import type { Block, Operation, Value } from "../../ir/operation.js";
import { i1 } from "../../ir/types.js";
import type { Legality } from "../../vectorizer/legality/index.js";

export interface Cell {
  /** All the accesses of one address, in program order. */
  readonly accesses: readonly LoopAccess[];
  /** Whether every iteration starts by loading it. If not, the loop only stores to it. */
  readonly isRead: boolean;
  readonly isAlwaysStored: boolean;
}

function isOnlyUnderIfs(op: Operation, loop: Operation): boolean {
  const { parentOp } = op;
  return parentOp === loop || (parentOp?.name === "scf.if" && isOnlyUnderIfs(parentOp, loop));
}

/** Undefined where a register would take a load that could fault, or would save nothing. */
function cellOf(accesses: readonly LoopAccess[], loop: Operation): Cell | undefined {
  const isCertain = ({ op }: LoopAccess): boolean => op.parent === loop.body;
  const stores = accesses.filter(({ writes }) => writes);
  const isRead = !accesses[0].writes && isCertain(accesses[0]);
  const isAlwaysStored = stores.some(isCertain);
  const isWorthwhile = isRead ? stores.length > 0 : stores.length === accesses.length && !isAlwaysStored;
  return isWorthwhile ? { accesses, isRead, isAlwaysStored } : undefined;
}

/** No other access meets one of these cells, once the loop's runtime checks have passed. */
export function findCells({ loop, accessOf, dependences }: Legality): Cell[] {
  const fixed = [...accessOf.values()].filter(
    (access) => constantStride(access) === 0 && isOnlyUnderIfs(access.op, loop),
  );
  const isSamePlace = (a: LoopAccess, b: LoopAccess): boolean =>
    a.type === b.type && isSameObject(a.base, b.base) && a.offset.key === b.offset.key;
  // A cell's load only moves up and its store only down, which a store and a load of different types both allow.
  const mayMeet = ({ first, second, forward, backward }: Dependence): boolean =>
    Math.min(forward, backward) < Infinity && !(first.writes !== second.writes && typesAreApart(first.op, second.op));
  const isPrivate = (accesses: readonly LoopAccess[]): boolean =>
    dependences.every((pair) => accesses.includes(pair.first) === accesses.includes(pair.second) || !mayMeet(pair));
  return fixed.flatMap((access) => {
    const accesses = fixed.filter((other) => isSamePlace(access, other));
    return (accesses[0] === access && isPrivate(accesses) && cellOf(accesses, loop)) || [];
  });
}

/** Copies blocks with registers in place of cells: first each cell's value, then for each whether it has been stored. */
class Promoter {
  private readonly positions: ReadonlyMap<Operation, number>;

  constructor(
    private readonly cells: readonly Cell[],
    private readonly mapping: Mapping,
  ) {
    this.positions = new Map(cells.flatMap(({ accesses }, position) => accesses.map(({ op }) => [op, position])));
  }

  /** Updates the registers, and gives what the block yields. */
  copyBlock(builder: CoreBuilder, block: Block | undefined, registers: Value[]): Value[] {
    const { mapping, cells } = this;
    for (const op of block?.ops().slice(0, -1) ?? []) {
      const position = this.positions.get(op);
      if (op.nested().some((inner) => this.positions.has(inner))) this.copyBranch(builder, op, registers);
      else if (position === undefined) builder.clone(op, mapping);
      else if (op.results.length > 0) mapping.set(op.result, registers[position]);
      else {
        registers[position] = mapping.get(op.operands[0]);
        if (!cells[position].isAlwaysStored) registers[cells.length + position] = builder.constant(1, i1);
      }
    }
    return mapping.getAll(block?.terminator.operands ?? []);
  }

  private registersSetWithin(branch: Operation): number[] {
    return this.cells.flatMap(({ accesses, isAlwaysStored }, position) => {
      if (!accesses.some(({ op, writes }) => writes && branch.contains(op))) return [];
      return isAlwaysStored ? [position] : [position, this.cells.length + position];
    });
  }

  private copyBranch(builder: CoreBuilder, branch: Operation, registers: Value[]): void {
    const changed = this.registersSetWithin(branch);
    const [then, otherwise] = branch.regions.map(({ blocks: [block] }) => (inner: CoreBuilder): Value[] => {
      const own = [...registers];
      return [...this.copyBlock(inner, block, own), ...changed.map((position) => own[position])];
    });
    const { results } = builder.ifThen(this.mapping.get(branch.operands[0]), then, otherwise);
    this.mapping.setAll(branch.results, results);
    for (const [index, position] of changed.entries()) registers[position] = results[branch.results.length + index];
  }
}

/** The loop must run at least once. Gives the new loop, whose first results are those of the old one. */
export function emitPromoted(builder: CoreBuilder, loop: Operation, cells: readonly Cell[]): Operation {
  const { inits } = forParts(loop);
  const places = cells.map(({ accesses: [{ base, offset, type, op }] }) => ({
    type,
    address: expandAddress(builder, base, offset),
    // A guarded store may never run, and then its alignment promises nothing.
    alignment: op.results.length > 0 ? op.integer("alignment") : 1,
  }));
  const values = places.map(({ type, address, alignment }, position) =>
    cells[position].isRead ? builder.load(type, address, alignment) : builder.poison(type),
  );
  // A verdict names the register by the expression that it is loaded from.
  for (const [position, { op }] of values.entries()) if (op) op.location = cells[position].accesses[0].op.location;
  const flags = cells.map(({ isAlwaysStored }) => builder.constant(Number(isAlwaysStored), i1));
  const promoted = builder.forLoopLike(loop, [...inits, ...values, ...flags], (inner, args) => {
    const named = [...loop.body.args, ...cells.map(({ accesses }) => accesses[0].op.results[0])];
    for (const [position, value] of named.entries()) args[position].name = value?.name;
    const promoter = new Promoter(cells, new Mapping().setAll(loop.body.args, args));
    const registers = args.slice(loop.body.args.length);
    return [...promoter.copyBlock(inner, loop.body, registers), ...registers];
  });

  const registers = promoted.results.slice(inits.length);
  for (const [position, { address, alignment }] of places.entries()) {
    builder.ifThen(registers[cells.length + position], (inner) => {
      inner.store(registers[position], address, alignment);
      return [];
    });
  }
  return promoted;
}
