import type { Value } from "../../ir/operation.js";
import {
  i8,
  i32,
  i64,
  integerType,
  isAggregate,
  memberTypes,
  type Type,
  type VectorType,
  vectorType,
} from "../../ir/types.js";
import { packMask, unpackMask } from "./casts.js";
import type { Node } from "./code.js";
import { getElementPointer } from "./element-pointers.js";
import { resize, splat } from "./lanes.js";
import { type Handler, type Handlers, type Translation, unsupported } from "./translation.js";
import {
  type Aggregate,
  asShape,
  type Held,
  integerShape,
  isMask,
  scalarType,
  shapeOf,
  type Vector,
} from "./values.js";

/** The address is valid even without the offset. */
export interface Place {
  readonly address: Node;
  readonly offset: number;
}

const after = ({ address, offset }: Place, bytes: number): Place => ({ address, offset: offset + bytes });

/** Covers `bytes` with powers of two of at most `largest`. */
function pieces(bytes: number, largest: number): { start: number; size: number }[] {
  const list = [];
  for (let start = 0, size = largest; start < bytes; start += size) {
    while (start + size > bytes) size /= 2;
    list.push({ start, size });
  }
  return list;
}

function loadBytes({ code }: Translation, { address, offset }: Place, bytes: number): Node[] {
  const parts: Node[] = [];
  for (const { start, size } of pieces(bytes, 16)) {
    const part = start >> 4;
    const access = (suffix: string, args: Node[], lane?: number): Node =>
      code.access(`v128.load${suffix}`, args, offset + start, lane);
    if (size === 16) parts[part] = access("", [address]);
    else if (size >= 4 && !parts[part]) parts[part] = access(`${8 * size}_zero`, [address]);
    else parts[part] = access(`${8 * size}_lane`, [address, parts[part] ?? code.vector(0n)], (start & 15) / size);
  }
  return parts;
}

function storeBytes({ code }: Translation, { address, offset }: Place, parts: readonly Node[], bytes: number): void {
  for (const { start, size } of pieces(bytes, 16)) {
    const args = [address, parts[start >> 4]];
    if (size === 16) code.access("v128.store", args, offset + start);
    else code.access(`v128.store${8 * size}_lane`, args, offset + start, (start & 15) / size);
  }
}

function loadScalar(translation: Translation, { address, offset }: Place, type: Type): Node {
  const unit = translation.unit(type);
  const register = (unit.bits + unit.spareBits) / 8;
  const bytes = Math.min(register, translation.linker.layout.storeSizeOf(type));
  const loaded = pieces(bytes, register).map(({ start, size }) => {
    const opcode = `${unit.prefix}.load${size === register ? "" : `${8 * size}_u`}`;
    return unit.shift("shl", translation.code.access(opcode, [address], offset + start), 8 * start);
  });
  return loaded.reduce((a, b) => unit.op("or", a, b));
}

function storeScalar(translation: Translation, { address, offset }: Place, node: Node, type: Type): void {
  const { code, linker } = translation;
  const stored = type.kind === "pointer" ? integerType(linker.layout.bitsOf(type)) : type;
  const unit = translation.unit(stored);
  const widened = stored === type ? node : translation.resize(node, type, stored, "u");
  const value = unit.bits % 8 === 0 ? widened : unit.unsigned(widened);
  const register = (unit.bits + unit.spareBits) / 8;
  if (value.opcode.startsWith(`${scalarType(stored)[0]}${unit.bits}x`) && value.opcode.includes("extract_lane")) {
    code.access(`v128.store${unit.bits}_lane`, [address, value.args[0]], offset, Number(value.immediate));
    return;
  }
  for (const { start, size } of pieces(linker.layout.storeSizeOf(stored), register)) {
    const opcode = `${unit.prefix}.store${size === register ? "" : 8 * size}`;
    code.access(opcode, [address, unit.shift("shr_u", value, 8 * start)], offset + start);
  }
}

const packedBits = (mask: VectorType): VectorType => vectorType([Math.ceil(mask.shape[0] / 8)], i8);

export function load(translation: Translation, place: Place, type: Type): Held {
  const { code, linker } = translation;
  if (isAggregate(type)) {
    const members = memberTypes(type).map((member, at) =>
      load(translation, after(place, linker.layout.memberOffset(type, at)), member),
    );
    return { kind: "aggregate", members };
  }
  if (type.kind !== "vector") return loadScalar(translation, place, type);
  if (isMask(type)) return unpackMask(translation, load(translation, place, packedBits(type)), packedBits(type), type);
  const parts = loadBytes(translation, place, linker.layout.storeSizeOf(type));
  if (type.element.kind !== "pointer") return asShape({ parts }, shapeOf(type), type.shape[0]);
  return resize(code, asShape({ parts }, integerShape(linker.layout.bitsOf(type.element)), type.shape[0]), 32, "u");
}

