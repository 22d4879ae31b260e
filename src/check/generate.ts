/**
 * Makes inputs from a signature alone.
 *
 * A bare pointer says neither what it points to nor how far. So the function runs once on roomy, empty memory, and
 * each first read is given a sample of the type that it reads, a fresh area for a pointer. The areas are then cut down
 * to what was touched, so that a later version that reads further is caught.
 */
import type { Access } from "../backends/interpreter/machine.js";
import type { Allocation } from "../backends/interpreter/memory.js";
import type { HostValue } from "../backends/program.js";
import { byteLength, createArray } from "../backends/runtime/arrays.js";
import { findFunction, sourceSignature } from "../backends/runtime/signature.js";
import { tagsProveNoAlias } from "../dialects/llvm/alias-tags.js";
import { isExternallyVisible } from "../dialects/llvm/functions.js";
import { globalType, initializerOf } from "../dialects/llvm/globals.js";
import { spellType } from "../dialects/syntax/index.js";
import type { Scalar } from "../ir/definition.js";
import { fail } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { argumentAttribute, symbolName } from "../ir/symbols.js";
import {
  DYNAMIC,
  i8,
  isInteger,
  laneCount,
  laneType,
  type MemRefType,
  type TensorType,
  type Type,
} from "../ir/types.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { type Area, type Cell, createArea, type Input, Reference } from "./input.js";
import { Random, sampleScalar } from "./random.js";
import type { Recipe } from "./recipes.js";
import { Run, type Version } from "./run.js";

/** The room before and after a bare pointer. */
const ROOM = { before: 2 ** 15, after: 2 ** 18 };
const MOST_ELEMENTS = 2 ** 12;
const MOST_AREAS = 256;
const ALIGNMENT = 64;

/** What earlier runs showed: the type that each pointer parameter was first accessed with. */
export type Pointees = Map<number, Type>;

/** The bytes of an area that one op read or wrote. */
interface Span {
  low: number;
  high: number;
  writes: boolean;
}

interface Usage {
  readonly area: Area;
  readonly touched: Uint8Array;
  readonly spans: Map<Operation, Span>;
}

export function parameterNames(fn: Operation): string[] {
  return fn.body.args.map((argument, position) => `%${argument.name ?? `arg${position}`}`);
}

export class Generator {
  private readonly fn: Operation;
  private readonly random: Random;
  private readonly areas: Area[] = [];
  /** The areas behind bare pointers, with how many bytes they must keep. */
  private readonly roomy = new Map<Area, number>();
  private readonly usages = new Map<Allocation, Usage>();
  private readonly args: (HostValue | Reference)[] = [];
  /** How far dynamic sizes exceed the trip count, for loops that look ahead. */
  private readonly slack: number;

  constructor(
    private readonly version: Version,
    private readonly recipe: Recipe,
    private readonly pointees: Pointees,
  ) {
    this.fn = findFunction(version.module, version.name);
    this.random = new Random(recipe.seed);
    this.slack = recipe.flavor === "counting" ? 0 : this.random.pick([0, 0, 1, 2, 8, 3 * recipe.trips + 8]);
    for (const type of sourceSignature(this.fn).inputs) this.args.push(this.argument(type, this.args.length));
  }

  get input(): Input {
    return { args: this.args, areas: this.areas };
  }

  private sample(type: Type, position: number): Scalar {
    const { flavor } = this.recipe;
    if (flavor !== "counting") return sampleScalar(type, flavor, this.random);
    return isInteger(type) ? BigInt.asIntN(type.width, BigInt(position)) : position % 64;
  }

  private integer(type: Type & { width: number }): bigint {
    const { random, recipe } = this;
    if (recipe.flavor === "counting" || random.chance(0.55)) return BigInt.asIntN(type.width, BigInt(recipe.trips));
    return random.chance(0.6)
      ? BigInt.asIntN(type.width, random.pick([0n, 0n, 1n, 2n]))
      : (this.sample(type, 0) as bigint);
  }

  private argument(type: Type, position: number): HostValue | Reference {
    const lane = laneType(type);
    if (isInteger(type)) return this.integer(type);
    if (type.kind === "float") return this.sample(type, position + 1);
    if (type.kind === "pointer") return this.pointer(position);
    if (type.kind === "memref") return this.memref(type, position);
    if (type.kind === "tensor") return createArray(lane, this.shape(type), (at) => this.sample(lane, at));
    if (type.kind === "vector" && "width" in lane) return this.lanes(type, 0);
    return fail(this.fn.location, `no input can be made for parameter ${position + 1}, a ${spellType(type)}`);
  }

