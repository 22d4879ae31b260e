/**
 * Fills the memory of an input by running the function once.
 *
 * A bare pointer says neither what it points to nor how far. So the function runs on roomy, empty memory, and each
 * first read is given a sample of the type that it reads, a fresh area for a pointer. The areas are then cut down to
 * what was touched, so that a later version that reads further is caught.
 */
import type { Access } from "../backends/interpreter/machine.js";
import type { Allocation } from "../backends/interpreter/memory.js";
import { ALIAS_SCOPES, NOALIAS_SCOPES, TYPE_TAG, tagsProveNoAlias } from "../dialects/llvm/alias-tags.js";
import { isExternallyVisible } from "../dialects/llvm/functions.js";
import { globalType, initializerOf } from "../dialects/llvm/globals.js";
import type { Operation } from "../ir/operation.js";
import { symbolName } from "../ir/symbols.js";
import { i8, isInteger, laneCount, laneType, type Type } from "../ir/types.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { type InputBuilder, ROOM } from "./arguments.js";
import { type Area, type Cell, Reference } from "./input.js";
import { Run, type Version } from "./run.js";

const MOST_TARGETS = 40;
const ALIGNMENT = 64;
/** An access this near the end of the room is taken for a loop that has missed its end. */
const BRINK = 2 ** 12;

/** The offsets in an area that one op read or wrote. */
interface Span {
  low: number;
  high: number;
  writes: boolean;
  /** Each one, kept only for an op that has alias tags. */
  readonly bytes: Set<number> | undefined;
}

interface Usage {
  readonly area: Area;
  /** 1 for each byte of the allocation that has been read or written. */
  readonly touched: Uint8Array;
  readonly spans: Map<Operation, Span>;
  /** The first parameter that points into it, or -1. */
  readonly parameter: number;
}

const hasAliasTags = (op: Operation): boolean =>
  [TYPE_TAG, ALIAS_SCOPES, NOALIAS_SCOPES].some((name) => op.attributes.has(name));

export class Exploration {
  hasRunOutOfRoom = false;
  private readonly usages = new Map<Allocation, Usage | undefined>();
  private readonly targets: Area[] = [];
  private readonly run: Run;

  constructor(
    private readonly version: Version,
    private readonly input: InputBuilder,
    maxSteps: number,
  ) {
    this.run = new Run(version, input, {
      maxSteps,
      hostFilledSize: (global) => this.globalSize(global),
      onAccess: (access) => this.onAccess(access),
    });
  }

  /** Throws what the interpreter throws. */
  finish(): void {
    this.run.finish();
    // A later version may read a declared global that this run did not.
    for (const global of this.version.module.body.ops()) {
      const size = this.globalSize(global);
      if (size === undefined || initializerOf(global)) continue;
      const name = `@${symbolName(global)}`;
      if (!this.input.areas.some((area) => area.name === name)) this.input.newArea(name, 0, size);
    }
  }

  /** Whether two accesses met in memory although their type or scope tags say that they cannot. */
  breaksAliasTags(): boolean {
    const meet = (a: Span, b: Span) => [...(a.bytes ?? [])].some((byte) => b.bytes?.has(byte));
    return this.input.areas.some((area) => {
      const spans = this.spansIn(area).filter(([, span]) => span.bytes);
      return spans.some(([op, a]) => a.writes && spans.some(([other, b]) => tagsProveNoAlias(op, other) && meet(a, b)));
    });
  }

  /** Leaves `margin` bytes around what was touched. */
  trim(margin: number): void {
    for (const [area, promised] of this.input.roomy) {
      const touched = this.spansIn(area).flatMap(([, { low, high }]) => [low, high]);
      const pointed = this.input.referencesTo(area).map(({ offset }) => offset);
      const offsets = [0, promised, ...touched, ...pointed].sort((a, b) => a - b);
      area.start = Math.floor((offsets[0] - margin) / ALIGNMENT) * ALIGNMENT;
      area.end = offsets[offsets.length - 1] + margin;
    }
  }

  private spansIn(area: Area): [Operation, Span][] {
    return [...([...this.usages.values()].find((usage) => usage?.area === area)?.spans ?? [])];
  }

