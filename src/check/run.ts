/** Runs one version of a function on an input, and keeps all that a caller could see. */

import { codecOf } from "../backends/interpreter/codecs.js";
import { Interpreter } from "../backends/interpreter/index.js";
import type { Access, InterpreterOptions } from "../backends/interpreter/machine.js";
import type { Allocation } from "../backends/interpreter/memory.js";
import { filled, holdsPoison, NULL, type RuntimeValue, type Values } from "../backends/interpreter/values.js";
import { callEffects, isExternallyVisible } from "../dialects/llvm/functions.js";
import { loopVersion } from "../dialects/loop-attributes.js";
import { POISON } from "../ir/definition.js";
import { getOrAdd } from "../ir/lists.js";
import type { Operation } from "../ir/operation.js";
import { symbolTable } from "../ir/symbols.js";
import { i8, laneCount, laneType, type Type } from "../ir/types.js";
import type { HostValue } from "../runtime/program.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { type Area, type Cell, type Input, Reference } from "./input.js";
import { Random } from "./random.js";
import { sampleScalar } from "./samples.js";

/** A function in a module that the interpreter can run. */
export interface Version {
  readonly module: Operation;
  readonly name: string;
}

/** The functions with no body that were called, by name. A harmless one touches at most what its arguments point to. */
export type StandIns = ReadonlyMap<string, StandIn>;

interface StandIn {
  readonly isHarmless: boolean;
  readonly tookPoison: boolean;
}

export interface RunOptions extends InterpreterOptions {
  /** Takes the calls that `withProbes` added. */
  readonly onProbe?: (name: string, args: Values, call: Operation) => void;
  /** Moves every address by about this many bytes. */
  readonly displacement?: number;
}

export interface Store {
  readonly op: Operation;
  /** Of one lane. */
  readonly type: Type;
}

export interface Outcome {
  readonly results: Values;
  /** What it printed, and its calls of functions that have no body. */
  readonly events: string;
  /** By the name of the area or global. */
  readonly memory: ReadonlyMap<string, Allocation>;
  /** By name. */
  readonly areas: ReadonlyMap<string, Area>;
  /** For each area or global, the last store at each offset. */
  readonly stores: ReadonlyMap<string, ReadonlyMap<number, Store> | undefined>;
}

export const PROBE_PREFIX = "lanebook.check.";

/** What an area holds where the function does not look, so that a stray read or write shows. */
export const FILLER = 0xa5;

function bufferOf({ start, end, bytes }: Area): ArrayBuffer {
  return (bytes ? bytes.slice() : new Uint8Array(end - start).fill(FILLER)).buffer as ArrayBuffer;
}

function hostArguments({ args }: Input, buffers: ReadonlyMap<Area, ArrayBuffer>): HostValue[] {
  return args.map((value) => {
    if (!(value instanceof Reference)) return value;
    const { area, offset, array = { element: i8, shape: [area.end - offset] } } = value;
    return { ...array, buffer: buffers.get(area) as ArrayBuffer, byteOffset: offset - area.start };
  });
}

function hashOf(text: string): number {
  return [...text].reduce((hash, character) => (Math.imul(hash, 31) + character.charCodeAt(0)) | 0, 0);
}

export class Run {
  readonly interpreter: Interpreter;
  readonly standIns = new Map<string, StandIn>();
  readonly allocations = new Map<Area, Allocation>();
  ranVectorLoop = false;
  private events = "";
  private readonly buffers = new Map<Area, ArrayBuffer>();
  private readonly stores = new Map<Allocation, Map<number, Store>>();

