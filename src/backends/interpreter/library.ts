/** The functions that a program may call without defining them. */

import { libraryName } from "../../dialects/llvm/linking.js";
import { POISON, UndefinedBehavior } from "../../ir/definition.js";
import { type Operation, typesOf } from "../../ir/operation.js";
import { isInteger, laneWidth, type Type } from "../../ir/types.js";
import { abortMessage, assertionMessage, ProgramExit } from "../../runtime/faults.js";
import { libm } from "../../runtime/libm.js";
import { isPrintFunction, type PrintArguments } from "../../runtime/printing.js";
import { mismatchOf } from "../../runtime/provided.js";
import type { Machine } from "./machine.js";
import {
  defined,
  type MaybePoison,
  NULL,
  Pointer,
  PoisonUse,
  type RuntimeValue,
  Unsupported,
  type Values,
} from "./values.js";

export interface Call {
  readonly op: Operation;
  readonly machine: Machine;
}

/** These do nothing, whatever they are given. */
const HINT_INTRINSIC = /^llvm\.(prefetch|sideeffect|donothing|pseudoprobe)\b/;

const byteCount = (size: bigint): number => Number(BigInt.asUintN(64, size));

export function copyBytes(
  { op, machine }: Call,
  to: Pointer,
  from: Pointer,
  count: bigint,
  mayOverlap = false,
): Pointer {
  const size = byteCount(count);
  if (size === 0) return to;
  const source = machine.access(op, from, size, false);
  const target = machine.access(op, to, size, true);
  const distance = Math.abs(source.offset - target.offset);
  if (!mayOverlap && source.allocation === target.allocation && distance > 0 && distance < size) {
    throw new UndefinedBehavior("the source and the destination overlap");
  }
  target.allocation.copyFrom(source.allocation, source.offset, target.offset, size);
  return to;
}

export function fillBytes({ op, machine }: Call, to: Pointer, byte: MaybePoison<bigint>, count: bigint): Pointer {
  const size = byteCount(count);
  if (size === 0) return to;
  const { allocation, offset } = machine.access(op, to, size, true);
  allocation.setPoison(offset, size, byte === POISON);
  if (byte !== POISON) allocation.bytes.fill(Number(byte & 255n), offset, offset + size);
  return to;
}

function readByte({ op, machine }: Call, pointer: Pointer, skip: number): number {
  const { allocation, offset } = machine.access(op, pointer, 1, false, skip);
  if (allocation.isPoison(offset, 1)) throw new PoisonUse("a byte that it reads is poison");
  return allocation.view.getUint8(offset);
}

function readString(call: Call, pointer: Pointer, limit = Infinity): string {
  let text = "";
  while (text.length < limit) {
    const byte = readByte(call, pointer, text.length);
    if (byte === 0) break;
    text += String.fromCharCode(byte);
  }
  return text;
}

function compareBytes(call: Call, a: Pointer, b: Pointer, count: bigint): number {
  for (let byte = 0; byte < byteCount(count); byte++) {
    const difference = readByte(call, a, byte) - readByte(call, b, byte);
    if (difference !== 0) return difference;
  }
  return 0;
}

function allocate({ op, machine }: Call, count: bigint, { alignment = 1n, zeroed = false } = {}): Pointer {
  if (!machine.memory.hasRoomFor(Number(count))) {
    machine.memory.refused = count;
    return NULL;
  }
  const allocation = machine.memory.allocate(Number(count), "heap", op, Number(alignment));
  return (zeroed ? allocation : machine.uninitialized(allocation)).start;
}

function free({ machine: { memory } }: Call, pointer: Pointer): void {
  if (pointer.address !== 0n) memory.release(memory.heapBlockAt(pointer));
}

function reallocate(call: Call, pointer: Pointer, count: bigint): Pointer {
  const old = pointer.address === 0n ? undefined : call.machine.memory.heapBlockAt(pointer);
  const fresh = allocate(call, count);
  if (!old || !fresh.allocation) return fresh;
  fresh.allocation.copyFrom(old, 0, 0, Math.min(old.size, Number(count)));
  free(call, pointer);
  return fresh;
}

function readableBytes(_: Call, { address, allocation }: Pointer): number {
  if (!allocation || allocation.isFreed || address < allocation.base) return 0;
  return Math.max(0, allocation.base + allocation.size - Number(address));
}

function exit(_: Call, status: bigint): never {
  throw status === 0n ? new ProgramExit() : new UndefinedBehavior(`the program called exit(${status})`);
}

