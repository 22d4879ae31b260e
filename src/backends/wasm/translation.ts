/** The state of translating one function: its code so far, and how each value is held. */

import { analyzeRanges, type Ranges } from "../../analysis/dataflow/ranges.js";
import { fail, required } from "../../ir/diagnostics.js";
import type { ByOp } from "../../ir/names.js";
import type { Operation, Value } from "../../ir/operation.js";
import type { Range } from "../../ir/ranges.js";
import { i1, i64, type Type } from "../../ir/types.js";
import { Code, type Node } from "./code.js";
import { PAGE_SIZE } from "./data.js";
import { fromLanes, laneOf } from "./lanes.js";
import type { Linker } from "./linker.js";
import { maskBit, maskLane, resizeMask } from "./masks.js";
import { Unit } from "./unit.js";
import { checkType, type Held, isMask, type Shape, type Sign, shapeBits, shapeOf, type Vector } from "./values.js";

/** Translates one op, and gives its results. */
// biome-ignore lint/suspicious/noConfusingVoidType: an op without results need not return
export type Handler = (translation: Translation, op: Operation) => Held | readonly Held[] | void;
export type Handlers = ByOp<Handler>;

/** The assembler overruns its own stack, without a word, at about 140. */
export const DEEPEST_SCOPE = 120;

export class Translation {
  readonly code = new Code();
  /** The stack pointer at the entry, in a function that moves it. */
  stackAtEntry: Node | undefined;
  readonly memoryAtEntry = this.memorySize();
  private ranges: Ranges | undefined;
  private readonly values = new Map<Value, Held>();

  constructor(
    readonly fn: Operation,
    readonly linker: Linker,
    private readonly handlerFor: (op: Operation) => Handler | undefined,
  ) {}

  translate(op: Operation): void {
    const handler = this.handlerFor(op) ?? unsupported(op);
    for (const result of op.results) checkType(result.type, op.location);
    if (this.code.scope.depth > DEEPEST_SCOPE) {
      unsupported(op, `more than ${DEEPEST_SCOPE} nested branches, where a loop counts as two; the other backends can`);
    }
    this.code.source = op;
    const results = handler(this, op);
    if (results) this.define(op.results, [results].flat());
  }

  define(values: readonly Value[], held: readonly Held[]): void {
    for (const [position, value] of values.entries()) this.values.set(value, held[position]);
  }

  rangeOf(value: Value): Range {
    this.ranges ??= analyzeRanges(this.fn);
    return this.ranges.bound(value);
  }

  has(value: Value): boolean {
    return this.values.has(value);
  }

  held(value: Value): Held {
    return required(this.values.get(value), "translated value");
  }

  scalar(value: Value): Node {
    return this.held(value) as Node;
  }

  vector(value: Value): Vector {
    return this.held(value) as Vector;
  }

  /** An `i1` that is exactly 0 or 1. */
  condition(value: Value): Node {
    return this.unit(i1).unsigned(this.scalar(value));
  }

  /** A mask whose lanes line up with those of `shape`. */
  mask(value: Value, shape: Shape): Vector {
    return resizeMask(this.code, this.vector(value), shapeBits(shape));
  }

  /** One lane of a vector. A scalar stands for all lanes. */
  lane(value: Value, lane: number): Node {
    if (value.type.kind !== "vector") return this.scalar(value);
    return (isMask(value.type) ? maskBit : laneOf)(this.code, this.vector(value), lane);
  }

  /** A scalar or a vector, from each of its lanes. */
  fromLanes(type: Type, lanes: readonly Node[]): Held {
    if (type.kind !== "vector") return lanes[0];
    const shape = shapeOf(type);
    return fromLanes(this.code, shape, isMask(type) ? lanes.map((lane) => maskLane(this.code, lane, shape)) : lanes);
  }

  /** In bytes. */
  memorySize(): Node {
    const unit = this.unit(i64);
    const pages = this.code.read("memory.size", [], "", "i32");
    return unit.shift("shl", unit.op("extend_i32_u", pages), Math.log2(PAGE_SIZE));
  }

  unit(type: Type): Unit {
    return Unit.scalar(this.code, type);
  }

  /** Truncates or extends an integer or a pointer. */
  resize(node: Node, from: Type, to: Type, sign: Sign): Node {
    const [source, target] = [this.unit(from), this.unit(to)];
    const value = target.bits <= source.bits ? node : source.extended(node, sign);
    if (source.prefix === target.prefix) return value;
    if (value.constant !== undefined) {
      return target.constant(sign === "s" ? BigInt.asIntN(source.bits, value.constant) : value.constant);
    }
    if (target.prefix === "i64") return target.op(`extend_i32_${sign}`, value);
    return value.opcode.startsWith("i64.extend_i32") ? value.args[0] : target.op("wrap_i64", value);
  }
}

export function unsupported(op: Operation, what = `'${op.text("opcode") ?? op.name}'`): never {
  return fail(op.location, `the wasm backend cannot compile ${what}`);
}
