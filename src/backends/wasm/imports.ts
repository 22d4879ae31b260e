/** The functions that a running module may import. */

import type { Operation } from "../../ir/operation.js";
import { packBytes } from "../../ir/text.js";
import { abortMessage, assertionMessage, exitMessage, ProgramExit, undefinedMessage } from "../../runtime/faults.js";
import { libm } from "../../runtime/libm.js";
import {
  byteWriter,
  createPrinter,
  isPrintFunction,
  type PrintArguments,
  type Printer,
} from "../../runtime/printing.js";
import type { RunOptions } from "../../runtime/program.js";
import { VARIADIC_SLOT } from "./signatures.js";
import { HostFault } from "./traps.js";

type Argument = number | bigint;
type HostFunction = (...args: Argument[]) => Argument | undefined;

function refuse(message: string): never {
  throw new HostFault(message);
}

function exit(status: Argument): never {
  throw Number(status) === 0 ? new ProgramExit() : new HostFault(exitMessage(status));
}

function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const position = a.findIndex((byte, at) => byte !== b[at]);
  return Math.sign(position < 0 ? a.length - b.length : a[position] - (b[position] ?? -1));
}

export class Imports {
  memory: WebAssembly.Memory | undefined;
  private readonly print: Printer;

  constructor(module: Operation, options: RunOptions) {
    this.print = createPrinter(module, byteWriter(options));
  }

  /** `isVariadic` says that the last argument is the address of the rest. */
  provide(name: string, isVariadic: boolean): HostFunction {
    if (isPrintFunction(name)) {
      return (...args) => this.print(name, this.printfArguments(args, isVariadic ? Number(args.pop()) : undefined));
    }
    return (libm.get(name) as HostFunction | undefined) ?? this.library(name) ?? (() => refuse(undefinedMessage(name)));
  }

  private library(name: string): HostFunction | undefined {
    const compare: HostFunction = (a, b, size) =>
      compareBytes(this.bytes(a, Number(size)), this.bytes(b, Number(size)));
    const absolute: HostFunction = (value) => (value < 0 ? -value : value);
    const functions: Record<string, HostFunction> = {
      abort: () => refuse(abortMessage),
      __assert_fail: () => refuse(assertionMessage),
      exit,
      _exit: exit,
      _Exit: exit,
      abs: absolute,
      labs: absolute,
      llabs: absolute,
      bcmp: compare,
      memcmp: compare,
      strcmp: (a, b) => compareBytes(this.string(a), this.string(b)),
      strlen: (address) => this.string(address).length,
      fflush: () => 0,
      rtclock: () => performance.now() / 1000,
      // MLIR's runner prints this to standard error, so it is no part of the output.
      printFlops: () => undefined,
    };
    return Object.hasOwn(functions, name) ? functions[name] : undefined;
  }

  private bytes(address: Argument, size?: number): Uint8Array {
    const start = Number(address) >>> 0;
    const buffer = this.memory?.buffer;
    if (!buffer || start + (size ?? 0) > buffer.byteLength) refuse("memory access out of bounds");
    return new Uint8Array(buffer, start, size);
  }

  private string(address: Argument, limit = Infinity): Uint8Array {
    const bytes = this.bytes(address).subarray(0, limit);
    const end = bytes.indexOf(0);
    return end < 0 ? bytes : bytes.subarray(0, end);
  }

  private printfArguments(direct: Argument[], rest: number | undefined): PrintArguments {
    let slots = 0;
    const slot = (): DataView => {
      if (rest === undefined) refuse("too few arguments to print");
      const { buffer, byteOffset } = this.bytes(rest + VARIADIC_SLOT * slots++, VARIADIC_SLOT);
      return new DataView(buffer, byteOffset);
    };
    const integer = (): bigint => BigInt(direct.shift() ?? slot().getBigInt64(0, true));
    return {
      integer,
      float: () => Number(direct.shift() ?? slot().getFloat64(0, true)),
      string: (limit) => packBytes(this.string(integer(), limit)),
      buffer: () => {
        const start = integer();
        return (count) => packBytes(this.bytes(start, count));
      },
    };
  }
}
