/**
 * Records what one call of some assembly executes: each straight run of instructions, and then the addresses it touches.
 *
 *   .LBB0_3:                          note(run 7)
 *     vaddps (%rsi,%rax), %ymm0, %ymm0    note(%rsi + %rax)
 *     jne .LBB0_3
 */

import { fail } from "../../../ir/diagnostics.js";
import { symbolName } from "../../../ir/symbols.js";
import type { HostValue } from "../../../runtime/program.js";
import { type Instruction, instructionsOf, readAssembly } from "../assembly.js";
import { type Assembly, loadAssembly } from "../baseline/link.js";
import { loadRuntime } from "../loader.js";
import { type Decoded, decode } from "./decode.js";

/** Instructions that execute together. The runs of a function are numbered in the order of its text. */
export interface Run {
  readonly instructions: readonly Decoded[];
  /** Why its time cannot be known, if it cannot. */
  readonly unknown?: string;
}

export interface Trace {
  readonly runs: readonly Run[];
  /** The number of a run, an address for each of its instructions that has one, the number of the next run, ... */
  readonly notes: Float64Array;
}

export const TOO_LONG = "it runs too many instructions";
const MOST_NOTES = 2 ** 20;
const SLOT = 8;
/** A leaf function keeps data in the 128 bytes below the stack pointer. */
const RED_ZONE = 128;
const SAVED = ["%rax", "%rcx", "%rdx"];

/** The buffer's first slot counts the free ones, which fill from the end. Nothing here changes the flags. */
function noteOf(operand: string, buffer: bigint, label: string): string[] {
  const stackShift = operand.includes("%rsp") ? RED_ZONE + SLOT * SAVED.length : 0;
  return [
    `leaq -${RED_ZONE}(%rsp), %rsp`,
    ...SAVED.map((register) => `pushq ${register}`),
    `leaq ${operand}, %rax`,
    `leaq ${stackShift}(%rax), %rax`,
    `movabsq $${buffer}, %rdx`,
    "movq (%rdx), %rcx",
    `jrcxz ${label}`,
    "movq %rax, (%rdx,%rcx,8)",
    "leaq -1(%rcx), %rcx",
    "movq %rcx, (%rdx)",
    `${label}:`,
    ...SAVED.toReversed().map((register) => `popq ${register}`),
    `leaq ${RED_ZONE}(%rsp), %rsp`,
  ];
}

/** A block ends at a jump, and a run also at a call. */
function splitAtCalls(instructions: readonly Instruction[]): Instruction[][] {
  const runs: Instruction[][] = [[]];
  for (const instruction of instructions) {
    runs[runs.length - 1].push(instruction);
    if (instruction.text.startsWith("call")) runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

/** A jump that stays within its function names a block, or goes through one of its tables. */
function whyUnknown(text: string, functions: ReadonlySet<string>, hasTable: boolean): string | undefined {
  if (/^(?:rep|lock|xchg.*\()/.test(text)) return `it runs ${text}, whose time is not known`;
  const [, kind, target] = /^(?:notrack )?(call|j)\w* (\S+)$/.exec(text) ?? [];
  if (!kind || /^(?:\.L(?:BB)?\d|\d+[bf]$)/.test(target)) return undefined;
  if (target.startsWith("*") && !target.includes("@"))
    return kind === "j" && hasTable ? undefined : "it calls through a pointer";
  const callee = target.replace(/^\*|^\.L|\$local$|@.*/g, "");
  return functions.has(callee) ? undefined : `it calls ${callee}, whose code is elsewhere`;
}

function instrument(assembly: Assembly, buffer: bigint): { runs: Run[]; noting: Assembly } {
  const read = assembly.files.map(({ text }) => readAssembly(text));
  const names = new Set(read.flat().map(({ name }) => name));
  const runs: Run[] = [];
  const files = assembly.files.map((file, at) => {
    const lines = file.text.split("\n");
    for (const fn of read[at]) {
      const hasTable = instructionsOf(fn).some(({ text }) => /^lea.* \.L(?:JTI|\d)/.test(text));
      for (const run of fn.blocks.flatMap((block) => splitAtCalls(block.instructions))) {
        const instructions = run.map(({ text }) => decode(text));
        for (const [position, { line }] of run.entries()) {
          const noted = [
            position === 0 ? String(runs.length) : [],
            instructions[position].access?.address ?? [],
          ].flat();
          const notes = noted.flatMap((operand, which) => noteOf(operand, buffer, `.Lnote${line}_${which}`));
          lines[line] = [...notes, lines[line]].join("\n");
        }
        runs.push({ instructions, unknown: run.map(({ text }) => whyUnknown(text, names, hasTable)).find(Boolean) });
      }
    }
    return { ...file, text: lines.join("\n") };
  });
  return { runs, noting: { ...assembly, files } };
}

/** Timed calls repeat on the same arrays, so it is of the second call. */
export async function traceCall(assembly: Assembly, args: readonly HostValue[]): Promise<Trace> {
  const { fn } = assembly;
  const runtime = await loadRuntime(fn.location);
  const bytes = SLOT * (MOST_NOTES + 1);
  const buffer = BigInt(runtime.allocate(bytes, SLOT));
  try {
    const slots = new BigUint64Array(runtime.koffi.view(buffer, bytes)).fill(0n, 0, 1);
    const { runs, noting } = instrument(assembly, buffer);
    const program = await loadAssembly(noting, { write: () => {}, writeError: () => {} });
    try {
      const timer = program.timer(symbolName(fn), args);
      timer(1);
      slots[0] = BigInt(MOST_NOTES);
      timer(1);
      if (slots[0] === 0n) fail(fn.location, TOO_LONG);
      return { runs, notes: Float64Array.from(slots.subarray(Number(slots[0]) + 1), Number).reverse() };
    } finally {
      program.dispose();
    }
  } finally {
    runtime.release(buffer);
  }
}
