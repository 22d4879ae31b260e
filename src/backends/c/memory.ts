/**
 * Addresses, loads and stores.
 *
 * Optimized code forms addresses outside its arrays, for a check or for a loop that then does not run, and in C that
 * is undefined. So an address is pointer arithmetic only where it is accessed, and there it goes back to the pointer
 * that it started from. Anywhere else it is computed as an integer.
 */

import { constantInteger, gepParts } from "../../dialects/accessors.js";
import { spellType } from "../../dialects/declaration/spell.js";
import { memberType } from "../../dialects/llvm/aggregates.js";
import { required } from "../../ir/diagnostics.js";
import { range } from "../../ir/lists.js";
import type { ByOp } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import { i1, i8, laneType, type Type } from "../../ir/types.js";
import { dataLayoutOf } from "../../targets/data-layout.js";
import { type MaskedAccess, maskBits, maskedAccess } from "./instructions.js";
import { conform, laneOf, lanesIn, resizeLanes } from "./parts.js";
import { Shape, Unprintable } from "./shape.js";
import type { Held, Writer } from "./writer.js";

interface Term {
  /** A constant term has none. */
  readonly index?: Value;
  readonly scale: bigint;
}

const INT64 = new Shape("integer", 64);

function termsOf(gep: Operation): Term[] {
  const layout = dataLayoutOf(gep);
  const { element, indices } = gepParts(gep);
  let type: Type | undefined;
  return indices.map((index): Term => {
    const constant = typeof index === "number" ? BigInt(index) : constantInteger(index);
    const outer = type;
    type = outer ? required(memberType(outer, outer.kind === "struct" ? Number(constant) : 0), "member") : element;
    if (outer?.kind === "struct") return { scale: BigInt(layout.fieldOffset(outer, Number(constant))) };
    const size = BigInt(layout.sizeOf(type));
    return constant === undefined ? { index: index as Value, scale: size } : { scale: size * constant };
  });
}

/** In units of `size` bytes, as a `u64`. Undefined for 0. */
function spellOffset(out: Writer, terms: readonly Term[], size = 1n): string | undefined {
  const constant = terms.reduce((sum, { index, scale }) => (index ? sum : sum + scale), 0n) / size;
  const addends = terms.flatMap(({ index, scale }) => {
    if (!index) return [];
    const {
      shape,
      parts: [text],
    } = out.get(index);
    const wide = shape.width === 64 ? text : `(u64)${shape.signed(text)}`;
    return scale === size ? wide : `${wide} * ${INT64.literal(scale / size)}`;
  });
  const all = [...addends, ...(constant === 0n ? [] : [INT64.literal(constant)])];
  return all.length === 0 ? undefined : all.length === 1 && !all[0].includes(" * ") ? all[0] : `(${all.join(" + ")})`;
}

/** The pointer, `bytes` further on, for an access to elements of the shape `lane`. */
function accessed(out: Writer, pointer: Value, lane: Shape, bytes: number): string {
  const terms: Term[] = [{ scale: BigInt(bytes) }];
  let root = pointer;
  for (; root.op?.name === "llvm.getelementptr"; root = root.op.operands[0]) terms.unshift(...termsOf(root.op));
  const size = BigInt(lane.bits / 8);
  const isWhole = terms.every(({ scale }) => scale % size === 0n);
  const offset = spellOffset(out, terms, isWhole ? size : 1n);
  return offset
    ? `((${isWhole ? lane.name : "char"} *)${out.scalar(root)} + ${INT64.signed(offset)})`
    : out.scalar(root);
}

function place(out: Writer, pointer: Value, shape: Shape, part: number): string {
  const address = accessed(out, pointer, shape.lane, (part * (shape.count ?? 1) * shape.bits) / 8);
  const isTyped = address.startsWith(`((${shape.name} *)`);
  return isTyped ? `*${address}` : `*(${shape.name} *)${address}`;
}

function checkPlain(op: Operation, type: Type): void {
  if (op.attributes.has("volatile_") || op.integer("ordering") || op.integer("isVolatile"))
    throw new Unprintable("volatile or atomic accesses");
  const lane = Shape.ofLane(laneType(type));
  if (lane.width !== lane.bits && type !== i1) throw new Unprintable(`${spellType(type)} in memory`);
}

function vectorAddresses(gep: Operation, out: Writer): Held {
  const shape = out.shapeOf(gep.result.type);
  const partsOf = (value: Value): readonly string[] => {
    const held = out.get(value);
    if (held.shape.count) return resizeLanes(out, held, 64, true).parts;
    const scalar = `(u64)${value.type.kind === "pointer" ? held.parts[0] : held.shape.signed(held.parts[0])}`;
    return out.filled(gep.result.type, () => shape.splat(scalar)).parts;
  };
  const base = partsOf(gep.operands[0]);
  const terms = termsOf(gep).map(({ index, scale }) => ({
    parts: index && partsOf(index),
    scale: INT64.literal(scale),
  }));
  const sumAt = (part: number): string[] =>
    terms.map(({ parts, scale }) => (parts ? `${parts[part]} * ${scale}` : scale));
  return { shape, parts: base.map((start, part) => `(${[start, ...sumAt(part)].join(" + ")})`) };
}

