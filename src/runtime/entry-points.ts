/**
 * Gives each function an entry point of one fixed signature, so that the host can call any of them:
 *
 *   entry(slots: ptr, repeats: i64) { results = function(arguments) }
 *
 * Every scalar of the arguments, and after them of the results, lies in its own 8-byte slots. An entry point
 * that `loops` makes the call `repeats` times; another leaves that to its caller.
 */

import { addFunction, CoreBuilder } from "../dialects/core-builder.js";
import { createCall } from "../dialects/llvm/calls.js";
import { FINISH, START } from "../dialects/llvm/startup.js";
import { integersAttr, stringAttr, typeAttr, unitAttr } from "../ir/attributes.js";
import { cloneOp } from "../ir/clone.js";
import { Block, Operation, Region, type Value } from "../ir/operation.js";
import { calleeName, hasBody, signatureOf, symbolName, symbolTable } from "../ir/symbols.js";
import { functionType, i64, isAggregate, isInteger, laneCount, memberTypes, ptr, type Type } from "../ir/types.js";
import { hostLayout } from "./arrays.js";
import { sourceSignature } from "./signature.js";

export const SLOT_SIZE = 8;

export interface EntryPoint {
  readonly name: string;
  /** The function that it calls, in the source, since a backend may rename the copy. */
  readonly fn: Operation;
  /** The type of the scalar that each slot holds, or holds a part of. */
  readonly slots: readonly Type[];
  readonly firstResult: number;
}

export const slotCount = (scalar: Type): number => Math.ceil(hostLayout.storeSizeOf(scalar) / SLOT_SIZE);

export function partsOf(type: Type): readonly Type[] | undefined {
  if (type.kind === "vector") return Array<Type>(laneCount(type)).fill(type.element);
  return isAggregate(type) ? memberTypes(type) : undefined;
}

function fitsInSlots(type: Type): boolean {
  if (type.kind === "vector" && (type.shape.length !== 1 || type.scalable[0])) return false;
  return partsOf(type)?.every(fitsInSlots) ?? (isInteger(type) || type.kind === "float" || type.kind === "pointer");
}

/** Loads and stores values in one slot after another. */
class SlotCursor {
  readonly types: Type[] = [];

  constructor(private readonly base: Value) {}

  load(builder: CoreBuilder, type: Type): Value {
    const parts = partsOf(type)?.map((part) => this.load(builder, part));
    if (!parts) return builder.load(type, this.next(builder, type), SLOT_SIZE);
    return type.kind === "vector" ? builder.fromElements(parts) : builder.aggregate(type, parts);
  }

  store(builder: CoreBuilder, value: Value): void {
    const parts = partsOf(value.type);
    if (!parts) builder.store(value, this.next(builder, value.type), SLOT_SIZE);
    parts?.forEach((type, at) => {
      const isLane = value.type.kind === "vector";
      const part = isLane
        ? builder.extractLane(value, at)
        : builder.value("llvm.extractvalue", [value], type, { position: integersAttr([at]) });
      this.store(builder, part);
    });
  }

  peek(builder: CoreBuilder): Value {
    return builder.offsetBytes(this.base, SLOT_SIZE * this.types.length);
  }

  private next(builder: CoreBuilder, scalar: Type): Value {
    const address = this.peek(builder);
    this.types.push(...Array<Type>(slotCount(scalar)).fill(scalar));
    return address;
  }
}

/** Whether the result is a new memref. A call that is repeated frees the one before, or it would time page faults. */
function isAllocated(fn: Operation, position: number): boolean {
  const returns = fn.nested().filter((op) => op.is("func.return", "llvm.return"));
  const isNew = ({ operands }: Operation): boolean => {
    const { op } = operands[position];
    return (
      op !== undefined &&
      ["malloc", "aligned_alloc"].includes(calleeName(op) ?? "") &&
      operands.indexOf(op.result) === position
    );
  };
  return (
    fn.name === "func.func" &&
    sourceSignature(fn).results.some(({ kind }) => kind === "memref") &&
    returns.length > 0 &&
    returns.every(isNew)
  );
}

function addEntryPoint(module: Operation, fn: Operation, name: string, loops: boolean): EntryPoint {
  const body = new Block([ptr, i64]);
  const attributes = { sym_name: stringAttr(name), function_type: typeAttr(functionType([ptr, i64], [])) };
  module.body.insert(new Operation("func.func", fn.location, { attributes, regions: [new Region([body])] }));
  const [base, repeats] = body.args;
  const builder = new CoreBuilder(fn, body);
  const cursor = new SlotCursor(base);
  const args = signatureOf(fn).inputs.map((type) => cursor.load(builder, type));
  const firstResult = cursor.types.length;
  const call = (inner: CoreBuilder): void => {
    for (const result of createCall(inner, fn, args, { no_inline: unitAttr }).results) {
      const earlier = isAllocated(fn, result.index) ? inner.load(ptr, cursor.peek(inner), SLOT_SIZE) : undefined;
      cursor.store(inner, result);
      if (earlier) createCall(inner, symbolTable(module).get("free") ?? addFunction(module, "free", [ptr]), [earlier]);
    }
  };
  if (loops) builder.forLoop(0, repeats, 1, [], call);
  else call(builder);
  builder.create("func.return");
  return { name, fn, slots: cursor.types, firstResult };
}

/**
 * A copy of the module with the entry points, and those by the name of the function that they call. With `entries`, a
 * private helper gets none, which would keep LLVM from specializing it for its callers as it does in a built file.
 */
export function withEntryPoints(
  source: Operation,
  { loops, entries }: { loops: boolean; entries?: readonly string[] },
): { module: Operation; entryPoints: Map<string, EntryPoint> } {
  const module = cloneOp(source);
  const originals = symbolTable(source);
  const entryPoints = new Map<string, EntryPoint>();
  for (const fn of module.body.ops().filter((op) => op.has("function") && hasBody(op))) {
    const { inputs, results } = signatureOf(fn);
    const isCalled = !entries || [...entries, START, FINISH].includes(symbolName(fn));
    if (!isCalled || ![...inputs, ...results].every(fitsInSlots)) continue;
    const entry = addEntryPoint(module, fn, `lanebook.entry.${entryPoints.size}`, loops);
    entryPoints.set(symbolName(fn), { ...entry, fn: originals.get(symbolName(fn)) ?? fn });
  }
  return { module, entryPoints };
}
