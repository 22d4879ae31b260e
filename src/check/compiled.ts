/**
 * Runs inputs on compiled code, and gives outcomes that can be compared with the interpreter's.
 *
 * The areas of an input lie in the harness's arena, with a fence of known bytes around each. Pointers are translated on
 * the way in and on the way out, and every global is put back before each call.
 */

import { codecOf } from "../backends/interpreter/codecs.js";
import { Allocation } from "../backends/interpreter/memory.js";
import { NULL, Pointer, type RuntimeValue, Tensor } from "../backends/interpreter/values.js";
import { START } from "../dialects/llvm/startup.js";
import { cloneOp } from "../ir/clone.js";
import { fail } from "../ir/diagnostics.js";
import { largest } from "../ir/lists.js";
import type { Operation } from "../ir/operation.js";
import { symbolTable } from "../ir/symbols.js";
import { i8, i64, ptr, type Type } from "../ir/types.js";
import { createArray, isArrayValue, readElements } from "../runtime/arrays.js";
import { faultAt } from "../runtime/faults.js";
import { type ArrayValue, type BackendName, type HostValue, type RunOptions, Trap } from "../runtime/program.js";
import { dynamicExtents, findFunction, sourceSignature } from "../runtime/signature.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import type { Target } from "../targets/target.js";
import { pointerOffsets } from "./compare.js";
import { ARENA_ALIGNMENT, addHarness, harness } from "./harness.js";
import { type Input, Reference } from "./input.js";
import type { Sample } from "./original.js";
import { ALLOCATOR } from "./probes.js";
import { FILLER, type Outcome, Run, type Version } from "./run.js";

/** A `Program` that may be in another process. */
export interface Callable {
  call(name: string, args: readonly HostValue[]): HostValue[] | Promise<HostValue[]>;
  dispose(): void | Promise<void>;
  /** After a crash, nothing more can be called. */
  readonly isLost?: boolean;
}

export type Compile = (module: Operation, options: RunOptions) => Promise<Callable>;

export interface CompiledBackend {
  readonly name: BackendName;
  /** The machine that the passes tune its code for. */
  readonly target: Target;
  /** In place, down to what `compile` takes. */
  readonly lower: (module: Operation, entry: string) => Promise<void>;
  readonly compile: Compile;
  /** Why it cannot be used on this machine, if it cannot. */
  readonly absence?: string;
}

const FENCE = 4 * ARENA_ALIGNMENT;
/** For the inputs that are tried while a failure is shrunk. */
const SPARE_ROOM = 2 ** 16;
/** No area lies there. */
const ELSEWHERE = new Pointer(1n);

interface Placed {
  readonly address: bigint;
  readonly size: number;
}

/** By the name of the area. */
type Places = ReadonlyMap<string, Placed>;

const roomFor = (bytes: number): number => Math.ceil(bytes / ARENA_ALIGNMENT) * ARENA_ALIGNMENT + FENCE;

function arenaSizeFor({ areas }: Input): number {
  return areas.reduce((size, { start, end, isGlobal }) => size + (isGlobal ? 0 : roomFor(end - start)), FENCE);
}

function asArray({ buffer, length }: Uint8Array<ArrayBuffer>): ArrayValue {
  return { buffer, byteOffset: 0, element: i8, shape: [length] };
}

/** What a constructor leaves on the heap cannot be put back, so such a program is loaded for each input. */
function startsWithHeap(module: Operation): boolean {
  const names = [...symbolTable(module).keys()];
  return names.includes(START) && names.some((name) => ALLOCATOR.test(name));
}

/** The memory of one loaded program. */
class Loaded {
  /** By the name of the area: `@table`. */
  readonly globals = new Map<string, Placed & { readonly initial: Uint8Array<ArrayBuffer> }>();
  /** What its constructors printed. */
  firstOutput = "";
  arena: Placed = { address: 0n, size: 0 };

  constructor(readonly program: Callable) {}

  async read({ address, size }: Placed): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = new Uint8Array(size);
    await this.program.call(harness.read, [asArray(bytes), address, BigInt(size)]);
    return bytes;
  }

  async write(address: bigint, bytes: Uint8Array<ArrayBuffer>): Promise<void> {
    await this.program.call(harness.write, [address, asArray(bytes), BigInt(bytes.length)]);
  }
}

export class CompiledVersion {
  private loading: Promise<Loaded> | undefined;
  private events = "";

  /** `original` lays the inputs out. Nothing is compiled before the first run, and `samples` are known by then. */
  constructor(
    private readonly version: Version,
    private readonly backend: CompiledBackend,
    private readonly original: Version,
    private readonly samples: readonly Sample[],
  ) {}

  async dispose(): Promise<void> {
    const loaded = await this.loading?.catch(() => undefined);
    this.loading = undefined;
    try {
      await loaded?.program.dispose();
    } catch (error) {
      // Destructors are no part of a call, and find the globals as the last input left them.
      if (!(error instanceof Trap)) throw error;
    }
  }