  /** A global that is only declared is always an input, and one that a caller may have changed mostly is. */
  private globalSize(global: Operation): number | undefined {
    if (global.name !== "llvm.mlir.global") return undefined;
    const layout = dataLayoutOf(global);
    const size = layout.isSized(globalType(global)) ? layout.sizeOf(globalType(global)) : 0;
    if (!initializerOf(global)) return size || ROOM.after;
    const mayHaveChanged = isExternallyVisible(global) && !global.attributes.has("constant");
    return mayHaveChanged && this.input.recipe.flavor !== "counting" && this.version.name !== "main" ? size : undefined;
  }

  /** Undefined for memory that is no part of the input. */
  private usageOf(allocation: Allocation): Usage | undefined {
    const { storage, source, size } = allocation;
    if (storage === "stack" || storage === "heap" || this.usages.has(allocation)) return this.usages.get(allocation);
    const area =
      source && this.globalSize(source) !== undefined
        ? this.input.newArea(allocation.describe(), 0, size)
        : [...this.run.allocations].find(([, laidOut]) => laidOut === allocation)?.[0];
    const parameter = this.input.args.findIndex((value) => value instanceof Reference && value.area === area);
    this.usages.set(allocation, area && { area, touched: new Uint8Array(size), spans: new Map(), parameter });
    return this.usages.get(allocation);
  }

  /** A long array of pointers comes round to the same targets again. */
  private targetOfPointer(area: Area, offset: number): Area {
    if (this.targets.length === MOST_TARGETS) return this.targets[area.cells.length % MOST_TARGETS];
    const target = this.input.roomyArea(`(the pointer at byte ${offset} of ${area.name})`);
    this.run.layOut(target);
    this.targets.push(target);
    return target;
  }

  private cellValue(type: Type, area: Area, offset: number, size: number): Cell["value"] | undefined {
    const { input } = this;
    if (type.kind === "pointer") return new Reference(this.targetOfPointer(area, offset), 0);
    if (!("width" in laneType(type))) return undefined;
    const position = Math.abs(Math.floor(offset / size));
    if (type.kind === "vector") return input.lanes(type, position * laneCount(type));
    const mayBeCount = area.cells.length === 0 && input.recipe.flavor === "positive";
    return isInteger(type) && mayBeCount ? input.count(type) : input.sample(type, position);
  }

  private provide({ allocation, offset, size, codec }: Access, { area, touched }: Usage): void {
    const isFresh = !touched.subarray(offset, offset + size).includes(1);
    const value = codec && isFresh ? this.cellValue(codec.type, area, offset + area.start, size) : undefined;
    if (codec && value !== undefined) {
      area.cells.push({ offset: offset + area.start, type: codec.type, value });
      codec.write(allocation, offset, value instanceof Reference ? this.run.pointerTo(value) : value);
      return;
    }
    for (let byte = offset; byte < offset + size; byte++) {
      if (touched[byte]) continue;
      const sample = this.input.sample(i8, byte);
      area.cells.push({ offset: byte + area.start, type: i8, value: sample });
      allocation.view.setInt8(byte, Number(sample));
    }
  }

  private onAccess(access: Access): void {
    const { op, allocation, offset, size, writes, codec } = access;
    const usage = this.usageOf(allocation);
    if (!usage) return;
    const { area, touched, spans, parameter } = usage;
    if (!writes) this.provide(access, usage);
    touched.fill(1, offset, offset + size);

    const at = offset + area.start;
    const span = spans.get(op) ?? { low: at, high: at, writes, bytes: hasAliasTags(op) ? new Set() : undefined };
    if (codec && parameter >= 0 && !this.input.recipe.overlaps) {
      const pointee = this.input.pointees.get(parameter) ?? { type: codec.type };
      if (at !== span.low) pointee.stride ??= at - span.low;
      this.input.pointees.set(parameter, pointee);
    }
    span.low = Math.min(span.low, at);
    span.high = Math.max(span.high, at + size);
    span.writes ||= writes;
    for (let byte = at; span.bytes && byte < at + size; byte++) span.bytes.add(byte);
    spans.set(op, span);
    this.hasRunOutOfRoom = this.input.roomy.has(area) && (offset < BRINK || offset > allocation.size - BRINK);
  }
}
