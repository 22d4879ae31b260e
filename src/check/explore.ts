/**
 * Fills the memory of an input by running the function once.
 *
 * A bare pointer says neither what it points to nor how far. So the function runs on roomy, empty memory, and each
 * first read is given a sample of the type that it reads, a fresh area for a pointer. The areas are then cut down to
 * what was touched, so that a later version that reads further is caught.
 */

import { isMeantUnsigned } from "../analysis/signedness.js";
import { type Access, OutOfSteps } from "../backends/interpreter/machine.js";
import type { Allocation } from "../backends/interpreter/memory.js";
import { Pointer, type Values } from "../backends/interpreter/values.js";
import { ALIAS_SCOPES, NOALIAS_SCOPES, TYPE_TAG, tagsProveNoAlias } from "../dialects/llvm/alias-tags.js";
import { isExternallyVisible } from "../dialects/llvm/functions.js";
import { globalType, initializerOf } from "../dialects/llvm/globals.js";
import { isWeakReference } from "../dialects/llvm/linking.js";
import { START } from "../dialects/llvm/startup.js";
import type { Scalar } from "../ir/definition.js";
import { DiagnosticError, errorAt } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { symbolName, symbolTable } from "../ir/symbols.js";
import { i8, isInteger, laneCount, laneType, type Type } from "../ir/types.js";
import type { Trap } from "../runtime/program.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { type InputBuilder, ROOM } from "./arguments.js";
import { type Area, type Cell, Reference } from "./input.js";
import { probes } from "./probes.js";
import { withinLoadRange } from "./ranges.js";
import { Run, type Version } from "./run.js";

const MOST_TARGETS = 40;
const ALIGNMENT = 64;
/** An access this near the end of the room is taken for a loop that has missed its end. */
const BRINK = 2 ** 12;
/** Backends differ in how much they can give, and so in whether they give null. */
const LARGEST_ALLOCATION = 2n ** 24n;

/** The offsets in an area that one op read or wrote. */
interface Span {
  low: number;
  high: number;
  writes: boolean;
  /** The bytes from its first access to its second. */
  step?: number;
  /** How many cells it was the first to read. */
  cells: number;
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

/** Pointers into two areas were compared or subtracted. */
export interface Meeting {
  readonly op: Operation;
  readonly isEquality: boolean;
  /** For each area, the places that hold its first and its last pointer. */
  readonly ends: readonly { readonly first: string; readonly last: string }[];
}

/** What one op was the first to read. */
interface Reads {
  cells: number;
  readonly isInteger: boolean;
  readonly isPointer: boolean;
}

interface ExplorationOptions {
  readonly maxSteps: number;
  /** Whether a meeting at this op makes the rest of the run useless. */
  readonly stopsAt: (op: Operation) => boolean;
}

const hasAliasTags = (op: Operation): boolean =>
  ([TYPE_TAG, ALIAS_SCOPES, NOALIAS_SCOPES] as const).some((name) => op.attributes.has(name));

export class Exploration {
  /** What ended the run, if it did not return: a fault, or an op that the interpreter cannot run. */
  readonly trap: DiagnosticError | undefined;
  /** The first that is not explained yet. */
  meeting: Meeting | undefined;
  readonly reads = new Map<Operation, Reads>();
  private meetingSteps: number | undefined;
  private hasRunOutOfRoom = false;
  private breaksNoalias = false;
  private readonly usages = new Map<Allocation, Usage | undefined>();
  private readonly targets: Area[] = [];
  /** For each probe, the first two distances between its pointers. */
  private readonly distances = new Map<Operation, Set<bigint>>();
  private readonly run: Run;
  /** `main` and constructors find the globals as they are defined. */
  private readonly startsAfresh: boolean;

  /** Makes the run. `version` has the probes. */
  constructor(
    private readonly version: Version,
    readonly input: InputBuilder,
    private readonly options: ExplorationOptions,
  ) {
    this.startsAfresh = version.name === "main" || symbolTable(version.module).has(START);
    this.run = new Run(version, input, {
      maxSteps: options.maxSteps,
      hostFilledSize: (global) => this.globalSize(global),
      onAccess: (access) => this.onAccess(access),
      onProbe: (name, args, op) => this.onProbe(name, args, op),
    });
    try {
      this.run.finish();
      this.addUnreadGlobals();
    } catch (error) {
      if (!(error instanceof DiagnosticError)) throw error;
      this.trap = error;
    }
  }

  get steps(): number {
    return this.run.interpreter.steps;
  }

  get stepsBeforeMeeting(): number {
    return this.meetingSteps ?? this.steps;
  }

  get isEndless(): boolean {
    return this.trap !== undefined && (this.hasRunOutOfRoom || this.trap instanceof OutOfSteps);
  }

