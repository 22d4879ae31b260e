/** Whether one outcome refines another: it is the same, except that poison may have become anything. */

import { isMeantUnsigned, unsignedType } from "../analysis/signedness.js";
import { type Codec, codecOf } from "../backends/interpreter/codecs.js";
import type { Allocation } from "../backends/interpreter/memory.js";
import { Pointer, type RuntimeValue, Tensor } from "../backends/interpreter/values.js";
import { POISON } from "../ir/definition.js";
import type { Value } from "../ir/operation.js";
import { elementOf, f32, f64, i8, ptr, type Type } from "../ir/types.js";
import type { DataLayout } from "../targets/data-layout.js";
import { spellNumber } from "./describe.js";
import type { Outcome } from "./run.js";

export interface Leeway {
  /** Floats may differ by this many units of roundoff, relative to the larger of themselves and 1. */
  readonly roundoffs: number;
  /** A reordered sum or product may overflow where the other does not. */
  readonly ignoresOverflow: boolean;
  /** Under `nnan` or `ninf`, such an overflow is poison. */
  readonly ignoresPoisonedFloats: boolean;
  readonly ignoresSignOfZero: boolean;
}

const roundoffs: Record<string, number | undefined> = { bf16: 2 ** -8, f16: 2 ** -11, f32: 2 ** -24 };
const LONGEST_SCALAR = 16;
const EXCERPT = 40;

export function roundoffOf(type: Type): number {
  return roundoffs[type.kind === "float" ? type.name : ""] ?? 2 ** -53;
}

function floatsAgree(a: number, b: number, type: Type, leeway: Leeway): boolean {
  if (Object.is(a, b) || (a === b && leeway.ignoresSignOfZero)) return true;
  if (!Number.isFinite(a) || !Number.isFinite(b)) return leeway.ignoresOverflow;
  const tolerance = leeway.roundoffs * roundoffOf(type) * Math.max(Math.abs(a), Math.abs(b), 1);
  return Math.abs(a - b) < tolerance;
}

const memberOf = (type: Type, at: number): Type =>
  type.kind === "struct" ? (type.fields[at] ?? f64) : elementOf(type);

/** Where memory still holds a pointer that was stored there. */
export function pointerOffsets(memory: Allocation | undefined, codec: Codec): number[] {
  const held = memory ? [...(memory.pointers ?? [])].filter(([at, pointer]) => codec.read(memory, at) === pointer) : [];
  return held.map(([offset]) => offset);
}

/** Compiled code cannot say which bytes mean nothing, so the interpreter's run of the same function says it. */
export function withPoisonOf(interpreted: Outcome, compiled: Outcome): Outcome {
  for (const [name, memory] of compiled.memory) memory.poison = interpreted.memory.get(name)?.poison;
  const results = compiled.results.map((value, at) => (interpreted.results[at] === POISON ? POISON : value));
  return { ...compiled, results };
}

export class Comparison {
  constructor(
    private readonly expected: Outcome,
    private readonly actual: Outcome,
    private readonly leeway: Leeway,
    private readonly layout: DataLayout,
  ) {}

  /** In words, if there is one. */
  firstDifference(resultTypes: readonly Type[]): string | undefined {
    const { expected, actual } = this;
    if (expected.results.length !== actual.results.length) return "only one of the two calls exit";
    for (const [position, value] of expected.results.entries()) {
      const what = resultTypes.length > 1 ? `result ${position + 1}` : "the result";
      const found = this.inValue(what, resultTypes[position], value, actual.results[position]);
      if (found) return found;
    }
    for (const [name, before] of expected.memory) {
      const after = actual.memory.get(name);
      const found = after && this.inMemory(name, before, after);
      if (found) return found;
    }
    return this.inEvents();
  }

  /** Addresses differ from run to run, so a pointer is known by its area and offset. */
  private spell(value: RuntimeValue, type: Type, { memory }: Outcome): string {
    if (typeof value !== "object") return value === POISON ? "poison" : spellNumber(value, type);
    if (!(value instanceof Pointer) || value.address === 0n) return "null";
    const { address } = value;
    const [name, area] = [...memory].find(([, { base, size }]) => address >= base && address <= base + size) ?? [];
    return area ? `${name} + ${Number(address) - area.base}` : "a pointer to other memory";
  }

