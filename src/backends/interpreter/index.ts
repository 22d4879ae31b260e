/**
 * The reference interpreter. It runs structured loops, memrefs and LLVM's memory as they are written, and turns each
 * kind of undefined behavior that it can see into a located `Trap`.
 */

import { UndefinedBehavior } from "../../ir/definition.js";
import type { Operation } from "../../ir/operation.js";
import { clearPointers, isArrayValue } from "../../runtime/arrays.js";
import { isStackOverflow, ProgramExit } from "../../runtime/faults.js";
import { Lifecycle } from "../../runtime/lifecycle.js";
import { type HostValue, nanosecondsSince, type Program, type Timer, Trap } from "../../runtime/program.js";
import { findFunction } from "../../runtime/signature.js";
import { HostCall } from "./host.js";
import { type InterpreterOptions, Machine } from "./machine.js";
import type { Allocation } from "./memory.js";
import { SymbolStore } from "./symbols.js";
import { PoisonUse, type Values } from "./values.js";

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
  private readonly lifecycle: Lifecycle;

  constructor(module: Operation, options: InterpreterOptions = {}) {
    this.machine = new Machine(module, options);
    this.symbols = new SymbolStore(this.machine);
    this.lifecycle = new Lifecycle(module, (name) => this.runUnwatched(name));
  }

  /** How many ops the last call ran. */
  get steps(): number {
    return this.machine.steps;
  }

  /** The memory of a host's buffer or of a global, to fill before `observe` and to inspect after it. */
  memoryOf(owner: ArrayBuffer | Operation): Allocation {
    return owner instanceof ArrayBuffer ? this.machine.share(owner) : this.symbols.allocationOf(owner);
  }

  /** Like `call`, but poison in a result or an array is no fault, and a memref result is a tensor of its contents. */
  observe(name: string, args: readonly HostValue[]): Values {
    return this.lifecycle.during(() => this.enter(name, args, (_, results) => results)) ?? [];
  }

  call(name: string, args: readonly HostValue[]): HostValue[] {
    const { shared, memory } = this.machine;
    const finish = (host: HostCall, results: Values): HostValue[] => {
      args.forEach((value, position) => {
        const offset = isArrayValue(value) ? (shared.get(value.buffer)?.poison?.indexOf(1) ?? -1) : -1;
        if (offset >= 0) throw new PoisonUse(`leaves poison in argument ${position + 1}, at byte ${offset}`);
      });
      return host.toHost(results);
    };
    try {
      return this.lifecycle.during(() => this.enter(name, args, finish)) ?? [];
    } finally {
      for (const allocation of shared.values()) memory.release(allocation);
      shared.clear();
    }
  }

  timer(name: string, args: readonly HostValue[]): Timer {
    const copies = copyArrays(args);
    return (repeats) => {
      const start = performance.now();
      for (let repeat = 0; repeat < repeats; repeat++) this.call(name, copies);
      return nanosecondsSince(start);
    };
  }

  dispose(): void {
    this.lifecycle.finish();
    this.machine.reset();
  }

  private runUnwatched(name: string): boolean {
    this.machine.isWatched = false;
    try {
      return this.enter(name, [], () => true) ?? false;
    } finally {
      this.machine.isWatched = true;
    }
  }

  /** Gives undefined if the program calls `exit(0)`. */
  private enter<T>(
    name: string,
    args: readonly HostValue[],
    finish: (host: HostCall, results: Values) => T,
  ): T | undefined {
    const { machine } = this;
    const fn = findFunction(machine.module, name);
    machine.reset();
    const host = new HostCall(fn, args, machine);
    try {
      return finish(host, host.collect(this.symbols.run(fn, host.args)));
    } catch (error) {
      if (error instanceof ProgramExit) return undefined;
      if (error instanceof UndefinedBehavior) throw new Trap(machine.report(fn, error.message));
      if (!isStackOverflow(error)) throw error;
      const calls = machine.stack.filter((activation) => activation.iteration === undefined);
      machine.stack.length = 0;
      throw new Trap(machine.report(calls.at(-1)?.op ?? fn, `the stack is exhausted, ${calls.length} calls deep`));
    } finally {
      clearPointers(args);
    }
  }
}

export async function compileInterpreter(module: Operation, options?: InterpreterOptions): Promise<Interpreter> {
  return new Interpreter(module, options);
}
