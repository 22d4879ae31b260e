/** Finds the op behind a trap, from the code offsets in the engine's stack trace. */
import type { Operation } from "../../ir/operation.js";
import { faultAt, isStackOverflow, isTrap, stackMessage, trapAt } from "../../runtime/faults.js";
import type { Trap } from "../../runtime/program.js";
import type { Assembler } from "./assembler.js";
import type { WatModule } from "./module.js";
import { TRAP_SITE } from "./print.js";

/** Thrown by a function of the host, through the wasm that called it. */
export class HostFault extends Error {}

/** V8's words, then Firefox's where they differ. */
const rewordings: readonly [RegExp, string][] = [
  [/out of bounds/, "memory access out of bounds"],
  [/(divide|remainder) by zero/, "division by zero"],
  [/unrepresentable|integer overflow/, "signed division overflows"],
  [
    /signature mismatch|table index|indirect call to null/,
    "call through a pointer that is not to a function of this type",
  ],
  [/call stack|too much recursion/, "stack overflow"],
];

const [HEADER_SIZE, PADDED_SIZE, CODE_SECTION] = [8, 5, 10];

function codeSectionOffset(bytes: Uint8Array): number {
  let offset = HEADER_SIZE;
  while (bytes[offset] !== CODE_SECTION) {
    const digits = bytes.subarray(offset + 1, offset + 1 + PADDED_SIZE);
    offset += 1 + PADDED_SIZE + digits.reduceRight((size, digit) => size * 128 + (digit & 127), 0);
  }
  return offset;
}

/** The assembler's log says where each instruction went. */
function sitesByOffset({ text, functions }: WatModule, assemble: Assembler): Map<number, Operation> {
  const sites = new Map<number, Operation>();
  const { bytes, log } = assemble(text, { log: true, padded: true });
  const [head, ...bodies] = log.split(/^; function body \d+$/m);
  // It also lists a section that it later takes out from in front of the code.
  const shift = Number.parseInt(head.split(/^; section "Code".*\n/m)[1], 16) - codeSectionOffset(bytes);
  functions.forEach((fn, position) => {
    let next = 0;
    let prefix: number | undefined;
    for (const [, hex, comment] of bodies[position].matchAll(/^([\da-f]+):.* ; (.*)$/gm)) {
      const offset = Number.parseInt(hex, 16) - shift;
      if (TRAP_SITE.test(comment)) sites.set(prefix ?? offset, fn.sites[next++] ?? fn.op);
      else sites.set(offset, fn.op);
      prefix = comment === "prefix" ? offset : undefined;
    }
  });
  return sites;
}

export function isWasmFault(error: unknown): error is Error {
  return isStackOverflow(error) || error instanceof WebAssembly.RuntimeError || error instanceof HostFault;
}

export function locateFault(error: Error, module: WatModule, assemble: Assembler, entry: Operation): Trap {
  const sites = sitesByOffset(module, assemble);
  const frames = Array.from((error.stack ?? "").matchAll(/wasm-function\[\d+\]:0x([\da-f]+)/g), ([, hex]) =>
    sites.get(Number.parseInt(hex, 16)),
  );
  const op = frames.find(Boolean) ?? entry;
  if (error instanceof HostFault) return faultAt(op, error.message);
  if (error.message.startsWith("unreachable")) {
    return isTrap(op) ? trapAt(op) : faultAt(op, module.faults.get(op) ?? stackMessage);
  }
  return faultAt(op, rewordings.find(([pattern]) => pattern.test(error.message))?.[1] ?? error.message);
}