  /** A measure of how far the accesses reach. */
  get extent(): number {
    return this.input.areas
      .flatMap((area) => this.spansIn(area))
      .reduce((sum, [, { low, high }]) => sum + low + high, 0);
  }

  get standIns(): Iterable<string> {
    return this.run.standIns.keys();
  }

  hasTouched(name: string): boolean {
    return this.input.areas.some((area) => area.name === name && this.spansIn(area).length > 0);
  }

  /** The bytes by which the pointers of a meeting close in on each other, or else by which their array is walked. */
  stepAt({ op, ends }: Meeting): number | undefined {
    const [first, second] = this.distances.get(op) ?? [];
    if (second !== undefined) return Math.abs(Number(second - first));
    const areas = this.input.areas.filter(({ name }) => ends.some((end) => end.first === name));
    return areas.flatMap((area) => this.spansIn(area)).find(([, { step }]) => step)?.[1].step;
  }

  /** Whether two accesses met in memory although their tags, or a callee's `noalias`, say that they cannot. */
  breaksAliasPromises(): boolean {
    const meet = (a: Span, b: Span) => [...(a.bytes ?? [])].some((byte) => b.bytes?.has(byte));
    const breaksTags = (area: Area) => {
      const spans = this.spansIn(area).filter(([, span]) => span.bytes);
      return spans.some(([op, a]) => a.writes && spans.some(([other, b]) => tagsProveNoAlias(op, other) && meet(a, b)));
    };
    return this.breaksNoalias || this.input.areas.some(breaksTags);
  }

  /** Leaves `margin` bytes around what was touched. */
  trim(margin: number): void {
    for (const [area, promised] of this.input.roomy) {
      const touched = this.spansIn(area).flatMap(([, { low, high }]) => [low, high]);
      const pointed = this.input.pointersInto(area).map(([, { offset }]) => offset);
      const offsets = [0, promised, ...touched, ...pointed].sort((a, b) => a - b);
      area.start = Math.floor((offsets[0] - margin) / ALIGNMENT) * ALIGNMENT;
      area.end = offsets[offsets.length - 1] + margin;
    }
  }

  /** A later version may read a declared global that this run did not. */
  private addUnreadGlobals(): void {
    for (const global of this.version.module.body.ops()) {
      const size = this.globalSize(global);
      if (size === undefined || initializerOf(global)) continue;
      const name = `@${symbolName(global)}`;
      if (!this.input.areas.some((area) => area.name === name)) this.input.newArea(name, 0, size);
    }
  }

  private spansIn(area: Area): [Operation, Span][] {
    return [...([...this.usages.values()].find((usage) => usage?.area === area)?.spans ?? [])];
  }

