/** Makes the arguments of an input from a signature. Their arrays stay empty until `explore.ts` fills them. */

import { spellType } from "../dialects/declaration/index.js";
import type { Scalar } from "../ir/definition.js";
import { errorAt } from "../ir/diagnostics.js";
import type { Operation } from "../ir/operation.js";
import { argumentAttribute, symbolName } from "../ir/symbols.js";
import {
  DYNAMIC,
  type IndexType,
  type IntegerType,
  isInteger,
  laneCount,
  laneType,
  type MemRefType,
  type TensorType,
  type Type,
} from "../ir/types.js";
import { byteLength, createArray } from "../runtime/arrays.js";
import type { HostValue } from "../runtime/program.js";
import { sourceSignature } from "../runtime/signature.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { type Area, createArea, type Input, parameterNames, Reference, Untestable } from "./input.js";
import { Random } from "./random.js";
import { withinParameterRange } from "./ranges.js";
import { comparedConstants, type Recipe } from "./recipes.js";
import { sampleScalar } from "./samples.js";

/** The bytes before and after a bare pointer, until it is known how many the function needs. */
export const ROOM = { before: 2 ** 14, after: 2 ** 17, most: 2 ** 21 };
const BYTES_PER_ITERATION = 16;
const MOST_ELEMENTS = 2 ** 12;

/** What earlier runs showed of the inputs that the function expects. A pointer is known by the place that holds it. */
export class Structure {
  /** For a pointer parameter, the type of its first access. */
  readonly pointees = new Map<number, Type>();
  /** The pointers that end a range: each lies some elements of `stride` bytes after another. */
  readonly links = new Map<string, { readonly after: string; readonly stride: number }>();
  /** The probes at which pointers to separate arrays may meet. */
  readonly comparesArrays = new Set<Operation>();
  /** The loads of a length, a capacity or a stride. */
  readonly counts = new Set<Operation>();
  /** The loads that go on until they find a zero or a null pointer. */
  readonly terminated = new Set<Operation>();
}

export class InputBuilder implements Input {
  readonly args: (HostValue | Reference)[];
  readonly areas: Area[] = [];
  /** The areas behind bare pointers, with how many bytes the signature promises of each. */
  readonly roomy = new Map<Area, number>();
  /** By the place that holds each, and within a range in its order. */
  private readonly pointers = new Map<string, Reference>();
  private readonly random: Random;
  /** How far dynamic sizes exceed the trip count, for loops that look ahead. */
  private readonly slack: number;
  private readonly room: number;

  constructor(
    readonly fn: Operation,
    readonly recipe: Recipe,
    readonly structure: Structure,
  ) {
    this.random = new Random(recipe.seed);
    this.slack = recipe.flavor === "counting" ? 0 : this.random.pick([0, 0, 1, 2, 8, 3 * recipe.trips + 8]);
    const needs = comparedConstants(fn).map((trips) => trips * BYTES_PER_ITERATION);
    this.room = needs.reduce((room, bytes) => (bytes <= ROOM.most ? Math.max(room, bytes) : room), ROOM.after);
    const { inputs } = sourceSignature(fn);
    this.args = inputs.map(() => 0n);
    for (const [position, type] of inputs.entries()) this.args[position] = this.argument(type, position);
  }

  /** For the element at `position` of an array. */
  sample(type: Type, position: number): Scalar {
    const { flavor } = this.recipe;
    if (flavor !== "counting") return sampleScalar(type, flavor, this.random);
    return isInteger(type) ? BigInt.asIntN(type.width, BigInt(position)) : position % 64;
  }

  lanes(type: Type, first: number): Scalar[] {
    return Array.from({ length: laneCount(type) }, (_, lane) => this.sample(laneType(type), first + lane));
  }

  /** An integer that may be a bound, a start, a stride or plain data. */
  count(type: IntegerType | IndexType, load?: Operation): Scalar {
    const { random, recipe } = this;
    if (load && load === recipe.shortened) return BigInt.asIntN(type.width, BigInt(recipe.trips >> 1));
    if (recipe.flavor === "counting" || recipe.hasExactCounts || random.chance(0.55))
      return BigInt.asIntN(type.width, BigInt(recipe.trips));
    return random.chance(0.6) ? BigInt.asIntN(type.width, random.pick([0n, 0n, 1n, 1n, 2n])) : this.sample(type, 0);
  }

  newArea(name: string, start: number, end: number): Area {
    const area = createArea(name, start, end);
    this.areas.push(area);
    return area;
  }

  private roomyArea(name: string): Area {
    const area = this.newArea(name, -ROOM.before, this.room);
    this.roomy.set(area, 0);
    return area;
  }

