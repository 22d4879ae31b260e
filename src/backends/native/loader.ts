/** Loads compiled code into this process with koffi, and turns the ways in which it ends into errors. */

import type { NativeCalls } from "../../host/host.js";
import { host } from "../../host/index.js";
import { fail } from "../../ir/diagnostics.js";
import type { Location } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { calleeName, symbolTable } from "../../ir/symbols.js";
import { packBytes } from "../../ir/text.js";
import {
  abortMessage,
  assertionMessage,
  exitMessage,
  faultAt,
  ProgramExit,
  stackMessage,
  trapAt,
  undefinedMessage,
} from "../../runtime/faults.js";
import type { Machine } from "../../runtime/machine.js";
import { byteWriter } from "../../runtime/printing.js";
import type { RunOptions } from "../../runtime/program.js";
import { compileLibrary } from "./compiler.js";
import { endings, RUNTIME_PREFIX, runtimeSource, STACK_SIZE } from "./runtime-source.js";

async function buildRuntime(location: Location) {
  const { koffi, signals } = await host.nativeCalls();
  koffi.config({ sync_stack_size: STACK_SIZE });
  const library = await host.files.inTemporaryFolder(async (folder) =>
    koffi.load(await compileLibrary(runtimeSource, folder, location), { global: true }),
  );
  const writer = koffi.pointer(koffi.proto("int", ["uint64", "int64", "int"]));
  return {
    koffi,
    signals,
    writer,
    enter: library.func(`${RUNTIME_PREFIX}enter`, "int", ["void *", "uint64", "int64", writer, "void *"]),
    allocate: library.func(`${RUNTIME_PREFIX}allocate`, "uint64", ["size_t", "size_t"]),
    release: library.func(`${RUNTIME_PREFIX}release`, "void", ["uint64"]),
  };
}

type Runtime = Awaited<ReturnType<typeof buildRuntime>>;

let loading: Promise<Runtime> | undefined;

/** It is compiled once in a process. */
export function loadRuntime(location: Location): Promise<Runtime> {
  loading ??= buildRuntime(location).catch((error) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

const signalMessages = [
  ["SIGSEGV", "segmentation fault: an access outside the program's memory, or a stack overflow"],
  ["SIGBUS", "bus error: an access outside the program's memory"],
  ["SIGFPE", "division by zero, or a signed division that overflows"],
  ["SIGABRT", "the C library aborted the program"],
] as const;

function stopAt(site: Operation): Error {
  if (site.name === "llvm.alloca") return faultAt(site, stackMessage);
  const callee = calleeName(site);
  if (callee === undefined) return trapAt(site);
  return faultAt(site, callee === "abort" ? abortMessage : assertionMessage);
}

interface Setting {
  readonly fn: Operation;
  readonly sites: readonly Operation[];
  readonly signals: NativeCalls["signals"];
}

/** For a call that has not returned. */
export function errorOfEnding(
  ending: number,
  [site, status]: readonly number[],
  { fn, sites, signals }: Setting,
): Error {
  if (ending === endings.stopped) return stopAt(sites[site]);
  if (ending === endings.exited) return status === 0 ? new ProgramExit() : faultAt(sites[site], exitMessage(status));
  const message = signalMessages.find(([name]) => signals[name] === ending)?.[1] ?? "the program trapped";
  return faultAt(fn, `${message}; the interpreter can say at which op`);
}

function openLibrary({ koffi }: Runtime, path: string, source: Operation) {
  try {
    return koffi.load(path);
  } catch (error) {
    const name = /(?:undefined symbol: |symbol not found.* '_)([^\s']+)/.exec(String(error))?.[1];
    if (name === undefined) throw error;
    const user = source.nested().find((op) => calleeName(op) === name) ?? symbolTable(source).get(name) ?? source;
    return fail(user.location, undefinedMessage(name));
  }
}

export function loadMachine(
  runtime: Runtime,
  path: string,
  { source, sites }: { source: Operation; sites: readonly Operation[] },
  options: RunOptions,
): Machine {
  const { koffi } = runtime;
  const library = openLibrary(runtime, path, source);
  const write = byteWriter(options);
  let refusal: unknown;
  // An exception must not pass through native frames, so the runtime unwinds them first.
  const take = (address: number | bigint, count: number, stream: number): number => {
    try {
      if (count > 0) write(packBytes(new Uint8Array(koffi.view(BigInt(address), count))), stream);
      return 1;
    } catch (error) {
      refusal = error;
      return 0;
    }
  };
  let isLoaded = true;
  return {
    allocate: (bytes, alignment) => BigInt(runtime.allocate(bytes, alignment)),
    free: (address) => runtime.release(address),
    view: (address, bytes) => (address === 0n ? undefined : new Uint8Array(koffi.view(address, bytes))),
    enter({ name, fn }, slots, repeats) {
      const report = new BigInt64Array(2);
      const ending = runtime.enter(library.symbol(name), slots, repeats, take, report);
      if (ending === endings.returned) return Number(report[0]);
      if (ending === endings.outputRefused) throw refusal;
      throw errorOfEnding(ending, Array.from(report, Number), { fn, sites, signals: runtime.signals });
    },
    dispose() {
      if (isLoaded) library.unload();
      isLoaded = false;
    },
  };
}
