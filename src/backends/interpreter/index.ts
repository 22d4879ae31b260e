/**
 * The reference interpreter. It runs structured loops, memrefs and LLVM's memory as they are written, and turns each
 * kind of undefined behavior that it can see into a located `Trap`.
 */
import { UndefinedBehavior } from "../../ir/definition.js";
import type { Operation } from "../../ir/operation.js";
import { type HostValue, type Program, type Timer, Trap } from "../program.js";
import { isArrayValue } from "../runtime/arrays.js";
import { findFunction } from "../runtime/signature.js";
import { HostCall } from "./host.js";
import { Exit } from "./library.js";
import { type InterpreterOptions, Machine } from "./machine.js";
import type { Allocation } from "./memory.js";
import { SymbolStore } from "./symbols.js";
import { PoisonUse, type Values } from "./values.js";

export { type Activation, type InterpreterOptions, OutOfSteps } from "./machine.js";

/** All that a call leaves behind, poison included. */
export interface Aftermath {
  /** A memref is a tensor of its contents. */
  readonly results: Values;
  readonly buffers: ReadonlyMap<ArrayBuffer, Allocation>;
  /** Of the symbols that the program used. */
  readonly symbols: ReadonlyMap<Operation, Allocation>;
}

const isStackOverflow = (error: unknown): boolean => error instanceof RangeError && /call stack/.test(error.message);

/** Arrays that overlapped still do. */
export function copyArrays(args: readonly HostValue[]): HostValue[] {
  const copies = new Map(args.filter(isArrayValue).map(({ buffer }) => [buffer, buffer.slice(0)]));
  return args.map((value) =>
    isArrayValue(value) ? { ...value, buffer: copies.get(value.buffer) as ArrayBuffer } : value,
  );
}

export class Interpreter implements Program {
  private readonly machine: Machine;
  private readonly symbols: SymbolStore;

  constructor(module: Operation, options: InterpreterOptions = {}) {
    this.machine = new Machine(module, options);
    this.symbols = new SymbolStore(this.machine);
  }

  /** Like `call`, but poison in a result or an array is no fault. */
  observe(name: string, args: readonly HostValue[]): Aftermath {
    return this.enter(name, args, ({ buffers }, results) => ({ results, buffers, symbols: this.symbols.allocations }));
  }

  call(name: string, args: readonly HostValue[]): HostValue[] {
    try {
      return this.enter(name, args, (host, results) => {
        for (const [buffer, allocation] of host.buffers) {
          const offset = allocation.poison?.indexOf(1) ?? -1;
          this.machine.memory.release(allocation);
          if (offset < 0) continue;
          const position = args.findIndex((value) => isArrayValue(value) && value.buffer === buffer);
          throw new PoisonUse(`leaves poison in argument ${position + 1}, at byte ${offset} of its array`);
        }
        return host.toHost(results);
      });
    } catch (error) {
      if (!(error instanceof Exit)) throw error;
      if (error.status === 0) return [];
      throw new Trap(this.machine.report(error.call, `the program exited with status ${error.status}`));
    }
  }

  timer(name: string, args: readonly HostValue[]): Timer {
    const copies = copyArrays(args);
    return (repeats) => {
      const start = process.hrtime.bigint();
      for (let repeat = 0; repeat < repeats; repeat++) this.call(name, copies);
      return Number(process.hrtime.bigint() - start);
    };
  }

  dispose(): void {
    this.machine.reset();
  }

  private enter<T>(name: string, args: readonly HostValue[], finish: (host: HostCall, results: Values) => T): T {
    const { machine } = this;
    const fn = findFunction(machine.module, name);
    machine.reset();
    const host = new HostCall(fn, args, machine);
    try {
      return finish(host, host.collect(this.symbols.run(fn, host.args)));
    } catch (error) {
      if (error instanceof UndefinedBehavior) throw new Trap(machine.report(fn, error.message));
      if (!isStackOverflow(error)) throw error;
      const calls = machine.stack.filter((activation) => activation.iteration === undefined);
      machine.stack.length = 0;
      throw new Trap(machine.report(calls.at(-1)?.op ?? fn, `the stack is exhausted, ${calls.length} calls deep`));
    }
  }
}

export async function compileInterpreter(module: Operation, options?: InterpreterOptions): Promise<Interpreter> {
  return new Interpreter(module, options);
}