function marker(change: number): (call: Call) => void {
  return ({ machine }) => {
    const monitor = machine.stack.findLast((activation) => activation.monitor)?.monitor;
    if (monitor) monitor.openMarkers += change;
  };
}

const library = new Map<string, (call: Call, ...args: never[]) => unknown>(
  Object.entries({
    malloc: (call: Call, size: bigint) => allocate(call, size),
    calloc: (call: Call, count: bigint, size: bigint) => allocate(call, count * size, { zeroed: true }),
    aligned_alloc: (call: Call, alignment: bigint, size: bigint) => allocate(call, size, { alignment }),
    realloc: reallocate,
    free,
    memcpy: copyBytes,
    memmove: (call: Call, to: Pointer, from: Pointer, count: bigint) => copyBytes(call, to, from, count, true),
    memset: fillBytes,
    memcmp: compareBytes,
    bcmp: compareBytes,
    strlen: (call: Call, text: Pointer) => readString(call, text).length,
    rtclock: () => performance.now() / 1000,
    printFlops: () => undefined,
    abort() {
      throw new UndefinedBehavior(abortMessage);
    },
    __assert_fail() {
      throw new UndefinedBehavior(assertionMessage);
    },
    exit,
    _exit: exit,
    _Exit: exit,
    "llvm.stacksave.p0": ({ machine }: Call) => new Pointer(BigInt(machine.stackSlots.length)),
    "llvm.stackrestore.p0": ({ machine }: Call, saved: Pointer) => machine.releaseStackSlots(Number(saved.address)),
    "lanebook.readable_bytes": readableBytes,
    "lanebook.ivdep.begin": marker(1),
    "lanebook.ivdep.end": marker(-1),
  }),
);

function printfArguments(call: Call, args: Values): PrintArguments {
  let taken = 0;
  const next = (kind: string, fits: (value: RuntimeValue) => boolean): RuntimeValue => {
    if (taken < args.length && fits(args[taken])) return args[taken++];
    throw new UndefinedBehavior(`argument ${taken + 1} must be ${kind}`);
  };
  return {
    integer() {
      const value = next("an integer", (found) => typeof found !== "number");
      return value instanceof Pointer ? value.address : (value as bigint);
    },
    float: () => next("a float", (found) => typeof found === "number") as number,
    string: (limit) => readString(call, next("a string", (found) => found instanceof Pointer) as Pointer, limit),
    buffer() {
      const start = next("a pointer", (found) => found instanceof Pointer) as Pointer;
      return (length) => Array.from({ length }, (_, at) => String.fromCharCode(readByte(call, start, at))).join("");
    },
  };
}

function dispatch(name: string, args: Values, call: Call): unknown {
  const mathFunction = libm.get(name);
  if (mathFunction) return args.includes(POISON) ? POISON : mathFunction(...args.map(Number));
  for (const argument of args) defined(argument, `an argument of @${name}`);
  if (isPrintFunction(name)) return call.machine.printer(name, printfArguments(call, args));
  return library.get(name)?.(call, ...(args as never[]));
}

/** Integers are held with their sign, but a size has none, whatever its width on the target. */
function withUnsignedSizes(name: string, args: Values, types: readonly Type[]): Values {
  if (!/alloc$|^mem|^bcmp$/.test(name)) return args;
  return args.map((value, at) => (typeof value === "bigint" ? BigInt.asUintN(laneWidth(types[at]), value) : value));
}

export function callLibrary(declared: string, args: Values, op: Operation, machine: Machine): Values {
  const name = libraryName(declared);
  if (HINT_INTRINSIC.test(name)) return [];
  const types = op.operands.slice(op.operands.length - args.length).map(({ type }) => type);
  const isKnown = libm.has(name) || isPrintFunction(name) || library.has(name);
  const mismatch = isKnown && mismatchOf(name, types, typesOf(op.results));
  if (!isKnown || mismatch) {
    if (machine.options.callUnknown) return machine.options.callUnknown(name, args, op);
    const why = mismatch ? ", and whose type is not that of the runtime's function" : "";
    throw new Unsupported(`a call of @${name}, which has no body${why}`);
  }
  const result = (dispatch(name, withUnsignedSizes(name, args, types), { op, machine }) ?? 0) as RuntimeValue;
  return op.results.map(({ type }) =>
    isInteger(type) && typeof result === "number" ? BigInt.asIntN(laneWidth(type), BigInt(result)) : result,
  );
}
