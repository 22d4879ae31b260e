/**
 * Splits a module's pointers into classes, such that two that may point into one object are in one class.
 * It merges along every flow of a value, and takes all pointers that pass through memory as one class.
 */
import { referencedSymbols } from "../../dialects/llvm/constants.js";
import { callArguments } from "../../dialects/llvm/functions.js";
import type { Operation, Value } from "../../ir/operation.js";
import { calleeName, enclosingFunction, hasBody, symbolTable } from "../../ir/symbols.js";
import { laneType, type Type } from "../../ir/types.js";

const MEMORY = "memory";

/** A global stands for its address, and a function for what it returns. */
type Member = Value | Operation | typeof MEMORY;

function holdsPointers(type: Type): boolean {
  if (type.kind === "struct") return type.fields.some(holdsPointers);
  return type.kind === "array" ? holdsPointers(type.element) : laneType(type).kind === "pointer";
}

const pointersIn = (values: readonly Value[]): Value[] => values.filter(({ type }) => holdsPointers(type));

export class PointerClasses {
  private readonly parents = new Map<Member, Member>();
  private readonly symbols: ReadonlyMap<string, Operation>;

  constructor(module: Operation) {
    this.symbols = symbolTable(module);
    for (const op of module.nested()) this.follow(op);
  }

  classOf(member: Member): Member {
    let current = member;
    for (let parent = this.parents.get(current); parent; parent = this.parents.get(current)) {
      this.parents.set(current, this.parents.get(parent) ?? parent);
      current = parent;
    }
    return current;
  }

  /** The callee, if the module defines it. */
  definedCallee(call: Operation): Operation | undefined {
    const callee = this.symbols.get(calleeName(call) ?? "");
    return callee && hasBody(callee) ? callee : undefined;
  }

  private merge(members: readonly Member[]): void {
    for (const member of members) {
      const [root, other] = [this.classOf(members[0]), this.classOf(member)];
      if (root !== other) this.parents.set(other, root);
    }
  }

  private mergeInOrder(given: readonly Value[], taken: readonly Value[]): void {
    for (const [position, value] of given.entries())
      if (holdsPointers(value.type)) this.merge([value, taken[position] ?? MEMORY]);
  }

  /** A function whose address is taken may be called from anywhere. */
  private takeAddress(name: string, holder: Member): void {
    const symbol = this.symbols.get(name);
    if (!symbol?.has("function")) this.merge([holder, symbol ?? holder]);
    else if (hasBody(symbol)) this.merge([MEMORY, symbol, ...pointersIn(symbol.body.args)]);
  }

  private follow(op: Operation): void {
    const pointers = pointersIn(op.operandsAndResults);
    const callee = this.definedCallee(op);
    for (const { args, block } of op.successors) this.mergeInOrder(args, block.args);
    if (op.has("function") || op.name === "llvm.icmp" || op.name.startsWith("llvm.intr.mem")) return;
    if (op.attributes.has("sym_name")) for (const name of referencedSymbols(op)) this.takeAddress(name, MEMORY);
    else if (op.name === "llvm.mlir.addressof") this.takeAddress([...referencedSymbols(op)][0], op.result);
    else if (op.name === "llvm.load") this.merge([MEMORY, ...pointersIn(op.results)]);
    else if (op.name === "llvm.store") this.merge([MEMORY, ...pointersIn(op.operands.slice(0, 1))]);
    else if (callee) {
      this.mergeInOrder(callArguments(op), callee.body.args);
      this.merge([callee, ...pointersIn(op.results)]);
    } else if (op.name === "llvm.call" && calleeName(op) === undefined) this.merge([MEMORY, ...pointers]);
    else if (op.name.endsWith(".return")) this.merge([enclosingFunction(op) ?? MEMORY, ...pointers]);
    else {
      const inside = op.blocks.flatMap((block) => [...block.args, ...block.terminator.operands]);
      this.merge([...pointers, ...pointersIn(inside)]);
    }
  }
}