  /** Throws a `Trap` if the code fails, and another `DiagnosticError` if it cannot be compiled or given the input. */
  async run({ input, outcome: expected }: Sample): Promise<Outcome> {
    if (this.loading && ((await this.loading).program.isLost || startsWithHeap(this.original.module)))
      await this.dispose();
    this.loading ??= this.load();
    const loaded = await this.loading;
    const fn = findFunction(this.original.module, this.original.name);
    const { inputs, results } = sourceSignature(fn);
    const used = { address: loaded.arena.address, size: arenaSizeFor(input) };
    if (used.size > loaded.arena.size) fail(fn.location, "the input is too large");
    const places = await this.layOut(input, loaded, used, fn);

    this.events = loaded.firstOutput;
    const args = input.args.flatMap((value, at) => passed(value, inputs[at], places, fn));
    const returned = await loaded.program.call(this.version.name, args);
    const arena = await loaded.read(used);
    const memory = new Map<string, Allocation>();
    for (const [name, { base, storage, size }] of expected.memory) {
      const place = places.get(name);
      if (!place) continue;
      const offset = Number(place.address - used.address);
      const bytes = name.startsWith("@") ? await loaded.read({ ...place, size }) : arena.slice(offset, offset + size);
      if (!name.startsWith("@")) arena.fill(FILLER, offset, offset + size);
      memory.set(name, new Allocation(bytes.buffer, base, storage));
    }
    if (arena.some((byte) => byte !== FILLER)) throw faultAt(fn, "it writes outside the arrays that it is given");

    const translate = (address: bigint): Pointer => pointerFor(address, places, memory);
    const codec = codecOf(ptr, dataLayoutOf(fn));
    for (const [name, after] of memory) {
      for (const offset of pointerOffsets(expected.memory.get(name), codec))
        codec.write(after, offset, translate((codec.read(after, offset) as Pointer).address));
    }
    const values = returned.map((value, at): RuntimeValue => {
      if (isArrayValue(value)) return new Tensor(value.shape, readElements(value));
      return results[at].kind === "pointer" ? translate(value as bigint) : value;
    });
    return { ...expected, results: values, memory, events: this.events };
  }

  private async load(): Promise<Loaded> {
    const { name } = this.version;
    const module = cloneOp(this.version.module);
    await this.backend.lower(module, name);
    const inputs = this.samples.map(({ input }) => input);
    const globals = inputs.flatMap(({ areas }) => areas.filter(({ isGlobal }) => isGlobal));
    const sizes = new Map(globals.map((area) => [area.name.slice(1), area.end]));
    const places = addHarness({ module, name }, largest(inputs.map(arenaSizeFor)) + SPARE_ROOM, sizes);
    const loaded = new Loaded(await this.backend.compile(module, { write: (text) => (this.events += text) }));
    const table = createArray(i64, [places.length]);
    this.events = "";
    await loaded.program.call(harness.addresses, [table]);
    loaded.firstOutput = this.events;
    for (const [position, address] of readElements(table).entries()) {
      const place = { address: BigInt(address), size: places[position].size };
      if (places[position].name === harness.arena) loaded.arena = place;
      else loaded.globals.set(`@${places[position].name}`, { ...place, initial: await loaded.read(place) });
    }
    return loaded;
  }

  /** Gives the place of each area and global. */
  private async layOut(input: Input, loaded: Loaded, used: Placed, fn: Operation): Promise<Map<string, Placed>> {
    const places = new Map<string, Placed>(loaded.globals);
    let next = used.address + BigInt(FENCE);
    for (const { name, start, end } of input.areas.filter(({ isGlobal }) => !isGlobal)) {
      places.set(name, { address: next, size: end - start });
      next += BigInt(roomFor(end - start));
    }
    const codec = codecOf(ptr, dataLayoutOf(fn));
    const arena = new Uint8Array(used.size).fill(FILLER);
    const globals = new Map([...loaded.globals].map(([name, { initial }]) => [name, initial]));
    for (const [area, allocation] of new Run(this.original, input).allocations) {
      for (const { offset, value } of area.cells) {
        if (value instanceof Reference)
          codec.write(allocation, offset - area.start, new Pointer(addressIn(places, value)));
      }
      const place = places.get(area.name);
      if (place && area.isGlobal) globals.set(area.name, allocation.bytes.slice(0, place.size));
      else if (place) arena.set(allocation.bytes, Number(place.address - used.address));
    }
    await loaded.write(used.address, arena);
    for (const [name, { address, initial }] of loaded.globals)
      await loaded.write(address, globals.get(name) ?? initial);
    return places;
  }
}

function addressIn(places: Places, { area, offset }: Reference): bigint {
  return (places.get(area.name)?.address ?? 0n) + BigInt(offset - area.start);
}

function passed(value: HostValue | Reference, type: Type, places: Places, fn: Operation): HostValue[] {
  if (!(value instanceof Reference)) return [value];
  if (type.kind === "pointer") return [addressIn(places, value)];
  if (type.kind !== "memref") return fail(fn.location, "compiled code cannot be given an unranked memref or a tensor");
  return [addressIn(places, value), ...dynamicExtents(type, value.array?.shape ?? [])];
}

/** The interpreter's pointer to the same byte. */
function pointerFor(address: bigint, places: Places, memory: ReadonlyMap<string, Allocation>): Pointer {
  for (const [name, allocation] of memory) {
    const offset = address - (places.get(name)?.address ?? 0n);
    if (offset >= 0n && offset <= allocation.size) return allocation.start.plus(offset);
  }
  return address === 0n ? NULL : ELSEWHERE;
}
