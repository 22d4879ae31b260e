/**
 * Records what one call of some assembly executes: each straight run of instructions, and then the addresses it touches.
 *
 *   .LBB0_3:                          note(run 7)
 *     vaddps (%rsi,%rax), %ymm0, %ymm0    note(%rsi + %rax)
 *     jne .LBB0_3
 */

import { fail } from "../../../ir/diagnostics.js";
import type { Location } from "../../../ir/location.js";
import { symbolName } from "../../../ir/symbols.js";
import type { HostValue } from "../../../runtime/program.js";
import { type Instruction, instructionsOf, readAssembly } from "../assembly.js";
import { type Assembly, type AssemblyFile, loadAssembly } from "../baseline/link.js";
import { loadRuntime } from "../loader.js";
import { type Decoded, decode } from "./decode.js";

/** Instructions that execute together. The runs of a function are numbered in the order of its text. */
interface Run {
  readonly instructions: readonly Decoded[];
  /** Why its time cannot be known, if it cannot. It then has no instructions. */
  readonly unknown?: string;
}

export interface Trace {
  readonly runs: readonly Run[];
  /** The number of a run, an address for each of its instructions that has one, the number of the next run, ... */
  readonly notes: Float64Array;
}

/** One execution of a run. Its addresses start at `at` in the notes. */
export interface Step {
  readonly run: number;
  readonly at: number;
  readonly next: number | undefined;
}

export function* stepsOf({ runs, notes }: Trace): Generator<Step> {
  const lengths = runs.map(({ instructions }) => 1 + instructions.filter(({ access }) => access?.address).length);
  for (let at = 0; at < notes.length; at += lengths[notes[at]])
    yield { run: notes[at], at: at + 1, next: notes[at + lengths[notes[at]]] };
}

export const TOO_LONG = "it runs too many instructions";
const MOST_NOTES = 2 ** 20;
/** Before the call that counts come so many others, unless they would make more notes than that. */
const SETTLING = { calls: 1000, notes: 2 ** 24 };
const SLOT = 8;
/** A leaf function keeps data in the 128 bytes below the stack pointer. */
const RED_ZONE = 128;
const SAVED = ["%rax", "%rcx", "%rdx"];