function printGep(gep: Operation, out: Writer): void {
  // An index that the accesses repeat is computed once.
  for (const index of gep.operands.slice(1)) if (gep.result.uses.size > 1) out.bind(index, out.named(out.get(index)));
  if (gep.result.type.kind === "vector") {
    out.define(gep.result, vectorAddresses(gep, out));
    return;
  }
  const [base, offset] = [out.scalar(gep.operands[0]), spellOffset(out, termsOf(gep))];
  out.bind(
    gep.result,
    out.named({ shape: out.shapeOf(gep.result.type), parts: [offset ? `(ptr)((u64)${base} + ${offset})` : base] }),
  );
}

function masked(access: MaskedAccess): StatementPrinter {
  return (op, out) => {
    const isLoad = op.results.length > 0;
    const [pointer, mask, data] = isLoad ? op.operands : [op.operands[1], op.operands[2], op.operands[0]];
    const type = isLoad ? op.result.type : data.type;
    checkPlain(op, type);
    const { shape, parts } = data ? out.get(data) : out.named(out.filled(type, (part) => part.constant(0n)));
    const masks = conform(out, out.get(mask), shape);
    let address = `(u64)${out.scalar(pointer)}`;
    const results = parts.map((v, part) => {
      const m = masks.parts[part];
      const call = maskedAccess(out, access, shape, {
        p: part === 0 ? `(ptr)${out.scalar(pointer)}` : `(ptr)(${address})`,
        m,
        v,
      });
      const lanes =
        access === "expand" || access === "compress"
          ? `__builtin_popcountll(${maskBits(out, m, masks.shape)})`
          : shape.count;
      address += ` + ${lanes} * ${shape.bits / 8}`;
      if (!isLoad) out.line(`${call};`);
      return call;
    });
    if (isLoad) out.bind(op.result, out.named({ shape, parts: results }));
  };
}

function printGather(op: Operation, out: Writer): void {
  checkPlain(op, op.result.type);
  const [pointers, mask, others] = op.operands.map((operand) => out.get(operand));
  const gathered = out.filled(op.result.type, ({ name, lane: { name: element }, count = 1 }, part) => {
    const lanes = range(count).map((at) => {
      const lane = part * count + at;
      const load = `*(${element} *)${laneOf(pointers, lane)}`;
      return constantInteger(op.operands[1]) === -1n
        ? load
        : `${laneOf(mask, lane)} ? ${load} : ${others ? laneOf(others, lane) : 0}`;
    });
    return `((${name}){${lanes.join(", ")}})`;
  });
  out.bind(op.result, out.named(gathered));
}

function printScatter(op: Operation, out: Writer): void {
  checkPlain(op, op.operands[0].type);
  const [data, pointers, mask] = op.operands.map((operand) => out.get(operand));
  for (const lane of range(lanesIn(data))) {
    const guard = constantInteger(op.operands[2]) === -1n ? "" : `if (${laneOf(mask, lane)}) `;
    out.line(`${guard}*(${data.shape.lane.name} *)${laneOf(pointers, lane)} = ${laneOf(data, lane)};`);
  }
}

function printAlloca(op: Operation, out: Writer): void {
  const count = constantInteger(op.operands[0]);
  if (count === undefined || !op.parentOp?.has("function"))
    throw new Unprintable("an array whose size is known only at run time");
  const { type } = op.required("elem_type", "type");
  const layout = dataLayoutOf(op);
  const name = out.freshName();
  const alignment = op.integer("alignment") ?? layout.alignmentOf(type);
  out.line(`_Alignas(${alignment}) char ${name}[${Math.max(1, Number(count) * layout.sizeOf(type))}] = {0};`, name);
  out.bind(op.result, { shape: out.shapeOf(op.result.type), parts: [name] });
}

/** LLVM lets a copy of nothing have any pointers, and `memcpy` the same one twice. */
function blockAccess(name: string): StatementPrinter {
  return (op, out) => {
    checkPlain(op, i8);
    const [to, from, size] = op.operands.map((operand) => out.converted(out.get(operand).shape, out.scalar(operand)));
    out.line(
      `${constantInteger(op.operands[2]) ? "" : `if ((${size}) != 0) `}__builtin_${name}(${to}, ${from}, ${size});`,
    );
  };
}

export type StatementPrinter = (op: Operation, out: Writer) => void;

export const memoryPrinters: ByOp<StatementPrinter> = {
  "llvm.getelementptr": printGep,
  "llvm.alloca": printAlloca,
  "llvm.load"(op, out) {
    checkPlain(op, op.result.type);
    const { shape, parts } = out.filled(op.result.type, (each, part) => place(out, op.operands[0], each, part));
    out.bind(op.result, { shape, parts: parts.map((part) => out.declare(shape, part)) });
  },
  "llvm.store"(op, out) {
    const [value, pointer] = op.operands;
    checkPlain(op, value.type);
    const { shape, parts } = out.get(value);
    for (const [part, text] of parts.entries())
      out.line(`${place(out, pointer, shape, part)} = ${out.converted(shape, text)};`);
  },
  "llvm.intr.masked.load": masked("load"),
  "llvm.intr.masked.store": masked("store"),
  "llvm.intr.masked.expandload": masked("expand"),
  "llvm.intr.masked.compressstore": masked("compress"),
  "llvm.intr.masked.gather": printGather,
  "llvm.intr.masked.scatter": printScatter,
  "llvm.intr.memcpy": blockAccess("memmove"),
  "llvm.intr.memmove": blockAccess("memmove"),
  "llvm.intr.memset": blockAccess("memset"),
};
