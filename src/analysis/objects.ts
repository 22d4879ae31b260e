/** Which object a pointer or memref points into, and when two objects are known to differ. */

import { forParts } from "../dialects/accessors.js";
import { lookUpSymbol } from "../dialects/declaration/symbol-lookup.js";
import { isDefinition } from "../dialects/llvm/linking.js";
import { cachedUntilEdit } from "../ir/edit-count.js";
import { memoized } from "../ir/lists.js";
import type { ByOp, OpName } from "../ir/names.js";
import type { Operation, Use, Value } from "../ir/operation.js";
import { argumentAttribute, calleeName, hasResultAttribute } from "../ir/symbols.js";
import { libraryFunctionOf } from "./library-calls.js";
import { choiceOf } from "./patterns.js";

/** Ops whose result points into the same object as their first operand. */
const DERIVING_OPS = new Set<OpName>([
  "llvm.getelementptr",
  "lanebook.structured_gep",
  "llvm.addrspacecast",
  "llvm.bitcast",
  "memref.cast",
  "memref.subview",
  "memref.view",
  "memref.reinterpret_cast",
  "memref.collapse_shape",
  "memref.expand_shape",
  "memref.transpose",
  "memref.assume_alignment",
  "memref.memory_space_cast",
  "vector.type_cast",
]);
const ALLOCATING_OPS = new Set<OpName>(["llvm.alloca", "memref.alloca", "memref.alloc"]);
/** With how many integers each takes. */
const ALLOCATORS = new Map<string | undefined, number>([
  ["malloc", 1],
  ["calloc", 2],
  ["aligned_alloc", 2],
]);
const MAX_VISITED = 64;

export const isDerived = ({ op }: Value): boolean => op !== undefined && DERIVING_OPS.has(op.name);

/** Looks through address arithmetic and views, but not through a choice between pointers. */
export function underlyingObject(pointer: Value): Value {
  let value = pointer;
  for (let steps = 0; steps < MAX_VISITED && value.op && DERIVING_OPS.has(value.op.name); steps++) {
    value = value.op.operands[0];
  }
  return value;
}

/** The pointers of which `value` is one, if it is a select, a result of `scf.if` or carried by `scf.for`. */
function choicesOf(value: Value): readonly Value[] | undefined {
  const loop = value.definer;
  if (loop?.name !== "scf.for") return choiceOf(value)?.slice(1);
  const { inits, yields } = forParts(loop);
  const position = value.op ? value.index : value.index - 1;
  return [inits[position], yields[position]];
}

/** Every object that the pointer may point into. */
export const underlyingObjects = cachedUntilEdit((pointer: Value): readonly Value[] => {
  const objects: Value[] = [];
  const visited = new Set([underlyingObject(pointer)]);
  for (const value of visited) {
    const choices = visited.size < MAX_VISITED ? choicesOf(value) : undefined;
    if (!choices) objects.push(value);
    for (const choice of choices ?? []) visited.add(underlyingObject(choice));
  }
  return objects;
});

/** The function of which the value is a parameter. */
export function parameterOwner(value: Value): Operation | undefined {
  const owner = value.op ? undefined : value.block.parentOp;
  return owner?.has("function") && owner.body === value.block ? owner : undefined;
}

export function globalName(value: Value): string | undefined {
  if (value.op?.name === "llvm.mlir.addressof") return value.op.symbol("global_name");
  return value.op?.name === "memref.get_global" ? value.op.symbol("name") : undefined;
}

/** An allocator that the module defines hands out memory that the module can also reach by other ways. */
const callsAllocator = memoized((call: Operation): boolean => {
  const callee = lookUpSymbol(call, calleeName(call) ?? "");
  if (!callee || isDefinition(callee) || call.results.length !== 1) return false;
  if ([call, callee].some((op) => hasResultAttribute(op, "llvm.noalias"))) return true;
  const takesSizes = call.operands.every(({ type }) => type.kind === "integer");
  return takesSizes && ALLOCATORS.get(libraryFunctionOf(call, callee)) === call.operands.length;
});