const ALIAS = /^[ \t]*(?:\.set\s)?([\w.$]+)(?: =|,) ?([\w.$]+)$/gm;
const INLINE_ASSEMBLY = /^[ \t]*#(?:APP| Start of file scope).*\n([\s\S]*?)^\s*#(?:NO_APP| End of file scope).*/gm;
const HAS_CODE = /^\s*(?!#|\.loc\s|\.L\w+:$)\S/m;
const INLINE = "asm";
/** Those of the x87, and those that repeat, lock or wait for the rest of the machine. */
const UNTIMED = /^(?:f|rep|lock|xchg.*\(|[lm]fence|pause|cpuid|rd(?:tsc|rand|seed)|clflush|syscall)/;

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

/** A note in inline assembly could part a prefix from its instruction. So each piece is read as one, on its first line. */
function foldInlineAssembly(text: string): string {
  return text.replace(INLINE_ASSEMBLY, (piece, body) =>
    HAS_CODE.test(body) ? INLINE + piece.replace(/./g, "") : piece,
  );
}

/** A jump that stays within its function names a block, or goes through one of its tables. */
function whyUnknown(text: string, functions: ReadonlySet<string>, hasTable: boolean): string | undefined {
  if (text === INLINE) return "it runs inline assembly";
  if (UNTIMED.test(text)) return `it runs ${text}, whose time is not known`;
  const [, kind, target] = /^(?:notrack )?(call|j)\w* (.+)$/.exec(text) ?? [];
  if (!kind || /^\.L(?:BB)?\d/.test(target)) return undefined;
  if (target.startsWith("*") && !target.includes("@")) {
    if (kind === "call") return "it calls through a pointer";
    return hasTable ? undefined : "it jumps through a pointer";
  }
  const callee = target.replace(/^\*|"|@.*/g, "").replace(/^\.L(.*)\$local$/, "$1");
  if (functions.has(callee)) return undefined;
  return callee.startsWith(".L")
    ? `its jump to ${callee} cannot be followed`
    : `it calls ${callee}, whose code is elsewhere`;
}

/** Such as the second name of a constructor in C++. */
function aliasesOf(functions: readonly string[], { text }: AssemblyFile): string[] {
  return Array.from(text.matchAll(ALIAS)).flatMap(([, alias, of]) => (functions.includes(of) ? alias : []));
}

function instrument(assembly: Assembly, buffer: bigint): { runs: Run[]; noting: Assembly } {
  const read = assembly.files.map(({ text }) => readAssembly(foldInlineAssembly(text)));
  const defined = read.flat().map(({ name }) => name);
  const names = new Set([...defined, ...assembly.files.flatMap((file) => aliasesOf(defined, file))]);
  const runs: Run[] = [];
  const files = assembly.files.map((file, at) => {
    const lines = file.text.split("\n");
    for (const fn of read[at]) {
      const hasTable = instructionsOf(fn).some(({ text }) => /^lea.* \.L(?:JTI|\d)/.test(text));
      for (const run of fn.blocks.flatMap((block) => splitAtCalls(block.instructions))) {
        const unknown = run.map(({ text }) => whyUnknown(text, names, hasTable)).find(Boolean);
        const instructions = unknown ? [] : run.map(({ text }) => decode(text));
        for (const [position, { line }] of run.entries()) {
          const address = instructions.at(position)?.access?.address;
          lines[line] = [
            ...(position === 0 ? noteOf(String(runs.length), buffer, `.Lrun${line}`) : []),
            ...(address ? noteOf(address, buffer, `.Laddress${line}`) : []),
            lines[line],
          ].join("\n");
        }
        runs.push({ instructions, unknown });
      }
    }
    return { ...file, text: lines.join("\n") };
  });
  return { runs, noting: { ...assembly, files } };
}

function checked(trace: Trace, location: Location): Trace {
  if (trace.notes.length === 0) fail(location, "its instructions were not found in the assembly");
  for (const { run } of stepsOf(trace)) {
    const { unknown } = trace.runs[run];
    if (unknown) fail(location, unknown);
  }
  return trace;
}

/** Timed calls repeat on the same arrays, and may change them. So it is of a call that many have gone before. */
export async function traceCall(assembly: Assembly, args: readonly HostValue[]): Promise<Trace> {
  const { fn } = assembly;
  if (assembly.files.some(({ text }) => /^\s*\.intel_syntax noprefix/m.test(foldInlineAssembly(text))))
    fail(fn.location, "its assembly is in Intel's syntax");
  const runtime = await loadRuntime(fn.location);
  const bytes = SLOT * (MOST_NOTES + 1);
  const buffer = BigInt(runtime.allocate(bytes, SLOT));
  try {
    const slots = new BigUint64Array(runtime.koffi.view(buffer, bytes)).fill(0n, 0, 1);
    const { runs, noting } = instrument(assembly, buffer);
    const program = await loadAssembly(noting, { write: () => {}, writeError: () => {} });
    try {
      const timer = program.timer(symbolName(fn), args);
      const traceAfter = (calls: number): Trace => {
        timer(calls);
        slots[0] = BigInt(MOST_NOTES);
        timer(1);
        const free = Number(slots[0]);
        if (free === 0) fail(fn.location, TOO_LONG);
        return checked({ runs, notes: Float64Array.from(slots.subarray(free + 1), Number).reverse() }, fn.location);
      };
      const second = traceAfter(1);
      return traceAfter(Math.min(SETTLING.calls, Math.floor(SETTLING.notes / second.notes.length)));
    } finally {
      program.dispose();
    }
  } finally {
    runtime.release(buffer);
  }
}