  /** A global that is only declared is always an input, and one that a caller may have changed mostly is. */
  private globalSize(global: Operation): number | undefined {
    if (global.name !== "llvm.mlir.global" || isWeakReference(global)) return undefined;
    const layout = dataLayoutOf(global);
    const size = layout.isSized(globalType(global)) ? layout.sizeOf(globalType(global)) : 0;
    if (!initializerOf(global)) return size || ROOM.after;
    const mayHaveChanged = isExternallyVisible(global) && !global.attributes.has("constant");
    return mayHaveChanged && this.input.recipe.flavor !== "counting" && !this.startsAfresh ? size : undefined;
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

  private onProbe(name: string, [first, second]: Values, op: Operation): void {
    if (name === probes.allocation && typeof first === "bigint" && typeof second === "bigint") {
      const bytes = BigInt.asUintN(64, first) * BigInt.asUintN(64, second);
      if (bytes > LARGEST_ALLOCATION) throw giveUp(op, `it asks the heap for ${bytes} bytes`);
    }
    if (!(first instanceof Pointer && second instanceof Pointer && first.allocation && second.allocation)) return;
    if (first.allocation !== second.allocation) {
      if (name !== probes.noalias)
        this.noteMeeting(op, name === probes.equality, [first.allocation, second.allocation]);
    } else if (name === probes.noalias) this.breaksNoalias ||= this.input.recipe.overlaps;
    else {
      const distances = this.distances.get(op) ?? new Set();
      if (distances.size < 2) this.distances.set(op, distances.add(second.address - first.address));
    }
  }

  private noteMeeting(op: Operation, isEquality: boolean, allocations: readonly Allocation[]): void {
    const { input } = this;
    const mayLearn = !this.meeting && !input.recipe.overlaps && this.targets.length < MOST_TARGETS;
    if (!mayLearn || input.structure.comparesArrays.has(op)) return;
    const areas = [...input.roomy.keys()];
    const [a, b] = allocations.map((allocation) => areas.find((area) => this.run.allocations.get(area) === allocation));
    // An area that is reached through the other, as in a circular list, is no end of it.
    if (!a || !b || a.name.includes(` of ${b.name})`) || b.name.includes(` of ${a.name})`)) return;
    const ends = [a, b].map((area) => ({ first: area.name, last: input.pointersInto(area).at(-1)?.[0] ?? area.name }));
    this.meeting = { op, isEquality, ends };
    this.meetingSteps = this.steps;
    if (this.options.stopsAt(op)) throw giveUp(op, "the ends of a range lie in two arrays");
  }

  /** A long array of pointers comes round to the same targets again. */
  private pointerAt(area: Area, offset: number): Reference {
    if (this.targets.length >= MOST_TARGETS) return new Reference(this.targets[area.cells.length % MOST_TARGETS], 0);
    const reference = this.input.pointerIn(`(the pointer at byte ${offset} of ${area.name})`);
    if (!this.run.allocations.has(reference.area)) {
      this.run.layOut(reference.area);
      this.targets.push(reference.area);
    }
    return reference;
  }

  /** Counts a first read, and says whether it finds the zero that ends a string or a list. */
  private findsEnd(op: Operation, type: Type, span: Span): boolean {
    const isPointer = type.kind === "pointer";
    const reads = this.reads.get(op) ?? { cells: 0, isInteger: isInteger(type), isPointer };
    this.reads.set(op, reads);
    const [inAll, inArea] = [reads.cells++, span.cells++];
    const { trips } = this.input.recipe;
    const isFull = isPointer ? inAll >= trips || this.targets.length >= MOST_TARGETS : inArea >= trips;
    return isFull && this.input.structure.terminated.has(op);
  }

  private scalarFor(op: Operation, type: Type, position: number, isFirstCell: boolean): Scalar {
    const { input } = this;
    const { counts, terminated } = input.structure;
    const mayBeCount = counts.has(op) || (isFirstCell && input.recipe.flavor === "positive");
    const value = isInteger(type) && mayBeCount ? input.count(type, op) : input.sample(type, position);
    return withinLoadRange(op, value === 0n && terminated.has(op) ? 1n : value);
  }

  private cellValue({ op, size }: Access, type: Type, area: Area, offset: number, span: Span): Cell["value"] {
    const position = Math.abs(Math.floor(offset / size));
    if (type.kind === "vector") return this.input.lanes(type, position * laneCount(type));
    if (this.findsEnd(op, type, span)) return type.kind === "float" ? 0 : 0n;
    if (type.kind === "pointer") return this.pointerAt(area, offset);
    return this.scalarFor(op, type, position, area.cells.length === 0);
  }

  private provide(access: Access, { area, touched }: Usage, span: Span): void {
    const { op, allocation, offset, size, codec } = access;
    const isFresh = !touched.subarray(offset, offset + size).includes(1);
    if (codec && isFresh && (codec.type.kind === "pointer" || "width" in laneType(codec.type))) {
      const { type } = codec;
      const value = this.cellValue(access, type, area, offset + area.start, span);
      area.cells.push({ offset: offset + area.start, type, value });
      if (area.cells.length === 1 && op.results.length === 1) area.isUnsigned ??= isMeantUnsigned(op.result);
      codec.write(allocation, offset, this.run.held({ type, value }));
      return;
    }
    for (let byte = offset; byte < offset + size; byte++) {
      if (touched[byte]) continue;
      const value = size === 1 && this.findsEnd(op, i8, span) ? 0n : this.scalarFor(op, i8, byte, false);
      area.cells.push({ offset: byte + area.start, type: i8, value });
      allocation.view.setInt8(byte, Number(value));
    }
  }

  private onAccess(access: Access): void {
    const { op, allocation, offset, size, writes, codec } = access;
    const usage = this.usageOf(allocation);
    if (!usage) return;
    const { area, touched, spans, parameter } = usage;
    const at = offset + area.start;
    const bytes = !spans.has(op) && hasAliasTags(op) ? new Set<number>() : undefined;
    const span: Span = spans.get(op) ?? { low: at, high: at, writes, cells: 0, bytes };
    if (!writes) this.provide(access, usage, span);
    touched.fill(1, offset, offset + size);

    const { pointees } = this.input.structure;
    if (codec && parameter >= 0 && !pointees.has(parameter) && !this.input.recipe.overlaps)
      pointees.set(parameter, codec.type);
    if (at !== span.low) span.step ??= Math.abs(at - span.low);
    span.low = Math.min(span.low, at);
    span.high = Math.max(span.high, at + size);
    span.writes ||= writes;
    for (let byte = at; span.bytes && byte < at + size; byte++) span.bytes.add(byte);
    spans.set(op, span);
    this.hasRunOutOfRoom = this.input.roomy.has(area) && (offset < BRINK || offset > allocation.size - BRINK);
  }
}

function giveUp({ location }: Operation, message: string): Trap {
  return new OutOfSteps([errorAt(location, message)]);
}