  private inValue(what: string, type: Type, before: RuntimeValue, after: RuntimeValue): string | undefined {
    // A compiled program gives an aggregate as a flat list, with numbers for its pointers.
    if (before === POISON || (before instanceof Pointer && typeof after === "bigint")) return undefined;
    if (before instanceof Tensor && after instanceof Tensor) {
      if (before.sizes.join() !== after.sizes.join())
        return `${what} has shape ${after.sizes.join("x")}, not ${before.sizes.join("x")}`;
      return this.inValue(what, type, before.elements, after.elements);
    }
    if (Array.isArray(before) && Array.isArray(after)) {
      const [wanted, given] = [before, after].map((list) => list.flat(Infinity));
      for (const [at, member] of wanted.entries()) {
        const found = this.inValue(`element ${at} of ${what}`, memberOf(type, at), member, given[at]);
        if (found) return found;
      }
      return undefined;
    }
    if (after === POISON && typeof before === "number" && this.leeway.ignoresPoisonedFloats) return undefined;
    if (before === after && typeof before !== "number") return undefined;
    if (typeof before === "number" && typeof after === "number" && floatsAgree(before, after, type, this.leeway))
      return undefined;
    const [wanted, given] = [this.spell(before, type, this.expected), this.spell(after, type, this.actual)];
    return wanted === given ? undefined : `${what} is ${given}, not ${wanted}`;
  }

  /** The last store that covered the byte says how to read it, unless a pointer was copied there. */
  private scalarAround(name: string, memory: Allocation, byte: number): { offset: number; type: Type } {
    const { stores, areas } = this.expected;
    const shown = (type: Type, stored?: Value): Type =>
      (areas.get(name)?.isUnsigned ?? (stored && isMeantUnsigned(stored))) ? unsignedType(type) : type;
    for (let offset = byte; offset > byte - LONGEST_SCALAR; offset--) {
      const store = stores.get(name)?.get(offset);
      const pointer = memory.pointers?.get(offset);
      const type = pointer && codecOf(ptr, this.layout).read(memory, offset) === pointer ? ptr : store?.type;
      if (type && offset + this.layout.storeSizeOf(type) > byte)
        return { offset, type: shown(type, store?.op.operands[0]) };
    }
    return { offset: byte, type: shown(i8) };
  }

  private inMemory(name: string, before: Allocation, after: Allocation): string | undefined {
    const [wanted, given] = [before.bytes, after.bytes];
    for (let byte = 0; byte < wanted.length; byte++) {
      if (before.poison?.[byte] || (wanted[byte] === given[byte] && !after.poison?.[byte])) continue;
      const { offset, type } = this.scalarAround(name, before, byte);
      const codec = codecOf(type, this.layout);
      const position = offset + (this.expected.areas.get(name)?.start ?? 0);
      const isElement = position % codec.size === 0 && codec.size > 1;
      const what = isElement ? `${name}[${position / codec.size}]` : `byte ${position} of ${name}`;
      const found = this.inValue(what, type, codec.read(before, offset), codec.read(after, offset));
      if (found) return found;
      byte = offset + codec.size - 1;
    }
    return undefined;
  }

  /** Printed floats get the same leeway as others, beyond the digits that `%g` keeps. */
  private inEvents(): string | undefined {
    const [wanted, given] = [this.expected, this.actual].map(({ events }) =>
      events.replaceAll("-nan", "nan").split(/(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)/),
    );
    const isClose = (a: number, b: number) => this.leeway.roundoffs > 0 && floatsAgree(a, b, f32, this.leeway);
    const at = wanted.findIndex((piece, position) => piece !== given[position] && !isClose(+piece, +given[position]));
    if (at < 0 && wanted.length === given.length) return undefined;
    const start = at < 0 ? wanted.length - 1 : at;
    const excerpt = (pieces: string[]) => JSON.stringify(pieces.slice(start).join("").slice(0, EXCERPT));
    return `the output goes on with ${excerpt(given)}, not ${excerpt(wanted)}`;
  }
}
