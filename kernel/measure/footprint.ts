/**
 * Counts the cache lines that a call touches, in arguments, globals, the heap and the stack alike. Each access marks its
 * lines in a table with a byte for each, and a line counts when it is first marked.
 */

import { addFunction, CoreBuilder, type Operand } from "../../src/dialects/core-builder.js";
import { addressOf, createCall } from "../../src/dialects/llvm/calls.js";
import { stringAttr, typeAttr } from "../../src/ir/attributes.js";
import { range } from "../../src/ir/lists.js";
import { Block, type Operation, Region, type Value } from "../../src/ir/operation.js";
import { arrayType, i8, i64, laneCount, laneType } from "../../src/ir/types.js";
import { hostLayout } from "../../src/runtime/arrays.js";
import { defineCounter, increment } from "./counters.js";

/** To be called once, after the constructors have run. Until then no line counts. */
export const START_FOOTPRINT = "lanebook.footprint.start";
/** Gives the bytes of the lines. */
export const GET_FOOTPRINT = "lanebook.footprint.get";

const [BYTES, STARTED, TABLE] = ["bytes", "started", "table"].map((name) => `lanebook.footprint.${name}`);
const LINE_BITS = 6;
/** For 1 GiB of lines. Beyond that they share entries, but by then no cache holds them. */
const TABLE_BITS = 24;
/** Keeps apart arrays whose addresses differ only in their high bits. */
const SCATTER = 0x9e3779;

function defineTable(module: Operation): void {
  const type = arrayType(2 ** TABLE_BITS, i8);
  const contents = new Block();
  new CoreBuilder(module, module.body).create("llvm.mlir.global", {
    attributes: { sym_name: stringAttr(TABLE), global_type: typeAttr(type) },
    regions: [new Region([contents])],
  });
  const builder = new CoreBuilder(module, contents);
  builder.create("llvm.return", { operands: [builder.value("llvm.mlir.zero", [], type)] });
}

function markLine(builder: CoreBuilder, line: Value): void {
  const shifted = builder.add(line, builder.mul(builder.apply("arith.shrui", [line, TABLE_BITS]), SCATTER));
  const entry = builder.offsetBytes(addressOf(builder, TABLE), builder.and(shifted, 2 ** TABLE_BITS - 1));
  const started = builder.load(i64, addressOf(builder, STARTED));
  const isNew = builder.sub(started, builder.resize(builder.load(i8, entry), i64, "unsigned"));
  increment(builder, BYTES, builder.mul(isNew, 2 ** LINE_BITS));
  builder.store(builder.resize(started, i8, "unsigned"), entry);
}

export class Footprint {
  /** Takes an address and a length. */
  private readonly marker: Operation;

  constructor(module: Operation) {
    defineTable(module);
    defineCounter(module, BYTES, GET_FOOTPRINT);
    defineCounter(module, STARTED, `${STARTED}.get`);
    addFunction(module, START_FOOTPRINT, [], (builder) => increment(builder, STARTED));
    this.marker = addFunction(module, "lanebook.footprint.mark", [i64, i64], (builder, [address, length]) => {
      const lineOf = (byte: Value): Value => builder.apply("arith.shrui", [byte, LINE_BITS]);
      const first = lineOf(address);
      const end = lineOf(builder.add(builder.add(address, length), 2 ** LINE_BITS - 1));
      const limit = builder.select(builder.cmpi("eq", length, 0), first, end);
      builder.forLoop(first, limit, 1, [], (body, [line]) => markLine(body, line));
    });
  }

  private mark(builder: CoreBuilder, pointer: Value, length: Operand): void {
    const address = builder.freeze(builder.cast("llvm.ptrtoint", pointer, i64));
    const bytes = typeof length === "object" ? builder.resize(length, i64, "unsigned") : builder.constant(length, i64);
    createCall(builder, this.marker, [address, bytes]);
  }

  /** `op` is a `memcpy`, `memmove` or `memset`. */
  watchCopy(op: Operation): void {
    for (const pointer of op.operands.filter(({ type }) => type.kind === "pointer"))
      this.mark(CoreBuilder.before(op), pointer, op.operands[2]);
  }

  /** `op` loads or stores `moved`. A lane of a gather or scatter that is masked off may have any address. */
  watchAccess(op: Operation, moved: Value): void {
    const builder = CoreBuilder.before(op);
    const position = op.results.length > 0 ? 0 : 1;
    const address = op.operands[position];
    if (address.type.kind !== "vector") {
      this.mark(builder, address, hostLayout.storeSizeOf(moved.type));
      return;
    }
    const mask = op.operands[position + 1];
    const size = builder.constant(hostLayout.storeSizeOf(laneType(moved.type)), i64);
    for (const lane of range(laneCount(address.type)))
      this.mark(builder, builder.extractLane(address, lane), builder.select(builder.extractLane(mask, lane), size, 0));
  }
}
