/**
 * Loops that run at a limit of the processor: its clock, its arithmetic, and each level of its memory. They are MLIR
 * in the target's own vectors, so that they run on either backend, and no pass of ours is run on them.
 */

import { load } from "../../src/api/emit.js";
import { host } from "../../src/host/index.js";
import { range } from "../../src/ir/lists.js";
import { f32, f64, i32, integerType, type Type } from "../../src/ir/types.js";
import { createArray } from "../../src/runtime/arrays.js";
import type { BackendName, HostValue, Program, Timer } from "../../src/runtime/program.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";
import type { Target } from "../../src/targets/target.js";

export interface Limit {
  readonly name: string;
  /** The cycles, operations or bytes of one call. */
  readonly amount: number;
  readonly timer: Timer;
}

/** The arithmetic that a peak is for. */
export interface Arithmetic {
  readonly type: string;
  readonly isFused: boolean;
}

export interface Level {
  readonly name: string;
  /** What it holds. Memory has no bound. */
  readonly bytes: number;
}

const TRIPS = 4096;
/** The vectors that a trip of a bandwidth loop loads. */
const LOADS = 16;
const PAGE = 4096;
const FEWEST_BYTES_FOR_EACH_CALL = 2 ** 20;
const [LEAST_MEMORY, MOST_MEMORY] = [2 ** 27, 2 ** 29];
/** The first cache of any current processor holds this. */
const ASSUMED_FIRST_CACHE = { name: "L1", bytes: 2 ** 15 };

export const peakName = ({ type, isFused }: Arithmetic): string => (isFused ? `fused ${type}` : type);

export function memoryLevels(): Level[] {
  const caches = host.caches();
  return [
    ...(caches.length > 0 ? caches : [ASSUMED_FIRST_CACHE]),
    { name: caches.length > 0 ? "memory" : "L2 or beyond", bytes: Infinity },
  ];
}

/** A level is measured on data that is well within it, and well beyond the one before. */
export function streamSize(levels: readonly Level[], at: number): number {
  const { bytes } = levels[at];
  const beyond = 4 * (levels[at - 1]?.bytes ?? Infinity);
  return bytes === Infinity ? Math.min(MOST_MEMORY, Math.max(LEAST_MEMORY, beyond)) : Math.min(bytes / 2, beyond);
}

const each = (count: number, spell: (at: number) => string, separator = "\n"): string =>
  range(count).map(spell).join(separator);

/** An `scf.for` over `%i` that carries `%a0`, `%a1`, ..., from `starts` to `%next0`, ..., and gives `%end#0`, ... */
function carrying(bounds: string, starts: readonly string[], type: string, body: string): string {
  const types = starts.map(() => type).join(", ");
  return `%end:${starts.length} = scf.for %i = ${bounds} iter_args(${starts.map((start, at) => `%a${at} = ${start}`)}) -> (${types}) {
    ${body}
    scf.yield ${each(starts.length, (at) => `%next${at}`, ", ")} : ${types}
  }`;
}

const indices = (values: Readonly<Record<string, number>>): string =>
  Object.entries(values)
    .map(([name, value]) => `%${name} = arith.constant ${value} : index`)
    .join("\n");

export class MachineLimits {
  private readonly programs: Program[] = [];

  constructor(
    private readonly backend: BackendName,
    private readonly target: Target,
  ) {}

  private async build(name: string, amount: number, text: string, args: readonly HostValue[]): Promise<Limit> {
    const program = await load(parseMlir({ name: "a loop at the limit", text }), this.backend, { entries: ["limit"] });
    this.programs.push(program);
    return { name, amount, timer: program.timer("limit", args) };
  }

  /** One chain of steps that take a cycle each on every processor, and that no compiler can join. */
  clock(): Promise<Limit> {
    const steps = 16;
    const step = (at: number): string => {
      const [result, operand] = [at === steps - 1 ? "%next0" : `%s${at}`, at === 0 ? "%a0" : `%s${at - 1}`];
      return `${result} = ${at % 2 === 0 ? `arith.xori ${operand}, %x` : `arith.addi ${operand}, %y`} : i64`;
    };
    const text = `func.func @limit(%x: i64, %y: i64, %n: index) -> i64 {
      ${indices({ zero: 0, one: 1 })}
      ${carrying("%zero to %n step %one", ["%y"], "i64", each(steps, step))}
      return %end#0 : i64
    }`;
    return this.build("clock", steps * TRIPS, text, [3n, 5n, BigInt(TRIPS)]);
  }

