/** Times loops of x86-64 assembly, in cycles. */

import { min, range } from "d3";
import { LINE_BYTES } from "../../src/analysis/accesses.js";
import { read } from "../../src/api/read.js";
import { loadAssembly } from "../../src/backends/native/baseline/link.js";
import { host } from "../../src/host/index.js";
import { required } from "../../src/ir/diagnostics.js";
import { i8 } from "../../src/ir/types.js";
import { createArray } from "../../src/runtime/arrays.js";
import type { ArrayValue } from "../../src/runtime/program.js";
import { findFunction } from "../../src/runtime/signature.js";
import { withProgram } from "../measure/execute.js";
import { sample } from "../measure/timing.js";

/** `%rdi` starts at the data, and `%rsi` counts the trips down to 1. */
export interface Loop {
  /** What a trip does. The time is for one of these. */
  readonly copies: readonly string[];
  /** It ends each trip. */
  readonly advance?: string;
  readonly trips: number;
  readonly data: ArrayValue;
}

export type CyclesOf = (loop: Loop) => number;

const GENERAL = ["%r8", "%r9", "%r10", "%r11", "%rcx", "%r12"];
const [FREE_VECTORS, FREE_MASKS] = [12, 6];
const PRESERVED = ["%rbx", "%r12", "%r14"];

const vector = (bits: number, number: number): string => `%${bits === 512 ? "z" : bits === 256 ? "y" : "x"}mm${number}`;

/** Fills in the letters that `simulation/classes.ts` explains. */
export function spell(template: string, bits: number, copy: number): string {
  const names: Readonly<Record<string, string>> = {
    D: vector(bits, copy % FREE_VECTORS),
    H: vector(bits / 2, copy % FREE_VECTORS),
    T: vector(bits, 12),
    A: vector(bits, 13),
    B: vector(bits, 14),
    I: vector(bits, 15),
    K: `%k${1 + (copy % FREE_MASKS)}`,
    M: `${LINE_BYTES * copy}(%rdi)`,
    N: `${Math.max(4, bits / 8) * copy}(%rdi)`,
    d: GENERAL[copy % GENERAL.length],
    a: "%rbx",
  };
  return template.replace(/\b[DHTABIKMNda]\b/g, (name) => names[name]);
}

/** Enough trips to hide the call, on data of its own in the first cache. */
export function shortLoop(copies: readonly string[]): Loop {
  return { copies, trips: 128, data: createArray(i8, [2 ** 13]) };
}

/** `probe(data, trips, which)` runs one of the loops. Floats start as 1 and integers as 0. */
function assemblyOf(loops: readonly Loop[], bits: number): string {
  const loopOf = ({ copies, advance = "" }: Loop, at: number): string[] => [
    `.p2align 6; .Lloop${at}:`,
    ...copies,
    `${advance}; decq %rsi; jnz .Lloop${at}; jmp .Lend`,
  ];
  return [
    ".text; .globl probe; probe:",
    ...PRESERVED.map((register) => `pushq ${register}`),
    ...[...GENERAL, "%r14"].map((register) => `xorq ${register}, ${register}`),
    "movl $37, %ebx",
    ...range(15).map((number) => `vbroadcastss .Lone(%rip), ${vector(bits, number)}`),
    `vmovups .Lindices(%rip), ${vector(bits, 15)}`,
    bits === 512 ? "movl $0x6d5b, %eax; kmovw %eax, %k7" : "",
    "leaq .Ltable(%rip), %rax; movslq (%rax,%rdx,4), %rdx; addq %rdx, %rax; jmp *%rax",
    ...loops.flatMap(loopOf),
    ".Lend:",
    ...PRESERVED.toReversed().map((register) => `popq ${register}`),
    "vzeroupper; ret",
    ".Lone: .float 1",
    `.Lindices: .long ${range(16).map((lane) => 37 * lane)}`,
    `.Ltable: .long ${loops.map((_, at) => `.Lloop${at} - .Ltable`)}\n`,
  ].join("\n");
}

/** All take turns in one run, beside a chain of steps that take a cycle each. `bits` is the widest vector. */
export async function timeLoops(loops: readonly Loop[], bits: number): Promise<CyclesOf> {
  const clock = shortLoop(range(48).map((copy) => (copy % 2 === 0 ? "xorq %rbx, %r8" : "addq %rsi, %r8")));
  const all = [clock, ...loops];
  const { module } = await read({ name: "probe.c", text: "void probe(void *data, long trips, long which) {}" }, "c");
  const fn = findFunction(module, "probe");
  const files = [{ text: assemblyOf(all, bits), locate: () => undefined }];
  const compiler = host.compiler("clang", fn.location);
  const times = await withProgram(loadAssembly({ fn, files, compiler, flags: [], libraries: [] }), (program) => {
    const timers = all.map(({ data, trips }, which) => program.timer("probe", [data, BigInt(trips), BigInt(which)]));
    return sample(timers, () => {});
  });
  const nanosecondsOf = (loop: Loop): number =>
    required(min(times[all.indexOf(loop)]), "sample") / loop.trips / loop.copies.length;
  return (loop) => nanosecondsOf(loop) / nanosecondsOf(clock);
}