  private lanes(type: Type, first: number): Scalar[] {
    return Array.from({ length: laneCount(type) }, (_, lane) => this.sample(laneType(type), first + lane));
  }

  private shape({ shape }: MemRefType | TensorType): number[] {
    const longest = Math.floor(MOST_ELEMENTS ** (1 / shape.filter((size) => size === DYNAMIC).length));
    return shape.map((size) => (size === DYNAMIC ? Math.min(this.recipe.trips + this.slack, longest) : size));
  }

  /** An earlier argument whose memory this one may share. */
  private partner(position: number, fits: (other: number) => boolean): Reference | undefined {
    const isExclusive = (at: number) =>
      ["llvm.noalias", "llvm.byval"].some((name) => argumentAttribute(this.fn, at, name));
    const others = this.args.filter((other, at) => other instanceof Reference && !isExclusive(at) && fits(at));
    const shares = this.recipe.overlaps && others.length > 0 && !isExclusive(position) && this.random.chance(0.8);
    return shares ? (this.random.pick(others) as Reference) : undefined;
  }

  private distance(): number {
    return this.random.pick([0, 1, 1, 2, 3, 4, 7, 8, this.recipe.trips]) * this.random.pick([1, -1]);
  }

  private newArea(name: string, start: number, end: number): Area {
    const area = createArea(name, start, end);
    this.areas.push(area);
    return area;
  }

  private roomyArea(name: string): Area {
    const area = this.newArea(name, -ROOM.before, ROOM.after);
    this.roomy.set(area, 0);
    return area;
  }

  private memref(type: MemRefType, position: number): Reference {
    const array = { element: type.element, shape: this.shape(type) };
    const partner = this.partner(position, (other) => (this.args[other] as Reference).array?.element === type.element);
    const offset = partner ? partner.offset + this.distance() * byteLength({ ...array, shape: [] }) : 0;
    const area = partner?.area ?? this.newArea(parameterNames(this.fn)[position], 0, 0);
    area.start = Math.min(area.start, offset);
    area.end = Math.max(area.end, offset + byteLength(array));
    return new Reference(area, offset, array);
  }

  /** A pointer that is never accessed may be the end of a range that starts at another. */
  private pointer(position: number): Reference {
    const pointee = this.pointees.get(position);
    const partner = this.partner(
      position,
      (other) => this.pointees.has(other) && (!pointee || this.pointees.get(other) === pointee),
    );
    const element = partner && this.pointees.get(this.args.indexOf(partner));
    const steps = pointee ? this.distance() : this.recipe.trips;
    const offset = partner && element ? partner.offset + steps * dataLayoutOf(this.fn).sizeOf(element) : 0;
    const area = partner?.area ?? this.roomyArea(parameterNames(this.fn)[position]);
    const promised = ["llvm.dereferenceable", "llvm.dereferenceable_or_null"].map((name) => {
      const bytes = argumentAttribute(this.fn, position, name);
      return offset + (bytes?.kind === "integer" ? Number(bytes.value) : 0);
    });
    if (this.roomy.has(area)) this.roomy.set(area, Math.max(this.roomy.get(area) ?? 0, ...promised));
    return new Reference(area, offset);
  }

  /** A global that is only declared is always an input, and one that a caller may have changed mostly is. */
  private globalSize(global: Operation): number | undefined {
    if (global.name !== "llvm.mlir.global") return undefined;
    const layout = dataLayoutOf(global);
    const size = layout.isSized(globalType(global)) ? layout.sizeOf(globalType(global)) : 0;
    if (!initializerOf(global)) return size || ROOM.after;
    const mayHaveChanged = isExternallyVisible(global) && !global.attributes.has("constant");
    return mayHaveChanged && this.recipe.flavor !== "counting" && symbolName(this.fn) !== "main" ? size : undefined;
  }

  private usageOf(allocation: Allocation, run: Run): Usage | undefined {
    if (this.usages.has(allocation) || !["argument", "global", "constant"].includes(allocation.storage)) {
      return this.usages.get(allocation);
    }
    const isInput = allocation.source && this.globalSize(allocation.source) !== undefined;
    const area = isInput
      ? this.newArea(allocation.describe(), 0, allocation.size)
      : [...run.allocations].find(([, laidOut]) => laidOut === allocation)?.[0];
    if (area) this.usages.set(allocation, { area, touched: new Uint8Array(allocation.size), spans: new Map() });
    return this.usages.get(allocation);
  }

