/** Runs one version of a function on an input, and keeps all that a caller could see. */
import { codecOf } from "../backends/interpreter/codecs.js";
import { Interpreter } from "../backends/interpreter/index.js";
import type { Access, InterpreterOptions } from "../backends/interpreter/machine.js";
import type { Allocation } from "../backends/interpreter/memory.js";
import { filled, holdsPoison, NULL, type Pointer, Tensor, type Values } from "../backends/interpreter/values.js";
import type { HostValue, Program } from "../backends/program.js";
import { isArrayValue, readElements } from "../backends/runtime/arrays.js";
import { callEffects, isExternallyVisible } from "../dialects/llvm/functions.js";
import { loopVersion } from "../dialects/loop-attributes.js";
import { POISON } from "../ir/definition.js";
import type { Operation } from "../ir/operation.js";
import { symbolTable } from "../ir/symbols.js";
import { i8, laneCount, laneType, type Type } from "../ir/types.js";
import { dataLayoutOf } from "../targets/data-layout.js";
import { type Area, type Input, Reference } from "./input.js";
import { Random, sampleScalar } from "./random.js";

/** A function in a module that the interpreter can run. */
export interface Version {
  readonly module: Operation;
  readonly name: string;
}

export interface Outcome {
  readonly results: Values;
  /** What it printed, and its calls of functions that have no body. */
  readonly events: string;
  /** By the name of the area or global. */
  readonly memory: ReadonlyMap<string, Allocation>;
  /** The offset of each area's first byte. */
  readonly starts: ReadonlyMap<string, number>;
  /** The type of what was last stored at each offset. */
  readonly storedTypes: ReadonlyMap<Allocation, ReadonlyMap<number, Type>>;
}

/** What an area holds where the function does not look, so that a stray read or write shows. */
const FILLER = 0xa5;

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
  /** The functions with no body that were called. */
  readonly standIns = new Set<string>();
  readonly allocations = new Map<Area, Allocation>();
  ranVectorLoop = false;
  private events = "";
  private readonly buffers = new Map<Area, ArrayBuffer>();
  private readonly storedTypes = new Map<Allocation, Map<number, Type>>();

  /** `options` go to the interpreter. */
  constructor(
    private readonly version: Version,
    private readonly input: Input,
    options: InterpreterOptions = {},
  ) {
    const globals = new Map(input.areas.filter((area) => area.isGlobal).map((area) => [area.name, area]));
    this.interpreter = new Interpreter(version.module, {
      undefIsPoison: true,
      write: (text) => (this.events += text),
      hostFilledSize: (global) => globals.get(`@${global.text("sym_name")}`)?.end,
      callUnknown: (name, args, call) => this.standIn(name, args, call),
      onBlock: (block) => (this.ranVectorLoop ||= !!block.parentOp && loopVersion(block.parentOp) === "vector"),
      onAccess: (access) => this.noteStore(access),
      ...options,
    });
    for (const area of input.areas) this.layOut(area);
    for (const [area, allocation] of this.allocations) this.fill(area, allocation);
  }

  /** A global that this version has dropped gets no memory. */
  layOut(area: Area): void {
    if (!area.isGlobal) this.buffers.set(area, bufferOf(area));
    const owner = this.buffers.get(area) ?? symbolTable(this.version.module).get(area.name.slice(1));
    if (owner) this.allocations.set(area, this.interpreter.memoryOf(owner));
  }

  pointerTo({ area, offset }: Reference): Pointer {
    return this.allocations.get(area)?.start.plus(BigInt(offset - area.start)) ?? NULL;
  }

  private fill({ cells, start }: Area, allocation: Allocation): void {
    const layout = dataLayoutOf(this.version.module);
    const codecs = new Map([...new Set(cells.map((cell) => cell.type))].map((type) => [type, codecOf(type, layout)]));
    for (const { offset, type, value } of cells) {
      codecs.get(type)?.write(allocation, offset - start, value instanceof Reference ? this.pointerTo(value) : value);
    }
  }

  private noteStore({ allocation, offset, writes, codec }: Access): void {
    if (!writes || !codec) return;
    const types = this.storedTypes.get(allocation) ?? new Map();
    this.storedTypes.set(allocation, types);
    const lanes = laneCount(codec.type);
    for (let lane = 0; lane < lanes; lane++) types.set(offset + (lane * codec.size) / lanes, laneType(codec.type));
  }

  /** It touches no memory. Its result follows from its arguments, and from the calls before it if it has effects. */
  private standIn(name: string, args: Values, call: Operation): Values {
    this.standIns.add(name);
    const spelled = args.flat().map((value) => (typeof value === "object" ? "..." : String(value)));
    const text = `<call of @${name}(${spelled.join(", ")})>`;
    const hasEffects = callEffects(call).some((effect) => effect.kind !== "read");
    if (hasEffects) this.events += text;
    const random = new Random(hashOf(text) + (hasEffects ? this.events.length : 0));
    const scalarOf = (type: Type) => {
      if (args.some(holdsPoison)) return POISON;
      return "width" in type ? sampleScalar(type, "positive", random) : NULL;
    };
    return call.results.map(({ type }) => filled(type, scalarOf));
  }

  /** Throws what the interpreter throws. */
  finish(): Outcome {
    return this.outcome(this.interpreter.observe(this.version.name, hostArguments(this.input, this.buffers)));
  }

  /** In place of `finish`. A compiled program can be given neither globals nor pointers in memory. */
  finishOn(program: Program): Outcome {
    const returned = program.call(this.version.name, hostArguments(this.input, this.buffers));
    return this.outcome(
      returned.map((value) => (isArrayValue(value) ? new Tensor(value.shape, readElements(value)) : value)),
    );
  }

  private outcome(results: Values): Outcome {
    const { events, storedTypes } = this;
    const memory = new Map([...this.allocations].map(([area, allocation]) => [area.name, allocation]));
    for (const allocation of storedTypes.keys()) {
      const { storage, source } = allocation;
      if (storage === "global" && source && isExternallyVisible(source)) memory.set(allocation.describe(), allocation);
    }
    const starts = new Map(this.input.areas.map(({ name, start }) => [name, start]));
    return { results, events, memory, starts, storedTypes };
  }
}
