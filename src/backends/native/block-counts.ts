/** Counts how often each block of some assembly runs. The counters go in last, so they change nothing of the code. */

import { host } from "../../host/index.js";
import { fail } from "../../ir/diagnostics.js";
import { symbolName } from "../../ir/symbols.js";
import type { HostValue } from "../../runtime/program.js";
import type { MachineBlock } from "./assembly.js";
import { type Assembly, loadAssembly } from "./baseline/link.js";
import { loadRuntime } from "./loader.js";
import { isX86 } from "./portability.js";

const SLOT = 8;

/** It leaves the flags and the stack alone. Only `rax` can be moved to and from a 64-bit address. */
function incrementOf(counter: bigint, spare: bigint): string {
  const steps = [`%rax, ${spare}`, `${counter}, %rax`].map((operands) => `movabsq ${operands}`);
  return [...steps, "leaq 1(%rax), %rax", `movabsq %rax, ${counter}`, `movabsq ${spare}, %rax`].join("\n");
}

/** `blocks` has a list for each of the assembly's files. It makes one call. */
export async function countBlocks(
  assembly: Assembly,
  blocks: readonly (readonly MachineBlock[])[],
  args: readonly HostValue[],
): Promise<Map<MachineBlock, number>> {
  const { fn } = assembly;
  if (!isX86())
    fail(fn.location, `machine code is only counted on x86-64, and this is ${host.processor().architecture}`);
  const runtime = await loadRuntime(fn.location);
  const all = blocks.flat();
  const memory = BigInt(runtime.allocate(SLOT * (all.length + 1), SLOT));
  try {
    const addressOf = (slot: number): bigint => memory + BigInt(SLOT * slot);
    const files = assembly.files.map((file, at) => {
      const lines = file.text.split("\n");
      for (const block of blocks[at]) {
        const [{ line }] = block.instructions;
        lines[line] = `${incrementOf(addressOf(all.indexOf(block)), addressOf(all.length))}\n${lines[line]}`;
      }
      return { ...file, text: lines.join("\n") };
    });
    const program = await loadAssembly({ ...assembly, files }, { write: () => {} });
    try {
      // Constructors have run by now, and are no part of the call.
      const counts = new BigUint64Array(runtime.koffi.view(memory, SLOT * (all.length + 1))).fill(0n);
      program.call(symbolName(fn), args);
      return new Map(all.map((block, slot) => [block, Number(counts[slot])]));
    } finally {
      program.dispose();
    }
  } finally {
    runtime.release(memory);
  }
}
