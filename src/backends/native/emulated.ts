/**
 * Runs another machine's code under qemu-user. The module is linked with a small server, which lasts as long as the
 * program does. Each of its allocations has a copy here, which goes over before a call and comes back after it.
 */

import { vscaleOf } from "../../dialects/loop-attributes.js";
import type { Guest } from "../../host/host.js";
import { host } from "../../host/index.js";
import { fail } from "../../ir/diagnostics.js";
import type { Operation } from "../../ir/operation.js";
import { packBytes } from "../../ir/text.js";
import { withEntryPoints } from "../../runtime/entry-points.js";
import { type Machine, programOn } from "../../runtime/machine.js";
import { byteWriter } from "../../runtime/printing.js";
import type { Program, RunOptions } from "../../runtime/program.js";
import { machineFlags, sysrootPackages } from "../../targets/clang-processors.js";
import type { Target } from "../../targets/target.js";
import { compileModule, compileWith, librariesOf, SECTION_FLAGS } from "./compiler.js";
import { guestSource, OUTPUT, requests } from "./guest-source.js";
import { connectToRuntime } from "./hosting.js";
import { errorOfEnding } from "./loader.js";
import { checkPortable } from "./portability.js";
import { endings, STACK_SIZE } from "./runtime-source.js";

/** Linux numbers them alike on all the architectures that have a target. */
const SIGNALS = { SIGSEGV: 11, SIGBUS: 7, SIGFPE: 8, SIGABRT: 6 };

/** What to install before the machine's code can run here, if anything. */
export function emulatorLack({ name, triple }: Target): string | undefined {
  if (host.engine.browser) return `running code for ${name} itself needs Lanebook and qemu installed`;
  const { has } = host.emulator(triple);
  const packages = [
    has.qemu ? [] : "qemu-user",
    has.linker ? [] : "lld",
    has.sysroot ? [] : sysrootPackages(triple),
  ].flat();
  return packages.length > 0 ? `to run code for ${name} itself: apt install ${packages.join(" ")}` : undefined;
}

/** Why qemu has ended. Version 7 gives up on the instructions of RISC-V that round towards zero. */
function describeStop(printed: string): string {
  const advice = printed.includes("decode_save_opc")
    ? "; that is a fault of qemu 7, so use a later one or the interpreter"
    : "";
  return `the emulator has stopped${printed && `: ${printed.split("\n").at(-1)}`}${advice}`;
}

interface Served {
  readonly source: Operation;
  readonly entries: readonly string[];
  readonly sites: readonly Operation[];
}

function machineOn(guest: Guest, { source, entries, sites }: Served, options: RunOptions): Machine {
  const copies = new Map<bigint, Uint8Array>();
  const write = byteWriter(options);
  let stop: string | undefined;
  const end = (): string => {
    stop ??= describeStop(guest.end());
    return stop;
  };
  const request = (...words: (number | bigint)[]): void => {
    if (stop) fail(source.location, stop);
    guest.send(new Uint8Array(BigInt64Array.from([0, 1, 2, 3], (at) => BigInt(words[at] ?? 0)).buffer));
  };
  const receive = (bytes: Uint8Array): Uint8Array => (guest.receive(bytes) ? bytes : fail(source.location, end()));
  const reply = (): bigint[] => [...new BigInt64Array(receive(new Uint8Array(24)).buffer)];
  const read = (address: bigint, bytes: Uint8Array): Uint8Array => {
    request(requests.read, address, bytes.length);
    return receive(bytes);
  };
  /** Passes on what the program prints, up to the reply that says how the call ended. */
  const awaitEnding = (): number[] => {
    try {
      for (;;) {
        const words = reply().map(Number);
        const [kind, stream, count] = words;
        if (kind !== OUTPUT) return words;
        write(packBytes(receive(new Uint8Array(count))), stream);
      }
    } catch (error) {
      // The output may have been refused in the middle of the call.
      end();
      throw error;
    }
  };
  return {
    allocate(bytes, alignment) {
      request(requests.allocate, bytes, alignment);
      const [address] = reply();
      if (address !== 0n) copies.set(address, new Uint8Array(bytes));
      return address;
    },
    free(address) {
      copies.delete(address);
      if (!stop) request(requests.release, address);
    },
    view(address, bytes) {
      for (const [start, copy] of copies) {
        const offset = Number(address - start);
        if (offset >= 0 && offset + bytes <= copy.length) return copy.subarray(offset, offset + bytes);
      }
      return read(address, new Uint8Array(bytes));
    },
    enter({ name, fn }, slots, repeats) {
      for (const [address, copy] of copies) {
        request(requests.write, address, copy.length);
        guest.send(copy);
      }
      request(requests.enter, slots, entries.indexOf(name), repeats);
      const [ending, ...report] = awaitEnding();
      for (const [address, copy] of copies) read(address, copy);
      if (ending !== endings.returned) throw errorOfEnding(ending, report, { fn, sites, signals: SIGNALS });
      return 0;
    },
    dispose: end,
  };
}

/** `source` has been lowered for the machine, and is left as it is. */
export async function compileEmulated(source: Operation, machine: Target, options: RunOptions = {}): Promise<Program> {
  const { location } = source;
  const lack = emulatorLack(machine);
  if (lack) fail(location, lack);
  const vscale = vscaleOf(source);
  if (vscale < (machine.scalable?.typicalVscale ?? 1))
    fail(location, `no machine for ${machine.name} has a vscale of ${vscale}`);
  checkPortable(source, { isHosted: true, isEmulated: true });
  const { module, entryPoints } = withEntryPoints(source, { loops: false, entries: options.entries });
  const sites = connectToRuntime(module);
  const entries = Array.from(entryPoints.values(), ({ name }) => name);
  const guest = await host.files.inTemporaryFolder(async (folder) => {
    const libraries = librariesOf(module);
    const { path } = await compileModule(module, "o", folder, { machine, extraFlags: SECTION_FLAGS });
    const program = host.files.join(folder, "guest");
    const linking = ["-static", "-fuse-ld=lld", "-Wl,--gc-sections", "-lm", ...libraries];
    const flags = [...machineFlags(machine), path, "-x", "c", "-", "-o", program, ...linking];
    await compileWith(folder, flags, guestSource(entries), location);
    const cpu = machine.emulatedCpu?.(vscale) ?? "max";
    const started = host.emulator(machine.triple).start(["-cpu", cpu, "-s", String(2 * STACK_SIZE), program], folder);
    const running = machineOn(started, { source, entries, sites }, options);
    // Once it has answered, it no longer needs its file.
    running.free(running.allocate(1, 8));
    return running;
  });
  return { ...programOn(source, entryPoints, guest), timer: () => fail(location, "an emulated run is never timed") };
}