  constructor(
    private readonly version: Version,
    private readonly input: Input,
    { onProbe, displacement, ...options }: RunOptions = {},
  ) {
    const globals = new Map(input.areas.filter((area) => area.isGlobal).map((area) => [area.name, area]));
    this.interpreter = new Interpreter(version.module, {
      undefIsPoison: true,
      write: (text) => (this.events += text),
      hostFilledSize: (global) => globals.get(`@${global.text("sym_name")}`)?.end,
      callUnknown: (name, args, call) => {
        if (!name.startsWith(PROBE_PREFIX)) return this.standIn(name, args, call);
        onProbe?.(name, args, call);
        return [];
      },
      onBlock: (block) => (this.ranVectorLoop ||= !!block.parentOp && loopVersion(block.parentOp) === "vector"),
      onAccess: (access) => this.noteStore(access),
      ...options,
    });
    if (displacement) this.interpreter.memoryOf(new ArrayBuffer(displacement));
    for (const area of input.areas) this.layOut(area);
    for (const [area, allocation] of this.allocations) this.fill(area, allocation);
  }

  /** A global that this version has dropped gets no memory. */
  layOut(area: Area): void {
    if (!area.isGlobal) this.buffers.set(area, bufferOf(area));
    const owner = this.buffers.get(area) ?? symbolTable(this.version.module).get(area.name.slice(1));
    if (owner) this.allocations.set(area, this.interpreter.memoryOf(owner));
  }

  /** What the interpreter's memory holds for a cell. */
  held({ type, value }: Pick<Cell, "type" | "value">): RuntimeValue {
    if (!(value instanceof Reference)) return type.kind === "pointer" ? NULL : value;
    return this.allocations.get(value.area)?.start.plus(BigInt(value.offset - value.area.start)) ?? NULL;
  }

  private fill({ cells, start }: Area, allocation: Allocation): void {
    const layout = dataLayoutOf(this.version.module);
    const codecs = new Map([...new Set(cells.map((cell) => cell.type))].map((type) => [type, codecOf(type, layout)]));
    for (const { offset, type, value } of cells) {
      codecs.get(type)?.write(allocation, offset - start, this.held({ type, value }));
    }
  }

  private noteStore({ op, allocation, offset, writes, codec }: Access): void {
    if (!writes || allocation.storage === "stack") return;
    const stores = getOrAdd(this.stores, allocation, () => new Map());
    if (!codec) return;
    const lanes = laneCount(codec.type);
    const store = { op, type: laneType(codec.type) };
    for (let lane = 0; lane < lanes; lane++) stores.set(offset + (lane * codec.size) / lanes, store);
  }

  /** It touches no memory. Its result follows from its arguments, and from the calls before it if it has effects. */
  private standIn(name: string, args: Values, call: Operation): Values {
    const effects = callEffects(call);
    const isHarmless = effects.every(({ kind, on }) => kind === "read" || (kind === "write" && on !== undefined));
    const tookPoison = args.some(holdsPoison);
    this.standIns.set(name, { isHarmless, tookPoison: tookPoison || !!this.standIns.get(name)?.tookPoison });
    const spelled = args.flat().map((value) => (typeof value === "object" ? "..." : String(value)));
    const text = `<call of @${name}(${spelled.join(", ")})>`;
    const hasEffects = effects.some((effect) => effect.kind !== "read");
    if (hasEffects) this.events += text;
    const random = new Random(hashOf(text) + (hasEffects ? this.events.length : 0));
    const scalarOf = (type: Type) => {
      if (tookPoison) return POISON;
      return "width" in type ? sampleScalar(type, "positive", random) : NULL;
    };
    return call.results.map(({ type }) => filled(type, scalarOf));
  }

  /** Throws what the interpreter throws. */
  finish(): Outcome {
    const results = this.interpreter.observe(this.version.name, hostArguments(this.input, this.buffers));
    const memory = new Map([...this.allocations].map(([area, allocation]) => [area.name, allocation]));
    for (const allocation of this.stores.keys()) {
      const { storage, source } = allocation;
      if (storage === "global" && source && isExternallyVisible(source)) memory.set(allocation.describe(), allocation);
    }
    return {
      results,
      events: this.events,
      memory,
      areas: new Map(this.input.areas.map((area) => [area.name, area])),
      stores: new Map([...memory].map(([name, allocation]) => [name, this.stores.get(allocation)])),
    };
  }
}