export function store(translation: Translation, place: Place, held: Held, type: Type): void {
  const { code, linker } = translation;
  if (isAggregate(type)) {
    memberTypes(type).forEach((member, at) => {
      store(translation, after(place, linker.layout.memberOffset(type, at)), (held as Aggregate).members[at], member);
    });
  } else if (type.kind !== "vector") storeScalar(translation, place, held as Node, type);
  else {
    const vector = isMask(type)
      ? (packMask(translation, held as Vector, packedBits(type)) as Vector)
      : resize(code, held as Vector, linker.layout.bitsOf(type.element), "u");
    storeBytes(translation, place, vector.parts, linker.layout.storeSizeOf(type));
  }
}

/** A byte count that does not fit in 32 bits becomes one that fails, not a small one. */
export function byteCount(translation: Translation, node: Node, type: Type): Node {
  const low = translation.resize(node, type, i32, "u");
  if (node.type === "i32" || node.width <= 32) return low;
  const unit = translation.unit(type);
  return translation.code.select(unit.compare("ult", node, unit.constant(2 ** 32)), low, translation.code.integer(-1));
}

export function allocateOnStack(translation: Translation, bytes: Node, alignment: number): Node {
  const { code, linker } = translation;
  const address = code.variable("i32");
  code.effect("call", [bytes, code.integer(Math.max(alignment, 16))], linker.support("alloca"), [address]);
  return address;
}

const alloca: Handler = (translation, op) => {
  const { layout } = translation.linker;
  const { type } = op.required("elem_type", "type");
  if (!layout.isSized(type)) unsupported(op, "a stack slot that has no fixed size");
  const [count] = op.operands;
  const items = translation.resize(translation.scalar(count), count.type, i64, "u");
  const bytes = byteCount(translation, translation.unit(i64).op("mul", items, layout.sizeOf(type)), i64);
  return allocateOnStack(translation, bytes, op.integer("alignment") || layout.alignmentOf(type));
};

/** `memory.copy` and `memory.fill` are calls into the engine, which cost more than a few vector moves. */
const LARGEST_INLINE_COPY = 128n;

export function copyMemory(translation: Translation, target: Node, source: Node, bytes: Node): void {
  if (bytes.constant === undefined || bytes.constant > LARGEST_INLINE_COPY) {
    translation.code.effect("memory.copy", [target, source, bytes]);
    return;
  }
  const parts = loadBytes(translation, { address: source, offset: 0 }, Number(bytes.constant));
  storeBytes(translation, { address: target, offset: 0 }, parts, Number(bytes.constant));
}

export function bulk(name: "copy" | "fill"): Handler {
  return (translation, op) => {
    const [target, source, size] = op.operands.map((operand) => translation.scalar(operand));
    const bytes = byteCount(translation, size, op.operands[2].type);
    if (name === "copy") copyMemory(translation, target, source, bytes);
    else if (bytes.constant !== undefined && bytes.constant <= LARGEST_INLINE_COPY) {
      const count = Number(bytes.constant);
      const { parts } = splat(translation.code, "i8x16", count, source);
      storeBytes(translation, { address: target, offset: 0 }, parts, count);
    } else translation.code.effect("memory.fill", [target, source, bytes]);
    return target;
  };
}

/** How far a load may read from an address without a trap. */
export function readableBytes(translation: Translation, address: Node): Node {
  const unit = translation.unit(i64);
  const left = unit.op("sub", translation.memorySize(), unit.op("extend_i32_u", address));
  return unit.select(unit.compare("sgt", left, unit.constant(0)), left, unit.constant(0));
}

export function placeOf(translation: Translation, pointer: Value): Place {
  return { address: translation.scalar(pointer), offset: 0 };
}

const ignore: Handler = () => undefined;

export const memoryHandlers: Handlers = {
  "llvm.load": (translation, op) => load(translation, placeOf(translation, op.operands[0]), op.result.type),
  "llvm.store": (translation, { operands: [value, pointer] }) =>
    store(translation, placeOf(translation, pointer), translation.held(value), value.type),
  "llvm.getelementptr": getElementPointer,
  "llvm.alloca": alloca,
  "llvm.mlir.addressof": ({ code, linker }, op) =>
    code.integer(linker.addressOf(op.required("global_name", "symbol").name, op)),
  "llvm.intr.memcpy": bulk("copy"),
  "llvm.intr.memmove": bulk("copy"),
  "llvm.intr.memset": bulk("fill"),
  "llvm.intr.lifetime.start": ignore,
  "llvm.intr.lifetime.end": ignore,
  "llvm.intr.assume": ignore,
  "lanebook.scope_declaration": ignore,
};