  private cellValue(type: Type, area: Area, offset: number, size: number, run: Run): Cell["value"] | undefined {
    if (type.kind === "pointer" && this.areas.length < MOST_AREAS) {
      const target = this.roomyArea(`(the pointer at byte ${offset} of ${area.name})`);
      run.layOut(target);
      return new Reference(target, 0);
    }
    if (!("width" in laneType(type))) return undefined;
    if (type.kind === "vector") return this.lanes(type, (offset / size) * laneCount(type));
    const mayBeCount = isInteger(type) && area.cells.length === 0 && this.recipe.flavor === "positive";
    return mayBeCount ? this.integer(type) : this.sample(type, Math.abs(Math.floor(offset / size)));
  }

  private provide({ allocation, offset, size, codec }: Access, { area, touched }: Usage, run: Run): void {
    const isFresh = !touched.subarray(offset, offset + size).includes(1);
    const value = codec && isFresh ? this.cellValue(codec.type, area, offset + area.start, size, run) : undefined;
    if (codec && value !== undefined) {
      area.cells.push({ offset: offset + area.start, type: codec.type, value });
      codec.write(allocation, offset, value instanceof Reference ? run.pointerTo(value) : value);
      return;
    }
    for (let byte = offset; byte < offset + size; byte++) {
      if (touched[byte]) continue;
      const sample = this.sample(i8, byte) as bigint;
      area.cells.push({ offset: byte + area.start, type: i8, value: sample });
      allocation.view.setInt8(byte, Number(sample));
    }
  }

  private onAccess(access: Access, run: Run): void {
    const { op, allocation, offset, size, writes, codec } = access;
    const usage = this.usageOf(allocation, run);
    if (!usage) return;
    if (!writes) this.provide(access, usage, run);
    usage.touched.fill(1, offset, offset + size);
    const span = usage.spans.get(op) ?? { low: offset, high: offset, writes };
    usage.spans.set(op, {
      low: Math.min(span.low, offset),
      high: Math.max(span.high, offset + size),
      writes: span.writes || writes,
    });
    const owner = this.args.findIndex((value) => value instanceof Reference && value.area === usage.area);
    if (codec && owner >= 0 && !this.pointees.has(owner)) this.pointees.set(owner, codec.type);
  }

  /** Whether arguments overlap where type or scope tags say that they do not. */
  breaksAliasTags(): boolean {
    return [...this.usages.values()].some(({ area, spans }) => {
      if (this.args.filter((value) => value instanceof Reference && value.area === area).length < 2) return false;
      const meet = (a: Span, b: Span) => (a.writes || b.writes) && a.low < b.high && b.low < a.high;
      return [...spans].some(([op, a]) => [...spans].some(([other, b]) => meet(a, b) && tagsProveNoAlias(op, other)));
    });
  }

  /** Fills in the cells. Throws what the interpreter throws. */
  explore(maxSteps: number): void {
    const run: Run = new Run(this.version, this.input, {
      maxSteps,
      hostFilledSize: (global) => this.globalSize(global),
      onAccess: (access) => this.onAccess(access, run),
    });
    run.finish();
    for (const global of this.version.module.body.ops()) {
      const isUntouched = !this.areas.some((area) => area.name === `@${global.text("sym_name")}`);
      const size = isUntouched && this.globalSize(global);
      if (size && !initializerOf(global)) this.newArea(`@${symbolName(global)}`, 0, size);
    }
  }

  /** Leaves `margin` bytes around what was touched. */
  trim(margin: number): void {
    for (const [area, promised] of this.roomy) {
      const usage = [...this.usages.values()].find((known) => known.area === area);
      const touched = [...(usage?.spans.values() ?? [])].flatMap(({ low, high }) => [
        low - ROOM.before,
        high - ROOM.before,
      ]);
      const pointed = this.args.flatMap((value) =>
        value instanceof Reference && value.area === area ? [value.offset] : [],
      );
      const offsets = [0, promised, ...touched, ...pointed].sort((a, b) => a - b);
      area.start = Math.floor((offsets[0] - margin) / ALIGNMENT) * ALIGNMENT;
      area.end = offsets[offsets.length - 1] + margin;
    }
  }
}