function isAllocation({ op }: Value): boolean {
  return op !== undefined && (calleeName(op) === undefined ? ALLOCATING_OPS.has(op.name) : callsAllocator(op));
}

/** An object that nothing outside the function can reach, unless the function lets its address out. */
export function isLocalObject(object: Value): boolean {
  const fn = parameterOwner(object);
  return fn ? argumentAttribute(fn, object.index, "llvm.noalias") !== undefined : isAllocation(object);
}

/** For each operand of an op, what it does with an address there. It lets out an address that it has no use for. */
// biome-ignore format: a table
const ADDRESS_USES: ByOp<readonly ("read" | "write" | undefined)[]> = {
  "llvm.load": ["read"], "llvm.intr.masked.load": ["read"], "memref.load": ["read"], "affine.load": ["read"],
  "llvm.store": [undefined, "write"], "llvm.intr.masked.store": [undefined, "write"],
  "memref.store": [undefined, "write"], "affine.store": [undefined, "write"],
  "llvm.intr.memcpy": ["write", "read"], "llvm.intr.memmove": ["write", "read"], "llvm.intr.memset": ["write"],
  "llvm.intr.lifetime.start": ["write"], "llvm.intr.lifetime.end": ["write"],
  "llvm.icmp": ["read", "read"], "memref.dim": ["read"],
};

export const addressUse = ({ op, index }: Use): "read" | "write" | undefined => ADDRESS_USES[op.name]?.[index];

/** Whether the address may reach memory, a call, or any value that `underlyingObject` does not trace back. */
export const escapes = cachedUntilEdit((object: Value): boolean => {
  const derived = new Set([object]);
  for (const value of derived) {
    for (const use of value.uses) {
      if (DERIVING_OPS.has(use.op.name) && use.index === 0) derived.add(use.op.result);
      else if (!addressUse(use)) return true;
    }
    if (derived.size > MAX_VISITED) return true;
  }
  return false;
});

/** An alias is a second name for some other global. */
const namesOwnStorage = memoized((global: Value): boolean => {
  return (global.op && lookUpSymbol(global.op, globalName(global) ?? ""))?.name.endsWith(".global") ?? false;
});

const isGlobalVariable = (object: Value): boolean => globalName(object) !== undefined && namesOwnStorage(object);

/** Whether no store can change the type of the object. Bytes may hold any type, and a struct may be a union. */
export function hasDeclaredType(object: Value): boolean {
  const { op } = object;
  const variable = op && isGlobalVariable(object) ? lookUpSymbol(op, globalName(object) ?? "") : op;
  const isSlot = variable?.name === "llvm.alloca";
  let type = variable?.attribute(isSlot ? "elem_type" : "global_type", "type")?.type;
  while (type?.kind === "array") type = type.element;
  return type?.kind === "float" || type?.kind === "pointer" || (type?.kind === "integer" && type.width > 8);
}

export function isSameObject(a: Value, b: Value): boolean {
  return a === b || (globalName(a) !== undefined && globalName(a) === globalName(b));
}

function cannotBe(local: Value, other: Value): boolean {
  if (!isLocalObject(local)) return false;
  const hasOwnOrigin = isLocalObject(other) || parameterOwner(other) !== undefined || globalName(other) !== undefined;
  return hasOwnOrigin || !escapes(local);
}

/** Whether the two pointers can never reach the same object. */
export function areDistinctObjects(first: Value, second: Value): boolean {
  const differ = (a: Value, b: Value): boolean =>
    !isSameObject(a, b) && (cannotBe(a, b) || cannotBe(b, a) || (isGlobalVariable(a) && isGlobalVariable(b)));
  const others = underlyingObjects(second);
  return underlyingObjects(first).every((a) => others.every((b) => differ(a, b)));
}
