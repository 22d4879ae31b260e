/**
 * Times instructions on a model of an out-of-order processor.
 *
 * They enter in order, as fast as the front end delivers them and as far ahead as its windows reach. Each then starts
 * in the first cycle in which its operands are ready and its unit has room.
 *
 *                                 enters  starts  is ready
 *   vmovups (%rsi), %zmm1          0.1     0.1      7.1     a load takes 7 cycles
 *   vaddps %zmm1, %zmm0, %zmm0     0.3     7.1      9.1     it waits for zmm1
 *   vmovups 64(%rsi), %zmm1        0.4     0.4      7.4     it waits for nothing: a write makes a new register
 *   vaddps %zmm1, %zmm0, %zmm0     0.6     9.1     11.1     it waits for zmm0
 */

import { getOrAdd } from "../../../ir/lists.js";
import type { MachineCosts } from "../../../targets/target.js";
import type { Unit } from "./classes.js";
import type { Decoded } from "./decode.js";
import { type CostOf, Memory } from "./memory.js";
import { Timetable, Window } from "./resources.js";

/** How many instructions can be under way, for each one that can wait for a pipe for vectors. */
const UNDER_WAY = 6;

/** The pipes for integers, or those for vectors. An op takes one of all, and also its own unit. */
class Pipes {
  readonly all = new Timetable();
  private readonly units = new Map<Unit, Timetable>();

  unit(name: Unit): Timetable {
    return getOrAdd(this.units, name, () => new Timetable());
  }
}

export class Pipeline {
  /** When all instructions so far are done. */
  retired = 0;
  readonly memory: Memory;
  private entered = 0;
  private lastTakenJump = 0;
  private readonly ready = new Map<string, number>();
  private readonly integers = new Pipes();
  private readonly vectors = new Pipes();
  private readonly jumps = new Timetable();
  private readonly underWay: Window;
  private readonly waiting: Window;

  constructor(
    { caches, window }: MachineCosts,
    private readonly costOf: CostOf,
  ) {
    this.memory = new Memory(caches, costOf);
    this.underWay = new Window(UNDER_WAY * window);
    this.waiting = new Window(window);
  }

  /** `at` is the address of its access, if that has one. */
  execute(instruction: Decoded, at: number | undefined): void {
    const { reads, writes, access, bits, jumps, work, isOnVectors } = instruction;
    const hasRoom = Math.max(this.underWay.nextFree, work && isOnVectors ? this.waiting.nextFree : 0);
    // A jump enters together with its comparison.
    this.entered = Math.max(this.entered + (jumps ? 0 : this.costOf("any", 0).cycles), hasRoom);

    const addressReady = access ? this.whenReady(access.registers) : 0;
    const loaded = access?.loads ? this.memory.load(access, bits, at, addressReady) : 0;
    let done = this.compute(instruction, Math.max(this.whenReady(reads), loaded));
    for (const register of writes) this.ready.set(register, done);
    if (jumps) done = this.jumps.reserve(done, this.costOf("jump", 0).cycles);
    if (access?.stores) {
      // A vector leaves for memory the way that a lane leaves for a general register.
      const data = bits > 0 ? this.vectors.unit("extractor").reserve(done, this.costOf("store", 128).cycles) : done;
      done = this.memory.store(access, bits, at, { address: addressReady, data, earlier: this.retired });
    }
    this.retired = Math.max(this.retired, done);
    this.underWay.takeUntil(this.retired);
  }

  /** The last jump was taken, so the front end must fetch from elsewhere. */
  followJump(): void {
    this.entered = Math.max(this.entered, this.lastTakenJump + this.costOf("taken-jump", 0).cycles);
    this.lastTakenJump = this.entered;
  }

  stall(cycles: number): void {
    this.entered += cycles;
  }

  private whenReady(registers: readonly string[]): number {
    return registers.reduce((time, register) => Math.max(time, this.ready.get(register) ?? 0), this.entered);
  }

  /** Gives the time of its result. */
  private compute({ work, bits, isOnVectors }: Decoded, ready: number): number {
    if (!work) return ready;
    const { cycles, latency } = this.costOf(work.name, bits);
    const pipes = isOnVectors ? this.vectors : this.integers;
    if (work.unit === "microcode") this.stall(cycles);
    const atUnit = work.unit ? pipes.unit(work.unit).reserve(ready, cycles) : ready;
    const start = pipes.all.reserve(atUnit, this.costOf(isOnVectors ? "plain" : "integer", bits).cycles);
    if (isOnVectors) this.waiting.takeUntil(start);
    return start + latency;
  }
}
