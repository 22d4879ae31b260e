/** The state of a running program, and the one door through which it reaches memory. */
import { type Diagnostic, errorAt, note } from "../../ir/diagnostics.js";
import { getOrAdd } from "../../ir/lists.js";
import type { Block, Operation, Successor } from "../../ir/operation.js";
import { byteWriter, createPrinter, type Printer } from "../../runtime/printing.js";
import { type RunOptions, Trap } from "../../runtime/program.js";
import { type DataLayout, dataLayoutOf } from "../../targets/data-layout.js";
import type { Codec } from "./codecs.js";
import { type Allocation, Memory, type Place } from "./memory.js";
import { type Activation, checkPromises } from "./promises.js";
import type { Pointer, RuntimeValue, Values } from "./values.js";

export interface Access extends Place {
  readonly op: Operation;
  readonly size: number;
  readonly writes: boolean;
  /** Absent for an access of raw bytes. */
  readonly codec?: Codec;
}

export interface InterpreterOptions extends RunOptions {
  /** A call from outside that would run more ops than this ends in an `OutOfSteps`. */
  readonly maxSteps?: number;
  /** Makes `undef` and fresh LLVM memory poison, not zero, which shows where a result depends on them. */
  readonly undefIsPoison?: boolean;
  /** Likewise for the arbitrary value that `llvm.freeze` gives for poison. */
  readonly freezeKeepsPoison?: boolean;
  /** Called each time a block starts. */
  readonly onBlock?: (block: Block) => void;
  /** Called each time a branch goes to one of its successors. */
  readonly onBranch?: (edge: Successor) => void;
  /** Called after each op but a terminator. `stack` has the outermost entry first, and changes later. */
  readonly onResult?: (op: Operation, results: Values, stack: readonly Readonly<Activation>[]) => void;
  /** Called before each access that is in bounds. */
  readonly onAccess?: (access: Access) => void;
  /** The size of a global that starts as zeros, whatever its initializer, since the host fills it. */
  readonly hostFilledSize?: (global: Operation) => number | undefined;
  /** Stands in for a function that has no body and is not in the runtime. */
  readonly callUnknown?: (name: string, args: Values, call: Operation) => Values;
}

export class OutOfSteps extends Trap {}

export class BrokenPromiseTrap extends Trap {}

const MAX_STACK_NOTES = 12;

function describeActivation({ op, location, iteration, inductions = [] }: Activation): Diagnostic {
  if (iteration === undefined) return note(location, "called from here");
  const values = inductions.map((value, position) => {
    const { name } = op.body.args[position];
    return `${name ? `%${name}` : "induction variable"} = ${String(value)}`;
  });
  return note(location, `in iteration ${iteration} of this loop${values.length > 0 ? ` (${values.join(", ")})` : ""}`);
}

export class Machine {
  readonly memory = new Memory();
  readonly layout: DataLayout;
  readonly print: (bytes: string) => void;
  readonly printer: Printer;
  /** The values of the running function, by slot. */
  frame: RuntimeValue[] = [];
  /** A fault leaves it as it was, for the report. */
  readonly stack: Activation[] = [];
  readonly stackSlots: Allocation[] = [];
  readonly shared = new Map<ArrayBuffer, Allocation>();
  /** How many loops on the stack have a monitor. */
  monitored = 0;
  /** Off while constructors and destructors run, which are no part of the call that `onBlock` and its like watch. */
  isWatched = true;
  /** Since the call from outside began. */
  steps = 0;

  constructor(
    readonly module: Operation,
    readonly options: InterpreterOptions,
  ) {
    this.layout = dataLayoutOf(module);
    this.print = byteWriter(options);
    this.printer = createPrinter(module, this.print);
  }

  /** Before each call from outside. Globals and the heap stay as they are. */
  reset(): void {
    this.stack.length = 0;
    this.monitored = 0;
    this.steps = 0;
    this.memory.refused = undefined;
    this.releaseStackSlots(0);
  }

  enter(activation: Activation): Activation {
    this.stack.push(activation);
    if (activation.monitor) this.monitored++;
    return activation;
  }

  leave(): void {
    if (this.stack.pop()?.monitor) this.monitored--;
  }

  allocateStackSlot(op: Operation, size: number, alignment?: number): Allocation {
    const allocation = this.memory.allocate(size, "stack", op, alignment);
    this.stackSlots.push(allocation);
    return allocation;
  }

  releaseStackSlots(keep: number): void {
    for (const allocation of this.stackSlots.splice(keep)) this.memory.release(allocation);
  }

  /** The program works on the host's own buffer. */
  share(buffer: ArrayBuffer): Allocation {
    return getOrAdd(this.shared, buffer, () => this.memory.adopt(buffer, "argument"));
  }

  /** For memory that LLVM leaves undefined. */
  uninitialized(allocation: Allocation): Allocation {
    if (this.options.undefIsPoison) allocation.setPoison(0, allocation.size, true);
    return allocation;
  }

  access(op: Operation, pointer: Pointer, size: number, writes: boolean, skip = 0, codec?: Codec): Place {
    const place = this.memory.locate(pointer, size, writes, skip);
    if (this.monitored > 0) checkPromises(this.stack, op, place, size, writes);
    this.options.onAccess?.({ allocation: place.allocation, offset: place.offset, op, size, writes, codec });
    return place;
  }

  load(op: Operation, codec: Codec, pointer: Pointer, skip = 0): RuntimeValue {
    const { allocation, offset } = this.access(op, pointer, codec.size, false, skip, codec);
    return codec.read(allocation, offset);
  }

  store(op: Operation, codec: Codec, value: RuntimeValue, pointer: Pointer, skip = 0): void {
    const { allocation, offset } = this.access(op, pointer, codec.size, true, skip, codec);
    codec.write(allocation, offset, value);
  }

  /** The fault, then `notes`, then each loop and call around it from the inside out. */
  report(op: Operation, problem: string, notes: readonly Diagnostic[] = []): Diagnostic[] {
    const iteration = this.stack.findLast((activation) => activation.iteration !== undefined)?.iteration;
    const message = `'${op.name}'${iteration === undefined ? "" : ` in iteration ${iteration}`}: ${problem}`;
    const around = this.stack.slice(-MAX_STACK_NOTES).reverse().map(describeActivation);
    return [errorAt(op.location, message), ...notes, ...around];
  }
}