  /** As many independent chains as there are registers, which hides the latency of each. */
  peak(arithmetic: Arithmetic): Promise<Limit> {
    const { type, isFused } = arithmetic;
    const bits = Number(type.replace(/\D/g, ""));
    const isFloat = !type.startsWith("i");
    const lanes = this.target.vectorBits / bits;
    const chains = Math.min(24, this.target.vectorRegisters - 2);
    const [vector, memory] = [`vector<${lanes}x${type}>`, `memref<?x${type}>`];
    const operation = (at: number): string => {
      if (isFused) return `math.fma %a${at}, %k, %k`;
      if (isFloat) return `arith.${at % 2 === 0 ? "mulf" : "addf"} %a${at}, %k`;
      // With the same addend in each trip, a compiler would join the trips.
      return `arith.${at % 2 === 0 ? "addi" : "subi"} %a${at}, ${at + 1 < chains ? `%a${at + 1}` : "%next0"}`;
    };
    const text = `func.func @limit(%m: ${memory}, %n: index) {
      ${indices({ zero: 0, one: 1, last: chains * lanes })}
      ${each(chains, (at) => `${indices({ [`p${at}`]: at * lanes })}\n%s${at} = vector.load %m[%p${at}] : ${memory}, ${vector}`)}
      %k = vector.load %m[%last] : ${memory}, ${vector}
      ${carrying(
        "%zero to %n step %one",
        range(chains).map((at) => `%s${at}`),
        vector,
        each(chains, (at) => `%next${at} = ${operation(at)} : ${vector}`),
      )}
      ${each(chains, (at) => `vector.store %end#${at}, %m[%p${at}] : ${memory}, ${vector}`)}
      return
    }`;
    const element: Type = isFloat ? (bits === 32 ? f32 : f64) : integerType(bits);
    const amount = (isFused ? 2 : 1) * chains * lanes * TRIPS;
    return this.build(peakName(arithmetic), amount, text, [
      createArray(element, [(chains + 1) * lanes]),
      BigInt(TRIPS),
    ]);
  }

  /** It adds up two halves of an array, and with `stores` also writes the sums back to the first. */
  private stream(name: string, bytes: number, stores: boolean): Promise<Limit> {
    const lanes = this.target.vectorBits / 32;
    const pairs = LOADS / 2;
    // A load waits for an earlier store to the same place in another page, so the halves are half a page out of step.
    const half = ((Math.floor(bytes / 2 / PAGE) + 0.5) * PAGE) / 4;
    const rounds = Math.ceil(FEWEST_BYTES_FOR_EACH_CALL / bytes);
    const [vector, memory] = [`vector<${lanes}xi32>`, "memref<?xi32>"];
    const pair = (at: number): string => `${indices({ [`o${at}`]: at * lanes })}
      %p${at} = arith.addi %i, %o${at} : index
      %q${at} = arith.addi %p${at}, %half : index
      %x${at} = vector.load %m[%p${at}] : ${memory}, ${vector}
      %y${at} = vector.load %m[%q${at}] : ${memory}, ${vector}
      %sum${at} = arith.addi %x${at}, %y${at} : ${vector}
      ${stores ? `vector.store %sum${at}, %m[%p${at}] : ${memory}, ${vector}` : ""}
      %next${at} = arith.xori %a${at}, ${stores ? "%none" : `%sum${at}`} : ${vector}`;
    const keep = (at: number): string => `${indices({ [`e${at}`]: at * lanes })}
      vector.store %end#${at}, %m[%e${at}] : ${memory}, ${vector}`;
    const text = `func.func @limit(%m: ${memory}, %rounds: index) {
      ${indices({ zero: 0, one: 1, half, step: pairs * lanes })}
      %none = arith.constant dense<0> : ${vector}
      scf.for %round = %zero to %rounds step %one {
        ${carrying(
          "%zero to %half step %step",
          range(pairs).map(() => "%none"),
          vector,
          each(pairs, pair),
        )}
        ${stores ? "" : each(pairs, keep)}
      }
      return
    }`;
    return this.build(name, rounds * 4 * half * (stores ? 3 : 2), text, [createArray(i32, [2 * half]), BigInt(rounds)]);
  }

  async bandwidths(): Promise<Limit[]> {
    const levels = memoryLevels();
    const limits: Limit[] = [];
    for (const [at, { name }] of levels.entries()) {
      const size = streamSize(levels, at);
      limits.push(await this.stream(name, size, false));
      // The first cache can load and store in the same cycle.
      if (at === 0) limits.push(await this.stream(name, size, true));
    }
    return limits;
  }

  dispose(): void {
    for (const program of this.programs) program.dispose();
  }
}