  /** Each with the place that holds it. */
  pointersInto(area: Area): [string, Reference][] {
    return [...this.pointers].filter(([, reference]) => reference.area === area);
  }

  /** The pointer that a parameter or a place in memory holds. */
  pointerIn(place: string): Reference {
    const position = parameterNames(this.fn).indexOf(place);
    const reference =
      this.pointers.get(place) ??
      this.endOfRange(place) ??
      this.overlapping(position) ??
      new Reference(this.roomyArea(place), 0);
    this.pointers.set(place, reference);
    return reference;
  }

  /** A further end, such as a capacity, is often at the one before it or near it. */
  private endOfRange(place: string): Reference | undefined {
    const { links } = this.structure;
    const link = links.get(place);
    if (!link) return undefined;
    const { area, offset } = this.pointerIn(link.after);
    const { trips, flavor, hasExactCounts } = this.recipe;
    const varies = links.has(link.after) && flavor !== "counting" && !hasExactCounts;
    return new Reference(area, offset + link.stride * (varies ? this.random.pick([0, 1, 2, trips]) : trips));
  }

  private argument(type: Type, position: number): HostValue | Reference {
    const lane = laneType(type);
    if (isInteger(type)) return withinParameterRange(this.fn, position, type, this.count(type));
    if (type.kind === "float") return this.sample(type, position + 1);
    if (type.kind === "pointer") return this.pointer(position);
    if (type.kind === "memref") return this.memref(type, position);
    if (type.kind === "tensor") return createArray(lane, this.shape(type), (at) => this.sample(lane, at));
    if (type.kind === "vector" && "width" in lane) return this.lanes(type, 0);
    const message = `no input can be made for parameter ${position + 1}, a ${spellType(type)}`;
    throw new Untestable(symbolName(this.fn), [errorAt(this.fn.location, message)]);
  }

  private shape({ shape }: MemRefType | TensorType): number[] {
    const longest = Math.floor(MOST_ELEMENTS ** (1 / shape.filter((size) => size === DYNAMIC).length));
    return shape.map((size) => (size === DYNAMIC ? Math.min(this.recipe.trips + this.slack, longest) : size));
  }

  /** The position of another argument whose memory this one shares, if it does. */
  private partner(position: number, fits: (other: Reference, at: number) => boolean): number | undefined {
    const isExclusive = (at: number) =>
      ["llvm.noalias", "llvm.byval"].some((name) => argumentAttribute(this.fn, at, name));
    const others = this.args.flatMap((other, at) =>
      other instanceof Reference && !isExclusive(at) && fits(other, at) ? [at] : [],
    );
    const shares = this.recipe.overlaps && others.length > 0 && !isExclusive(position) && this.random.chance(0.85);
    return shares ? this.random.pick(others) : undefined;
  }

  /** In elements. */
  private distance(): number {
    return this.random.pick([0, 1, 1, 2, 3, 4, 7, 8, this.recipe.trips]) * this.random.pick([1, -1]);
  }

  private memref(type: MemRefType, position: number): Reference {
    const array = { element: type.element, shape: this.shape(type) };
    const at = this.partner(position, (other) => other.array?.element === type.element);
    const partner = at === undefined ? undefined : (this.args[at] as Reference);
    const offset = partner ? partner.offset + this.distance() * byteLength({ ...array, shape: [] }) : 0;
    const area = partner?.area ?? this.newArea(parameterNames(this.fn)[position], 0, 0);
    area.start = Math.min(area.start, offset);
    area.end = Math.max(area.end, offset + byteLength(array));
    return new Reference(area, offset, array);
  }

  private overlapping(position: number): Reference | undefined {
    const { pointees } = this.structure;
    const own = pointees.get(position);
    const at = own && this.partner(position, (_, other) => pointees.get(other) === own);
    if (!own || at === undefined) return undefined;
    const { area, offset: base } = this.args[at] as Reference;
    const offset = base + this.distance() * dataLayoutOf(this.fn).sizeOf(own);
    const alignment = argumentAttribute(this.fn, position, "llvm.align");
    const isAligned = alignment?.kind !== "integer" || offset % Number(alignment.value) === 0;
    return isAligned && offset > area.start && offset < area.end ? new Reference(area, offset) : undefined;
  }

  private pointer(position: number): Reference {
    const reference = this.pointerIn(parameterNames(this.fn)[position]);
    for (const name of ["llvm.dereferenceable", "llvm.dereferenceable_or_null"]) {
      const bytes = argumentAttribute(this.fn, position, name);
      const end = reference.offset + (bytes?.kind === "integer" ? Number(bytes.value) : 0);
      this.roomy.set(reference.area, Math.max(this.roomy.get(reference.area) ?? 0, end));
    }
    return reference;
  }
}
