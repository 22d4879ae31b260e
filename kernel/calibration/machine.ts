/** Measures the instructions, the caches and the branch predictor of an x86-64 processor, for the simulation of calls. */

import { randomLcg, range } from "d3";
import { LINE_BYTES } from "../../src/analysis/accesses.js";
import { isX86 } from "../../src/backends/native/portability.js";
import {
  INTEGER_CLASSES,
  INTEGER_MOVES,
  type Samples,
  VECTOR_CLASSES,
  VECTOR_MOVES,
} from "../../src/backends/native/simulation/classes.js";
import { host } from "../../src/host/index.js";
import { i8 } from "../../src/ir/types.js";
import { createArray } from "../../src/runtime/arrays.js";
import type { InstructionCosts, MachineCosts, Target } from "../../src/targets/target.js";
import { memoryLevels, streamSize } from "../measure/machine-limits.js";
import { type CyclesOf, type Loop, shortLoop, spell, timeLoops } from "./loops.js";

/** Some loops, and what their times say. */
interface Experiment<Result> {
  readonly loops: readonly Loop[];
  conclude(cyclesOf: CyclesOf): Result;
}

const COPIES = 48;
/** Longer than the window of any processor. */
const LONG_CHAIN = 600;
const BRANCH_COUNTS = [256, 1024, 4096, 16_384, 32_768, 65_536, 262_144];

const rounded = (cycles: number): number => Number(Math.max(0, cycles).toFixed(3));

function instructions(vectorBits: number): Experiment<MachineCosts["instructions"]> {
  const widthsOf = ({ widths = [128, 256, 512], needsAvx512 }: Samples): number[] =>
    needsAvx512 && vectorBits < 512 ? [] : widths.filter((bits) => bits <= vectorBits);
  const forms = [
    ...[...INTEGER_CLASSES, ...INTEGER_MOVES].map((samples) => ({ ...samples, bits: 0 })),
    ...[...VECTOR_CLASSES, ...VECTOR_MOVES].flatMap((samples) =>
      widthsOf(samples).map((bits) => ({ ...samples, bits })),
    ),
  ].map(({ sample, sampleForAvx2 = sample, chain, ...form }) => ({
    ...form,
    apart: shortLoop(range(COPIES).map((copy) => spell(vectorBits < 512 ? sampleForAvx2 : sample, form.bits, copy))),
    chained: chain ? shortLoop(range(COPIES).map(() => spell(chain, form.bits, 0))) : undefined,
  }));
  const latencyOf = ({ apart, chained, partner }: (typeof forms)[number], cyclesOf: CyclesOf): number => {
    const whole = cyclesOf(chained ?? apart);
    const other = forms.find(({ name }) => name === partner);
    return other ? whole - latencyOf(other, cyclesOf) : whole / (partner ? 2 : 1);
  };
  return {
    loops: forms.flatMap(({ apart, chained }) => (chained ? [apart, chained] : [apart])),
    conclude(cyclesOf) {
      const table: Record<string, Record<number, InstructionCosts>> = {};
      for (const form of forms) {
        const { name, bits, apart, count = 1 } = form;
        const costs = { cycles: rounded(cyclesOf(apart) / count), latency: rounded(latencyOf(form, cyclesOf)) };
        table[name] = { ...table[name], [bits]: costs };
      }
      return table;
    },
  };
}

/** Where each trip starts a new chain, that overlaps the last by as many instructions as can wait. */
function window(): Experiment<number> {
  const chainFrom = (first: string): Loop =>
    shortLoop(range(LONG_CHAIN).map((copy) => spell(copy === 0 ? first : "vmulps B, D, D", 128, 0)));
  const [restarted, endless] = [chainFrom("vmulps B, A, D"), chainFrom("vmulps B, D, D")];
  return {
    loops: [restarted, endless],
    conclude: (cyclesOf) => Math.max(16, Math.round(LONG_CHAIN * (1 - cyclesOf(restarted) / cyclesOf(endless)))),
  };
}

function caches(vectorBits: number): Experiment<MachineCosts["caches"]> {
  const linesInTrip = 4;
  const levels = memoryLevels();
  const streams = levels.slice(0, -1).map(({ bytes }, at) => {
    const trips = Math.floor(streamSize(levels, at) / LINE_BYTES / linesInTrip);
    const over = (access: string): Loop => ({
      copies: range(linesInTrip).map((copy) => spell(access, vectorBits, copy)),
      advance: `addq $${linesInTrip * LINE_BYTES}, %rdi`,
      trips,
      data: createArray(i8, [trips * linesInTrip * LINE_BYTES]),
    });
    return { bytes, reading: over("vmovups M, D"), writing: over("vmovups A, M") };
  });
  return {
    loops: streams.flatMap(({ reading, writing }) => [reading, writing]),
    conclude: (cyclesOf) =>
      streams.map(({ bytes, reading, writing }) => ({
        bytes,
        readLine: rounded(cyclesOf(reading)),
        writtenLine: rounded(cyclesOf(writing)),
      })),
  };
}

/** Branches on the tosses of a coin, against branches that are never taken. Every other toss is a surprise. */
function surprises(): Experiment<MachineCosts["surprises"]> {
  const random = randomLcg(0.5);
  const inTrip = 8;
  // As compilers lay it out, one arm lies elsewhere and jumps back.
  const arm = ".subsection 1; 1: incq d; jmp 2f; .subsection 0; 2:";
  const branchOf = (copy: number): string =>
    spell(`cmpb $0, ${copy - inTrip}(%rdi,%rsi,${inTrip}); je 1f; ${arm}`, 0, copy);
  const branching = (count: number, isSet: () => boolean): Loop => ({
    copies: range(inTrip).map(branchOf),
    trips: count / inTrip,
    data: createArray(i8, [count], () => BigInt(isSet())),
  });
  const regular = branching(4096, () => true);
  const tossed = BRANCH_COUNTS.map((count) => branching(count, () => random() < 0.5));
  return {
    loops: [regular, ...tossed],
    conclude: (cyclesOf) =>
      tossed.map((loop, at) => ({
        count: BRANCH_COUNTS[at] / 2,
        cycles: rounded(2 * (cyclesOf(loop) - cyclesOf(regular))),
      })),
  };
}

/** Undefined without AVX2, and on macOS, whose assembler the loops are not written for. */
export async function measureMachine({ vectorBits }: Target): Promise<MachineCosts | undefined> {
  if (!isX86() || vectorBits < 256 || host.isMacOS) return undefined;
  const experiments = {
    instructions: instructions(vectorBits),
    window: window(),
    caches: caches(vectorBits),
    surprises: surprises(),
  };
  const cyclesOf = await timeLoops(
    Object.values(experiments).flatMap(({ loops }) => loops),
    vectorBits,
  );
  return {
    instructions: experiments.instructions.conclude(cyclesOf),
    window: experiments.window.conclude(cyclesOf),
    caches: experiments.caches.conclude(cyclesOf),
    surprises: experiments.surprises.conclude(cyclesOf),
  };
}
